sources += tab/devtools/emulation.c tab/devtools/screenshot.c
