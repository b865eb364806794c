sources += browser/context/context.h
