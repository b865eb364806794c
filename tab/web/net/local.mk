sources += \
	tab/web/net/blob.c tab/web/net/blob.h \
	tab/web/net/body.c \
	tab/web/net/crypto.c \
	tab/web/net/encoding.c \
	tab/web/net/entries.c tab/web/net/entries.h \
	tab/web/net/event_source.c \
	tab/web/net/fetch.c \
	tab/web/net/file_reader.c \
	tab/web/net/form_data.c tab/web/net/form_data.h \
	tab/web/net/headers.c \
	tab/web/net/module.c tab/web/net/module.h \
	tab/web/net/private.h \
	tab/web/net/request.c \
	tab/web/net/response.c \
	tab/web/net/search_params.c \
	tab/web/net/storage.c \
	tab/web/net/url.c \
	tab/web/net/websocket.c \
	tab/web/net/xhr.c
assets += \
	tab/web/net/documents.js \
	tab/web/net/streams/body.js \
	tab/web/net/streams/codecs.js \
	tab/web/net/streams/pipe.js \
	tab/web/net/streams/queuing.js \
	tab/web/net/streams/readable.js \
	tab/web/net/streams/source.js \
	tab/web/net/streams/transform.js \
	tab/web/net/streams/writable.js
