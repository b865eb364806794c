sources += tab/devtools/interception.c tab/devtools/network.c tab/devtools/network.h
