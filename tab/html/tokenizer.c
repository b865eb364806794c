/* https://html.spec.whatwg.org/multipage/parsing.html#tokenization */
#include "tab/html/tokenizer.h"

#include "tab/html/character_reference.h"

enum { FEW_ATTRIBUTES = 32 };
#define GOLDEN_RATIO UINT64_C(0x9E3779B97F4A7C15) /* spreads a word over its top bits */

enum outcome {
    EMITTED,
    SKIPPED, /* input was used but makes no token */
    UNFINISHED,
};

/* One attempt to read a token. */
struct scan {
    struct html_tokenizer *tokenizer;
    struct html_token *token;
    const char *start, *at, *end;
    bool is_last;
};

enum { ENDS_TAG_NAME = 1, ENDS_ATTRIBUTE_NAME = 2, ENDS_VALUE = 4, ENDS_DOCTYPE_NAME = ENDS_VALUE, ENDS_ALL = 7 };

static const uint8_t delimiters[256] = {
    ['\t'] = ENDS_ALL,
    ['\n'] = ENDS_ALL,
    ['\f'] = ENDS_ALL,
    ['\r'] = ENDS_ALL,
    [' '] = ENDS_ALL,
    ['>'] = ENDS_ALL,
    ['/'] = ENDS_TAG_NAME | ENDS_ATTRIBUTE_NAME,
    ['='] = ENDS_ATTRIBUTE_NAME,
};

static struct str span(const char *from, const char *to)
{
    return (struct str){ from, (size_t)(to - from) };
}

static struct str rest(const struct scan *scan)
{
    return span(scan->at, scan->end);
}

static const char *find(const char *from, const char *end, char wanted)
{
    const char *found = from < end ? memchr(from, wanted, (size_t)(end - from)) : NULL;
    return found ? found : end;
}

static bool contains(struct str text, char wanted)
{
    return text.length && memchr(text.data, wanted, text.length);
}

static void skip_spaces(struct scan *scan)
{
    while (scan->at < scan->end && is_ascii_space(*scan->at))
        scan->at++;
}

static void skip_until(struct scan *scan, uint8_t delimiter)
{
    const char *at = scan->at;
    while (at < scan->end && !(delimiters[(uint8_t)*at] & delimiter))
        at++;
    scan->at = at;
}

/* The token can't end before the character `awaited` arrives. */
static enum outcome await(struct scan *scan, char awaited)
{
    scan->tokenizer->awaited = awaited;
    scan->tokenizer->scanned = (size_t)(scan->end - scan->start);
    return UNFINISHED;
}

void html_replace_nuls(GString *out, struct str text, struct str replacement)
{
    struct str piece;
    for (bool first = true; str_split(&text, '\0', &piece); first = false) {
        if (!first)
            str_append(out, replacement);
        str_append(out, piece);
    }
}

static GString *empty_scratch(struct html_tokenizer *tokenizer)
{
    if (!tokenizer->scratch)
        tokenizer->scratch = g_string_new(NULL);
    return g_string_truncate(tokenizer->scratch, 0);
}

static struct str without_nuls(struct html_tokenizer *tokenizer, struct str text)
{
    if (!contains(text, '\0'))
        return text;
    html_replace_nuls(empty_scratch(tokenizer), text, REPLACEMENT_CHARACTER);
    return arena_str(&tokenizer->decoded, str_from_gstring(tokenizer->scratch));
}

/* The result may be in the scratch buffer. */
static struct str with_references_decoded(struct html_tokenizer *tokenizer, struct str text, bool in_attribute)
{
    if (!contains(text, '&'))
        return text;
    html_decode_references(empty_scratch(tokenizer), text, in_attribute);
    return str_from_gstring(tokenizer->scratch);
}

static enum outcome emit_text(struct scan *scan, struct str text)
{
    scan->token->type = TOKEN_TEXT;
    scan->token->text = text;
    return text.length ? EMITTED : SKIPPED;
}

/* Tags */

