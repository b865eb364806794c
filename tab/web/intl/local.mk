sources += \
	tab/web/intl/icu.c tab/web/intl/icu.h \
	tab/web/intl/icu_date.c \
	tab/web/intl/icu_locale.c \
	tab/web/intl/icu_number.c \
	tab/web/intl/icu_text.c \
	tab/web/intl/module.c tab/web/intl/module.h
assets += \
	tab/web/intl/common.js \
	tab/web/intl/date.js \
	tab/web/intl/intl.js \
	tab/web/intl/locales.js \
	tab/web/intl/number.js \
	tab/web/intl/text.js
