sources += tab/net/decode.h tab/net/fetch.h tab/net/headers.h tab/net/mime.h tab/net/net.h
