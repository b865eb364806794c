/* browser/compare/site.h: a web server on loopback that answers every request with one page, for tabs to load. */
#pragma once

#include <glib.h>

struct event_base;
struct site;

struct site *site_new(struct event_base *base, GError **error);
void site_free(struct site *site); /* accepts NULL */

const char *site_url(const struct site *site);
unsigned site_connection_count(const struct site *site); /* so far */
