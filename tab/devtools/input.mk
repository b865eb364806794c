sources += tab/devtools/file_chooser.c tab/devtools/input.c
