/* tab/paint/painter.h: the parts of painting. Private to tab/paint. */
#pragma once

#include "tab/css/computed.h"
#include "tab/image/image.h"
#include "tab/paint/display_list.h"
#include "tab/paint/order.h"
#include "tab/paint/paint.h"

/* Paints one document. */
struct painter {
    struct display_list *list;
    const struct paint_hooks *hooks;
    struct document *document;
    struct font_set *fonts;
    GHashTable *svg_files; /* parsed and styled for this list, by image */
    GArray *glyphs;        /* scratch */
    struct paint_order order;
    struct rect viewport;
    struct rect visible;             /* in the present coordinates */
    const struct box *canvas_source; /* whose background went to the canvas */
    int nesting;                     /* of frames and SVG files */
};

#define RGB(hex) ((struct css_color){ (hex) >> 16 & 0xff, (hex) >> 8 & 0xff, (hex) & 0xff, 0xff })

/* A border box or a piece of one, as backgrounds and borders need it. */
struct decorated {
    const struct box *box;
    const struct css_style *style;
    struct rounded_rect shape;
    union edges border, padding;
};

struct decorated decorated_box(const struct box *box, struct point origin);
struct rounded_rect decorated_area(const struct decorated *target, css_keyword box); /* CSS_CONTENT_BOX and its kin */

/* paint.c */
bool uses_dark_scheme(const struct painter *painter, const struct css_style *style);
void paint_frame(struct painter *parent, struct layout_tree *tree, struct rect rect);

/* box.c */
void paint_box(struct painter *painter, const struct item *item);
void paint_inline_box(struct painter *painter, const struct item *item);

/* A gradient or a url(), ready to be drawn at any size. */
struct image_paint {
    const struct css_style *style;
    const struct css_image *gradient;
    struct image *image; /* in place of the gradient, unless NULL */
    struct image_size natural;
};

bool image_paint_init(struct image_paint *source, const struct painter *painter, const struct css_style *style,
                      const struct css_image *given); /* false if it hasn't loaded */
void paint_css_image(struct painter *painter, const struct image_paint *source, struct rect rect);

/* border_image.c. False if there is none, so that the border shows. */
bool paint_border_image(struct painter *painter, const struct decorated *target);

/* background.c. `canvas`, unless NULL, is painted in place of the box's own area. */
void paint_background(struct painter *painter, const struct decorated *target, const struct rect *canvas);
void paint_layers(struct painter *painter, const struct decorated *target, const struct css_layers *layers,
                  const struct rect *canvas);

/* border.c */
void paint_border(struct painter *painter, const struct decorated *target);
void paint_outline(struct painter *painter, const struct item *item);
void paint_table_borders(struct painter *painter, const struct item *item);
/* A straight line of a border's style that fills `rect`. */
void paint_rule(struct painter *painter, struct rect rect, css_keyword style, struct css_color colour);

/* gradient.c. NULL if it has no extent. */
cairo_pattern_t *gradient_pattern(const struct css_image *gradient, const struct css_style *style, struct rect rect);

/* effects.c */
cairo_operator_t blend_operator(css_keyword mode);                     /* also for the ways that masks combine */
guint effects_begin(struct painter *painter, const struct item *item); /* returns the depth for effects_finish() */
void effects_finish(struct painter *painter, const struct item *item, guint depth); /* the caller pops the rest */
/* Each of these pushes nothing if it has nothing to do. */
void push_shape_clip(struct painter *painter, const struct css_shape *shape, struct rounded_rect reference);
void push_style_group(struct painter *painter, const struct css_style *style, bool is_masked);
void push_style_filters(struct painter *painter, const struct element *element, const struct css_style *style);

/* text.c */
void paint_text(struct painter *painter, const struct item *item);
void paint_text_mask(struct painter *painter, const struct box *ancestor);
void paint_bullet(struct painter *painter, const struct item *item);

/* replaced.c */
void paint_replaced(struct painter *painter, const struct item *item);
void paint_image(struct painter *painter, struct image *image, struct rect rect, const struct css_style *style);
struct image *replaced_image(const struct paint_hooks *hooks, const struct box *box, double *density);
struct point fitted_size(double ratio, struct point room, bool cover);

/* control.c. False if the box has no native look, and needs its background and border. */
bool paint_control(struct painter *painter, const struct decorated *target);
void paint_control_parts(struct painter *painter, const struct decorated *target); /* on top of either look */

/* svg_paint.c */
void paint_svg_element(struct painter *painter, struct element *svg, struct rect rect);
void paint_svg_file(struct painter *painter, struct image *image, struct rect rect);
void svg_file_free(void *root);
/* Masks the open layer with the <clipPath> at `url`, for something with those bounds. */
void paint_svg_clip(struct painter *painter, struct element *user, const char *url, struct rect bounds);
