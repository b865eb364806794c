sources += \
	tab/html/character_reference.c tab/html/character_reference.h \
	tab/html/form_control.c tab/html/form_control.h \
	tab/html/forms/control.c tab/html/forms/control.h \
	tab/html/forms/dates.c tab/html/forms/dates.h \
	tab/html/forms/form.c tab/html/forms/form.h \
	tab/html/forms/gauge.c tab/html/forms/gauge.h \
	tab/html/forms/select.c tab/html/forms/select.h \
	tab/html/forms/validity.c tab/html/forms/validity.h \
	tab/html/forms/value.c tab/html/forms/value.h \
	tab/html/input_stream.c tab/html/input_stream.h \
	tab/html/markup.c tab/html/markup.h \
	tab/html/microsyntax.c tab/html/microsyntax.h \
	tab/html/parser.c tab/html/parser.h \
	tab/html/preload.c tab/html/preload.h \
	tab/html/serialize.c tab/html/serialize.h \
	tab/html/sniff.c tab/html/sniff.h \
	tab/html/tokenizer.c tab/html/tokenizer.h \
	tab/html/tree/body_mode.c \
	tab/html/tree/builder.c tab/html/tree/builder.h \
	tab/html/tree/document_modes.c \
	tab/html/tree/foreign.c \
	tab/html/tree/formatting.c \
	tab/html/tree/insertion.c \
	tab/html/tree/open_elements.c tab/html/tree/open_elements.h \
	tab/html/tree/quirks.c \
	tab/html/tree/table_modes.c \
	tab/html/xml_parser.c tab/html/xml_parser.h \
	tab/html/xml_serialize.c
test_sources += tests/shim/html.c tests/shim/html.h tests/unit/html_test.cc

generated_sources += tab/html/entities.inc
tab/html/entities.inc: $(srcdir)/tools/html_entities.py
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(PYTHON) $(srcdir)/tools/html_entities.py >$@
