/* Which `await` a microtask resumes. The engine doesn't say, but the function was seen at some line before it paused
 * and at another after, and mostly only one `await` lies between the two. Where that isn't so, the line stays unknown.
 */
#include "browser/explain/events.h"

enum { MAX_LOOK_BACK = 200 };

static bool is_same_function(const struct place *a, const struct place *b)
{
    return a->line && b->line && g_str_equal(a->function, b->function) && g_str_equal(a->url, b->url);
}

/* Outside strings and comments, as far as one line shows. */
static bool has_word(const GPtrArray *lines, int line, const char *word)
{
    const char *text = line >= 1 && (unsigned)line <= lines->len ? lines->pdata[line - 1] : NULL;
    char quote = 0;
    for (const char *at = text; at && *at && (quote || strncmp(at, "//", 2) != 0); at++) {
        if (quote && *at == '\\' && at[1])
            at++;
        else if (quote ? *at == quote : *at == '\'' || *at == '"')
            quote = quote ? 0 : *at;
        else if (!quote && strncmp(at, word, strlen(word)) == 0 && !g_ascii_isalnum(at[strlen(word)]) &&
                 (at == text || !g_ascii_isalnum(at[-1])))
            return true;
    }
    return false;
}

/* The function's last line in the callback that paused it, or 0. `resumed_line` is the await that began that callback.
 */
static int find_line_before(const GArray *events, unsigned queued_at, const struct place *function, int *resumed_line)
{
    int line = 0;
    for (unsigned i = queued_at + 1; i-- > 0 && queued_at - i < MAX_LOOK_BACK;) {
        const struct event *event = &g_array_index(events, struct event, i);
        for (size_t depth = 0; !line && depth < event->stack.count; depth++)
            line = is_same_function(&event->stack.frames[depth], function) ? event->stack.frames[depth].line : 0;
        if (event->kind == EVENT_MICROTASK && is_same_function(&event->callback->function, function)) {
            *resumed_line = event->callback->origin.line;
            line = line ? line : event->callback->function.line;
        }
        if (event->kind == EVENT_MICROTASK || event->kind == EVENT_STARTED)
            break;
    }
    return line;
}

static int find_await(const GPtrArray *lines, int before, int after, int resumed_line)
{
    int first = before && before <= after ? before : after;
    while (first != before && first > 1 && after - first < MAX_LOOK_BACK && !has_word(lines, first, "async"))
        first--;
    /* A function that went backwards is in a loop, and paused somewhere below. */
    if (before > after)
        return has_word(lines, before, "await") ? before : 0;
    int found = 0;
    for (int line = first; line <= after; line++) {
        bool is_behind = line == resumed_line && line < after;
        bool is_ahead = line == after && found;
        if (!has_word(lines, line, "await") || is_behind || is_ahead)
            continue;
        if (found)
            return 0;
        found = line;
    }
    return found;
}

void awaits_locate(struct story *story, GArray *events)
{
    for (unsigned i = 0; i < events->len; i++) {
        struct event *event = &g_array_index(events, struct event, i);
        struct callback *callback = event->callback;
        if (event->kind != EVENT_QUEUED || !g_str_equal(callback->label, "await"))
            continue;
        const GPtrArray *lines =
            callback->function.line ? g_hash_table_lookup(story->sources, callback->function.url) : NULL;
        int resumed_line = 0;
        int before = lines ? find_line_before(events, i, &callback->function, &resumed_line) : 0;
        int line = lines ? find_await(lines, before, callback->function.line, resumed_line) : 0;
        callback->origin =
            line ? (struct place){ callback->function.function, callback->function.url, line } : (struct place){ 0 };
    }
}
