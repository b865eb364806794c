/* base/url/url.h: URLs and origins, by https://url.spec.whatwg.org/. Both are immutable and counted: any thread. */
#pragma once

#include "base/str.h"

enum url_scheme {
    URL_OTHER,
    URL_ABOUT,
    URL_BLOB,
    URL_DATA,
    URL_JAVASCRIPT,
    URL_FILE,
    URL_FTP,
    URL_HTTP,
    URL_HTTPS,
    URL_WS,
    URL_WSS
};

/* Each part is a slice of `href`, without its delimiters. A part that the URL lacks is STR_NULL. */
struct url {
    struct str href; /* ASCII; ends in a NUL */
    struct str scheme, username, password, host, path, query, fragment;
    int port; /* -1 if absent or the scheme's default */
    enum url_scheme kind;
    bool has_opaque_path;
};

/* The attributes of `URL`, `Location` and `<a>`. */
enum url_part {
    URL_PART_HREF,
    URL_PART_ORIGIN, /* read-only */
    URL_PART_PROTOCOL,
    URL_PART_USERNAME,
    URL_PART_PASSWORD,
    URL_PART_HOST,
    URL_PART_HOSTNAME,
    URL_PART_PORT,
    URL_PART_PATHNAME,
    URL_PART_SEARCH,
    URL_PART_HASH,
};

struct url *url_parse(struct str input, const struct url *base); /* NULL if invalid; `base` may be NULL */
struct url *url_ref(const struct url *url);                      /* accepts NULL */
void url_unref(struct url *url);                                 /* accepts NULL */

char *url_get(const struct url *url, enum url_part part);
/* A new URL, equal to the old one if the value is refused. NULL only for an invalid URL_PART_HREF. */
struct url *url_set(const struct url *url, enum url_part part, struct str value);

struct str url_without_fragment(const struct url *url);
int url_effective_port(const struct url *url);
/* Whether it is https, or names this machine. */
bool url_is_trustworthy(const struct url *url);
bool url_is_loopback(const struct url *url);
bool url_host_is_address(struct str host);

static inline bool url_is_special(const struct url *url)
{
    return url->kind >= URL_FILE;
}

static inline bool url_is_http(const struct url *url)
{
    return url->kind == URL_HTTP || url->kind == URL_HTTPS;
}

/* Which bytes are escaped, besides controls and those beyond ASCII. */
enum url_escapes {
    URL_ESCAPE_CONTROLS,
    URL_ESCAPE_FRAGMENT,
    URL_ESCAPE_QUERY,
    URL_ESCAPE_SPECIAL_QUERY,
    URL_ESCAPE_PATH,
    URL_ESCAPE_USERINFO,
    URL_ESCAPE_COMPONENT,
    URL_ESCAPE_FORM, /* application/x-www-form-urlencoded, where a space is a plus */
};

void url_percent_encode(GString *out, struct str bytes, enum url_escapes escapes);
void url_percent_decode(GString *out, struct str text);
/* Appends page text with each lone surrogate replaced by U+FFFD. */
void append_scalar_values(GString *out, struct str text);

/* application/x-www-form-urlencoded. url_form_next() takes a pair off the front of `rest`, as decoded bytes. */
void url_form_append(GString *out, struct str name, struct str value);
bool url_form_next(struct str *rest, GString *name, GString *value);

/* Departs: all file: URLs share the origin "file://". What they may read is up to the browser process. */
struct origin {
    const char *text; /* serialised; "null" if opaque */
    struct url *url;  /* scheme, host and port; NULL if opaque */
};

struct origin *origin_of(const struct url *url); /* NULL gives a new opaque origin */
struct origin *origin_ref(const struct origin *origin);
void origin_unref(struct origin *origin); /* both accept NULL */
bool origin_equal(const struct origin *a, const struct origin *b);
bool origin_has_url(const struct origin *origin, const struct url *url);

typedef struct url url_auto;
typedef struct origin origin_auto;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(url_auto, url_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(origin_auto, origin_unref)
