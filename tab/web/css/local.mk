sources += \
	tab/web/css/animation.c \
	tab/web/css/declaration.c \
	tab/web/css/load.c \
	tab/web/css/media_query.c \
	tab/web/css/module.c \
	tab/web/css/module.h \
	tab/web/css/private.h \
	tab/web/css/rule_bindings.c \
	tab/web/css/rules.def \
	tab/web/css/sheet_bindings.c \
	tab/web/css/sheets.c \
	tab/web/css/sheets.h \
	tab/web/css/used_values.c
assets += tab/web/css/adopted.js tab/web/css/animations.js
