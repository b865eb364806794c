/* https://www.w3.org/TR/CSS22/zindex.html
 *
 * One walk of the tree sorts what it meets into the phases of layers, which are then read out in order. */
#include "tab/paint/order.h"

#include "tab/css/computed.h"

#include <math.h>

constexpr double UNBOUNDED = 1e6; /* along an axis that doesn't clip */

enum phase { PHASE_OWN, PHASE_BLOCKS, PHASE_FLOATS, PHASE_INLINE, PHASE_OUTLINES, PHASE_COUNT };

struct entry {
    struct entry *next;
    struct layer *layer; /* in place of the item */
    struct item item;
};

struct entry_list {
    struct entry *first, *last;
};

/* What is painted in one piece: a stacking context, a positioned box, a float, an inline block, a flex item. */
struct layer {
    struct entry_list phases[PHASE_COUNT];
    struct layer *context; /* the nearest stacking context: itself, if it is one */
    GPtrArray *stacked;    /* the layers that this context sorts by z-index */
    int z_index;
    struct item effects;      /* has a box if there are any */
    const struct space *base; /* a context's: no descendant escapes from it */
};

struct place {
    const struct space *space;
    struct point origin;
};

struct walk {
    struct paint_order *order;
    double margin;
    struct place viewport;
    GHashTable *inline_layers;               /* of the inline boxes that have one */
    struct place insides[BOX_MAX_DEPTH + 8]; /* by depth: where the boxes go that an ancestor contains */
};

static void visit(struct walk *walk, struct box *box, struct layer *layer, struct entry_list *atomics);

struct rounded_rect border_shape(const struct css_style *style, struct rect rect)
{
    struct rounded_rect shape = { rect_snapped(rect) };
    for (int i = 0; i < 4; i++) {
        shape.radii[i].x = css_length_resolve(style->border->radius[i].x, (float)rect.width);
        shape.radii[i].y = css_length_resolve(style->border->radius[i].y, (float)rect.height);
    }
    return rounded_rect_fitted(shape);
}

struct rounded_rect box_border_shape(const struct box *box, struct point origin)
{
    struct rect rect =
        box->type == BOX_TABLE ? box_table_grid_rect(box) : (struct rect){ 0, 0, box->rect.width, box->rect.height };
    rect = rect_moved(rect, origin);
    return box->has_collapsed_borders ? (struct rounded_rect){ rect_snapped(rect) } : border_shape(box->style, rect);
}

static void list_append(struct entry_list *list, struct entry_list more)
{
    if (!more.first)
        return;
    *(list->last ? &list->last->next : &list->first) = more.first;
    list->last = more.last;
}

static void add_entry(struct walk *walk, struct entry_list *list, struct entry entry)
{
    struct entry *copy = arena_copy(&walk->order->arena, &entry, sizeof entry);
    list_append(list, (struct entry_list){ copy, copy });
}

static void add_item(struct walk *walk, struct entry_list *list, enum item_type type, struct box *box,
                     const struct box_fragment *fragment, struct place place)
{
    add_entry(walk, list, (struct entry){ .item = { type, box, fragment, place.space, place.origin } });
}

static struct space *space_new(struct walk *walk, const struct space *parent)
{
    struct space *space = arena_new(&walk->order->arena, struct space, 1);
    *space = (struct space){ parent, parent->depth + 1, .is_hidden = parent->is_hidden, .visible = parent->visible };
    return space;
}

static struct place clipped(struct walk *walk, struct place place, struct rounded_rect clip)
{
    struct space *space = space_new(walk, place.space);
    space->is_clip = true;
    space->clip = clip;
    space->is_hidden |= !rect_has_area(clip.rect) || !rects_touch(space->visible, clip.rect);
    space->visible = rect_overlap(space->visible, clip.rect);
    return (struct place){ space, place.origin };
}

