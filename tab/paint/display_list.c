#include "tab/paint/display_list.h"

#include "tab/paint/raster.h"
#include "tab/text/face.h"
#include "tab/text/shape.h"

#include <math.h>

constexpr int SIGMAS_OF_BLUR = 3;

struct open_op {
    guint index;
    struct matrix matrix; /* for what it holds */
    struct rect bounds;   /* of what it holds */
    bool has_bounds;
};

struct display_list *display_list_new(double width, double height)
{
    struct display_list *list = g_new(struct display_list, 1);
    *list = (struct display_list){
        .width = width,
        .height = height,
        .ops = g_array_new(false, false, sizeof(struct op)),
        .faces = g_hash_table_new_full(NULL, NULL, (GDestroyNotify)face_unref, NULL),
        .open = g_array_new(false, false, sizeof(struct open_op)),
    };
    return list;
}

void display_list_free(struct display_list *list)
{
    if (!list)
        return;
    for (guint i = 0; i < list->ops->len; i++) {
        const struct op *op = &g_array_index(list->ops, struct op, i);
        if (op->type == OP_FILL || op->type == OP_STROKE)
            cairo_pattern_destroy(op->shape.brush.gradient);
        else if (op->type == OP_IMAGE)
            image_unref(op->picture.image);
    }
    g_array_unref(list->ops);
    g_array_unref(list->open);
    g_hash_table_unref(list->faces);
    arena_fini(&list->arena);
    g_free(list);
}

static struct open_op *innermost(const struct display_list *list)
{
    return list->open->len ? &g_array_index(list->open, struct open_op, list->open->len - 1) : NULL;
}

struct matrix display_matrix(const struct display_list *list)
{
    return list->open->len ? innermost(list)->matrix : MATRIX_IDENTITY;
}

double matrix_scale(struct matrix matrix)
{
    return fmax(hypot(matrix.a, matrix.b), hypot(matrix.c, matrix.d));
}

static void note_bounds(struct display_list *list, struct rect bounds)
{
    struct open_op *open = innermost(list);
    if (open) {
        open->bounds = open->has_bounds ? rect_union(open->bounds, bounds) : bounds;
        open->has_bounds = true;
    }
}

static void add(struct display_list *list, struct op op, struct rect local_bounds)
{
    op.bounds = matrix_map_rect(display_matrix(list), local_bounds);
    op.end = list->ops->len + 1;
    g_array_append_val(list->ops, op);
    note_bounds(list, op.bounds);
}

static struct op shape_op(struct display_list *list, enum op_type type, const struct path *path, struct brush brush)
{
    struct op op = { type, .shape = { path_to_cairo(path), path->is_even_odd, brush } };
    cairo_path_t *copy = &op.shape.path;
    if (copy->num_data)
        copy->data = arena_copy(&list->arena, copy->data, copy->num_data * sizeof *copy->data);
    cairo_pattern_reference(brush.gradient);
    return op;
}

/* A pattern in error would stop cairo for the rest of the picture. */
static bool brush_shows(struct brush brush)
{
    return brush.gradient ? cairo_pattern_status(brush.gradient) == CAIRO_STATUS_SUCCESS : brush.colour.a > 0;
}

void display_fill(struct display_list *list, const struct path *path, struct brush brush)
{
    if (brush_shows(brush) && !path_is_empty(path))
        add(list, shape_op(list, OP_FILL, path, brush), path_bounds(path));
}

void display_fill_shape(struct display_list *list, struct rounded_rect shape, struct css_color colour)
{
    if (!colour.a || !rect_has_area(shape.rect))
        return;
    g_auto(path_t) path = { 0 };
    path_add_rounded_rect(&path, shape);
    display_fill(list, &path, (struct brush){ colour });
}

void display_fill_rect(struct display_list *list, struct rect rect, struct css_color colour)
{
    display_fill_shape(list, (struct rounded_rect){ rect }, colour);
}

/* Dashes too fine to see would take for ever, and cairo refuses negative ones. */
static bool dashes_are_usable(const struct display_list *list, struct stroke stroke)
{
    double total = 0;
    for (int i = 0; i < stroke.dash_count; i++)
        total += stroke.dashes[i] >= 0 ? stroke.dashes[i] : NAN;
    return isfinite(total) && total * matrix_scale(display_matrix(list)) > 0.25;
}

void display_stroke(struct display_list *list, const struct path *path, struct brush brush, struct stroke stroke)
{
    if (!brush_shows(brush) || path_is_empty(path) || !(stroke.width > 0))
        return;
    if (dashes_are_usable(list, stroke))
        stroke.dashes = arena_copy(&list->arena, stroke.dashes, stroke.dash_count * sizeof *stroke.dashes);
    else
        stroke.dash_count = 0;
    if (stroke.miter_limit < 1)
        stroke.miter_limit = 4;
    struct op op = shape_op(list, OP_STROKE, path, brush);
    op.shape.stroke = arena_copy(&list->arena, &stroke, sizeof stroke);
    add(list, op, rect_grown(path_bounds(path), stroke.width * fmax(stroke.miter_limit / 2, 1)));
}

