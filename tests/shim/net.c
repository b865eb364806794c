#include "tests/shim/net.h"

#include "tab/net/decode.h"
#include "tab/net/state.h"
#include "threads/pool.h"

static char *take_href(struct url *url)
{
    g_autoptr(url_auto) owned = url;
    return url ? str_dup(url->href) : NULL;
}

char *shim_url_parse(const char *input, size_t length, const char *base, const char *encoding_label)
{
    g_autoptr(url_auto) base_url = url_parse(str_from(base), NULL);
    return take_href(
        encoding_parse_url(encoding_for_label(str_from(encoding_label)), (struct str){ input, length }, base_url));
}

char *shim_url_set(const char *url, int part, const char *value, size_t length)
{
    g_autoptr(url_auto) parsed = url_parse(str_from(url), NULL);
    return take_href(url_set(parsed, part, (struct str){ value, length }));
}

int shim_url_part_count(void)
{
    return URL_PART_HASH + 1;
}

char *shim_decode(const char *label, const char *bytes, size_t length, size_t piece_bytes, size_t *text_length)
{
    struct decoder *decoder = decoder_new(encoding_for_label(str_from(label)), DECODER_BOM_DECIDES);
    GString *text = g_string_new(NULL);
    for (size_t at = 0; at < length; at += piece_bytes)
        decoder_write(decoder, (struct str){ bytes + at, MIN(piece_bytes, length - at) }, false, text);
    decoder_write(decoder, STR(""), true, text);
    decoder_free(decoder);
    *text_length = text->len;
    return g_string_free(text, false);
}

bool shim_is_valid_utf8(const char *text, size_t length)
{
    for (struct str rest = { text, length }, piece; str_split(&rest, 0, &piece);)
        if (!g_utf8_validate_len(piece.data, piece.length, NULL))
            return false;
    return true;
}

bool shim_every_encoding_decodes(void)
{
    static const char *const names[] = {
#define ENCODING(identifier, name, converter, labels) name,
#include "tab/net/encodings.def"
#undef ENCODING
    };
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        const struct encoding *encoding = encoding_for_label(str_from(names[i]));
        g_autoptr(GBytes) text = decode_all(STR("ab"), encoding, DECODER_BOM_KEEP);
        if (!encoding || g_bytes_get_size(text) == 0)
            return false;
    }
    return true;
}

char *shim_mime_parameter(const char *type, const char *name)
{
    return mime_parameter(str_from(type), name);
}

int64_t shim_http_date(const char *text)
{
    return http_parse_date(str_from(text));
}

bool shim_allows_port(const char *url)
{
    g_autoptr(url_auto) parsed = url_parse(str_from(url), NULL);
    return policy_allows_port(parsed);
}

char *shim_cookies(const char *setter, const char *lines, const char *reader)
{
    g_autoptr(url_auto) from = url_parse(str_from(setter), NULL), to = url_parse(str_from(reader), NULL);
    struct cookie_jar *jar = cookie_jar_new();
    for (struct str rest = str_from(lines), line; str_split(&rest, '\n', &line);) {
        struct cookie *cookie = cookie_parse(line, &(struct cookie_access){ from, false, SAME_SITE_STRICT });
        if (cookie)
            cookie_jar_put(jar, cookie);
    }
    char *header = cookie_jar_header(jar, &(struct cookie_access){ to, false, SAME_SITE_STRICT });
    cookie_jar_free(jar);
    return header ? header : g_strdup("");
}

static void note_thread(void *name)
{
    *(char **)name = g_strdup(pool_thread_name());
}

int shim_pool_run(unsigned max_threads, int jobs, int *thread_count)
{
    g_autofree char **names = g_new0(char *, jobs);
    struct pool *pool = pool_new("test", max_threads);
    for (int i = 0; i < jobs; i++)
        pool_run(pool, note_thread, &names[i], NULL);
    pool_free(pool);
    g_autoptr(GHashTable) distinct = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    int ran = 0;
    for (; ran < jobs && names[ran]; ran++)
        g_hash_table_add(distinct, names[ran]);
    *thread_count = (int)g_hash_table_size(distinct);
    return ran;
}
