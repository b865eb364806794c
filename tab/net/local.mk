sources += \
	tab/net/cache.c \
	tab/net/cookies.c tab/net/cookies.h \
	tab/net/cors.c tab/net/cors.h \
	tab/net/decode.c tab/net/decode.h \
	tab/net/digest.c tab/net/digest.h \
	tab/net/encodings.def \
	tab/net/fetch.c tab/net/fetch.h \
	tab/net/headers.c tab/net/headers.h \
	tab/net/http.c tab/net/http.h \
	tab/net/lane.c \
	tab/net/libraries.c tab/net/libraries.h \
	tab/net/load.c \
	tab/net/local.h \
	tab/net/mime.c tab/net/mime.h \
	tab/net/net.c tab/net/net.h \
	tab/net/network.c \
	tab/net/observer.h \
	tab/net/policy.c \
	tab/net/replay.c \
	tab/net/response.c tab/net/response.h \
	tab/net/schemes.c \
	tab/net/site_data.h \
	tab/net/state.h \
	tab/net/storage.c \
	tab/net/storage_area.c tab/net/storage_area.h \
	tab/net/transfer.c tab/net/transfer.h \
	tab/net/websocket.c tab/net/websocket.h
test_sources += tests/shim/net.c tests/shim/net.h tests/unit/net_test.cc
