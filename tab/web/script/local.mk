sources += \
	tab/web/script/decoding.c tab/web/script/decoding.h \
	tab/web/script/import_map.c tab/web/script/import_map.h \
	tab/web/script/loader.c tab/web/script/loader.h \
	tab/web/script/module_code.c tab/web/script/module_code.h \
	tab/web/script/modules.c tab/web/script/modules.h \
	tab/web/script/preloading.c tab/web/script/preloading.h \
	tab/web/script/runner.c tab/web/script/runner.h
