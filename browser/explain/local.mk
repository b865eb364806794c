sources += \
	browser/explain/awaits.c \
	browser/explain/events.c \
	browser/explain/events.h \
	browser/explain/explain.c \
	browser/explain/hints.c \
	browser/explain/hints.h \
	browser/explain/reasons.c \
	browser/explain/report.c \
	browser/explain/story.c \
	browser/explain/story.h \
	browser/explain/table.c
assets += \
	browser/explain/page/page.css \
	browser/explain/page/page.html \
	browser/explain/page/page.js

# What every report page shares.
