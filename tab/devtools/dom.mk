sources += \
	tab/devtools/accessibility.c \
	tab/devtools/dom.c \
	tab/devtools/nodes.c tab/devtools/nodes.h \
	tab/devtools/region.c \
	tab/devtools/semantics.c tab/devtools/semantics.h
