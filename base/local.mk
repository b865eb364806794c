sources += \
	base/arena.c base/arena.h \
	base/assets.c base/assets.h \
	base/atom.c base/atom.h base/atoms.def \
	base/error.h \
	base/heap.c base/heap.h \
	base/limits.h \
	base/str.c base/str.h \
	base/tsan_glib.c
test_sources += tests/shim/base.c tests/shim/base.h tests/unit/base_test.cc

include base/url/local.mk
