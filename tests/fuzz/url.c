/* A URL on each of two lines. The second is also set as each part of the first, and read as a cookie and a MIME type.
 */
#include "tab/net/cookies.h"
#include "tab/net/mime.h"
#include "tests/fuzz/fuzz.h"

static void check(const struct url *url)
{
    if (!url)
        return;
    for (enum url_part part = URL_PART_HREF; part <= URL_PART_HASH; part++)
        g_free(url_get(url, part));
    g_autoptr(origin_auto) origin = origin_of(url);
    is_same_site(origin, url);
    url_is_trustworthy(url);
    g_assert(strlen(url->href.data) == url->href.length && g_str_is_ascii(url->href.data));
}

static void store_cookie(const struct url *url, struct str line)
{
    const struct cookie_access access = { url, false, SAME_SITE_STRICT };
    struct cookie *cookie = cookie_parse(line, &access);
    if (!cookie)
        return;
    struct cookie_jar *jar = cookie_jar_new();
    cookie_jar_put(jar, cookie);
    g_free(cookie_jar_header(jar, &access));
    cookie_jar_free(jar);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GBytes) bytes = fuzz_exact_text(data, size);
    struct str second = fuzz_str(bytes), first = STR("");
    str_split(&second, '\n', &first);
    if (!second.data)
        second = STR("");
    g_free(mime_essence(second));
    g_free(mime_parameter(second, "charset"));
    g_autoptr(url_auto) base = url_parse(first, NULL), relative = url_parse(second, base);
    check(base);
    check(relative);
    for (enum url_part part = URL_PART_PROTOCOL; base && part <= URL_PART_HASH; part++) {
        g_autoptr(url_auto) changed = url_set(base, part, second);
        check(changed);
    }
    if (base && url_is_http(base))
        store_cookie(base, second);
    return 0;
}
