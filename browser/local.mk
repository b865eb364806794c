sources += \
	browser/browser.c browser/browser.h \
	browser/command.c browser/command.h \
	browser/commands.def \
	browser/help.c browser/help.h \
	browser/launcher.c browser/launcher.h \
	browser/launcher_process.c browser/launcher_process.h \
	browser/options.c browser/options.def browser/options.h \
	browser/output.c browser/output.h \
	browser/run.c \
	browser/screenshot.c browser/screenshot.h \
	browser/tab.c browser/tab.h \
	browser/target.c browser/target.h \
	browser/visit.c browser/visit.h
