sources += tab/image/image.h tab/image/encode.h
