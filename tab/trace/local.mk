sources += \
	tab/trace/clock.c tab/trace/clock.h \
	tab/trace/event_log.h \
	tab/trace/json.c \
	tab/trace/kinds.def \
	tab/trace/steps.h \
	tab/trace/trace.c tab/trace/trace.h
