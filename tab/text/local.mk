sources += tab/text/font.h tab/text/shape.h
