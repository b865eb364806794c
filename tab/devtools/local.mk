sources += \
	tab/devtools/devtools.h tab/devtools/domains.def \
	tab/devtools/remote.h

include tab/devtools/dom.mk
include tab/devtools/input.mk
include tab/devtools/view.mk
include tab/devtools/network.mk
include tab/devtools/loop.mk
