/* tab/web/script/module_code.h: a module compiled without its imports.
 *
 * QuickJS loads imports as it compiles, and cannot wait for the network. So a module is compiled in a scratch context,
 * where each import is noted and answered with an empty module, and its bytecode is later read into a real one. */
#pragma once

#include "tab/js/binding.h"

struct module_import {
    char *specifier;
    char *type; /* its `with { type }`, or NULL */
};

struct module_code {
    GBytes *bytecode; /* NULL after a syntax error */
    GArray *imports;  /* struct module_import */
};

void module_code_compile(struct module_code *code, JSRuntime *runtime, struct str source, const char *url, int line);
void module_code_fini(struct module_code *code);

/* For the js_host's hooks, which the scratch context shares with the real ones. */
bool module_code_is_scratch(JSContext *ctx);
char *module_code_note_import(JSContext *scratch, const char *specifier, JSValueConst attributes);
JSModuleDef *module_code_placeholder(JSContext *scratch, const char *name);
