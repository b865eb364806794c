sources += \
	browser/compare/bench.c browser/compare/bench.h \
	browser/compare/compare.c \
	browser/compare/models.c \
	browser/compare/site.c browser/compare/site.h \
	browser/compare/switches.c
assets += browser/compare/sample.html browser/compare/page/page.css browser/compare/page/page.html browser/compare/page/page.js
