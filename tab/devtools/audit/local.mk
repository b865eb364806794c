sources += \
	tab/devtools/audit/audit.c \
	tab/devtools/audit/findings.c tab/devtools/audit/findings.h \
	tab/devtools/audit/places.c tab/devtools/audit/places.h \
	tab/devtools/audit/source_map.c tab/devtools/audit/source_map.h
