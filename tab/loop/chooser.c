#include "tab/loop/chooser.h"

#include "base/error.h"
#include "ipc/json.h"

/* An endless program makes endless choices; a search never gets further than this. */
constexpr int MAX_LOGGED_CHOICES = 10000;

struct deviation {
    unsigned position;
    unsigned option;
};

struct chooser {
    GArray *deviations; /* by position */
    unsigned followed_count;
    unsigned position;
    GString *log;
};

static bool parse_deviation(struct str text, struct deviation *deviation)
{
    g_autofree char *position = str_dup(text);
    char *option = strchr(position, ':');
    guint64 numbers[2];
    if (!option)
        return false;
    *option++ = '\0';
    if (!g_ascii_string_to_unsigned(position, 10, 1, G_MAXINT, &numbers[0], NULL) ||
        !g_ascii_string_to_unsigned(option, 10, 1, G_MAXINT, &numbers[1], NULL))
        return false;
    *deviation = (struct deviation){ (unsigned)numbers[0], (unsigned)numbers[1] };
    return true;
}

struct chooser *chooser_new(const char *schedule, GError **error)
{
    struct chooser *chooser = g_new0(struct chooser, 1);
    chooser->deviations = g_array_new(false, false, sizeof(struct deviation));
    chooser->log = g_string_new(NULL);
    if (strcmp(schedule, "0") == 0)
        return chooser;

    unsigned previous = 0;
    for (struct str rest = str_from(schedule), piece; str_split(&rest, ',', &piece);) {
        struct deviation deviation;
        if (!parse_deviation(piece, &deviation) || deviation.position <= previous) {
            g_set_error(error, TABLOOP_ERROR, TABLOOP_ERROR_USAGE,
                        "--schedule takes what `races` printed, such as 0 or 2:1,5:2, not '%s'", schedule);
            chooser_free(chooser);
            return NULL;
        }
        previous = deviation.position;
        g_array_append_val(chooser->deviations, deviation);
    }
    return chooser;
}

void chooser_free(struct chooser *chooser)
{
    if (!chooser)
        return;
    g_array_unref(chooser->deviations);
    g_string_free(chooser->log, true);
    g_free(chooser);
}

static unsigned follow_schedule(struct chooser *chooser, unsigned count)
{
    if (chooser->followed_count == chooser->deviations->len)
        return 0;
    const struct deviation *next = &g_array_index(chooser->deviations, struct deviation, chooser->followed_count);
    if (next->position != chooser->position || next->option >= count)
        return 0;
    chooser->followed_count++;
    return next->option;
}

unsigned chooser_pick(struct chooser *chooser, const char *const *options, unsigned count)
{
    if (!chooser || count < 2)
        return 0;
    chooser->position++;
    unsigned picked = follow_schedule(chooser, count);
    if (chooser->position > MAX_LOGGED_CHOICES)
        return picked;
    json_open_object(chooser->log, NULL);
    json_open_array(chooser->log, "options");
    for (unsigned i = 0; i < count; i++)
        json_put_text(chooser->log, NULL, options[i]);
    json_close_array(chooser->log);
    json_put_int(chooser->log, "picked", picked);
    json_close_object(chooser->log);
    return picked;
}

bool chooser_was_followed(const struct chooser *chooser)
{
    return chooser->followed_count == chooser->deviations->len;
}

void chooser_write_json(const struct chooser *chooser, GString *out)
{
    json_put_bool(out, "followed", chooser_was_followed(chooser));
    json_put_bool(out, "cut", chooser->position > MAX_LOGGED_CHOICES);
    json_open_array(out, "choices");
    str_append(out, str_from_gstring(chooser->log));
    json_close_array(out);
}
