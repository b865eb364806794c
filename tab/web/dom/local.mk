sources += \
	tab/web/dom/collection.h \
	tab/web/dom/custom.h \
	tab/web/dom/module.h \
	tab/web/dom/node.h
