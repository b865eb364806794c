sources += \
	tab/text/chain.c tab/text/chain.h \
	tab/text/face.c tab/text/face.h \
	tab/text/font.c tab/text/font.h \
	tab/text/installed.c tab/text/installed.h \
	tab/text/match.c tab/text/match.h \
	tab/text/shape.c tab/text/shape.h \
	tab/text/style.c \
	tab/text/web_font.c tab/text/web_font.h \
	tab/text/word.c
