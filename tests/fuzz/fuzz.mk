# Read after a configured build's own Makefile, by tools/fuzz.sh. The targets need no JavaScript engine and no bindings.

fuzz_folders = base threads ipc tab/trace tab/loop tab/net tab/dom tab/html tab/css tab/text tab/image tab/layout \
	tab/paint browser/context browser/daemon
fuzz_objects = $(filter $(fuzz_folders:%=%/%.o) assets.o,$(libtabloop_a_OBJECTS)) \
	browser/browser.o browser/options.o browser/output.o browser/process_info.o browser/tab.o browser/target.o \
	browser/visit.o tab/devtools/audit/source_map.o tab/sandbox.o

$(fuzz_objects): | $(filter-out %.c,$(generated_sources))

libfuzzed.a: $(fuzz_objects)
	$(AM_V_AR)rm -f $@ && $(AR) crT $@ $^

fuzz-%: $(srcdir)/tests/fuzz/%.c $(srcdir)/tests/fuzz/fuzz.h libfuzzed.a
	$(AM_V_CCLD)$(COMPILE) $(AM_LDFLAGS) -fsanitize=fuzzer -Wl,--gc-sections -o $@ $< libfuzzed.a $(DEPS_LIBS) $(LIBS) -lm
