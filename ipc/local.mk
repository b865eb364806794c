sources += \
	ipc/channel.h \
	ipc/frame.h \
	ipc/json.h