static atom intern_name(struct scan *scan, const char *from)
{
    struct str text = span(from, scan->at);
    uint64_t bytes = 0;
    if (!text.length || text.length > sizeof bytes)
        return atom_intern_lower(without_nuls(scan->tokenizer, text));
    for (size_t i = 0; i < text.length; i++)
        bytes = bytes << 8 | (uint8_t)text.data[i];
    struct recent_name *recent = &scan->tokenizer->recent_names[bytes * GOLDEN_RATIO >> (64 - RECENT_NAME_BITS)];
    if (recent->bytes != bytes || recent->length != text.length)
        *recent = (struct recent_name){ bytes, (uint32_t)text.length,
                                        atom_intern_lower(without_nuls(scan->tokenizer, text)) };
    return recent->name;
}

static bool is_duplicate(struct html_tokenizer *tokenizer, size_t count, atom name)
{
    for (size_t i = 0; i < MIN(count, FEW_ATTRIBUTES); i++) {
        if (tokenizer->attributes[i].name == name)
            return true;
    }
    if (count < FEW_ATTRIBUTES)
        return false;
    if (!tokenizer->attribute_names)
        tokenizer->attribute_names = g_hash_table_new(NULL, NULL);
    if (count == FEW_ATTRIBUTES)
        g_hash_table_remove_all(tokenizer->attribute_names);
    return !g_hash_table_add(tokenizer->attribute_names, GUINT_TO_POINTER(name));
}

static void add_attribute(struct scan *scan, atom name, struct str raw_value)
{
    struct html_tokenizer *tokenizer = scan->tokenizer;
    size_t count = scan->token->attribute_count;
    if (is_duplicate(tokenizer, count, name))
        return;
    if (count == tokenizer->attribute_capacity) {
        tokenizer->attribute_capacity = MAX(count * 2, 8);
        tokenizer->attributes = g_renew(struct html_attribute, tokenizer->attributes, tokenizer->attribute_capacity);
    }
    struct str clean = without_nuls(tokenizer, raw_value);
    struct str value = with_references_decoded(tokenizer, clean, true);
    if (value.data != clean.data)
        value = arena_str(&tokenizer->decoded, value);
    tokenizer->attributes[count] = (struct html_attribute){ name, value };
    scan->token->attribute_count++;
}

/* Returns 0, or the character that it lacks. */
static char scan_attribute(struct scan *scan)
{
    const char *name_start = scan->at++;
    skip_until(scan, ENDS_ATTRIBUTE_NAME);
    if (scan->at == scan->end)
        return '>';
    atom name = intern_name(scan, name_start);
    struct str value = STR("");
    skip_spaces(scan);
    if (scan->at < scan->end && *scan->at == '=') {
        scan->at++;
        skip_spaces(scan);
        const char *from = scan->at;
        if (from < scan->end && (*from == '"' || *from == '\'')) {
            const char *quote = find(from + 1, scan->end, *from);
            if (quote == scan->end)
                return *from;
            value = span(from + 1, quote);
            scan->at = quote + 1;
        } else {
            skip_until(scan, ENDS_VALUE);
            value = span(from, scan->at);
        }
    }
    add_attribute(scan, name, value);
    return 0;
}

static enum outcome scan_tag(struct scan *scan, enum html_token_type type)
{
    struct html_token *token = scan->token;
    const char *name_start = scan->at;
    skip_until(scan, ENDS_TAG_NAME);
    char lacking = scan->at == scan->end ? '>' : 0;
    if (!lacking)
        token->name = intern_name(scan, name_start);
    while (!lacking) {
        skip_spaces(scan);
        if (scan->at == scan->end) {
            lacking = '>';
        } else if (*scan->at == '/') {
            scan->at++;
            token->self_closing = scan->at < scan->end && *scan->at == '>';
        } else if (*scan->at == '>') {
            scan->at++;
            token->type = type;
            token->attributes = scan->tokenizer->attributes;
            if (type == TOKEN_START_TAG)
                scan->tokenizer->last_start_tag = token->name;
            return EMITTED;
        } else {
            lacking = scan_attribute(scan);
        }
    }
    scan->at = scan->end;
    return scan->is_last ? SKIPPED : await(scan, lacking);
}

