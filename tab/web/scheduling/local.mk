sources += \
	tab/web/scheduling/callbacks.c \
	tab/web/scheduling/legacy.c \
	tab/web/scheduling/modules.c \
	tab/web/scheduling/private.h \
	tab/web/scheduling/scheduler.c \
	tab/web/scheduling/scheduling.h \
	tab/web/scheduling/time.c \
	tab/web/scheduling/timers.c
assets += tab/web/scheduling/observe.js tab/web/scheduling/time.js
