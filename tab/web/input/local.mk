sources += \
	tab/web/input/click.h \
	tab/web/input/focus.h \
	tab/web/input/module.c tab/web/input/module.h
