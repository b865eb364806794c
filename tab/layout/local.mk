sources += tab/layout/box.h tab/layout/layout.h
