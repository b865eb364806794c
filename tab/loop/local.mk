sources += \
	tab/loop/choices.c \
	tab/loop/chooser.c tab/loop/chooser.h \
	tab/loop/family.c tab/loop/family.h \
	tab/loop/frames.c tab/loop/frames.h \
	tab/loop/loop.c tab/loop/loop.h \
	tab/loop/policy.h \
	tab/loop/private.h \
	tab/loop/queue.c tab/loop/queue.h \
	tab/loop/run.c
test_sources += tests/shim/loop.c tests/shim/loop.h tests/unit/loop_test.cc
