sources += tab/css/computed.h tab/css/keywords.def tab/css/values.h
