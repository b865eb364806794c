/* Box alignment, as flex, grid, block and absolute layout share it. https://drafts.csswg.org/css-align-3/ */
#include "tab/layout/internal.h"

double align_share(struct css_alignment alignment, double free_space, bool is_rtl)
{
    if (alignment.is_safe && free_space < 0)
        return 0;
    switch (alignment.value) {
    case CSS_CENTER:
        return 0.5;
    case CSS_END:
    case CSS_FLEX_END:
    case CSS_SELF_END:
        return 1;
    case CSS_LEFT:
        return is_rtl;
    case CSS_RIGHT:
        return !is_rtl;
    case CSS_BASELINE:
        return alignment.is_last;
    default:
        return 0;
    }
}

struct distribution align_distribute(struct css_alignment alignment, double free_space, size_t count, bool is_rtl)
{
    double room = larger(free_space, 0), items = (double)MAX(count, 1);
    switch (alignment.value) {
    case CSS_SPACE_BETWEEN:
        return (struct distribution){ 0, count > 1 ? room / (items - 1) : 0 };
    case CSS_SPACE_AROUND:
        return (struct distribution){ room / items / 2, room / items };
    case CSS_SPACE_EVENLY:
        return (struct distribution){ room / (items + 1), room / (items + 1) };
    default:
        return (struct distribution){ free_space * align_share(alignment, free_space, is_rtl), 0 };
    }
}

struct css_alignment align_self(const struct box *item, const struct box *container)
{
    struct css_alignment own = item->style->flex->align_self;
    return own.value == CSS_AUTO ? container->style->flex->align_items : own;
}

struct css_alignment justify_self(const struct box *item, const struct box *container)
{
    struct css_alignment own = item->style->flex->justify_self;
    return own.value == CSS_AUTO ? container->style->flex->justify_items : own;
}

bool align_by_auto_margins(struct box *box, enum css_side side, double free_space)
{
    enum css_side opposite = (side + 2) % 4;
    bool before = box_has_auto_margin(box, side), after = box_has_auto_margin(box, opposite);
    double share = before && after ? snap(free_space / 2) : before * free_space;
    if (before)
        box_set_margin(box, side, share);
    if (after)
        box_set_margin(box, opposite, free_space - share);
    return before || after;
}

double item_baseline(const struct box *item)
{
    double baseline = item->state->first_baseline;
    return item->rect.y + (isnan(baseline) ? item->rect.height : baseline);
}

double text_align_share(css_keyword align, bool is_rtl)
{
    switch (align) {
    case CSS_LEFT:
    case CSS_WEBKIT_LEFT:
        return 0;
    case CSS_CENTER:
    case CSS_WEBKIT_CENTER:
        return 0.5;
    case CSS_RIGHT:
    case CSS_WEBKIT_RIGHT:
        return 1;
    default:
        return is_rtl != (align == CSS_END);
    }
}
