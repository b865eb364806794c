sources += \
	browser/blocking/advice.c \
	browser/blocking/blocking.c \
	browser/blocking/gate.c browser/blocking/gate.h \
	browser/blocking/report.c browser/blocking/report.h \
	browser/blocking/table.c
assets += browser/blocking/page/page.css browser/blocking/page/page.html browser/blocking/page/page.js
