sources += \
	browser/context/context.c browser/context/context.h \
	browser/context/files.c \
	browser/context/methods.c \
	browser/context/responses.c \
	browser/context/settings.c \
	browser/context/state.h
