sources += \
	tab/css/computed.h \
	tab/css/cursor.c \
	tab/css/engine.h \
	tab/css/keywords.def \
	tab/css/media.h \
	tab/css/pool.c \
	tab/css/pool.h \
	tab/css/selector.c \
	tab/css/selector.h \
	tab/css/selector_match.c \
	tab/css/selector_parse.c \
	tab/css/selector_tree.h \
	tab/css/token.c \
	tab/css/token.h \
	tab/css/values.h
