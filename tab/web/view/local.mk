sources += tab/web/view/view.h tab/web/view/scroll.h tab/web/view/geometry.h
