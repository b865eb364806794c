#include "base/limits.h"
#include "tab/dom/document.h"
#include "tab/layout/layout.h"
#include "tab/paint/painter.h"
#include "tab/text/shape.h"
#include "tab/trace/trace.h"

/* Layout's bounds leave out shadows, outlines and glyphs' overhang. Missing: those that reach further than this. */
constexpr int INK_MARGIN = 150;

static void enter_spaces(struct painter *painter, const struct space *from, const struct space *to)
{
    if (to == from)
        return;
    enter_spaces(painter, from, to->parent);
    if (to->is_clip)
        display_push_clip_shape(painter->list, to->clip);
    else
        display_push_transform(painter->list, to->transform);
}

static const struct space *common_ancestor(const struct space *a, const struct space *b)
{
    while (a != b) {
        if (a->depth > b->depth)
            a = a->parent;
        else
            b = b->parent;
    }
    return a;
}

/* Closes and opens the list's clips and transforms, so that the target's hold. */
static void move_to_space(struct painter *painter, const struct space **current, const struct space *target)
{
    const struct space *common = common_ancestor(*current, target);
    display_pop_to(painter->list, display_depth(painter->list) - ((*current)->depth - common->depth));
    enter_spaces(painter, common, target);
    *current = target;
    painter->visible = target->visible;
}

static void paint_fragment(struct painter *painter, const struct item *item)
{
    if (item->fragment->type == FRAGMENT_INLINE)
        paint_inline_box(painter, item);
    else if (item->fragment->type == FRAGMENT_BULLET)
        paint_bullet(painter, item);
    else
        paint_text(painter, item);
}

static void paint_item(struct painter *painter, const struct item *item)
{
    static void (*const painters[])(struct painter *, const struct item *) = {
        [ITEM_BOX] = paint_box,           [ITEM_CONTENT] = paint_replaced,
        [ITEM_FRAGMENT] = paint_fragment, [ITEM_TABLE_BORDERS] = paint_table_borders,
        [ITEM_OUTLINE] = paint_outline,
    };
    painters[item->type](painter, item);
}

/* Paints items in or below the space `base`, up to the end of the effect that is open. Returns the index there. */
static guint paint_items(struct painter *painter, guint index, const struct space *base)
{
    const struct space *current = base;
    for (; index < painter->order.items->len; index++) {
        const struct item *item = &g_array_index(painter->order.items, struct item, index);
        if (item->type == ITEM_LEAVE)
            break;
        bool is_reachable = !item->space->is_hidden && common_ancestor(item->space, base) == base;
        if (is_reachable)
            move_to_space(painter, &current, item->space);
        if (item->type == ITEM_ENTER) {
            guint depth = display_depth(painter->list);
            guint inner = effects_begin(painter, item);
            index = paint_items(painter, index + 1, current);
            effects_finish(painter, item, inner);
            display_pop_to(painter->list, depth);
        } else if (is_reachable) {
            paint_item(painter, item);
        }
    }
    move_to_space(painter, &current, base);
    return index;
}

bool uses_dark_scheme(const struct painter *painter, const struct css_style *style)
{
    unsigned scheme = style->inherited->color_scheme;
    return scheme & CSS_SCHEME_DARK &&
           (!(scheme & CSS_SCHEME_LIGHT) || painter->hooks->prefers_dark(painter->document));
}

static bool has_background(const struct css_style *style)
{
    return css_style_color(style, style->background->color).a || css_layers_have_image(&style->background->layers);
}

/* https://drafts.csswg.org/css-backgrounds/#special-backgrounds */
static void paint_canvas(struct painter *painter, struct box *viewport, struct rect area)
{
    struct element *root_element = document_element(painter->document), *body = document_body(painter->document);
    struct box *root = root_element ? root_element->node.box : NULL;
    if (!root)
        return;
    if (painter->nesting == 0 && uses_dark_scheme(painter, root->style))
        display_fill_rect(painter->list, area, RGB(0x121212));
    painter->canvas_source = !has_background(root->style) && body && body->node.box ? body->node.box : root;
    struct point scroll = box_scroll_offset(viewport);
    struct point origin = { painter->viewport.x - scroll.x + root->rect.x,
                            painter->viewport.y - scroll.y + root->rect.y };
    struct decorated target = decorated_box(root, origin);
    target.style = painter->canvas_source->style;
    paint_background(painter, &target, &area);
}

