sources += tab/node/node.h
