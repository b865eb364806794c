sources += \
	tab/paint/paint.h \
	tab/paint/raster.h