/* Comments and CDATA sections */

static enum outcome emit_comment(struct scan *scan, const char *text_end, const char *next)
{
    scan->token->type = TOKEN_COMMENT;
    scan->token->text = without_nuls(scan->tokenizer, span(scan->at, MAX(text_end, scan->at)));
    scan->at = next;
    return EMITTED;
}

static enum outcome scan_bogus_comment(struct scan *scan)
{
    const char *close = find(scan->at, scan->end, '>');
    if (close < scan->end)
        return emit_comment(scan, close, close + 1);
    return scan->is_last ? emit_comment(scan, close, close) : await(scan, '>');
}

static const char *resume_position(const struct scan *scan)
{
    return MAX(scan->at, scan->start + scan->tokenizer->scanned);
}

static enum outcome scan_comment(struct scan *scan)
{
    const char *close = resume_position(scan);
    for (; (close = find(close, scan->end, '>')) < scan->end; close++) {
        /* The opening dashes count too, which makes "<!-->" a whole comment. */
        if (close[-1] == '-' && close[-2] == '-')
            return emit_comment(scan, close - 2, close + 1);
        if (str_has_suffix(span(scan->at, close), "--!"))
            return emit_comment(scan, close - 3, close + 1);
    }
    if (!scan->is_last)
        return await(scan, '>');
    struct str text = rest(scan);
    size_t closing = str_has_suffix(text, "--!") ? 3 : str_has_suffix(text, "--") ? 2 : str_has_suffix(text, "-");
    return emit_comment(scan, scan->end - closing, scan->end);
}

static enum outcome scan_cdata(struct scan *scan)
{
    const char *from = scan->at, *close = resume_position(scan);
    while ((close = find(close, scan->end, '>')) < scan->end && !str_has_suffix(span(from, close), "]]"))
        close++;
    if (close == scan->end && !scan->is_last)
        return await(scan, '>');
    scan->at = close < scan->end ? close + 1 : close;
    return emit_text(scan, span(from, close < scan->end ? close - 2 : close));
}

/* Doctypes. Any `>` ends one, so these read a scan that has been cut off there. */

/* False unless a quoted identifier is there and is closed. */
static bool scan_identifier(struct scan *scan, struct str *identifier)
{
    skip_spaces(scan);
    if (scan->at == scan->end || (*scan->at != '"' && *scan->at != '\''))
        return false;
    const char *quote = find(scan->at + 1, scan->end, *scan->at);
    *identifier = without_nuls(scan->tokenizer, span(scan->at + 1, quote));
    scan->at = quote < scan->end ? quote + 1 : quote;
    return quote < scan->end;
}

/* False if it is malformed enough to force quirks mode. */
static bool scan_doctype_fields(struct scan *scan)
{
    struct html_token *token = scan->token;
    skip_spaces(scan);
    const char *name_start = scan->at;
    skip_until(scan, ENDS_DOCTYPE_NAME);
    token->text = atom_str(intern_name(scan, name_start));
    skip_spaces(scan);
    if (scan->at == scan->end)
        return token->text.length > 0;
    bool is_public = str_has_prefix_nocase(rest(scan), "public");
    if (!is_public && !str_has_prefix_nocase(rest(scan), "system"))
        return false;
    scan->at += strlen("public");
    if (is_public) {
        if (!scan_identifier(scan, &token->public_id))
            return false;
        skip_spaces(scan);
        if (scan->at == scan->end)
            return true;
    }
    return scan_identifier(scan, &token->system_id);
}

static enum outcome scan_doctype(struct scan *scan)
{
    struct scan fields = *scan;
    fields.end = find(scan->at, scan->end, '>');
    bool is_closed = fields.end < scan->end;
    if (!is_closed && !scan->is_last)
        return await(scan, '>');
    scan->token->type = TOKEN_DOCTYPE;
    scan->token->force_quirks = !scan_doctype_fields(&fields) || !is_closed;
    scan->at = fields.end + is_closed;
    return EMITTED;
}

