#include "browser/options.h"

#include "base/error.h"
#include "base/limits.h"

#include <math.h>

enum { MAX_VIEWPORT_SIDE = 100000, MAX_SECONDS = 1000000000 };

static_assert(OPTION_ID_COUNT <= 64);
static_assert(LIMIT_TAB_MEMORY_MIB == 1024 && LIMIT_TABS == 1024); /* as options.def has them */

static bool refuse(const struct option_row *row, const char *text, const char *wanted, GError **error)
{
    g_set_error(error, TABLOOP_ERROR, TABLOOP_ERROR_USAGE, "--%s takes %s, not '%s'", row->name, wanted, text);
    return false;
}

static bool read_int(const char *text, int least, int most, int *number)
{
    int64_t value;
    if (!g_ascii_string_to_signed(text, 10, least, most, &value, NULL))
        return false;
    *number = (int)value;
    return true;
}

static bool parse_FLAG(const struct option_row *row, const char *text, void *field, GError **error)
{
    *(bool *)field = true;
    return !text || refuse(row, text, "no value", error);
}

static bool parse_TEXT(const struct option_row *row, const char *text, void *field, GError **error)
{
    *(const char **)field = text;
    return *text || refuse(row, text, row->placeholder, error);
}

static bool parse_CHOICE(const struct option_row *row, const char *text, void *field, GError **error)
{
    g_auto(GStrv) choices = g_strsplit(row->placeholder, "|", -1);
    *(const char **)field = text;
    return g_strv_contains((const char *const *)choices, text) || refuse(row, text, row->placeholder, error);
}

static bool parse_LIST(const struct option_row *row, const char *text, void *field, GError **error)
{
    g_ptr_array_add(*(GPtrArray **)field, (char *)text);
    return *text || refuse(row, text, row->placeholder, error);
}

static bool parse_COUNT(const struct option_row *row, const char *text, void *field, GError **error)
{
    return read_int(text, 1, G_MAXINT, field) || refuse(row, text, "a whole number above 0", error);
}

static bool parse_NUMBER(const struct option_row *row, const char *text, void *field, GError **error)
{
    return read_int(text, 0, G_MAXUINT16, field) || refuse(row, text, "a whole number from 0 to 65535", error);
}

static bool parse_THREADS(const struct option_row *row, const char *text, void *field, GError **error)
{
    *(int *)field = OPTION_PER_REQUEST;
    return g_str_equal(text, "per-request") || read_int(text, 1, 256, field) ||
           refuse(row, text, "a number from 1 to 256, or per-request", error);
}

static bool parse_SECONDS(const struct option_row *row, const char *text, void *field, GError **error)
{
    char *end;
    double seconds = g_ascii_strtod(text, &end);
    *(double *)field = MIN(seconds, MAX_SECONDS);
    return (end != text && !*end && isfinite(seconds) && seconds >= 0) ||
           refuse(row, text, "a number of seconds", error);
}

static bool parse_SIZE(const struct option_row *row, const char *text, void *field, GError **error)
{
    struct option_size *size = field;
    g_auto(GStrv) sides = g_strsplit_set(text, "xX,", -1);
    return (g_strv_length(sides) == 2 && read_int(sides[0], 1, MAX_VIEWPORT_SIDE, &size->width) &&
            read_int(sides[1], 1, MAX_VIEWPORT_SIDE, &size->height)) ||
           refuse(row, text, "a size such as 1280x720, with sides up to 100000", error);
}

const struct option_row option_rows[OPTION_ID_COUNT] = {
#define OPTION(field, type, name, placeholder, fallback, help) \
    { name, placeholder, fallback, help, parse_##type, offsetof(struct options, field) },
#include "browser/options.def"
#undef OPTION
};

static void *field_of(struct options *options, const struct option_row *row)
{
    return (char *)options + row->offset;
}

void options_init(struct options *options)
{
    *options = (struct options){ 0 };
    for (const struct option_row *row = option_rows; row < option_rows + OPTION_ID_COUNT; row++) {
        if (row->parse == parse_LIST)
            *(GPtrArray **)field_of(options, row) = g_ptr_array_new_null_terminated(1, NULL, true);
        else if (row->fallback)
            row->parse(row, row->fallback, field_of(options, row), NULL);
    }
}

void options_fini(struct options *options)
{
    for (const struct option_row *row = option_rows; row < option_rows + OPTION_ID_COUNT; row++)
        if (row->parse == parse_LIST)
            g_ptr_array_unref(*(GPtrArray **)field_of(options, row));
    g_free(options->arguments);
}

static const struct option_row *find_row(struct str word, uint64_t allowed, GError **error)
{
    const char *problem = "unknown option";
    for (int id = 0; id < OPTION_ID_COUNT && str_has_prefix(word, "--"); id++) {
        if (!str_is(str_slice(word, 2, word.length), option_rows[id].name))
            continue;
        if (allowed >> id & 1)
            return &option_rows[id];
        problem = "this command has no option";
    }
    g_set_error(error, TABLOOP_ERROR, TABLOOP_ERROR_USAGE, "%s %.*s", problem, STR_ARG(word));
    return NULL;
}

/* Parses the option at words[*at], and moves past its value. */
static bool parse_option(struct options *options, uint64_t allowed, int count, char **words, int *at, GError **error)
{
    const char *word = words[*at];
    size_t length = strcspn(word, "=");
    const struct option_row *row = find_row((struct str){ word, length }, allowed, error);
    if (!row)
        return false;
    const char *value = word[length] ? word + length + 1 : NULL;
    if (!value && row->placeholder) {
        if (++*at == count) {
            g_set_error(error, TABLOOP_ERROR, TABLOOP_ERROR_USAGE, "--%s needs %s", row->name, row->placeholder);
            return false;
        }
        value = words[*at];
    }
    options->given |= UINT64_C(1) << (row - option_rows);
    options->texts[row - option_rows] = value;
    return row->parse(row, value, field_of(options, row), error);
}

bool options_parse(struct options *options, uint64_t allowed, int count, char **words, GError **error)
{
    bool only_arguments = false;
    g_free(options->arguments);
    options->arguments = g_new0(const char *, (size_t)count + 1);
    options->argument_count = 0;
    for (int at = 0; at < count; at++) {
        const char *word = words[at];
        if (only_arguments || word[0] != '-' || word[1] == '\0' || g_ascii_isdigit(word[1]))
            options->arguments[options->argument_count++] = word;
        else if (g_str_equal(word, "--"))
            only_arguments = true;
        else if (g_str_equal(word, "--help") || g_str_equal(word, "-h"))
            options->help = true;
        else if (!parse_option(options, allowed, count, words, &at, error))
            return false;
    }
    return true;
}

static void append_word(GPtrArray *words, const struct option_row *row, const char *value)
{
    g_autofree char *absolute = g_strcmp0(row->placeholder, "FILE") == 0 ? g_canonicalize_filename(value, NULL) : NULL;
    g_ptr_array_add(words, g_strconcat("--", row->name, value ? "=" : NULL, absolute ? absolute : value, NULL));
}

void options_append_words(GPtrArray *words, const struct options *options, uint64_t wanted)
{
    for (int id = 0; id < OPTION_ID_COUNT; id++) {
        const struct option_row *row = &option_rows[id];
        if (row->parse == parse_LIST && wanted >> id & 1) {
            const GPtrArray *values = *(GPtrArray *const *)((const char *)options + row->offset);
            for (unsigned i = 0; i < values->len; i++)
                append_word(words, row, values->pdata[i]);
        } else if ((options->given & wanted) >> id & 1) {
            append_word(words, row, options->texts[id]);
        }
    }
}
