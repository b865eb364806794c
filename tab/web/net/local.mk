sources += \
	tab/web/net/blob.h \
	tab/web/net/form_data.h \
	tab/web/net/module.h
