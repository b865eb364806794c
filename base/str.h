/* base/str.h: a borrowed run of text. It is UTF-8, may hold NULs and lone surrogates, and need not end in a NUL. */
#pragma once

#include <glib.h>
#include <stdint.h>
#include <string.h>

struct str {
    const char *data; /* NULL means "no string", as opposed to an empty one */
    size_t length;
};

#define STR(literal) ((struct str){ "" literal, sizeof(literal) - 1 })
#define STR_NULL ((struct str){ NULL, 0 })
/* For a "%.*s" in a format. */
#define STR_ARG(text) (int)(text).length, (text).data ? (text).data : ""

static inline struct str str_from(const char *text)
{
    return (struct str){ text, text ? strlen(text) : 0 };
}

static inline struct str str_from_gstring(const GString *text)
{
    return (struct str){ text->str, text->len };
}

static inline struct str str_slice(struct str text, size_t start, size_t end)
{
    return (struct str){ text.data ? text.data + start : NULL, end - start };
}

static inline bool str_equal(struct str a, struct str b)
{
    return a.length == b.length && (a.length == 0 || memcmp(a.data, b.data, a.length) == 0);
}

static inline bool str_is(struct str text, const char *other)
{
    return str_equal(text, str_from(other));
}

static inline bool str_has_prefix(struct str text, const char *prefix)
{
    size_t length = strlen(prefix);
    return text.length >= length && str_is(str_slice(text, 0, length), prefix);
}

static inline bool str_has_suffix(struct str text, const char *suffix)
{
    size_t length = strlen(suffix);
    return text.length >= length && str_is(str_slice(text, text.length - length, text.length), suffix);
}

static inline void str_append(GString *out, struct str text)
{
    if (text.length == 0)
        return;
    /* GLib 2.74 has no inline path, and serialising is mostly short appends. */
    if (out->len + text.length >= out->allocated_len) {
        g_string_append_len(out, text.data, (gssize)text.length);
        return;
    }
    memcpy(out->str + out->len, text.data, text.length);
    out->str[out->len += text.length] = '\0';
}

/* The web's "ASCII whitespace", which leaves out the vertical tab. */
static inline bool is_ascii_space(int c)
{
    return c == ' ' || c == '\n' || c == '\t' || c == '\r' || c == '\f';
}

struct str str_from_bytes(GBytes *bytes);

/* The "nocase" functions fold ASCII letters alone. */
bool str_equal_nocase(struct str a, struct str b);
bool str_is_nocase(struct str text, const char *other);
bool str_has_prefix_nocase(struct str text, const char *prefix);

struct str str_trim(struct str text);

/* Takes the next whitespace-separated token off the front of `rest`; false when none is left. */
bool str_next_token(struct str *rest, struct str *token);
bool str_has_token_nocase(struct str list, const char *token);

/* Takes the text up to the next `separator` off the front of `rest`; false after the last piece. */
bool str_split(struct str *rest, char separator, struct str *piece);

uint32_t str_hash(struct str text);

/* Copies end in a NUL and are freed with g_free(). STR_NULL gives NULL. */
char *str_dup(struct str text);
char *str_dup_lower(struct str text);
