sources += \
	browser/races/races.c \
	browser/races/report.c \
	browser/races/search.c \
	browser/races/search.h
