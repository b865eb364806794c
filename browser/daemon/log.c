#include "browser/daemon/log.h"

#include "base/limits.h"
#include "ipc/json.h"

/* The oldest lines go past either limit, though the newest always stays. */
enum { MAX_LOG_BYTES = 16 << 20 };

struct follower {
    log_follower *tell;
    void *data;
};

struct log {
    GQueue lines; /* each one's members */
    size_t bytes;
    uint64_t dropped;
    GArray *followers;
};

struct log *log_new(void)
{
    struct log *log = g_new0(struct log, 1);
    log->followers = g_array_new(false, false, sizeof(struct follower));
    return log;
}

static void drop_oldest(struct log *log)
{
    g_autoptr(GString) line = g_queue_pop_head(&log->lines);
    log->bytes -= line->len;
    log->dropped++;
}

void log_free(struct log *log)
{
    if (!log)
        return;
    while (log->lines.length)
        drop_oldest(log);
    g_array_unref(log->followers);
    g_free(log);
}

void log_add(struct log *log, struct str text, bool is_error)
{
    GString *line = g_string_new(NULL);
    json_put_text(line, "stream", is_error ? "stderr" : "stdout");
    json_put_str(line, "text", str_slice(text, 0, text.length - str_has_suffix(text, "\n")));
    g_queue_push_tail(&log->lines, line);
    log->bytes += line->len;
    while (log->lines.length > LIMIT_LOG_LINES || (log->bytes > MAX_LOG_BYTES && log->lines.length > 1))
        drop_oldest(log);
    for (unsigned i = 0; i < log->followers->len; i++) {
        struct follower follower = g_array_index(log->followers, struct follower, i);
        follower.tell(follower.data, line);
    }
}

void log_put(const struct log *log, GString *out)
{
    json_open_array(out, "lines");
    for (GList *link = log->lines.head; link; link = link->next) {
        json_open_object(out, NULL);
        str_append(out, str_from_gstring(link->data));
        json_close_object(out);
    }
    json_close_array(out);
    json_put_int(out, "dropped", (int64_t)log->dropped);
}

void log_follow(struct log *log, log_follower *follower, void *data)
{
    g_array_append_vals(log->followers, &(struct follower){ follower, data }, 1);
}

void log_unfollow(struct log *log, void *data)
{
    for (unsigned i = log->followers->len; i--;)
        if (g_array_index(log->followers, struct follower, i).data == data)
            g_array_remove_index(log->followers, i);
}
