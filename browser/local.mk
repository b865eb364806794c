sources += \
	browser/browser.h \
	browser/command.h browser/commands.def \
	browser/options.h browser/options.def \
	browser/output.h \
	browser/target.h \
	browser/visit.h
