sources += \
	tab/js/binding.h \
	tab/js/call.c \
	tab/js/collector.c \
	tab/js/console.c tab/js/console.h \
	tab/js/engine.c tab/js/engine.h \
	tab/js/exotic.c \
	tab/js/interface.c \
	tab/js/internal.h \
	tab/js/iterable.c \
	tab/js/object.c tab/js/object.h \
	tab/js/require.c \
	tab/js/run.c \
	tab/js/sampler.c tab/js/sampler.h \
	tab/js/scope.c tab/js/scope.h \
	tab/js/stack.c tab/js/stack.h \
	tab/js/value.c tab/js/value.h
assets += tab/js/from_async.js tab/js/inspect.js tab/js/legacy_regexp.js
