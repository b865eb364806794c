#include "base/assets.h"

struct str asset_get(const char *path)
{
    for (const struct asset *asset = assets; asset->path; asset++)
        if (strcmp(asset->path, path) == 0)
            return asset->content;
    return STR_NULL;
}
