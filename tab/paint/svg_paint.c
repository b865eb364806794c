/* https://www.w3.org/TR/SVG2/render.html and painting.html. Missing: <foreignObject>. */
#include "tab/css/engine.h"
#include "tab/css/sheet.h"
#include "tab/image/svg_values.h"
#include "tab/paint/painter.h"
#include "tab/paint/svg.h"
#include "tab/paint/svg_tree.h"
#include "tab/text/font.h"

#include <math.h>

enum { MAX_DASHES = 32 };

struct drawing {
    struct painter *painter;
    bool is_clip;       /* shapes are filled solid, to mask with */
    struct rect bounds; /* of what a clip path or a mask applies to */
};

static void paint_node(const struct svg_node *node, void *data);

static struct stroke stroke_of(const struct svg_node *node, const struct css_style *style, double *dashes)
{
    const struct css_svg *svg = style->svg;
    float basis = (float)svg_extent(node, SVG_DIAGONAL);
    struct stroke stroke = {
        .width = css_length_resolve(svg->stroke_width, basis),
        .miter_limit = svg->stroke_miterlimit,
        .cap = svg->stroke_linecap == CSS_ROUND    ? CAIRO_LINE_CAP_ROUND
               : svg->stroke_linecap == CSS_SQUARE ? CAIRO_LINE_CAP_SQUARE
                                                   : CAIRO_LINE_CAP_BUTT,
        .join = svg->stroke_linejoin == CSS_ROUND   ? CAIRO_LINE_JOIN_ROUND
                : svg->stroke_linejoin == CSS_BEVEL ? CAIRO_LINE_JOIN_BEVEL
                                                    : CAIRO_LINE_JOIN_MITER,
        .dashes = dashes,
        .dash_count = svg->stroke_dasharray ? (int)MIN(svg->stroke_dasharray->count, MAX_DASHES) : 0,
    };
    double declared = svg_attribute(node, ATOM_pathLength, SVG_DIAGONAL, 0);
    double scale = stroke.dash_count && declared > 0 ? svg_path_length(node->element) / declared : 1, period = 0;
    for (int i = 0; i < stroke.dash_count; i++)
        period += 2 * (dashes[i] = css_length_resolve(svg->stroke_dasharray->items[i], basis) * scale);
    double offset = css_length_resolve(svg->stroke_dashoffset, basis) * scale;
    stroke.dash_offset = period > 0 ? offset - floor(offset / period) * period : 0;
    return stroke;
}

static void paint_stroke(struct display_list *list, const struct svg_node *node, const struct css_style *style,
                         const struct path *path)
{
    if (style->svg->stroke.is_none)
        return;
    double dashes[MAX_DASHES];
    struct stroke stroke = stroke_of(node, style, dashes);
    struct brush brush = svg_brush(node, style, style->svg->stroke, style->svg->stroke_opacity);
    struct matrix matrix = display_matrix(list), inverse;
    guint depth = display_depth(list);
    g_auto(path_t) unscaled = { 0 };
    if (style->rare->vector_effect == CSS_NON_SCALING_STROKE && !brush.gradient && matrix_invert(matrix, &inverse)) {
        path_add_path(&unscaled, path, matrix);
        display_push_transform(list, inverse);
        path = &unscaled;
    }
    display_stroke(list, path, brush, stroke);
    display_pop_to(list, depth);
    cairo_pattern_destroy(brush.gradient);
}

static void paint_children_in(struct drawing *drawing, const struct svg_node *node, struct matrix matrix)
{
    struct display_list *list = drawing->painter->list;
    guint depth = display_depth(list);
    if (!matrix_is_identity(matrix))
        display_push_transform(list, matrix);
    svg_visit_children(node, paint_node, drawing);
    display_pop_to(list, depth);
}

static double pattern_length(const struct svg_node *pattern, atom name, enum svg_axis axis, bool uses_bounds)
{
    return svg_length(svg_inherited_attribute(pattern->element, name), uses_bounds ? 1 : svg_extent(pattern, axis), 16,
                      0);
}

