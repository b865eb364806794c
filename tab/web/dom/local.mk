sources += \
	tab/web/dom/aria.c \
	tab/web/dom/attributes.c \
	tab/web/dom/character_data.c \
	tab/web/dom/collection.c tab/web/dom/collection.h \
	tab/web/dom/custom.h \
	tab/web/dom/custom_internal.h \
	tab/web/dom/custom_reactions.c \
	tab/web/dom/custom_registry.c \
	tab/web/dom/document.c \
	tab/web/dom/document_html.c \
	tab/web/dom/element.c \
	tab/web/dom/internal.h \
	tab/web/dom/internals.c \
	tab/web/dom/markup.c \
	tab/web/dom/mixins.c \
	tab/web/dom/module.c tab/web/dom/module.h \
	tab/web/dom/mutation_observer.c \
	tab/web/dom/node.c tab/web/dom/node.h \
	tab/web/dom/range.c tab/web/dom/range.h \
	tab/web/dom/search.c \
	tab/web/dom/selection.c \
	tab/web/dom/token_list.c \
	tab/web/dom/traversal.c \
	tab/web/dom/wrapper.c \
	tab/web/dom/xpath.c
