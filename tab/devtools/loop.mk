sources += tab/devtools/recorder.c tab/devtools/stepper.c tab/devtools/stepper.h
