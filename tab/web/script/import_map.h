/* tab/web/script/import_map.h: https://html.spec.whatwg.org/multipage/webappapis.html#import-maps */
#pragma once

#include "base/error.h"
#include "base/url/url.h"

/* A zeroed map is an empty one. */
struct import_map {
    GArray *rules;
};

/* Rules that are there already win over those in `json`. */
bool import_map_add(struct import_map *map, struct str json, const struct url *base, GError **error);
void import_map_fini(struct import_map *map);

/* NULL if the specifier is a bare name that no rule maps, or if its rule blocks it. */
struct url *import_map_resolve(const struct import_map *map, struct str specifier, const struct url *base);
