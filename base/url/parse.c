/* https://url.spec.whatwg.org/#concept-basic-url-parser, a part at a time rather than a character at a time. */
#include "base/url/draft.h"

static const struct {
    const char *name;
    int port;
} schemes[] = {
    [URL_OTHER] = { "", -1 },
    [URL_ABOUT] = { "about", -1 },
    [URL_BLOB] = { "blob", -1 },
    [URL_DATA] = { "data", -1 },
    [URL_JAVASCRIPT] = { "javascript", -1 },
    [URL_FILE] = { "file", -1 },
    [URL_FTP] = { "ftp", 21 },
    [URL_HTTP] = { "http", 80 },
    [URL_HTTPS] = { "https", 443 },
    [URL_WS] = { "ws", 80 },
    [URL_WSS] = { "wss", 443 },
};

int url_default_port(enum url_scheme kind)
{
    return schemes[kind].port;
}

void draft_init(struct draft *draft)
{
    *draft = (struct draft){ .url.port = -1, .scratch = g_string_new(NULL) };
}

void draft_fini(struct draft *draft)
{
    arena_fini(&draft->arena);
    g_string_free(draft->scratch, true);
}

static struct str take_scratch(struct draft *draft)
{
    struct str kept = arena_str(&draft->arena, str_from_gstring(draft->scratch));
    g_string_truncate(draft->scratch, 0);
    return kept;
}

struct str draft_clean(struct draft *draft, struct str input)
{
    if (!url_needs_escapes(input, URL_ESCAPE_CONTROLS))
        return input.data ? input : STR("");
    GString *text = draft->scratch;
    append_scalar_values(text, input);
    size_t length = 0;
    for (size_t i = 0; i < text->len; i++)
        if (text->str[i] != '\t' && text->str[i] != '\n' && text->str[i] != '\r')
            text->str[length++] = text->str[i];
    g_string_truncate(text, length);
    return take_scratch(draft);
}

struct str draft_escape(struct draft *draft, struct str text, enum url_escapes escapes)
{
    if (!url_needs_escapes(text, escapes))
        return text;
    url_percent_encode(draft->scratch, text, escapes);
    return take_scratch(draft);
}

size_t url_scheme_length(struct str input)
{
    for (size_t i = 0; i < input.length; i++) {
        char c = input.data[i];
        if (c == ':')
            return i;
        if (!g_ascii_isalpha(c) && (i == 0 || !(g_ascii_isdigit(c) || c == '+' || c == '-' || c == '.')))
            break;
    }
    return 0;
}

void draft_set_scheme(struct draft *draft, struct str scheme)
{
    for (size_t kind = URL_OTHER + 1; kind < G_N_ELEMENTS(schemes); kind++) {
        if (str_is_nocase(scheme, schemes[kind].name)) {
            draft->url.kind = kind;
            draft->url.scheme = str_from(schemes[kind].name);
            return;
        }
    }
    str_append(draft->scratch, scheme);
    g_string_ascii_down(draft->scratch);
    draft->url.kind = URL_OTHER;
    draft->url.scheme = take_scratch(draft);
}

bool draft_set_host(struct draft *draft, struct str host)
{
    bool is_file = draft->url.kind == URL_FILE;
    bool is_valid = (is_file && host.length == 0) || host_parse(host, url_is_special(&draft->url), draft->scratch);
    host = take_scratch(draft);
    if (is_valid)
        draft->url.host = is_file && str_is(host, "localhost") ? STR("") : host;
    return is_valid;
}

bool draft_set_port(struct draft *draft, struct str digits)
{
    int port = 0;
    for (size_t i = 0; i < digits.length; i++) {
        port = port * 10 + g_ascii_digit_value(digits.data[i]);
        if (!g_ascii_isdigit(digits.data[i]) || port > UINT16_MAX)
            return false;
    }
    draft->url.port = digits.length == 0 || port == url_default_port(draft->url.kind) ? -1 : port;
    return true;
}

void draft_set_query(struct draft *draft, struct str query)
{
    draft->url.query =
        draft_escape(draft, query, url_is_special(&draft->url) ? URL_ESCAPE_SPECIAL_QUERY : URL_ESCAPE_QUERY);
}

