sources += threads/thread.c threads/thread.h
