sources += \
	tab/web/page/dialog.c \
	tab/web/page/frame.c \
	tab/web/page/global.c tab/web/page/global.h \
	tab/web/page/hints.c \
	tab/web/page/history.c \
	tab/web/page/location.c \
	tab/web/page/module.c \
	tab/web/page/navigation.c tab/web/page/navigation.h \
	tab/web/page/page.c tab/web/page/page.h \
	tab/web/page/private.h \
	tab/web/page/proxy.c \
	tab/web/page/rendering.c \
	tab/web/page/window.c tab/web/page/window.h