size_t url_authority_length(const struct url *url, struct str text)
{
    size_t length = 0;
    while (length < text.length && !url_is_slash(url, text, length))
        length++;
    return length;
}

size_t url_port_colon(struct str authority)
{
    bool in_brackets = false;
    for (size_t i = 0; i < authority.length; i++) {
        char c = authority.data[i];
        if (c == ':' && !in_brackets)
            return i;
        in_brackets = c == '[' || (in_brackets && c != ']');
    }
    return authority.length;
}

/* Whether the first segment is a Windows drive letter, which a file: URL never climbs above. */
static bool starts_with_drive(struct str text)
{
    return text.length >= 2 && g_ascii_isalpha(text.data[0]) && (text.data[1] == ':' || text.data[1] == '|') &&
           (text.length == 2 || text.data[2] == '/' || text.data[2] == '\\');
}

static struct str parent_path(const struct url *url, struct str path)
{
    if (path.length == 0 || (url->kind == URL_FILE && path.length == 3 && starts_with_drive(url_skip(path, 1))))
        return path;
    return str_slice(path, 0, (size_t)((const char *)memrchr(path.data, '/', path.length) - path.data));
}

/* 1 for ".", 2 for "..", escaped or not; otherwise 0. */
static int count_dots(struct str segment)
{
    int dots = 0;
    for (; segment.length; dots++) {
        size_t length = segment.data[0] == '.' ? 1 : str_has_prefix_nocase(segment, "%2e") ? 3 : 0;
        if (length == 0 || dots == 2)
            return 0;
        segment = url_skip(segment, length);
    }
    return dots;
}

void draft_set_path(struct draft *draft, struct str parent, struct str segments)
{
    GString *path = draft->scratch;
    str_append(path, parent);
    for (;;) {
        struct str segment = str_slice(segments, 0, url_authority_length(&draft->url, segments));
        bool is_last = segment.length == segments.length;
        int dots = count_dots(segment);
        if (dots == 2)
            g_string_truncate(path, parent_path(&draft->url, str_from_gstring(path)).length);
        if (dots == 0 || is_last)
            g_string_append_c(path, '/');
        if (dots == 0)
            url_percent_encode(path, segment, URL_ESCAPE_PATH);
        if (draft->url.kind == URL_FILE && path->len == 3 && starts_with_drive(url_skip(str_from_gstring(path), 1)))
            path->str[2] = ':';
        if (is_last)
            break;
        segments = url_skip(segments, segment.length + 1);
    }
    draft->url.path = take_scratch(draft);
}

/* `rest` is empty or begins with a slash. */
static void parse_path_after_host(struct draft *draft, struct str rest)
{
    if (rest.length || url_is_special(&draft->url))
        draft_set_path(draft, STR(""), url_skip(rest, MIN(rest.length, 1)));
}

static bool parse_authority(struct draft *draft, struct str rest)
{
    struct url *url = &draft->url;
    while (url_is_special(url) && url_is_slash(url, rest, 0))
        rest = url_skip(rest, 1);
    size_t end = url_authority_length(url, rest);
    struct str authority = str_slice(rest, 0, end);
    const char *at = memrchr(authority.data, '@', authority.length);
    if (at) {
        struct str password = str_slice(authority, 0, (size_t)(at - authority.data)), username;
        authority = url_skip(authority, password.length + 1);
        str_split(&password, ':', &username);
        url->username = draft_escape(draft, username, URL_ESCAPE_USERINFO);
        url->password = draft_escape(draft, password, URL_ESCAPE_USERINFO);
    }
    size_t colon = url_port_colon(authority);
    bool has_port = colon < authority.length;
    if (colon == 0 && (at || has_port))
        return false;
    if (!draft_set_host(draft, str_slice(authority, 0, colon)) ||
        (has_port && !draft_set_port(draft, url_skip(authority, colon + 1))))
        return false;
    parse_path_after_host(draft, url_skip(rest, end));
    return true;
}

static bool starts_with_two_slashes(const struct url *url, struct str text)
{
    return url_is_slash(url, text, 0) && url_is_slash(url, text, 1);
}

