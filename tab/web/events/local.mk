sources += \
	tab/web/events/abort.c tab/web/events/abort.h \
	tab/web/events/activation.h \
	tab/web/events/dispatch.c \
	tab/web/events/errors.c tab/web/events/errors.h \
	tab/web/events/event.c tab/web/events/event.h \
	tab/web/events/handlers.c tab/web/events/handlers.def \
	tab/web/events/module.c \
	tab/web/events/private.h \
	tab/web/events/target.c tab/web/events/target.h
