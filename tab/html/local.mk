sources += \
	tab/html/form_control.h \
	tab/html/parser.h \
	tab/html/preload.h \
	tab/html/serialize.h \
	tab/html/sniff.h \
	tab/html/xml_parser.h