/* Data */

static bool skip_if(struct scan *scan, bool matches, size_t length)
{
    if (matches)
        scan->at += length;
    return matches;
}

/* After "<!". A keyword cut short reads as a bogus comment that awaits its `>`, and is then read again. */
static enum outcome scan_declaration(struct scan *scan)
{
    if (skip_if(scan, str_has_prefix(rest(scan), "--"), 2))
        return scan_comment(scan);
    if (skip_if(scan, str_has_prefix_nocase(rest(scan), "doctype"), 7))
        return scan_doctype(scan);
    if (skip_if(scan, scan->tokenizer->allows_cdata && str_has_prefix(rest(scan), "[CDATA["), 7))
        return scan_cdata(scan);
    return scan_bogus_comment(scan);
}

/* After a `<` that starts_markup(). */
static enum outcome scan_markup(struct scan *scan)
{
    if (scan->at == scan->end)
        return UNFINISHED;
    if (g_ascii_isalpha(*scan->at))
        return scan_tag(scan, TOKEN_START_TAG);
    if (*scan->at == '?')
        return scan_bogus_comment(scan);
    if (*scan->at++ == '!')
        return scan_declaration(scan);
    if (scan->at == scan->end)
        return UNFINISHED;
    if (g_ascii_isalpha(*scan->at))
        return scan_tag(scan, TOKEN_END_TAG);
    return skip_if(scan, *scan->at == '>', 1) ? SKIPPED : scan_bogus_comment(scan);
}

/* Also true where more input could make it so. */
static bool starts_markup(const struct scan *scan, const char *less_than)
{
    const char *next = less_than + 1;
    if (next == scan->end || (*next == '/' && next + 1 == scan->end))
        return !scan->is_last;
    return g_ascii_isalpha(*next) || *next == '/' || *next == '!' || *next == '?';
}

static enum outcome scan_data(struct scan *scan)
{
    const char *stop = scan->at;
    if (skip_if(scan, *stop == '<' && starts_markup(scan, stop), 1))
        return scan_markup(scan);
    while ((stop = find(stop, scan->end, '<')) < scan->end && !starts_markup(scan, stop))
        stop++;
    if (stop == scan->end && !scan->is_last)
        stop -= html_unfinished_reference_length(rest(scan));
    if (stop == scan->at)
        return UNFINISHED;
    scan->at = stop;
    return emit_text(scan, with_references_decoded(scan->tokenizer, span(scan->start, stop), false));
}

/* Raw text */

static bool names_last_start_tag(const struct scan *scan, const char *at)
{
    struct str name = atom_str(scan->tokenizer->last_start_tag);
    return name.length && (size_t)(scan->end - at) > name.length &&
           (delimiters[(uint8_t)at[name.length]] & ENDS_TAG_NAME) && str_equal_nocase(span(at, at + name.length), name);
}

/* Looks at the `<` at `at`; true if it starts the element's end tag. Inside "<!--", a script may hold whole scripts. */
static bool ends_raw_text(struct scan *scan, const char *at)
{
    struct html_tokenizer *tokenizer = scan->tokenizer;
    if (str_has_prefix(span(at, scan->end), "</") && names_last_start_tag(scan, at + 2)) {
        if (tokenizer->script_state != SCRIPT_DOUBLE_ESCAPED)
            return true;
        tokenizer->script_state = SCRIPT_ESCAPED;
    } else if (tokenizer->script_state == SCRIPT_ESCAPED && names_last_start_tag(scan, at + 1)) {
        tokenizer->script_state = SCRIPT_DOUBLE_ESCAPED;
    } else if (tokenizer->content == CONTENT_SCRIPT && tokenizer->script_state == SCRIPT_PLAIN &&
               str_has_prefix(span(at, scan->end), "<!--")) {
        tokenizer->script_state = SCRIPT_ESCAPED;
    }
    return false;
}

