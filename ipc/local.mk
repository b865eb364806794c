sources += \
	ipc/channel.c ipc/channel.h \
	ipc/frame.c ipc/frame.h \
	ipc/json.h ipc/json_read.c ipc/json_write.c
test_sources += tests/shim/ipc.c tests/shim/ipc.h tests/unit/ipc_test.cc
