/* browser/options.h: the command line, parsed by the rows of options.def. */
#pragma once

#include "base/str.h"

struct option_size {
    int width, height; /* 0 unless given */
};

enum { OPTION_PER_REQUEST = -1 };

#define OPTION_TYPE_FLAG bool
#define OPTION_TYPE_TEXT const char *
#define OPTION_TYPE_CHOICE const char *
#define OPTION_TYPE_LIST GPtrArray * /* of strings; never NULL */
#define OPTION_TYPE_COUNT int
#define OPTION_TYPE_NUMBER int
#define OPTION_TYPE_THREADS int /* a count, OPTION_PER_REQUEST, or 0 unless given */
#define OPTION_TYPE_SECONDS double
#define OPTION_TYPE_SIZE struct option_size

enum option_id {
#define OPTION(field, ...) OPTION_ID_##field,
#include "browser/options.def"
#undef OPTION
    OPTION_ID_COUNT
};

/* A set of options is a mask of these. */
#define OPT(field) (UINT64_C(1) << OPTION_ID_##field)

/* What shapes a tab, and with it what shapes one visit to a target. */
#define OPTS_TAB                                                                                                      \
    (OPT(model) | OPT(viewport) | OPT(device) | OPT(network) | OPT(ca_file) | OPT(memory_limit) | OPT(http_threads) | \
     OPT(page_lock) | OPT(legacy_apis) | OPT(no_sandbox))
#define OPTS_VISIT                                                                                              \
    (OPTS_TAB | OPT(root) | OPT(header) | OPT(storage_state) | OPT(wait_for) | OPT(click) | OPT(virtual_time) | \
     OPT(settle) | OPT(timeout))

/* Strings point into argv. A shallow copy with some fields changed is fine, while the original lives. */
struct options {
#define OPTION(field, type, ...) OPTION_TYPE_##type field;
#include "browser/options.def"
#undef OPTION
    uint64_t given;
    const char *texts[OPTION_ID_COUNT]; /* each value as it was last given */
    bool help;
    const char **arguments; /* what is not an option */
    int argument_count;
};

/* One row of options.def, for help and the manual. */
struct option_row {
    const char *name, *placeholder, *fallback, *help;
    bool (*parse)(const struct option_row *row, const char *text, void *field, GError **error);
    size_t offset;
};

extern const struct option_row option_rows[OPTION_ID_COUNT];

void options_init(struct options *options); /* the defaults */
void options_fini(struct options *options);

/* Takes `--name value` and `--name=value` anywhere before a `--`. Errors are TABLOOP_ERROR_USAGE. */
bool options_parse(struct options *options, uint64_t allowed, int count, char **words, GError **error);

/* Adds those of `wanted` that were given, as "--name=value" for g_free(), for another process: paths are absolute. */
void options_append_words(GPtrArray *words, const struct options *options, uint64_t wanted);