/* Covers the drawing's bounds. */
static void paint_pattern(const struct svg_node *pattern, void *data)
{
    struct drawing *drawing = data;
    struct display_list *list = drawing->painter->list;
    struct element *element = pattern->element;
    bool uses_bounds = svg_uses_bounds(svg_inherited_attribute(element, ATOM_patternUnits), true);
    struct rect cell = { pattern_length(pattern, ATOM_x, SVG_X, uses_bounds),
                         pattern_length(pattern, ATOM_y, SVG_Y, uses_bounds),
                         pattern_length(pattern, ATOM_width, SVG_X, uses_bounds),
                         pattern_length(pattern, ATOM_height, SVG_Y, uses_bounds) };
    if (uses_bounds)
        cell = matrix_map_rect(svg_bounds_matrix(drawing->bounds), cell);
    struct matrix matrix = svg_parse_transform(svg_inherited_attribute(element, ATOM_patternTransform)), inverse;
    struct svg_node content = *pattern;
    content.element = svg_content_template(element);
    if (!content.element || !rect_has_area(cell) || !matrix_invert(matrix, &inverse))
        return;
    display_push_transform(list, matrix);
    display_push_tile(list, cell, matrix_map_rect(inverse, drawing->bounds));
    if (svg_uses_bounds(svg_inherited_attribute(element, ATOM_patternContentUnits), false))
        matrix = (struct matrix){ drawing->bounds.width, 0, 0, drawing->bounds.height, cell.x, cell.y };
    else
        matrix = svg_fit_view_box(element, cell);
    paint_children_in(drawing, &content, matrix);
}

static void paint_fill(struct painter *painter, const struct svg_node *node, const struct css_style *style,
                       const struct path *path)
{
    struct element *server = svg_find(node->element, str_from(style->svg->fill.url));
    if (server && server->name == ATOM_pattern) {
        guint depth = display_push_clip(painter->list, path);
        display_push_group(painter->list, (struct group){ style->svg->fill_opacity, CAIRO_OPERATOR_OVER });
        svg_visit_resource(node, server, paint_pattern, &(struct drawing){ painter, false, path_bounds(path) });
        display_pop_to(painter->list, depth);
        return;
    }
    struct brush brush = svg_brush(node, style, style->svg->fill, style->svg->fill_opacity);
    display_fill(painter->list, path, brush);
    cairo_pattern_destroy(brush.gradient);
}

static void paint_path(const struct drawing *drawing, const struct svg_node *node, const struct css_style *style,
                       struct path *path)
{
    struct display_list *list = drawing->painter->list;
    path->is_even_odd = (drawing->is_clip ? style->svg->clip_rule : style->svg->fill_rule) == CSS_EVENODD;
    if (drawing->is_clip) {
        display_fill(list, path, (struct brush){ RGB(0) });
        return;
    }
    if (style->svg->paint_order == CSS_STROKE)
        paint_stroke(list, node, style, path);
    paint_fill(drawing->painter, node, style, path);
    if (style->svg->paint_order != CSS_STROKE)
        paint_stroke(list, node, style, path);
}

struct marker_spot {
    struct drawing *drawing;
    struct point point;
    double radians;
    bool is_start;
};

