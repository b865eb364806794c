sources += \
	tab/web/view/display.c tab/web/view/display.h \
	tab/web/view/font_handle.c \
	tab/web/view/font_loader.c tab/web/view/font_loader.h \
	tab/web/view/geometry.c tab/web/view/geometry.h \
	tab/web/view/image_cache.c tab/web/view/image_cache.h \
	tab/web/view/image_element.c \
	tab/web/view/image_source.c tab/web/view/image_source.h \
	tab/web/view/intersection_observer.c \
	tab/web/view/observer.c tab/web/view/observer.h \
	tab/web/view/range_geometry.c \
	tab/web/view/rect.c \
	tab/web/view/resize_observer.c \
	tab/web/view/screen.c \
	tab/web/view/scroll.c tab/web/view/scroll.h \
	tab/web/view/state.h \
	tab/web/view/svg_geometry.c \
	tab/web/view/view.c tab/web/view/view.h
assets += tab/web/view/fonts.js tab/web/view/geometry.js
