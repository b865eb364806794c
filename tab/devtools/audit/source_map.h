/* tab/devtools/audit/source_map.h: https://tc39.es/ecma426/. Lines and columns count from 0. */
#pragma once

#include "base/str.h"

struct source_map;

struct original_place {
    const char *source; /* borrowed from the map, like the name */
    const char *name;   /* NULL unless a named token starts at that very column */
    int line, column;
};

struct source_map *source_map_new(struct str json); /* NULL if it is not one */
void source_map_free(struct source_map *map);       /* accepts NULL */

bool source_map_find(const struct source_map *map, int line, int column, struct original_place *place);

/* What the script's last sourceMappingURL comment says, or STR_NULL. */
struct str source_map_address(struct str script);