static void paint_marker(const struct svg_node *marker, void *data)
{
    const struct marker_spot *spot = data;
    struct display_list *list = spot->drawing->painter->list;
    const struct svg_node *shape = marker->parent;
    struct str orient = element_attr(marker->element, ATOM_orient);
    double angle = 0,
           scale = css_length_resolve(shape->style->svg->stroke_width, (float)svg_extent(shape, SVG_DIAGONAL));
    if (str_has_prefix(orient, "auto"))
        angle = spot->radians + (spot->is_start && str_is(orient, "auto-start-reverse") ? G_PI : 0);
    else if (svg_next_number(&orient, &angle))
        angle *= G_PI / 180;
    if (str_is(element_attr(marker->element, ATOM_markerUnits), "userSpaceOnUse"))
        scale = 1;
    struct rect frame = { 0, 0, svg_attribute(marker, ATOM_markerWidth, SVG_X, 3),
                          svg_attribute(marker, ATOM_markerHeight, SVG_Y, 3) };
    struct matrix inner = svg_fit_view_box(marker->element, frame);
    struct point anchor = matrix_map_point(inner, (struct point){ svg_attribute(marker, ATOM_refX, SVG_X, 0),
                                                                  svg_attribute(marker, ATOM_refY, SVG_Y, 0) });
    struct matrix placed = { scale * cos(angle), scale * sin(angle), -scale * sin(angle),
                             scale * cos(angle), spot->point.x,      spot->point.y };
    guint depth = display_push_transform(list, matrix_then(matrix_translation(-anchor.x, -anchor.y), placed));
    if (marker->style->box->overflow_x != CSS_VISIBLE)
        display_push_clip_shape(list, (struct rounded_rect){ frame });
    paint_children_in(spot->drawing, marker, inner);
    display_pop_to(list, depth);
}

enum { MARKER_STEPS = 16 };

static void note_direction(struct point from, struct point to, void *spots)
{
    struct marker_spot spot = { .point = from, .radians = atan2(to.y - from.y, to.x - from.x) };
    g_array_append_val((GArray *)spots, spot);
}

/* Departs: a marker between two segments faces along the second, and not between the two. */
static void paint_markers(struct drawing *drawing, const struct svg_node *node, const struct path *path)
{
    const struct css_svg *svg = node->style->svg;
    if (!svg->marker_start && !svg->marker_mid && !svg->marker_end)
        return;
    g_autoptr(GArray) spots = g_array_new(false, false, sizeof(struct marker_spot));
    path_walk(path, MARKER_STEPS, note_direction, spots);
    for (guint i = 0; spots->len && i <= spots->len; i += MARKER_STEPS) {
        bool is_end = i == spots->len;
        struct marker_spot spot = g_array_index(spots, struct marker_spot, is_end ? i - 1 : i);
        spot = (struct marker_spot){ drawing, is_end ? path->current : spot.point, spot.radians, i == 0 };
        struct element *marker = svg_find(node->element, str_from(i == 0   ? svg->marker_start
                                                                  : is_end ? svg->marker_end
                                                                           : svg->marker_mid));
        if (marker && marker->name == ATOM_marker)
            svg_visit_resource(node, marker, paint_marker, &spot);
    }
}

static void paint_svg_text(const struct drawing *drawing, const struct svg_node *node)
{
    g_autoptr(GArray) runs = svg_text_runs(node);
    for (guint i = 0; i < runs->len; i++) {
        const struct svg_text_run *run = &g_array_index(runs, struct svg_text_run, i);
        const struct css_svg *svg = run->style->svg;
        float size = font_metrics(run->font)->size;
        g_auto(path_t) outlines = { 0 };
        if (run->style->text->visibility != CSS_VISIBLE)
            continue;
        if (svg->stroke.is_none && !svg->fill.url && !drawing->is_clip) {
            struct brush brush = svg_brush(node, run->style, svg->fill, svg->fill_opacity);
            display_glyphs(drawing->painter->list, run->glyphs, run->origin, size, brush.colour);
            continue;
        }
        path_add_glyphs(&outlines, run->glyphs, run->origin, size);
        paint_path(drawing, node, run->style, &outlines);
    }
}

static void paint_svg_image(struct painter *painter, const struct svg_node *node)
{
    double density;
    struct image *image = painter->hooks->element_image(node->element, &density);
    if (!image)
        return;
    struct rect rect = svg_rect_attributes(node);
    struct point given = { svg_attribute(node, ATOM_width, SVG_X, -1), svg_attribute(node, ATOM_height, SVG_Y, -1) };
    struct point size = image_concrete_size(image_size(image), given, node->viewport);
    struct point own = image_concrete_size(image_size(image), (struct point){ -1, -1 }, size);
    struct rect box = { 0, 0, own.x, own.y };
    rect = (struct rect){ rect.x, rect.y, size.x, size.y };
    guint depth = display_push_clip_shape(painter->list, (struct rounded_rect){ rect });
    paint_image(painter, image, matrix_map_rect(svg_fit(node->element, box, rect), box), node->style);
    display_pop_to(painter->list, depth);
}

