/* base/url/draft.h: a URL while it is being parsed or changed. For base/url alone. */
#pragma once

#include "base/arena.h"
#include "base/url/url.h"

/* `url` has no `href` yet. Its parts point into the input, the base URL or the arena. */
struct draft {
    struct url url;
    struct arena arena;
    GString *scratch;
};

void draft_init(struct draft *draft);
void draft_fini(struct draft *draft);
struct url *draft_to_url(const struct draft *draft);

struct str draft_clean(struct draft *draft, struct str input); /* without tabs, newlines and lone surrogates */
struct str draft_escape(struct draft *draft, struct str text, enum url_escapes escapes);

void draft_set_scheme(struct draft *draft, struct str scheme);
bool draft_set_host(struct draft *draft, struct str host);
bool draft_set_port(struct draft *draft, struct str digits);
void draft_set_path(struct draft *draft, struct str parent, struct str segments);
void draft_set_query(struct draft *draft, struct str query);

size_t url_scheme_length(struct str input); /* 0 unless it begins with a scheme and a colon */
/* Where the host and port end, and where the colon between them is (the length, if there is none). */
size_t url_authority_length(const struct url *url, struct str text);
size_t url_port_colon(struct str authority);
int url_default_port(enum url_scheme kind);

bool url_needs_escapes(struct str bytes, enum url_escapes escapes);
bool host_parse(struct str input, bool is_special, GString *out);

static inline bool url_is_slash(const struct url *url, struct str text, size_t at)
{
    return at < text.length && (text.data[at] == '/' || (text.data[at] == '\\' && url_is_special(url)));
}

static inline struct str url_skip(struct str text, size_t count)
{
    return str_slice(text, count, text.length);
}
