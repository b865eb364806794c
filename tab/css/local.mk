sources += tab/css/computed.h tab/css/engine.h tab/css/keywords.def tab/css/media.h tab/css/selector.h tab/css/values.h
