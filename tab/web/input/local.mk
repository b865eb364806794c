sources += \
	tab/web/input/activation.c \
	tab/web/input/click.h \
	tab/web/input/editing.c \
	tab/web/input/events.c \
	tab/web/input/focus.c tab/web/input/focus.h \
	tab/web/input/input.h \
	tab/web/input/keyboard.c \
	tab/web/input/module.c tab/web/input/module.h \
	tab/web/input/mouse.c \
	tab/web/input/private.h \
	tab/web/input/rich_text.c \
	tab/web/input/tab_order.c \
	tab/web/input/text_field.c \
	tab/web/input/text_motion.c \
	tab/web/input/text_position.c \
	tab/web/input/touch.c \
	tab/web/input/widgets.c
assets += tab/web/input/data_transfer.js tab/web/input/touch.js
