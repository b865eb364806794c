sources += \
	tab/image/decode.c tab/image/decode.h \
	tab/image/encode.c tab/image/encode.h \
	tab/image/image.c tab/image/image.h \
	tab/image/png_writer.c tab/image/png_writer.h \
	tab/image/svg_values.c tab/image/svg_values.h
