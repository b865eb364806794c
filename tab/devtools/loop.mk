sources += tab/devtools/recorder.c
