/* https://drafts.csswg.org/css-fonts-4/#font-style-matching */
#include "tab/text/match.h"

enum { WRONG_SIDE = 2000 };

static unsigned distance(unsigned min, unsigned max, unsigned wanted, bool prefer_below)
{
    if (wanted < min)
        return min - wanted + (prefer_below ? WRONG_SIDE : 0);
    if (wanted > max)
        return wanted - max + (prefer_below ? 0 : WRONG_SIDE);
    return 0;
}

static unsigned weight_distance(struct face_range range, unsigned wanted)
{
    if (wanted < 400 || wanted > 500)
        return distance(range.min_weight, range.max_weight, wanted, wanted < 400);
    /* A regular weight looks upwards as far as 500, then downwards, and then at the bold ones. */
    unsigned upwards = distance(range.min_weight, range.max_weight, wanted, false);
    return range.min_weight > 500 ? upwards + 2 * WRONG_SIDE : upwards;
}

uint64_t face_range_distance(struct face_range range, const struct font_description *wanted)
{
    uint64_t stretch = distance(range.min_stretch, range.max_stretch, wanted->stretch, wanted->stretch <= 100);
    uint64_t slant = range.italic != wanted->italic;
    return stretch << 32 | slant << 16 | weight_distance(range, wanted->weight);
}
