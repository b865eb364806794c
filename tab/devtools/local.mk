sources += \
	tab/devtools/crash.c \
	tab/devtools/devtools.c tab/devtools/devtools.h \
	tab/devtools/dialog.c \
	tab/devtools/domains.def \
	tab/devtools/drive.c \
	tab/devtools/evaluate.c \
	tab/devtools/host.h \
	tab/devtools/page.c \
	tab/devtools/remote.c tab/devtools/remote.h \
	tab/devtools/runtime.c tab/devtools/runtime.h \
	tab/devtools/script_cache.c tab/devtools/script_cache.h \
	tab/devtools/tabloop.c \
	tab/devtools/worlds.c

include tab/devtools/dom.mk
include tab/devtools/input.mk
include tab/devtools/view.mk
include tab/devtools/network.mk
include tab/devtools/loop.mk
