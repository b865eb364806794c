sources += tab/net/decode.h tab/net/fetch.h tab/net/headers.h tab/net/mime.h tab/net/net.h
sources += tab/net/decode.c tab/net/encodings.def tab/net/headers.c tab/net/mime.c