static struct place transformed(struct walk *walk, struct place place, const struct box *box)
{
    struct matrix matrix = box_transform(box), inverse;
    if (matrix_is_translation(matrix))
        return (struct place){ place.space, { place.origin.x + matrix.e, place.origin.y + matrix.f } };
    struct space *space = space_new(walk, place.space);
    space->transform =
        matrix_then(matrix, matrix_translation(floor(place.origin.x + 0.5), floor(place.origin.y + 0.5)));
    bool shows_back = matrix.a * matrix.d < matrix.b * matrix.c;
    if (matrix_invert(space->transform, &inverse) &&
        !(shows_back && box->style->effects->backface_visibility == CSS_HIDDEN))
        space->visible = matrix_map_rect(inverse, space->visible);
    else
        space->is_hidden = true;
    return (struct place){ space };
}

static struct rounded_rect clip_property_shape(const struct box *box, struct point origin)
{
    const struct css_length *sides = box->style->effects->clip->items;
    double top = css_length_resolve(sides[CSS_SIDE_TOP], 0), left = css_length_resolve(sides[CSS_SIDE_LEFT], 0);
    double right = css_length_is_auto(sides[CSS_SIDE_RIGHT]) ? box->rect.width : sides[CSS_SIDE_RIGHT].px;
    double bottom = css_length_is_auto(sides[CSS_SIDE_BOTTOM]) ? box->rect.height : sides[CSS_SIDE_BOTTOM].px;
    return (struct rounded_rect){ rect_snapped(
        rect_moved((struct rect){ left, top, right - left, bottom - top }, origin)) };
}

static struct place place_of(struct walk *walk, struct box *box)
{
    struct place place = box_is_pinned(box) ? walk->viewport : walk->insides[box->container->depth];
    struct point shift = box->is_sticky ? box_sticky_offset(box) : (struct point){ 0, 0 };
    place.origin.x += box->rect.x + shift.x;
    place.origin.y += box->rect.y + shift.y;
    if (box->has_transform)
        place = transformed(walk, place, box);
    if (box->is_out_of_flow && box->style->effects->clip)
        place = clipped(walk, place, clip_property_shape(box, place.origin));
    return place;
}

static struct place inside_of(struct walk *walk, struct box *box, struct place place)
{
    if (box->clips_x || box->clips_y) {
        struct rounded_rect clip = rounded_rect_inset(box_border_shape(box, place.origin), box->edges->border);
        if (!box->clips_x)
            clip = (struct rounded_rect){ { -UNBOUNDED, clip.rect.y, 2 * UNBOUNDED, clip.rect.height } };
        else if (!box->clips_y)
            clip = (struct rounded_rect){ { clip.rect.x, -UNBOUNDED, clip.rect.width, 2 * UNBOUNDED } };
        place = clipped(walk, place, clip);
    }
    if (box->is_scroll_container) {
        struct point scroll = box_scroll_offset(box);
        place.origin = (struct point){ place.origin.x - scroll.x, place.origin.y - scroll.y };
    }
    return place;
}

static bool reaches_area(const struct walk *walk, struct place place, struct rect rect)
{
    return !place.space->is_hidden &&
           rects_touch(rect_grown(rect_moved(rect, place.origin), walk->margin), place.space->visible);
}

static bool has_effects(const struct css_effects *effects)
{
    return effects->opacity < 1 || effects->mix_blend_mode != CSS_NORMAL || effects->isolation == CSS_ISOLATE ||
           effects->filter || effects->backdrop_filter || effects->clip_path || css_layers_have_image(&effects->mask);
}

static bool is_in_top_layer(const struct box *box)
{
    return box->parent->role == ROLE_VIEWPORT && box != box->parent->first_child;
}

static struct layer *layer_new(struct walk *walk, struct layer *context)
{
    struct layer *layer = arena_new(&walk->order->arena, struct layer, 1);
    layer->context = context ? context : layer;
    return layer;
}

