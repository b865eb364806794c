AM_CPPFLAGS = -I. -I$(srcdir) -D_GNU_SOURCE $(MODE_CPPFLAGS) $(DEPS_CFLAGS)
AM_CFLAGS = -std=c23 $(PADDING_FLAGS) -pthread \
	-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 \
	-Wno-format-nonliteral -Wno-unused-parameter -Wno-missing-field-initializers $(WERROR) $(SANITIZER_FLAGS)
AM_CXXFLAGS = -std=c++23 -pthread -Wall -Wextra $(SANITIZER_FLAGS)
AM_LDFLAGS = -Wl,--as-needed
ARFLAGS = cr
LDADD = libtabloop.a $(DEPS_LIBS) -lm

bin_PROGRAMS = tabloop
tabloop_SOURCES = browser/main.c

noinst_LIBRARIES = libtabloop.a
libtabloop_a_SOURCES = $(sources)
nodist_libtabloop_a_SOURCES = $(generated_sources)

check_PROGRAMS = unit-tests
unit_tests_SOURCES = $(test_sources)
unit_tests_LDADD = $(LDADD) -lgtest_main -lgtest

# Each folder's fragment adds to these. `assets` are the files that base/assets.h serves.
sources =
generated_sources = assets.c
assets =
test_sources =
EXTRA_DIST = $(assets) .ci .clang-format .clang-tidy .gitignore .npmrc CHANGELOG.md LICENSE bench dev docs \
	eslint.config.mjs examples package.json package-lock.json tests tools browser/tsconfig.json tab/tsconfig.json \
	tab/js/natives.d.ts
CLEANFILES = $(generated_sources) cflags

include base/local.mk
include threads/local.mk
include ipc/local.mk
include tab/trace/local.mk
include tab/loop/local.mk
include tab/net/local.mk
include tab/dom/local.mk
include tab/html/local.mk
include tab/css/local.mk
include tab/text/local.mk
include tab/image/local.mk
include tab/layout/local.mk
include tab/paint/local.mk
include tab/js/local.mk
include tab/web/events/local.mk
include tab/web/page/local.mk
include tab/web/script/local.mk
include tab/web/scheduling/local.mk
include tab/web/messaging/local.mk
include tab/web/dom/local.mk
include tab/web/html/local.mk
include tab/web/input/local.mk
include tab/web/css/local.mk
include tab/web/view/local.mk
include tab/web/net/local.mk
include tab/web/intl/local.mk
include tab/web/performance/local.mk
include tab/node/local.mk
include tab/devtools/local.mk
include tab/devtools/audit/local.mk
include tab/local.mk
include browser/context/local.mk
include browser/page/local.mk
include browser/explain/local.mk
include browser/races/local.mk
include browser/blocking/local.mk
include browser/compare/local.mk
include browser/local.mk

noinst_PROGRAMS = embed
embed_SOURCES = tools/embed.c
embed_LDADD = $(DEPS_LIBS) -lm

tab/html/character_reference.$(OBJEXT): tab/html/entities.inc

assets.c: embed$(EXEEXT) $(assets) Makefile
	$(AM_V_GEN)./embed $(srcdir) $(assets) >$@.tmp && mv $@.tmp $@

# `make check SUITES='unit layout'` runs only those.
check-local: tabloop$(EXEEXT) unit-tests$(EXEEXT)
	TABLOOP=$(abs_builddir)/tabloop TABLOOP_SANITIZER=$(SANITIZER) node $(srcdir)/tests/run.mjs ./unit-tests $(SUITES)

# The linters compile with the build's own flags.
cflags: Makefile
	$(AM_V_GEN)echo '-DPACKAGE_VERSION="$(VERSION)"' '-DPACKAGE_STRING="$(PACKAGE)"' $(AM_CPPFLAGS) >$@

# A build in the source tree leaves its objects in folders that are distributed whole.
dist-hook:
	find $(distdir) \( -name '*.o' -o -name .deps -o -name .dirstamp \) -prune -exec rm -rf {} +
