/* tab/net/cookies.h: a cookie jar (RFC 6265bis). The browser process owns each context's, and its tabs keep copies.
 * One thread at a time. */
#pragma once

#include "base/url/url.h"
#include "ipc/json.h"

enum same_site { SAME_SITE_UNSET, SAME_SITE_NONE, SAME_SITE_LAX, SAME_SITE_STRICT };

struct cookie {
    char *name, *value, *domain, *path;
    double expires; /* in seconds since 1970; -1 for a session's cookie */
    bool is_host_only, is_secure, is_http_only;
    enum same_site same_site;
    uint64_t order; /* of creation */
};

/* Who is asking for cookies, or setting one. */
struct cookie_access {
    const struct url *url;
    bool is_script;
    enum same_site strictest; /* STRICT within a site, LAX for a link from another, and otherwise NONE */
};

struct cookie *cookie_parse(struct str line, const struct cookie_access *access); /* NULL if it is refused */
void cookie_free(struct cookie *cookie);                                          /* accepts NULL */
bool cookie_covers_host(const struct cookie *cookie, struct str host);

/* The DevTools protocol's form, which Playwright's storage state shares. `url` may stand in for `domain`. */
void cookie_write_json(const struct cookie *cookie, GString *out);
void cookies_write_json(const GPtrArray *cookies, GString *out); /* as the member "cookies" */
struct cookie *cookie_from_json(struct json object);             /* NULL if it is invalid */

struct cookie_jar *cookie_jar_new(void);
void cookie_jar_free(struct cookie_jar *jar); /* accepts NULL */
void cookie_jar_clear(struct cookie_jar *jar);

bool cookie_jar_may_replace(struct cookie_jar *jar, const struct cookie *cookie, const struct cookie_access *access);
void cookie_jar_put(struct cookie_jar *jar, struct cookie *cookie); /* takes it; an expired one removes its like */

/* Borrowed cookies, in the order in which they are sent. A NULL `access` gives all. */
GPtrArray *cookie_jar_find(struct cookie_jar *jar, const struct cookie_access *access);
char *cookie_jar_header(struct cookie_jar *jar, const struct cookie_access *access); /* NULL without any */

/* Whether they have one scheme and one registrable domain. */
bool is_same_site(const struct origin *origin, const struct url *url);
