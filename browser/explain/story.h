/* browser/explain/story.h: one run of a loop, retold step by step from the recorder's events. Browser process. */
#pragma once

#include "base/arena.h"
#include "ipc/json.h"

struct place {
    const char *function; /* "" if it has no name */
    const char *url;
    int line; /* 0 if the place is unknown */
};

struct stack {
    const struct place *frames; /* innermost first */
    size_t count;
};

/* Where a callback can be between being queued and being run. */
enum shelf { SHELF_TICKS, SHELF_MICROTASKS, SHELF_TASKS, SHELF_FRAME, SHELF_TIMERS, SHELF_REQUESTS, SHELF_COUNT };

struct callback {
    const char *queue;
    const char *label;
    const char *title; /* the label, with the function and its line */
    struct place function;
    struct place start;  /* where it begins to run */
    struct place origin; /* where script queued it */
    const char *cause;   /* of a microtask: how the engine came to call it */
    int64_t due_us;
    bool is_shown;
    bool has_started;

    unsigned number;  /* from 1, in the order of first appearance in a step; 0 until then */
    size_t queued_at; /* a step's number, from 1 */
    enum shelf shelf;
    GList link; /* its `data` is NULL while it is on no shelf */
};

enum { SHOWN_PER_SHELF = 24 };

struct shelf_view {
    const struct callback *const *items;
    unsigned count;
    unsigned hidden_count;
};

struct step {
    const char *kind;
    const char *label;
    const char *why;
    const char *phase; /* Node's; otherwise NULL */
    const char *lock;  /* who holds the page lock; NULL under Node */
    int64_t time_us;
    struct place place;
    struct stack stack;
    const struct callback *subject; /* what is queued, run or cancelled */
    const struct callback *running; /* the task */
    struct shelf_view shelves[SHELF_COUNT];
    struct str output; /* without its last line feed */
    bool is_error;
};

struct story {
    const char *loop;
    GArray *steps;
    GPtrArray *callbacks; /* by number, less one */
    GHashTable *sources;  /* URL to a GPtrArray of lines, in which one that is unknown is NULL */
    bool is_cut;
    struct arena arena;
};

/* `trace` is the recorder's JSON. */
struct story *story_new(struct json trace, const char *loop, size_t max_steps, bool is_unfinished);
void story_free(struct story *story);

void story_add_source(struct story *story, const char *url, int first_line, struct str text);
const char *story_format(struct story *story, const char *format, ...)
    G_GNUC_PRINTF(2, 3); /* lasts as the story does */

/* report.c */
void story_write_json(const struct story *story, const char *title, GString *out);
void story_write_html(const struct story *story, const char *title, GString *out);
/* table.c */
void story_write_table(const struct story *story, int columns, bool has_colour, GString *out);