/* `painter` has what documents share. The viewport's corner goes at `origin`. */
static void paint_tree(struct painter painter, struct layout_tree *tree, struct point origin, struct rect area)
{
    struct box *viewport = layout_tree_root(tree);
    if (!viewport)
        return;
    painter.document = as_document(viewport->node);
    painter.fonts = layout_tree_fonts(tree);
    painter.viewport = (struct rect){ origin.x, origin.y, viewport->rect.width, viewport->rect.height };
    painter.visible = area;
    paint_order_init(&painter.order, viewport, origin, area, INK_MARGIN);
    paint_canvas(&painter, viewport, area);
    paint_items(&painter, 0, painter.order.space);
    paint_order_fini(&painter.order);
}

void paint_frame(struct painter *parent, struct layout_tree *tree, struct rect rect)
{
    struct painter painter = *parent;
    if (++painter.nesting > LIMIT_FRAME_DEPTH || !rects_touch(rect, parent->visible))
        return;
    paint_tree(painter, tree, (struct point){ rect.x, rect.y }, rect_rounded_out(rect_overlap(rect, parent->visible)));
}

struct display_list *paint_document(struct layout_tree *tree, struct rect area, const struct paint_hooks *hooks)
{
    int64_t start_us = trace_begin();
    g_autoptr(GHashTable) svg_files = g_hash_table_new_full(NULL, NULL, NULL, svg_file_free);
    g_autoptr(GArray) glyphs = g_array_new(false, false, sizeof(struct glyph));
    struct painter painter = { display_list_new(area.width, area.height), hooks, .svg_files = svg_files,
                               .glyphs = glyphs };
    struct point scroll = layout_tree_root(tree) ? box_scroll_offset(layout_tree_root(tree)) : (struct point){ 0, 0 };
    paint_tree(painter, tree, (struct point){ scroll.x - area.x, scroll.y - area.y },
               rect_rounded_out((struct rect){ 0, 0, area.width, area.height }));
    trace_end(TRACE_PAINT, start_us, painter.list->ops->len);
    return painter.list;
}

static bool shows_style_image(const struct box *box, const struct paint_hooks *hooks, struct document *document)
{
    const struct css_layers *layers = &box->style->background->layers;
    for (size_t i = 0; css_layers_have_image(layers) && i < css_layer_count(layers); i++) {
        const struct css_image *image = css_style_layer(layers, i).image;
        if (image && image->type == CSS_IMAGE_URL && hooks->style_image(document, image->url))
            return true;
    }
    return false;
}

/* https://w3c.github.io/paint-timing/#contentful */
static bool is_contentful(const struct item *item, const struct paint_hooks *hooks, struct document *document)
{
    double density;
    if (item->type == ITEM_FRAGMENT)
        return item->fragment->type == FRAGMENT_TEXT && str_trim(fragment_text(item->fragment)).length > 0;
    if (!rect_has_area(item->box->rect))
        return false;
    if (item->type == ITEM_BOX)
        return shows_style_image(item->box, hooks, document);
    struct element *element = as_element(item->box->node);
    return item->type == ITEM_CONTENT &&
           (replaced_image(hooks, item->box, &density) ||
            (element_is(element, ATOM_NS_SVG, ATOM_svg) && node_first_element(&element->node)));
}

bool paint_is_contentful(struct layout_tree *tree, const struct paint_hooks *hooks)
{
    struct box *viewport = layout_tree_root(tree);
    if (!viewport)
        return false;
    struct paint_order order;
    paint_order_init(&order, viewport, (struct point){ 0, 0 },
                     (struct rect){ 0, 0, viewport->rect.width, viewport->rect.height }, 0);
    bool found = false;
    int transparent = 0;
    for (guint i = 0; !found && i < order.items->len; i++) {
        const struct item *item = &g_array_index(order.items, struct item, i);
        if (item->type >= ITEM_ENTER && item->box->style->effects->opacity == 0)
            transparent += item->type == ITEM_ENTER ? 1 : -1;
        found = !transparent && is_contentful(item, hooks, as_document(viewport->node));
    }
    paint_order_fini(&order);
    return found;
}
