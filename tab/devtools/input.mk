sources += tab/devtools/input.c
