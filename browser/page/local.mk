sources += browser/page/page.c browser/page/page.h
assets += browser/page/elements.js browser/page/head.html browser/page/theme.css
