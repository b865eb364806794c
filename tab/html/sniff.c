/* https://html.spec.whatwg.org/multipage/parsing.html#prescan-a-byte-stream-to-determine-its-encoding
 * Departs: it uses the real tokenizer, as Chromium does, so a <meta> inside a script's text declares nothing. */
#include "tab/html/sniff.h"

#include "tab/html/tokenizer.h"

/* The encoding named by the first `key = value` in `text`. */
static const struct encoding *encoding_after(struct str text, const char *key)
{
    for (size_t i = 0; i < text.length; i++) {
        if (!str_has_prefix_nocase(str_slice(text, i, text.length), key))
            continue;
        struct str value = str_trim(str_slice(text, i + strlen(key), text.length));
        if (!str_has_prefix(value, "="))
            continue;
        value = str_trim(str_slice(value, 1, value.length));
        struct str label = STR_NULL;
        if (str_has_prefix(value, "\"") || str_has_prefix(value, "'")) {
            struct str quoted = str_slice(value, 1, value.length);
            str_split(&quoted, value.data[0], &label);
            return quoted.data ? encoding_for_label(label) : NULL;
        }
        str_split(&value, ';', &label);
        return str_next_token(&label, &value) ? encoding_for_label(value) : NULL;
    }
    return NULL;
}

static const struct encoding *encoding_of_meta(const struct html_token *meta)
{
    struct str charset = html_token_attribute(meta, ATOM_charset);
    if (charset.data)
        return encoding_for_label(charset);
    if (!str_is_nocase(html_token_attribute(meta, ATOM_http_equiv), "content-type"))
        return NULL;
    return encoding_after(html_token_attribute(meta, ATOM_content), "charset");
}

static bool keeps_head_open(const struct html_token *tag)
{
    switch (tag->name) {
    case ATOM_html:
    case ATOM_head:
        return tag->type == TOKEN_START_TAG;
    case ATOM_script:
    case ATOM_noscript:
    case ATOM_style:
    case ATOM_link:
    case ATOM_meta:
    case ATOM_object:
    case ATOM_title:
    case ATOM_base:
        return true;
    default:
        return false;
    }
}

static const struct encoding *find_meta(struct str bytes)
{
    struct html_tokenizer tokenizer = { 0 };
    const struct encoding *encoding = NULL;
    struct str rest = bytes;
    struct html_token token;
    bool in_head = true;
    while (!encoding && (in_head || bytes.length - rest.length < HTML_SNIFF_BYTES) &&
           html_tokenizer_next(&tokenizer, &rest, false, &token)) {
        if (token.name && !keeps_head_open(&token))
            in_head = false;
        if (token.type != TOKEN_START_TAG)
            continue;
        tokenizer.content = html_content_of(token.name, false);
        if (token.name == ATOM_meta)
            encoding = encoding_of_meta(&token);
    }
    html_tokenizer_fini(&tokenizer);
    return encoding;
}

const struct encoding *html_sniff_encoding(struct str bytes)
{
    const struct encoding *encoding = find_meta(bytes);
    struct str declaration;
    if (!encoding && str_has_prefix(bytes, "<?xml") && str_split(&bytes, '>', &declaration))
        encoding = encoding_after(declaration, "encoding");
    /* Bytes that could be read as ASCII are not UTF-16, whatever they say. */
    if (encoding == encoding_utf16le || encoding == encoding_utf16be)
        return encoding_utf8;
    return encoding == encoding_user_defined ? encoding_windows1252 : encoding;
}