/* The layer of a positioned box or a stacking context; NULL for any other box. */
static struct layer *stacked_layer(struct walk *walk, struct box *box, struct place place, struct layer *context)
{
    const struct css_style *style = box->style;
    bool is_positioned = style->box->position != CSS_STATIC;
    bool has_z_index = !style->box->z_index.is_auto && (is_positioned || box->is_flex_or_grid_item);
    bool is_context = has_z_index || box->parent->role == ROLE_VIEWPORT || css_style_is_stacking_context(style);
    if (box->role == ROLE_ANONYMOUS || (!is_context && !is_positioned))
        return NULL;
    struct layer *layer = layer_new(walk, is_context ? NULL : context);
    layer->z_index = is_in_top_layer(box) ? INT32_MAX : has_z_index ? style->box->z_index.value : 0;
    /* A descendant may escape the clips around a translucent box, so those are applied inside its group. */
    layer->base = css_style_contains_fixed(style) ? place.space : context->base;
    if (is_context && has_effects(style->effects))
        layer->effects = (struct item){ ITEM_ENTER, box, NULL, layer->base, place.origin };
    if (!context->stacked)
        context->stacked = g_ptr_array_new();
    g_ptr_array_add(context->stacked, layer);
    return layer;
}

static struct layer *layer_of_fragment(const struct walk *walk, const struct box_fragment *fragment,
                                       struct layer *layer)
{
    const struct box *box = fragment->box;
    for (; walk->inline_layers && box->type <= BOX_INLINE; box = box->parent) {
        struct layer *own = g_hash_table_lookup(walk->inline_layers, box);
        if (own)
            return own;
    }
    return layer;
}

static bool has_outline(const struct box *box)
{
    return box->style->decoration->outline_style != CSS_NONE && box->style->decoration->outline_width > 0;
}

static void add_fragments(struct walk *walk, struct box *block, struct place place, struct layer *layer)
{
    for (uint32_t i = 0; i < block->fragment_count; i++) {
        const struct box_fragment *fragment = &block->fragments[i];
        if (fragment->type == FRAGMENT_LINE || fragment->type == FRAGMENT_ATOMIC || fragment->is_hidden ||
            !reaches_area(walk, place, fragment->rect) || fragment->box->style->text->visibility != CSS_VISIBLE)
            continue;
        struct layer *target = layer_of_fragment(walk, fragment, layer);
        add_item(walk, &target->phases[PHASE_INLINE], ITEM_FRAGMENT, fragment->box, fragment, place);
        if (fragment->type == FRAGMENT_INLINE && has_outline(fragment->box))
            add_item(walk, &target->phases[PHASE_OUTLINES], ITEM_OUTLINE, fragment->box, fragment, place);
    }
}

static void visit_inline(struct walk *walk, struct box *box, struct layer *layer, struct entry_list *atomics)
{
    struct layer *own = stacked_layer(walk, box, place_of(walk, box), layer->context);
    if (own) {
        if (!walk->inline_layers)
            walk->inline_layers = g_hash_table_new(NULL, NULL);
        g_hash_table_insert(walk->inline_layers, box, own);
    }
    /* Its fragments come later, so its inline blocks wait in the last phase to stay on top of them. */
    for (struct box *child = box->first_child; child; child = child->next)
        visit(walk, child, own ? own : layer, own ? &own->phases[PHASE_OUTLINES] : atomics);
}

static void visit_contents(struct walk *walk, struct box *box, struct place inside, struct layer *layer)
{
    struct entry_list atomics = { 0 };
    walk->insides[box->depth] = inside;
    size_t run_count, next_run = 0;
    const struct box_run *runs = box_child_runs(box, &run_count);
    for (struct box *child = box->first_child; child;) {
        const struct box_run *run = next_run < run_count && runs[next_run].first == child ? &runs[next_run++] : NULL;
        if (run && run->is_bounded && !reaches_area(walk, inside, run->bounds)) {
            child = next_run < run_count ? runs[next_run].first : NULL;
            continue;
        }
        visit(walk, child, layer, box->fragment_count ? &atomics : &layer->phases[PHASE_INLINE]);
        child = child->next;
    }
    add_fragments(walk, box, inside, layer);
    list_append(&layer->phases[PHASE_INLINE], atomics);
}

