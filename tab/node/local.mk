sources += \
	tab/node/env.c \
	tab/node/files.c \
	tab/node/modules.c \
	tab/node/node.h \
	tab/node/phases.c \
	tab/node/private.h \
	tab/node/queues.c \
	tab/node/sockets.c \
	tab/node/system.c \
	tab/node/timers.c
assets += \
	tab/node/lib/assert.js \
	tab/node/lib/buffer.js \
	tab/node/lib/constants.js \
	tab/node/lib/equality.js \
	tab/node/lib/errors.js \
	tab/node/lib/events.js \
	tab/node/lib/fs.js \
	tab/node/lib/loader.js \
	tab/node/lib/net.js \
	tab/node/lib/path.js \
	tab/node/lib/process.js \
	tab/node/lib/read_stream.js \
	tab/node/lib/readable.js \
	tab/node/lib/scratch.js \
	tab/node/lib/socket.js \
	tab/node/lib/syscalls.js \
	tab/node/lib/timers.js \
	tab/node/lib/url.js \
	tab/node/lib/util.js
