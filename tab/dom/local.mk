sources += \
	tab/dom/character_data.h \
	tab/dom/document.h \
	tab/dom/element.h \
	tab/dom/exception.h tab/dom/exceptions.def \
	tab/dom/node.h \
	tab/dom/observer.h \
	tab/dom/shadow.h \
	tab/dom/utf16.h
