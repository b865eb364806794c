#include "tab/paint/hit.h"

#include "tab/css/computed.h"
#include "tab/dom/document.h"
#include "tab/paint/order.h"
#include "tab/paint/svg.h"

static struct point point_in(const struct space *space)
{
    return (struct point){ space->visible.x, space->visible.y };
}

static bool passes_clips(const struct space *space)
{
    for (; space; space = space->parent) {
        if (space->is_clip && !rounded_rect_contains(&space->clip, point_in(space->parent)))
            return false;
    }
    return true;
}

static bool item_is_hit(const struct item *item)
{
    struct rounded_rect shape = { 0 };
    if (item->type == ITEM_FRAGMENT)
        shape.rect = rect_snapped(rect_moved(item->fragment->rect, item->origin));
    else if (item->type == ITEM_BOX || item->type == ITEM_CONTENT)
        shape = box_border_shape(item->box, item->origin);
    /* Rows and columns are hit through their cells. */
    enum box_type type = item->box->type;
    return type != BOX_TABLE_ROW && type != BOX_TABLE_SECTION && type != BOX_TABLE_COLUMN &&
           rounded_rect_contains(&shape, point_in(item->space)) && passes_clips(item->space);
}

static struct element *element_of(const struct box *box)
{
    while (box && !as_element(box->node))
        box = box->parent;
    return box ? as_element(box->node) : NULL;
}

static bool is_inert(const struct box *box)
{
    for (; box; box = box->parent) {
        const struct element *element = as_element(box->node);
        if (element && element->state & ELEMENT_MODAL)
            return false;
        if (element && element_has_attr(element, ATOM_inert))
            return true;
    }
    return false;
}

static void add(GPtrArray *elements, GHashTable *seen, struct element *element, guint limit)
{
    if (element && elements->len < limit && g_hash_table_add(seen, element))
        g_ptr_array_add(elements, element);
}

static struct element *svg_element_at(const struct item *item)
{
    struct element *svg = as_element(item->box->node);
    if (item->type != ITEM_CONTENT || !element_is(svg, ATOM_NS_SVG, ATOM_svg))
        return NULL;
    struct point point = point_in(item->space);
    return svg_hit_test(svg, (struct point){ point.x - item->origin.x, point.y - item->origin.y });
}

void hit_test(struct box *viewport, struct point point, GPtrArray *elements, guint limit)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    struct paint_order order;
    paint_order_init(&order, viewport, (struct point){ 0, 0 }, (struct rect){ point.x, point.y, 0, 0 }, 1);
    for (guint i = order.items->len; i-- > 0 && elements->len < limit;) {
        const struct item *item = &g_array_index(order.items, struct item, i);
        if (!item_is_hit(item) || is_inert(item->box))
            continue;
        add(elements, seen, svg_element_at(item), limit);
        if (item->box->style->inherited->pointer_events != CSS_NONE)
            add(elements, seen, element_of(item->box), limit);
    }
    paint_order_fini(&order);
    add(elements, seen, document_element(as_document(viewport->node)), limit);
}