static void paint_content(struct drawing *drawing, const struct svg_node *node)
{
    atom name = node->element->name;
    g_auto(path_t) path = { 0 };
    if (svg_is_container(node)) {
        if (node->parent && (name == ATOM_symbol || name == ATOM_svg) && node->style->box->overflow_x != CSS_VISIBLE)
            display_push_clip_shape(drawing->painter->list, (struct rounded_rect){ svg_viewport_rect(node) });
        paint_children_in(drawing, node, svg_inner_transform(node));
    } else if (name == ATOM_text) {
        paint_svg_text(drawing, node);
    } else if (node->style->text->visibility != CSS_VISIBLE) {
        return;
    } else if (name == ATOM_image) {
        paint_svg_image(drawing->painter, node);
    } else {
        svg_add_shape(node, &path);
        if (path_is_empty(&path))
            return;
        paint_path(drawing, node, node->style, &path);
        if (!drawing->is_clip && name != ATOM_rect && name != ATOM_circle && name != ATOM_ellipse)
            paint_markers(drawing, node, &path);
    }
}

static void paint_mask_content(const struct svg_node *mask, void *data)
{
    struct drawing *drawing = data;
    struct matrix matrix = svg_parse_transform(element_attr(mask->element, ATOM_transform));
    if (svg_uses_bounds(element_attr(mask->element, drawing->is_clip ? ATOM_clipPathUnits : ATOM_maskContentUnits),
                        false))
        matrix = matrix_then(matrix, svg_bounds_matrix(drawing->bounds));
    paint_children_in(drawing, mask, matrix);
}

/* `mask` is a <clipPath> or a <mask>. */
static void apply_mask(struct painter *painter, const struct svg_node *user, struct element *mask, struct rect bounds)
{
    struct drawing drawing = { painter, mask->name == ATOM_clipPath, bounds };
    struct str style = element_attr(mask, ATOM_style);
    bool by_alpha = drawing.is_clip || (style.data && strstr(style.data, "alpha")) ||
                    str_is(element_attr(mask, ATOM_mask_type), "alpha");
    guint depth = display_push_mask(painter->list, !by_alpha);
    svg_visit_resource(user, mask, paint_mask_content, &drawing);
    display_pop_to(painter->list, depth);
}

static struct element *find_named(const struct element *user, struct str url, atom name)
{
    struct element *found = svg_find(user, url);
    return found && found->name == name ? found : NULL;
}

static void paint_node(const struct svg_node *node, void *data)
{
    struct drawing *drawing = data;
    struct painter *painter = drawing->painter;
    if (!svg_is_rendered(node))
        return;
    const struct css_shape *clip_path = node->style->effects->clip_path;
    struct element *clip = clip_path && clip_path->type == CSS_SHAPE_URL
                               ? find_named(node->element, str_from(clip_path->text), ATOM_clipPath)
                               : NULL;
    struct element *mask = find_named(node->element, element_attr(node->element, ATOM_mask), ATOM_mask);
    struct matrix matrix = svg_transform(node);
    struct rect bounds = { 0 };
    guint depth = display_depth(painter->list);
    if (!matrix_is_identity(matrix))
        display_push_transform(painter->list, matrix);
    if (clip_path || mask)
        svg_bounds(node, &bounds);
    if (clip_path)
        push_shape_clip(painter, clip_path, (struct rounded_rect){ bounds });
    push_style_group(painter, node->style, clip || mask);
    guint layer = display_depth(painter->list);
    push_style_filters(painter, node->element, node->style);
    paint_content(drawing, node);
    display_pop_to(painter->list, layer);
    if (clip)
        apply_mask(painter, node, clip, bounds);
    if (mask)
        apply_mask(painter, node, mask, bounds);
    display_pop_to(painter->list, depth);
}

