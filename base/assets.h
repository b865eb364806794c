/* base/assets.h: files that the build puts inside the program. Any thread. */
#pragma once

#include "base/str.h"

struct asset {
    const char *path;
    struct str content;
};

/* Written by tools/embed.c; ends with an empty row. */
extern const struct asset assets[];

/* `path` is relative to the source root. The content is followed by a NUL; an unknown path gives STR_NULL. */
struct str asset_get(const char *path);
