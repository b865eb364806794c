/* tab/devtools/script_cache.h: bytecode for the scripts that a client sends again for every document, such as its own
 * helpers. Tab process, js thread. */
#pragma once

#include <glib.h>
#include <quickjs.h>

/* A zeroed one is empty. */
struct script_cache {
    GQueue entries; /* the latest first */
    size_t bytes;
};

/* Gives what JS_EvalFunction() takes, or JS_EXCEPTION. `url` must follow from `source`. */
JSValue script_cache_compile(struct script_cache *cache, JSContext *ctx, const GString *source, const char *url);
void script_cache_fini(struct script_cache *cache);
