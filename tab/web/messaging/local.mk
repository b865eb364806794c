sources += \
	tab/web/messaging/clone.c tab/web/messaging/clone.h \
	tab/web/messaging/message.c tab/web/messaging/message.h \
	tab/web/messaging/port.c tab/web/messaging/port.h \
	tab/web/messaging/worker.c tab/web/messaging/worker.h \
	tab/web/messaging/worker_thread.c tab/web/messaging/worker_thread.h
