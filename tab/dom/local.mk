sources += \
	tab/dom/attr.c tab/dom/attr.h \
	tab/dom/character_data.c tab/dom/character_data.h \
	tab/dom/clone.c \
	tab/dom/document.c tab/dom/document.h \
	tab/dom/element.c tab/dom/element.h \
	tab/dom/exception.c tab/dom/exception.h \
	tab/dom/exceptions.def \
	tab/dom/id_map.c \
	tab/dom/internal.h \
	tab/dom/mutation.c \
	tab/dom/names.c tab/dom/names.h \
	tab/dom/node.c tab/dom/node.h \
	tab/dom/observer.h \
	tab/dom/range.c tab/dom/range.h \
	tab/dom/range_contents.c \
	tab/dom/shadow.c tab/dom/shadow.h \
	tab/dom/traversal.c tab/dom/traversal.h \
	tab/dom/tree.c \
	tab/dom/utf16.c tab/dom/utf16.h \
	tab/dom/xpath/evaluate.c \
	tab/dom/xpath/functions.c \
	tab/dom/xpath/internal.h \
	tab/dom/xpath/parse.c \
	tab/dom/xpath/value.c \
	tab/dom/xpath/xpath.h
test_sources += tests/shim/dom.c tests/shim/dom.h tests/unit/dom_test.cc
