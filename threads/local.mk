sources += threads/thread.c threads/thread.h
sources += threads/page_lock.h
sources += threads/pool.c threads/pool.h
