sources += \
	tab/paint/background.c \
	tab/paint/border.c \
	tab/paint/border_image.c \
	tab/paint/box.c \
	tab/paint/control.c \
	tab/paint/display_list.c tab/paint/display_list.h \
	tab/paint/effects.c \
	tab/paint/gradient.c \
	tab/paint/hit.c tab/paint/hit.h \
	tab/paint/order.c tab/paint/order.h \
	tab/paint/paint.c tab/paint/paint.h \
	tab/paint/painter.h \
	tab/paint/path.c tab/paint/path.h \
	tab/paint/raster.c tab/paint/raster.h \
	tab/paint/raster_bitmaps.c \
	tab/paint/raster_effects.c \
	tab/paint/raster_glyphs.c \
	tab/paint/raster_private.h \
	tab/paint/rect.c \
	tab/paint/replaced.c \
	tab/paint/svg.c tab/paint/svg.h \
	tab/paint/svg_brush.c \
	tab/paint/svg_filter.c \
	tab/paint/svg_paint.c \
	tab/paint/svg_text.c \
	tab/paint/svg_tree.c tab/paint/svg_tree.h \
	tab/paint/text.c
test_sources += tests/shim/paint.c tests/shim/paint.h tests/unit/paint_test.cc