static const char *next_raw_less_than(struct scan *scan, const char *at)
{
    const char *less_than = find(at, scan->end, '<');
    while (scan->tokenizer->script_state != SCRIPT_PLAIN && (at = find(at, less_than, '>')) < less_than) {
        if (at[-1] == '-' && at[-2] == '-')
            scan->tokenizer->script_state = SCRIPT_PLAIN;
        at++;
    }
    return less_than;
}

static enum outcome scan_raw_text(struct scan *scan)
{
    struct html_tokenizer *tokenizer = scan->tokenizer;
    size_t lookahead = atom_str(tokenizer->last_start_tag).length + strlen("</>");
    const char *at = resume_position(scan);
    for (;; at++) {
        at = next_raw_less_than(scan, at);
        if (!scan->is_last && (size_t)(scan->end - at) < lookahead) {
            tokenizer->scanned = (size_t)(at - scan->start);
            return UNFINISHED;
        }
        if (at == scan->end || ends_raw_text(scan, at))
            break;
    }
    struct str text = without_nuls(tokenizer, span(scan->start, at));
    if (tokenizer->content == CONTENT_RCDATA)
        text = with_references_decoded(tokenizer, text, false);
    tokenizer->content = CONTENT_DATA;
    tokenizer->script_state = SCRIPT_PLAIN;
    scan->at = at;
    return emit_text(scan, text);
}

static enum outcome scan_token(struct scan *scan)
{
    switch (scan->tokenizer->content) {
    case CONTENT_DATA:
        return scan_data(scan);
    case CONTENT_PLAINTEXT:
        scan->at = scan->end;
        return emit_text(scan, without_nuls(scan->tokenizer, span(scan->start, scan->end)));
    default:
        return scan_raw_text(scan);
    }
}

bool html_tokenizer_next(struct html_tokenizer *tokenizer, struct str *input, bool is_last, struct html_token *token)
{
    if (tokenizer->awaited && !is_last &&
        !contains(str_slice(*input, tokenizer->scanned, input->length), tokenizer->awaited)) {
        tokenizer->scanned = input->length;
        return false;
    }
    if (tokenizer->decoded.chunks)
        arena_fini(&tokenizer->decoded);
    tokenizer->awaited = 0;
    for (;;) {
        *token = (struct html_token){ .type = TOKEN_EOF };
        if (!input->length)
            return is_last;
        struct scan scan = { tokenizer, token, input->data, input->data, input->data + input->length, is_last };
        enum outcome outcome = scan_token(&scan);
        if (outcome == UNFINISHED)
            return false;
        tokenizer->scanned = 0;
        *input = rest(&scan);
        if (outcome == EMITTED)
            return true;
    }
}

void html_tokenizer_fini(struct html_tokenizer *tokenizer)
{
    g_free(tokenizer->attributes);
    if (tokenizer->attribute_names)
        g_hash_table_unref(tokenizer->attribute_names);
    if (tokenizer->scratch)
        g_string_free(tokenizer->scratch, true);
    arena_fini(&tokenizer->decoded);
}

struct str html_token_attribute(const struct html_token *token, atom name)
{
    for (size_t i = 0; i < token->attribute_count; i++) {
        if (token->attributes[i].name == name)
            return token->attributes[i].value;
    }
    return STR_NULL;
}

enum html_content html_content_of(atom name, bool scripting)
{
    switch (name) {
    case ATOM_title:
    case ATOM_textarea:
        return CONTENT_RCDATA;
    case ATOM_style:
    case ATOM_xmp:
    case ATOM_iframe:
    case ATOM_noembed:
    case ATOM_noframes:
        return CONTENT_RAWTEXT;
    case ATOM_noscript:
        return scripting ? CONTENT_RAWTEXT : CONTENT_DATA;
    case ATOM_script:
        return CONTENT_SCRIPT;
    case ATOM_plaintext:
        return CONTENT_PLAINTEXT;
    default:
        return CONTENT_DATA;
    }
}
