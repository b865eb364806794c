#include "tab/net/headers.h"

void headers_fini(struct headers *headers)
{
    for (unsigned i = 0; i < headers->count; i++) {
        g_free(headers->items[i].name);
        g_free(headers->items[i].value);
    }
    g_free(headers->items);
    *headers = (struct headers){ 0 };
}

void headers_append(struct headers *headers, struct str name, struct str value)
{
    /* The array's size is its count, rounded up to a power of two. */
    if ((headers->count & (headers->count - 1)) == 0)
        headers->items = g_renew(struct header, headers->items, MAX(headers->count * 2, 16));
    headers->items[headers->count++] = (struct header){ str_dup(name), value.data ? str_dup(value) : g_strdup("") };
}

void headers_append_all(struct headers *headers, const struct headers *more)
{
    for (unsigned i = 0; more && i < more->count; i++)
        headers_append(headers, str_from(more->items[i].name), str_from(more->items[i].value));
}

bool headers_append_line(struct headers *headers, struct str line)
{
    struct str name;
    if (!str_split(&line, ':', &name) || !line.data || !http_is_token(name) || !http_is_header_value(http_trim(line)))
        return false;
    headers_append(headers, name, http_trim(line));
    return true;
}

static bool is_named(const struct header *header, const char *name)
{
    return g_ascii_strcasecmp(header->name, name) == 0;
}

static void remove_from(struct headers *headers, unsigned start, const char *name)
{
    unsigned kept = start;
    for (unsigned i = start; i < headers->count; i++) {
        if (is_named(&headers->items[i], name)) {
            g_free(headers->items[i].name);
            g_free(headers->items[i].value);
        } else {
            headers->items[kept++] = headers->items[i];
        }
    }
    headers->count = kept;
}

void headers_set(struct headers *headers, const char *name, const char *value)
{
    for (unsigned i = 0; i < headers->count; i++) {
        if (is_named(&headers->items[i], name)) {
            g_free(headers->items[i].value);
            headers->items[i].value = g_strdup(value);
            remove_from(headers, i + 1, name);
            return;
        }
    }
    headers_append(headers, str_from(name), str_from(value));
}

void headers_remove(struct headers *headers, const char *name)
{
    remove_from(headers, 0, name);
}

void headers_override(struct headers *headers, const struct headers *others)
{
    for (unsigned i = 0; i < others->count; i++)
        headers_remove(headers, others->items[i].name);
    headers_append_all(headers, others);
}

const char *headers_get(const struct headers *headers, const char *name)
{
    for (unsigned i = 0; i < headers->count; i++)
        if (is_named(&headers->items[i], name))
            return headers->items[i].value;
    return NULL;
}

char *headers_get_joined(const struct headers *headers, const char *name)
{
    GString *joined = NULL;
    for (unsigned i = 0; i < headers->count; i++) {
        if (is_named(&headers->items[i], name)) {
            joined = joined ? g_string_append(joined, ", ") : g_string_new(NULL);
            g_string_append(joined, headers->items[i].value);
        }
    }
    return joined ? g_string_free(joined, false) : NULL;
}

bool http_is_token(struct str text)
{
    for (size_t i = 0; i < text.length; i++)
        if (!g_ascii_isalnum(text.data[i]) && !(text.data[i] && strchr("!#$%&'*+-.^_`|~", text.data[i])))
            return false;
    return text.length > 0;
}

bool http_is_header_value(struct str text)
{
    for (size_t i = 0; i < text.length; i++)
        if (text.data[i] == 0 || text.data[i] == '\r' || text.data[i] == '\n')
            return false;
    return true;
}

static bool is_http_space(char c)
{
    return c != '\f' && is_ascii_space(c);
}

struct str http_trim(struct str text)
{
    while (text.length && is_http_space(text.data[0]))
        text = str_slice(text, 1, text.length);
    while (text.length && is_http_space(text.data[text.length - 1]))
        text.length--;
    return text;
}

bool http_next_item(struct str *rest, struct str *item)
{
    while (str_split(rest, ',', item)) {
        *item = http_trim(*item);
        if (item->length)
            return true;
    }
    return false;
}

bool http_list_has(const char *list, const char *item)
{
    for (struct str rest = str_from(list), other; http_next_item(&rest, &other);)
        if (str_is_nocase(other, item))
            return true;
    return false;
}

static int parse_month(const char *word)
{
    static const char names[] = "janfebmaraprmayjunjulaugsepoctnovdec";
    for (size_t i = 0; i < 12; i++)
        if (g_ascii_strncasecmp(word, names + 3 * i, 3) == 0)
            return (int)i + 1;
    return 0;
}

/* The lenient rule for cookies (RFC 6265, 5.1.1), which covers HTTP's three formats too. */
int64_t http_parse_date(struct str text)
{
    g_autofree char *copy = str_dup(text);
    g_auto(GStrv) words = g_strsplit_set(copy ? copy : "", " \t,-/+.", -1);
    int year = -1, month = 0, day = -1, time[3] = { -1, -1, -1 };
    for (char **word = words; *word; word++) {
        size_t digits = strspn(*word, "0123456789");
        if (time[2] < 0 && digits && (*word)[digits] == ':') {
            char *at = *word;
            for (int i = 0; i < 3 && g_ascii_isdigit(*at); i++, at += *at == ':') {
                guint64 number = g_ascii_strtoull(at, &at, 10);
                time[i] = (int)MIN(number, 99);
            }
        } else if (day < 0 && (digits == 1 || digits == 2)) {
            day = (int)g_ascii_strtoull(*word, NULL, 10);
        } else if (year < 0 && digits >= 2 && digits <= 4) {
            year = (int)g_ascii_strtoull(*word, NULL, 10);
            year += year < 70 ? 2000 : year < 100 ? 1900 : 0;
        } else if (!month) {
            month = parse_month(*word);
        }
    }
    g_autoptr(GDateTime) date = g_date_time_new_utc(year, month, day, time[0], time[1], time[2]);
    return date ? g_date_time_to_unix(date) : INT64_MIN;
}

char *http_bytes_to_text(const char *bytes)
{
    GString *text = g_string_new(NULL);
    for (; *bytes; bytes++)
        g_string_append_unichar(text, (unsigned char)*bytes);
    return g_string_free(text, false);
}

char *http_text_to_bytes(struct str text)
{
    g_autoptr(GString) bytes = g_string_sized_new(text.length);
    for (size_t i = 0; i < text.length; i++) {
        unsigned char c = text.data[i];
        if (c == 0 || c > 0xC3 || (c >= 0x80 && i + 1 == text.length))
            return NULL;
        g_string_append_c(bytes, (char)(c < 0x80 ? c : c << 6 | (text.data[++i] & 0x3F)));
    }
    return g_string_free(g_steal_pointer(&bytes), false);
}
