sources += \
	tab/sandbox.c tab/sandbox.h \
	tab/tab.c tab/tab.h \
	tab/tidy.c tab/tidy.h
test_sources += tests/shim/sandbox.c tests/shim/sandbox.h tests/unit/sandbox_test.cc
