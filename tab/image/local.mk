sources += tab/image/image.h
