sources += \
	browser/browser.c browser/browser.h \
	browser/command.c browser/command.h \
	browser/commands.def \
	browser/daemon/access.c browser/daemon/access.h \
	browser/daemon/client.c browser/daemon/client.h \
	browser/daemon/connection.c browser/daemon/connection.h \
	browser/daemon/daemon.c browser/daemon/daemon.h \
	browser/daemon/http.c browser/daemon/http.h \
	browser/daemon/log.c browser/daemon/log.h \
	browser/daemon/methods.c \
	browser/daemon/remote.c browser/daemon/remote.h \
	browser/daemon/serve.c browser/daemon/serve.h \
	browser/daemon/sockets.c browser/daemon/sockets.h \
	browser/daemon/tab_commands.c browser/daemon/tab_commands.h \
	browser/daemon/targets.c browser/daemon/targets.h \
	browser/daemon/upload.c browser/daemon/upload.h \
	browser/help.c browser/help.h \
	browser/launcher.c browser/launcher.h \
	browser/launcher_process.c browser/launcher_process.h \
	browser/options.c browser/options.def browser/options.h \
	browser/output.c browser/output.h \
	browser/process_info.c browser/process_info.h \
	browser/run.c \
	browser/screenshot.c browser/screenshot.h \
	browser/tab.c browser/tab.h \
	browser/target.c browser/target.h \
	browser/visit.c browser/visit.h

# The manual page and the completion are written by the program itself, from its tables.
nodist_man_MANS = tabloop.1
bashcompletiondir = $(datadir)/bash-completion/completions
nodist_bashcompletion_DATA = completion/tabloop
systemduserunitdir = $(prefix)/lib/systemd/user
nodist_systemduserunit_DATA = tabloop.service
CLEANFILES += $(nodist_man_MANS) $(nodist_bashcompletion_DATA) $(nodist_systemduserunit_DATA)
EXTRA_DIST += packaging/tabloop.service.in packaging/haproxy.cfg

tabloop.1: tabloop$(EXEEXT)
	$(AM_V_GEN)./tabloop$(EXEEXT) help manual >$@.tmp && mv $@.tmp $@

completion/tabloop: tabloop$(EXEEXT)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && ./tabloop$(EXEEXT) help completion >$@.tmp && mv $@.tmp $@

tabloop.service: $(srcdir)/packaging/tabloop.service.in Makefile
	$(AM_V_GEN)sed 's|@bindir[@]|$(bindir)|' $(srcdir)/packaging/tabloop.service.in >$@
