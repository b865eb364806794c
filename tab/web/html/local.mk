sources += \
	tab/web/html/behavior.h \
	tab/web/html/content.c \
	tab/web/html/controls.c \
	tab/web/html/dialog.c \
	tab/web/html/elements.c \
	tab/web/html/field.c \
	tab/web/html/form.c \
	tab/web/html/html_element.c \
	tab/web/html/hyperlink.c \
	tab/web/html/inner_text.c \
	tab/web/html/interfaces.def tab/web/html/interfaces.h \
	tab/web/html/module.c tab/web/html/module.h \
	tab/web/html/popover.c \
	tab/web/html/private.h \
	tab/web/html/reflect.c tab/web/html/reflect.h \
	tab/web/html/select.c \
	tab/web/html/submit.c \
	tab/web/html/svg.c \
	tab/web/html/table.c
assets += tab/web/html/svg.js