static bool parse_relative(struct draft *draft, struct str rest, const struct url *base)
{
    struct url *url = &draft->url;
    if (starts_with_two_slashes(url, rest))
        return parse_authority(draft, url_skip(rest, 2));
    *url = *base;
    if (rest.length == 0)
        return true;
    url->query = STR_NULL;
    bool is_file = url->kind == URL_FILE;
    if (url_is_slash(url, rest, 0)) {
        rest = url_skip(rest, 1);
        bool keeps_drive = is_file && !starts_with_drive(rest) && starts_with_drive(url_skip(base->path, 1));
        draft_set_path(draft, str_slice(base->path, 0, keeps_drive ? 3 : 0), rest);
    } else {
        draft_set_path(draft, is_file && starts_with_drive(rest) ? STR("") : parent_path(url, base->path), rest);
    }
    return true;
}

static bool parse_file(struct draft *draft, struct str rest, const struct url *base)
{
    struct url *url = &draft->url;
    url->host = STR("");
    if (starts_with_two_slashes(url, rest)) {
        rest = url_skip(rest, 2);
        if (!starts_with_drive(rest)) {
            size_t end = url_authority_length(url, rest);
            if (!draft_set_host(draft, str_slice(rest, 0, end)))
                return false;
            rest = url_skip(rest, end);
        }
    } else if (base && base->kind == URL_FILE) {
        return parse_relative(draft, rest, base);
    }
    draft_set_path(draft, STR(""), url_skip(rest, url_is_slash(url, rest, 0)));
    return true;
}

static void parse_opaque_path(struct draft *draft, struct str path)
{
    /* A last space comes before a query or a fragment. Bare, it would be trimmed once they are removed. */
    bool ends_in_space = str_has_suffix(path, " ");
    draft->url.has_opaque_path = true;
    if (!ends_in_space) {
        draft->url.path = draft_escape(draft, path, URL_ESCAPE_CONTROLS);
        return;
    }
    url_percent_encode(draft->scratch, str_slice(path, 0, path.length - 1), URL_ESCAPE_CONTROLS);
    g_string_append(draft->scratch, "%20");
    draft->url.path = take_scratch(draft);
}

/* All but the query and the fragment. */
static bool parse_front(struct draft *draft, struct str rest, const struct url *base, bool is_fragment_only)
{
    struct url *url = &draft->url;
    size_t scheme_length = url_scheme_length(rest);
    if (scheme_length == 0 && (!base || (base->has_opaque_path && !is_fragment_only)))
        return false;
    draft_set_scheme(draft, scheme_length ? str_slice(rest, 0, scheme_length) : base->scheme);
    rest = url_skip(rest, scheme_length ? scheme_length + 1 : 0);
    if (url->kind == URL_FILE)
        return parse_file(draft, rest, base);
    if (scheme_length == 0 || (url_is_special(url) && base && base->kind == url->kind))
        return parse_relative(draft, rest, base);
    if (url_is_special(url))
        return parse_authority(draft, rest);
    if (starts_with_two_slashes(url, rest))
        return parse_authority(draft, url_skip(rest, 2));
    if (url_is_slash(url, rest, 0))
        parse_path_after_host(draft, rest);
    else
        parse_opaque_path(draft, rest);
    return true;
}

static struct str trim_controls(struct str text)
{
    while (text.length && (unsigned char)text.data[0] <= ' ')
        text = url_skip(text, 1);
    while (text.length && (unsigned char)text.data[text.length - 1] <= ' ')
        text.length--;
    return text;
}

struct url *url_parse(struct str input, const struct url *base)
{
    struct draft draft;
    draft_init(&draft);
    struct str fragment = draft_clean(&draft, trim_controls(input)), query, front;
    bool is_fragment_only = str_has_prefix(fragment, "#");
    str_split(&fragment, '#', &query);
    str_split(&query, '?', &front);
    struct url *url = NULL;
    if (parse_front(&draft, front, base, is_fragment_only)) {
        if (query.data)
            draft_set_query(&draft, query);
        draft.url.fragment = draft_escape(&draft, fragment, URL_ESCAPE_FRAGMENT);
        url = draft_to_url(&draft);
    }
    draft_fini(&draft);
    return url;
}
