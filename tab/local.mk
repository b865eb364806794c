sources += \
	tab/sandbox.c tab/sandbox.h \
	tab/tab.c tab/tab.h
