sources += \
	tab/web/view/geometry.h \
	tab/web/view/scroll.h \
	tab/web/view/view.h
