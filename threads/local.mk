sources += threads/thread.c threads/thread.h
sources += threads/page_lock.h
