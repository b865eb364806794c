sources += \
	tab/web/performance/module.c tab/web/performance/module.h
assets += tab/web/performance/timeline.js
