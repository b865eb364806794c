sources += \
	tab/web/css/module.h \
	tab/web/css/sheets.h