/* `atomics` takes the layers of inline blocks and of flex and grid items. */
static void visit(struct walk *walk, struct box *box, struct layer *layer, struct entry_list *atomics)
{
    if (box->type == BOX_INLINE)
        visit_inline(walk, box, layer, atomics);
    if (box->type <= BOX_INLINE || box->is_clamped_away)
        return;
    struct place place = place_of(walk, box);
    if (!box->has_escaping_descendant && !reaches_area(walk, place, box_overflow_rect(box)))
        return;
    struct layer *own = stacked_layer(walk, box, place, layer->context);
    if (!own && (box->is_floating || box->is_inline_level || box->is_flex_or_grid_item)) {
        own = layer_new(walk, layer->context);
        add_entry(walk, box->is_floating ? &layer->phases[PHASE_FLOATS] : atomics, (struct entry){ .layer = own });
    }
    layer = own ? own : layer;
    bool shows = box->style->text->visibility == CSS_VISIBLE && box->role != ROLE_ANONYMOUS &&
                 reaches_area(walk, place, (struct rect){ 0, 0, box->rect.width, box->rect.height });
    if (shows)
        add_item(walk, &layer->phases[own ? PHASE_OWN : PHASE_BLOCKS], ITEM_BOX, box, NULL, place);
    if (shows && box->type == BOX_REPLACED)
        add_item(walk, &layer->phases[PHASE_INLINE], ITEM_CONTENT, box, NULL, place);
    if (box->first_child || box->fragment_count)
        visit_contents(walk, box, inside_of(walk, box, place), layer);
    if (box->type == BOX_TABLE && box->has_collapsed_borders && box->style->text->visibility == CSS_VISIBLE)
        add_item(walk, &layer->phases[PHASE_BLOCKS], ITEM_TABLE_BORDERS, box, NULL, place);
    if (shows && has_outline(box))
        add_item(walk, &layer->phases[PHASE_OUTLINES], ITEM_OUTLINE, box, NULL, place);
}

static void read_layer(struct layer *layer, GArray *items);

static void read_phase(const struct entry_list *list, GArray *items)
{
    for (const struct entry *entry = list->first; entry; entry = entry->next) {
        if (entry->layer)
            read_layer(entry->layer, items);
        else
            g_array_append_val(items, entry->item);
    }
}

static int compare_z_index(const void *left, const void *right)
{
    const struct layer *a = *(struct layer *const *)left, *b = *(struct layer *const *)right;
    return (a->z_index > b->z_index) - (a->z_index < b->z_index);
}

static void read_layer(struct layer *layer, GArray *items)
{
    g_autoptr(GPtrArray) stacked = layer->stacked;
    guint next = 0, count = stacked ? stacked->len : 0;
    if (stacked)
        g_ptr_array_sort(stacked, compare_z_index); /* stable */
    if (layer->effects.box)
        g_array_append_val(items, layer->effects);
    read_phase(&layer->phases[PHASE_OWN], items);
    for (; next < count && ((struct layer *)stacked->pdata[next])->z_index < 0; next++)
        read_layer(stacked->pdata[next], items);
    for (int phase = PHASE_BLOCKS; phase < PHASE_COUNT; phase++)
        read_phase(&layer->phases[phase], items);
    for (; next < count; next++)
        read_layer(stacked->pdata[next], items);
    layer->effects.type = ITEM_LEAVE;
    if (layer->effects.box)
        g_array_append_val(items, layer->effects);
}

void paint_order_init(struct paint_order *order, struct box *viewport, struct point origin, struct rect area,
                      double margin)
{
    *order = (struct paint_order){ g_array_new(false, false, sizeof(struct item)) };
    struct space *space = arena_new(&order->arena, struct space, 1);
    space->visible = area;
    order->space = space;
    struct walk walk = { order, margin, { space, origin } };
    struct layer *root = layer_new(&walk, NULL);
    root->base = space;
    struct point scroll = box_scroll_offset(viewport);
    visit_contents(&walk, viewport, (struct place){ space, { origin.x - scroll.x, origin.y - scroll.y } }, root);
    read_layer(root, order->items);
    g_clear_pointer(&walk.inline_layers, g_hash_table_unref);
}

void paint_order_fini(struct paint_order *order)
{
    g_array_unref(order->items);
    arena_fini(&order->arena);
}