/* `size` is the viewport's, which is stretched over `rect`. */
static void paint_root(struct painter *painter, struct element *svg, struct point size, struct rect rect)
{
    struct svg_context context = { svg->node.document->style, painter->fonts };
    struct svg_node root = { &context, svg, svg->style, NULL, size };
    if (!root.style || !(size.x > 0 && size.y > 0))
        return;
    guint depth = display_push_transform(
        painter->list, (struct matrix){ rect.width / size.x, 0, 0, rect.height / size.y, rect.x, rect.y });
    paint_content(&(struct drawing){ painter }, &root);
    display_pop_to(painter->list, depth);
}

void paint_svg_element(struct painter *painter, struct element *svg, struct rect rect)
{
    paint_root(painter, svg, (struct point){ rect.width, rect.height }, rect);
}

void paint_svg_clip(struct painter *painter, struct element *user, const char *url, struct rect bounds)
{
    struct element *clip = find_named(user, str_from(url), ATOM_clipPath);
    if (!clip)
        return;
    struct svg_context context = svg_context_of(user->node.document);
    struct svg_node node = { &context, user, user->style, NULL, { bounds.width, bounds.height } };
    guint depth = display_push_mask(painter->list, false);
    display_push_transform(painter->list, matrix_translation(bounds.x, bounds.y));
    svg_visit_resource(&node, clip, paint_mask_content,
                       &(struct drawing){ painter, true, { 0, 0, bounds.width, bounds.height } });
    display_pop_to(painter->list, depth);
}

static void add_sheets(struct css_engine *engine, struct element *root)
{
    g_autoptr(GPtrArray) sheets = g_ptr_array_new_with_free_func((GDestroyNotify)css_sheet_unref);
    for (struct element *element = root; element; element = node_following_element(&element->node, &root->node)) {
        if (element->name != ATOM_style)
            continue;
        g_autoptr(GString) text = g_string_new(NULL);
        node_append_child_text(&element->node, text);
        g_ptr_array_add(sheets, css_sheet_new(str_from_gstring(text), (struct css_origin){ 0 }));
    }
    css_engine_set_sheets(engine, &root->node.document->node, (struct css_sheet *const *)sheets->pdata, sheets->len);
}

/* The root of a document of its own, in which no script runs and from which nothing loads. */
static struct element *svg_file_new(const struct image *image, struct rect rect)
{
    static const struct css_hooks no_hooks;
    struct element *root = svg_parse_file(image_bytes(image));
    if (!root)
        return NULL;
    struct css_media media = { (float)rect.width, (float)rect.height, (float)rect.width, (float)rect.height, 1 };
    struct css_engine *engine = css_engine_new(root->node.document, &media, &no_hooks, NULL);
    add_sheets(engine, root);
    css_engine_update(engine);
    return root;
}

void svg_file_free(void *root)
{
    struct document *document = ((struct element *)root)->node.document;
    css_engine_free(document->style);
    node_unref(&document->node);
}

void paint_svg_file(struct painter *painter, struct image *image, struct rect rect)
{
    struct element *root = g_hash_table_lookup(painter->svg_files, image);
    if (!root && (root = svg_file_new(image, rect)))
        g_hash_table_insert(painter->svg_files, image, root);
    if (!root || !root->style)
        return;
    struct image_size natural = image_size(image);
    struct point size = { rect.width, rect.height };
    if (!element_has_attr(root, ATOM_viewBox) && natural.width > 0 && natural.height > 0)
        size = (struct point){ natural.width, natural.height };
    const struct css_style *style = root->style;
    guint depth = display_push_clip_shape(painter->list, (struct rounded_rect){ rect });
    push_style_group(painter, style, false);
    display_fill_rect(painter->list, rect, css_style_color(style, style->background->color));
    paint_root(painter, root, size, rect);
    display_pop_to(painter->list, depth);
}
