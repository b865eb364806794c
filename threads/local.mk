sources += \
	threads/page_lock.c threads/page_lock.h \
	threads/thread.c threads/thread.h
sources += threads/pool.c threads/pool.h
