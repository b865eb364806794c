/* tab/web/script/modules.h: fetches graphs of ES modules for a window or a worker, and runs them. Its own thread. */
#pragma once

#include "tab/web/page/global.h"

extern const struct js_module module_scripts_module;

/* For the js_host. */
JSModuleNormalizeFunc2 modules_resolve;
JSModuleLoaderFunc2 modules_load;
JSDynamicImportFunc modules_import;

/* Reports the error if it is malformed. */
void modules_add_import_map(struct js_scope *scope, struct str json, const struct url *base);

struct module_request {
    const struct url *url;
    enum fetch_credentials credentials;
    struct str integrity;
    bool is_json;
};

enum fetch_credentials module_credentials(struct str crossorigin);

/* A module with all that it imports. `done` is called in a later task, unless the load is freed first. */
struct module_load *module_load_url(struct js_scope *scope, const struct module_request *request,
                                    void (*done)(void *data), void *data);
struct module_load *module_load_inline(struct js_scope *scope, struct str source, const char *url, int line,
                                       void (*done)(void *data), void *data);
void module_load_free(struct module_load *load); /* accepts NULL; before the scope closes */

const char *module_load_failure(const struct module_load *load); /* "URL: cause" of a failed fetch, or NULL */
void module_load_run(struct module_load *load);                  /* reports what it throws, a syntax error too */

void module_prefetch(struct js_scope *scope, const struct module_request *request);