void display_glyphs(struct display_list *list, const GArray *glyphs, struct point origin, float size,
                    struct css_color colour)
{
    if (!glyphs->len || !colour.a || size <= 0)
        return;
    struct glyph *copy = arena_copy(&list->arena, glyphs->data, glyphs->len * sizeof *copy);
    double left = INFINITY, right = -INFINITY;
    for (guint i = 0; i < glyphs->len; i++) {
        copy[i].x += (float)origin.x;
        copy[i].y += (float)origin.y;
        left = MIN(left, copy[i].x);
        right = MAX(right, copy[i].x);
        if ((i == 0 || copy[i].face != copy[i - 1].face) && !g_hash_table_contains(list->faces, copy[i].face))
            g_hash_table_add(list->faces, face_ref(copy[i].face));
    }
    struct op op = { OP_GLYPHS, .text = { copy, glyphs->len, size, colour } };
    add(list, op, (struct rect){ left - size, origin.y - 1.5 * size, right - left + 3 * size, 2.5 * size });
}

void display_image(struct display_list *list, struct image *bitmap, struct rect rect, bool is_pixelated)
{
    if (rect_has_area(rect))
        add(list, (struct op){ OP_IMAGE, .picture = { image_ref(bitmap), rect, is_pixelated } }, rect);
}

void display_shadow(struct display_list *list, const struct shadow *shadow)
{
    struct op op = { OP_SHADOW, .shadow = arena_copy(&list->arena, shadow, sizeof *shadow) };
    add(list, op, shadow->is_inset ? shadow->box.rect : rect_grown(shadow->shape.rect, SIGMAS_OF_BLUR * shadow->sigma));
}

guint display_depth(const struct display_list *list)
{
    return list->open->len;
}

static guint push(struct display_list *list, struct op op, struct matrix matrix)
{
    struct open_op open = { list->ops->len, matrix };
    g_array_append_val(list->ops, op);
    g_array_append_val(list->open, open);
    return list->open->len - 1;
}

guint display_push_clip(struct display_list *list, const struct path *path)
{
    struct op op = shape_op(list, OP_CLIP, path, (struct brush){ 0 });
    op.bounds = matrix_map_rect(display_matrix(list), path_bounds(path));
    return push(list, op, display_matrix(list));
}

guint display_push_clip_shape(struct display_list *list, struct rounded_rect shape)
{
    g_auto(path_t) path = { 0 };
    if (rect_has_area(shape.rect))
        path_add_rounded_rect(&path, shape);
    return display_push_clip(list, &path);
}

guint display_push_transform(struct display_list *list, struct matrix matrix)
{
    return push(list, (struct op){ OP_TRANSFORM, .transform = matrix }, matrix_then(matrix, display_matrix(list)));
}

guint display_push_group(struct display_list *list, struct group group)
{
    if (group.filter_count)
        group.filters = arena_copy(&list->arena, group.filters, group.filter_count * sizeof *group.filters);
    return push(list, (struct op){ OP_GROUP, .group = group }, display_matrix(list));
}

guint display_push_layer(struct display_list *list)
{
    return display_push_group(list, (struct group){ 1, CAIRO_OPERATOR_OVER });
}

guint display_push_mask(struct display_list *list, bool is_luminance)
{
    return display_push_group(list, (struct group){ 1, CAIRO_OPERATOR_DEST_IN, .is_luminance = is_luminance });
}

guint display_push_tile(struct display_list *list, struct rect cell, struct rect area)
{
    struct matrix matrix = display_matrix(list);
    return push(list, (struct op){ OP_TILE, .bounds = matrix_map_rect(matrix, area), .tile = { cell, area } }, matrix);
}

double group_reach(const struct group *group)
{
    double reach = 0;
    for (size_t i = 0; i < group->filter_count; i++) {
        const struct css_filter *filter = &group->filters[i];
        if (filter->type == CSS_FILTER_BLUR)
            reach += SIGMAS_OF_BLUR * filter->amount;
        else if (filter->type == CSS_FILTER_DROP_SHADOW)
            reach += SIGMAS_OF_BLUR * filter->shadow.blur + fmaxf(fabsf(filter->shadow.x), fabsf(filter->shadow.y));
    }
    return reach;
}

static bool is_masking(cairo_operator_t blend)
{
    return blend == CAIRO_OPERATOR_DEST_IN || blend == CAIRO_OPERATOR_IN || blend == CAIRO_OPERATOR_OUT;
}

static void pop(struct display_list *list)
{
    const struct rect everywhere = { -1e9, -1e9, 2e9, 2e9 };
    struct open_op open = *innermost(list);
    g_array_set_size(list->open, list->open->len - 1);
    struct op *op = &g_array_index(list->ops, struct op, open.index);
    op->end = list->ops->len;
    if (op->type == OP_GROUP && is_masking(op->group.blend)) {
        op->bounds = everywhere; /* a mask erases where it draws nothing, and adds to no bounds */
        return;
    }
    if (op->type == OP_GROUP && op->group.from_backdrop)
        op->bounds = everywhere;
    else if (!open.has_bounds)
        op->bounds = (struct rect){ 0, 0, -1, -1 };
    else if (op->type == OP_CLIP)
        op->bounds = rect_overlap(op->bounds, open.bounds);
    else if (op->type == OP_GROUP)
        op->bounds = rect_grown(open.bounds, group_reach(&op->group) * matrix_scale(open.matrix));
    else if (op->type == OP_TRANSFORM)
        op->bounds = open.bounds;
    if (rect_has_area(op->bounds))
        note_bounds(list, op->bounds);
}

void display_pop_to(struct display_list *list, guint depth)
{
    while (list->open->len > depth)
        pop(list);
}
