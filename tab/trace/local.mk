sources += tab/trace/clock.h tab/trace/kinds.def tab/trace/trace.h
