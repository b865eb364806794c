/* Which character a pointer is at. */
#include "tab/dom/utf16.h"
#include "tab/layout/box.h"
#include "tab/web/input/private.h"

#include <math.h>

/* The run of text nearest to a point of the block that holds it: by line first. */
static const struct box_fragment *nearest_text(const struct box *block, struct point point)
{
    const struct box_fragment *best = NULL;
    double best_dy = INFINITY, best_dx = INFINITY;
    for (size_t i = 0; i < block->fragment_count; i++) {
        const struct box_fragment *fragment = &block->fragments[i];
        struct rect rect = fragment->rect;
        double dy = fabs(point.y - CLAMP(point.y, rect.y, rect.y + rect.height));
        double dx = fabs(point.x - CLAMP(point.x, rect.x, rect.x + rect.width));
        if (fragment->type == FRAGMENT_TEXT && !fragment->is_synthetic &&
            (dy < best_dy || (dy == best_dy && dx < best_dx))) {
            best = fragment;
            best_dy = dy;
            best_dx = dx;
        }
    }
    return best;
}

/* Departs: inside a run of text, all characters count as equally wide. */
struct box *text_under_pointer(const struct pointer *pointer, struct box *block, uint32_t *offset)
{
    struct rect bounds = box_bounding_client_rect(block);
    struct point point = { pointer->x - bounds.x, pointer->y - bounds.y };
    const struct box_fragment *run = nearest_text(block, point);
    if (!run)
        return NULL;
    double share = CLAMP((point.x - run->rect.x) / MAX(run->rect.width, 1), 0, 1);
    *offset = utf16_length(str_slice(box_text(run->box), 0, run->offset)) +
              (uint32_t)round((run->rtl ? 1 - share : share) * utf16_length(fragment_text(run)));
    return run->box;
}
