#include "browser/explain/hints.h"

enum loop_set { IN_BROWSER = 1 << 0, IN_NODE = 1 << 1, IN_NODE10 = 1 << 2 };

static const struct {
    unsigned loops;
    const char *names; /* globals that those loops lack */
    const char *hint;
} missing_globals[] = {
    { IN_BROWSER, "setImmediate clearImmediate",
      "a page has no setImmediate: use --loop node, or add it with --legacy-apis" },
    { IN_BROWSER, "process require module exports __filename __dirname Buffer global",
      "that name belongs to Node: use --loop node" },
    { IN_NODE | IN_NODE10,
      "document window self location navigator localStorage alert addEventListener postMessage Worker "
      "fetch XMLHttpRequest MutationObserver ResizeObserver IntersectionObserver requestAnimationFrame "
      "requestIdleCallback scheduler",
      "here only a page has that name: use --loop browser" },
    { IN_NODE10, "queueMicrotask", "Node 10 had no queueMicrotask: use --loop node" },
};

static bool contains(struct str text, const char *part)
{
    return text.length && memmem(text.data, text.length, part, strlen(part));
}

static const char *hint_for_missing_global(enum loop_set loop, struct str text)
{
    for (size_t i = 0; i < G_N_ELEMENTS(missing_globals); i++) {
        for (struct str rest = str_from(missing_globals[i].names), name; str_next_token(&rest, &name);) {
            g_autofree char *message = g_strdup_printf("ReferenceError: %.*s is not defined", STR_ARG(name));
            if (missing_globals[i].loops & loop && contains(text, message))
                return missing_globals[i].hint;
        }
    }
    return NULL;
}

/* The engine's message doesn't name what is not a function, so the source has to. */
static bool mentions_observe(const struct target *target)
{
    g_autofree char *page = NULL;
    if (target->kind == TARGET_PAGE)
        g_file_get_contents(target->path, &page, NULL, NULL);
    return contains(target->source ? str_from_gstring(target->source) : str_from(page), "Object.observe");
}

static bool imports_builtin(struct str text)
{
    for (struct str rest = STR("assert events fs net path process timers util"), name; str_next_token(&rest, &name);) {
        g_autofree char *whole = g_strdup_printf("cannot import \"%.*s\"", STR_ARG(name));
        g_autofree char *part = g_strdup_printf("cannot import \"%.*s/", STR_ARG(name));
        if (contains(text, whole) || contains(text, part))
            return true;
    }
    return contains(text, "node: URLs");
}

const char *hint_for_error(const struct options *options, const struct target *target, struct str text)
{
    enum loop_set loop = g_str_equal(options->loop, "node")     ? IN_NODE
                         : g_str_equal(options->loop, "node10") ? IN_NODE10
                                                                : IN_BROWSER;
    /* A page from a server can't be given to Node, and libraries there probe for these names. */
    if (target->kind == TARGET_URL)
        return NULL;
    if (loop == IN_BROWSER && imports_builtin(text))
        return "Node's built-in modules need --loop node";
    if (!contains(text, "Uncaught"))
        return NULL;
    if (contains(text, "not a function") && !options->legacy_apis && mentions_observe(target))
        return "browsers dropped Object.observe in 2016: add it with --legacy-apis";
    return hint_for_missing_global(loop, text);
}
