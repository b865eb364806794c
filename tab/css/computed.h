/* tab/css/computed.h: an element's computed style. Immutable and shared; use it under the page lock.
 *
 * Properties are stored in groups that styles share until one differs. Logical properties have been mapped to physical
 * ones, and `display` blockified. Arrays of four go by enum css_side or enum css_corner. */
#pragma once

#include "tab/css/values.h"

struct css_group {
    uint32_t refs;
};

/* Inherited. Equal pointers mean equal fonts. */
struct css_font {
    struct css_group group;
    float size;
    float size_in_mediums;                    /* not 0 if the size derives from a keyword, which monospace scales */
    float weight;                             /* 1 to 1000 */
    float stretch;                            /* 100 is normal */
    css_keyword style;                        /* NORMAL ITALIC OBLIQUE */
    css_keyword variant_caps;                 /* NORMAL SMALL_CAPS ALL_SMALL_CAPS */
    css_keyword kerning;                      /* AUTO NORMAL NONE */
    uint16_t variant_numeric;                 /* enum css_numeric_variant */
    uint16_t ligatures;                       /* enum css_ligatures */
    const struct css_font_families *families; /* never NULL */
    const struct css_named_numbers *features, *variations;
};

enum css_numeric_variant {
    CSS_LINING_NUMS = 1,
    CSS_OLDSTYLE_NUMS = 2,
    CSS_PROPORTIONAL_NUMS = 4,
    CSS_TABULAR_NUMS = 8,
    CSS_DIAGONAL_FRACTIONS = 16,
    CSS_STACKED_FRACTIONS = 32,
    CSS_ORDINAL = 64,
    CSS_SLASHED_ZERO = 128
};
enum css_ligatures { CSS_LIGATURES_NONE = 1, CSS_NO_COMMON_LIGATURES = 2, CSS_NO_CONTEXTUAL = 4 };

/* Inherited. */
struct css_text {
    struct css_group group;
    struct css_color color;
    css_keyword visibility;           /* VISIBLE HIDDEN COLLAPSE */
    css_keyword direction;            /* LTR RTL */
    css_keyword align;                /* START END LEFT RIGHT CENTER JUSTIFY WEBKIT_LEFT WEBKIT_RIGHT WEBKIT_CENTER */
    css_keyword align_last;           /* AUTO START END LEFT RIGHT CENTER JUSTIFY */
    css_keyword transform;            /* NONE UPPERCASE LOWERCASE CAPITALIZE */
    css_keyword white_space_collapse; /* COLLAPSE PRESERVE PRESERVE_BREAKS BREAK_SPACES */
    css_keyword wrap_mode;            /* WRAP NOWRAP */
    css_keyword wrap_style;           /* AUTO BALANCE PRETTY STABLE */
    css_keyword word_break;           /* NORMAL BREAK_ALL KEEP_ALL BREAK_WORD */
    css_keyword overflow_wrap;        /* NORMAL BREAK_WORD ANYWHERE */
    css_keyword line_break;           /* AUTO LOOSE NORMAL STRICT ANYWHERE */
    css_keyword hyphens;              /* MANUAL NONE AUTO */
    css_keyword writing_mode;         /* HORIZONTAL_TB VERTICAL_RL VERTICAL_LR */
    struct css_length line_height;    /* NORMAL, NUMBER or LENGTH */
    struct css_length indent;
    float letter_spacing, word_spacing;
};

/* Inherited, and seldom set. */
struct css_inherited {
    struct css_group group;
    css_keyword list_style_position; /* OUTSIDE INSIDE */
    css_keyword border_collapse;     /* SEPARATE COLLAPSE */
    css_keyword caption_side;        /* TOP BOTTOM */
    css_keyword empty_cells;         /* SHOW HIDE */
    css_keyword pointer_events;      /* AUTO NONE, and SVG's */
    css_keyword cursor;
    css_keyword user_select;     /* AUTO NONE TEXT ALL */
    css_keyword image_rendering; /* AUTO PIXELATED CRISP_EDGES... */
    css_keyword text_rendering;
    css_keyword text_security; /* NONE DISC CIRCLE SQUARE */
    uint16_t color_scheme;     /* enum css_color_scheme */
    float border_spacing_x, border_spacing_y;
    struct css_color caret_color, accent_color; /* `auto` is currentcolor */
    struct css_color text_fill_color, text_stroke_color;
    float text_stroke_width;
    struct css_length tab_size;         /* NUMBER or LENGTH */
    struct css_length underline_offset; /* AUTO or numeric */
    const struct css_shadows *text_shadow;
    const struct css_list_style_type *list_style_type; /* NULL for none */
    const struct css_image *list_style_image;
    const struct css_strings *quotes; /* open, close, open...; NULL for auto, and a count of 0 for none */
};

enum css_color_scheme { CSS_SCHEME_LIGHT = 1, CSS_SCHEME_DARK = 2, CSS_SCHEME_ONLY = 4 };

/* Inherited. */
struct css_svg {
    struct css_group group;
    float fill_opacity, stroke_opacity, stroke_miterlimit;
    css_keyword fill_rule, clip_rule; /* NONZERO EVENODD */
    css_keyword stroke_linecap;       /* BUTT ROUND SQUARE */
    css_keyword stroke_linejoin;      /* MITER ROUND BEVEL */
    css_keyword text_anchor;          /* START MIDDLE END */
    css_keyword dominant_baseline;    /* AUTO MIDDLE CENTRAL HANGING... */
    css_keyword shape_rendering;      /* AUTO CRISPEDGES... */
    css_keyword paint_order;          /* what comes first: NORMAL FILL STROKE */
    struct css_paint fill, stroke;
    struct css_length stroke_width, stroke_dashoffset;
    const struct css_lengths *stroke_dasharray;
    const char *marker_start, *marker_mid, *marker_end; /* URLs, "#id" if local */
};

struct css_box {
    struct css_group group;
    /* NONE CONTENTS INLINE BLOCK FLOW_ROOT INLINE_BLOCK LIST_ITEM FLEX INLINE_FLEX GRID INLINE_GRID TABLE INLINE_TABLE
     * TABLE_ROW_GROUP TABLE_HEADER_GROUP TABLE_FOOTER_GROUP TABLE_ROW TABLE_CELL TABLE_COLUMN TABLE_COLUMN_GROUP
     * TABLE_CAPTION WEBKIT_BOX WEBKIT_INLINE_BOX RUBY RUBY_TEXT */
    css_keyword display;
    css_keyword position;               /* STATIC RELATIVE ABSOLUTE FIXED STICKY */
    css_keyword floating;               /* NONE LEFT RIGHT INLINE_START INLINE_END */
    css_keyword clear;                  /* the same, and BOTH */
    css_keyword box_sizing;             /* CONTENT_BOX BORDER_BOX */
    css_keyword overflow_x, overflow_y; /* VISIBLE HIDDEN CLIP SCROLL AUTO */
    css_keyword unicode_bidi;           /* NORMAL EMBED ISOLATE BIDI_OVERRIDE ISOLATE_OVERRIDE PLAINTEXT */
    css_keyword text_overflow;          /* CLIP ELLIPSIS */
    css_keyword table_layout;           /* AUTO FIXED */
    css_keyword appearance;             /* NONE AUTO BUTTON TEXTFIELD MENULIST MENULIST_BUTTON */
    bool was_inline;                    /* before blockification: decides an absolute box's static position */
    struct css_integer z_index;
    struct css_length vertical_align; /* numeric, or BASELINE SUB SUPER TOP BOTTOM MIDDLE TEXT_TOP TEXT_BOTTOM */
};

/* Numeric, AUTO (NONE for a maximum), MIN_CONTENT, MAX_CONTENT, FIT_CONTENT or STRETCH. */
struct css_size {
    struct css_group group;
    struct css_ratio aspect_ratio;
    struct css_length width, height, min_width, min_height, max_width, max_height;
};

struct css_space {
    struct css_group group;
    struct css_length margin[4], padding[4], inset[4];
};

struct css_border {
    struct css_group group;
    float width[4];       /* 0 where the style is none or hidden */
    css_keyword style[4]; /* NONE HIDDEN SOLID DASHED DOTTED DOUBLE GROOVE RIDGE INSET OUTSET */
    struct css_color color[4];
    struct css_point radius[4];
};

/* Read these through css_style_layer(). */
struct css_layers {
    const struct css_list *image, *position_x, *position_y, *size, *repeat, *origin, *clip, *attachment, *mixing;
};

struct css_background {
    struct css_group group;
    struct css_color color;
    struct css_layers layers;
};

/* What flex and grid containers and their items share. */
struct css_flex {
    struct css_group group;
    css_keyword direction;  /* ROW ROW_REVERSE COLUMN COLUMN_REVERSE */
    css_keyword wrap;       /* NOWRAP WRAP WRAP_REVERSE */
    css_keyword box_orient; /* of a -webkit-box: HORIZONTAL VERTICAL */
    float grow, shrink;
    int32_t order;
    struct css_alignment justify_content, justify_items, justify_self, align_content, align_items, align_self;
    struct css_length basis;               /* like a width, or CONTENT */
    struct css_length row_gap, column_gap; /* numeric or NORMAL */
};

struct css_grid {
    struct css_group group;
    uint16_t auto_flow; /* enum css_grid_flow */
    const struct css_tracks *template_rows, *template_columns;
    const struct css_tracks *auto_rows, *auto_columns; /* never NULL */
    const struct css_grid_areas *areas;
    struct css_grid_line row_start, row_end, column_start, column_end;
};

enum css_grid_flow { CSS_FLOW_ROW = 1, CSS_FLOW_COLUMN = 2, CSS_FLOW_DENSE = 4 };

struct css_effects {
    struct css_group group;
    float opacity;
    css_keyword mix_blend_mode;      /* NORMAL MULTIPLY SCREEN... */
    css_keyword isolation;           /* AUTO ISOLATE */
    css_keyword backface_visibility; /* VISIBLE HIDDEN */
    css_keyword transform_style;     /* FLAT PRESERVE_3D */
    css_keyword transform_box;       /* VIEW_BOX FILL_BOX BORDER_BOX CONTENT_BOX STROKE_BOX */
    const struct css_transform *transform, *translate, *rotate, *scale; /* see css_style_transform() */
    struct css_point transform_origin;
    struct css_length perspective; /* NONE or LENGTH */
    const struct css_shadows *box_shadow;
    const struct css_filters *filter, *backdrop_filter;
    const struct css_shape *clip_path;
    const struct css_lengths *clip; /* rect(): four sides, each LENGTH or AUTO */
    const struct css_strings *will_change;
    struct css_layers mask;
};

/* Text decorations are not inherited: they reach the text of in-flow descendants through the box tree. */
struct css_decoration {
    struct css_group group;
    uint16_t text_line;     /* enum css_text_line */
    css_keyword text_style; /* SOLID DOUBLE DOTTED DASHED WAVY */
    struct css_color text_color;
    struct css_length text_thickness; /* AUTO, FROM_FONT or numeric */
    css_keyword outline_style;        /* a border's, or AUTO */
    struct css_color outline_color;
    float outline_width, outline_offset;
};

enum css_text_line { CSS_LINE_UNDER = 1, CSS_LINE_OVER = 2, CSS_LINE_THROUGH_TEXT = 4 };

struct css_generated {
    struct css_group group;
    const struct css_content *content;
    const struct css_named_numbers *counter_reset, *counter_increment, *counter_set;
};

/* Not inherited, and seldom set. */
struct css_rare {
    struct css_group group;
    css_keyword object_fit;           /* FILL CONTAIN COVER NONE SCALE_DOWN */
    css_keyword content_visibility;   /* VISIBLE HIDDEN AUTO */
    css_keyword container_type;       /* NORMAL INLINE_SIZE SIZE */
    css_keyword box_decoration_break; /* SLICE CLONE */
    css_keyword scroll_behavior;      /* AUTO SMOOTH */
    css_keyword resize;
    css_keyword field_sizing;                            /* FIXED CONTENT */
    css_keyword break_before, break_after, break_inside; /* AUTO AVOID COLUMN... */
    css_keyword column_span;                             /* NONE ALL */
    css_keyword column_fill;                             /* BALANCE AUTO */
    css_keyword column_rule_style;
    css_keyword vector_effect; /* NONE NON_SCALING_STROKE */
    uint16_t contain;          /* enum css_contain; see css_style_containment() */
    struct css_integer line_clamp, column_count;
    struct css_length column_width; /* AUTO or LENGTH */
    float column_rule_width;
    struct css_color column_rule_color, stop_color;
    float stop_opacity;
    struct css_length x, y, cx, cy, r, rx, ry; /* of an SVG shape */
    struct css_point object_position;
    struct css_length scroll_margin[4], scroll_padding[4];
    const struct css_strings *container_name;
    const struct css_image *border_image;
    const struct css_image_edges *border_image_slice, *border_image_width, *border_image_outset; /* never NULL */
    css_keyword border_image_repeat[2]; /* x, y: STRETCH REPEAT ROUND SPACE */
};

enum css_contain {
    CSS_CONTAIN_SIZE = 1,
    CSS_CONTAIN_INLINE_SIZE = 2,
    CSS_CONTAIN_LAYOUT = 4,
    CSS_CONTAIN_STYLE = 8,
    CSS_CONTAIN_PAINT = 16,
    CSS_CONTAIN_STRICT = 32,
    CSS_CONTAIN_CONTENT = 64
};

enum css_pseudo {
    CSS_PSEUDO_NONE,
    CSS_PSEUDO_BEFORE,
    CSS_PSEUDO_AFTER,
    CSS_PSEUDO_MARKER,
    CSS_PSEUDO_PLACEHOLDER,
    CSS_PSEUDO_BACKDROP,
    CSS_PSEUDO_FIRST_LETTER,
    CSS_PSEUDO_FILE_SELECTOR_BUTTON,
    CSS_PSEUDO_COUNT
};

#define CSS_PSEUDO_NAMES "before after marker placeholder backdrop first-letter file-selector-button"

enum { CSS_GROUP_COUNT = 17 };

struct css_style {
    union {
        struct {
            const struct css_font *font;
            const struct css_text *text;
            const struct css_inherited *inherited;
            const struct css_svg *svg;
            const struct css_box *box;
            const struct css_size *size;
            const struct css_space *space;
            const struct css_border *border;
            const struct css_background *background;
            const struct css_flex *flex;
            const struct css_grid *grid;
            const struct css_effects *effects;
            const struct css_decoration *decoration;
            const struct css_generated *generated;
            const struct css_rare *rare;
            const struct css_motion *motion; /* transitions and animations */
            const struct css_inert *inert;   /* what script can read back and nothing else uses */
        };
        const struct css_group *groups[CSS_GROUP_COUNT];
    };
    const struct css_style **pseudos; /* NULL, or CSS_PSEUDO_COUNT of them */
    /* The page gave a background or a border, which turns a control's native look off. */
    bool has_author_background, has_author_border;

    /* The rest is the style engine's. */
    uint16_t flags;
    uint32_t refs;
    struct css_variables *variables, *local_variables;
};

const struct css_style *css_style_ref(const struct css_style *style);
void css_style_unref(const struct css_style *style); /* accepts NULL */

/* Every property at its initial value. It needs no reference. */
const struct css_style *css_style_initial(void);

/* For an anonymous box: inherits from `parent`, and is otherwise initial. The caller owns the reference. */
const struct css_style *css_style_new_anonymous(const struct css_style *parent, css_keyword display);

/* Borrowed from `style`. ::before and ::after are there only if they have content and a display; ::marker for each
 * list item; ::placeholder for each text control; ::backdrop in the top layer; ::first-letter if a rule matches. */
static inline const struct css_style *css_style_pseudo(const struct css_style *style, enum css_pseudo pseudo)
{
    return style->pseudos ? style->pseudos[pseudo] : NULL;
}

static inline struct css_color css_style_color(const struct css_style *style, struct css_color color)
{
    return color.is_current ? style->text->color : color;
}

/* Each includes those before it. */
enum css_change {
    CSS_CHANGE_NONE,     /* nothing that is drawn; the style may still be a new object */
    CSS_CHANGE_REPAINT,  /* colours, opacity, z-index, one transform for another */
    CSS_CHANGE_RELAYOUT, /* the same boxes, with other sizes or places */
    CSS_CHANGE_REBUILD,  /* other boxes: display, position, float, content, counters, a pseudo-element came or went */
};

/* Covers the pseudo-elements too. Either style may be NULL. */
enum css_change css_style_diff(const struct css_style *before, const struct css_style *after);

/* For `&style->background->layers` and `&style->effects->mask`. Layer 0 is on top; there is always one. */
size_t css_layer_count(const struct css_layers *layers);
struct css_layer css_style_layer(const struct css_layers *layers, size_t index);
bool css_layers_have_image(const struct css_layers *layers);

static inline bool css_style_has_transform(const struct css_style *style)
{
    const struct css_effects *effects = style->effects;
    return effects->transform || effects->translate || effects->rotate || effects->scale;
}

/* translate, rotate, scale and transform about transform-origin, flattened to the plane, for a reference box of this
 * size whose top left corner is 0, 0. */
struct css_matrix css_style_transform(const struct css_style *style, float width, float height);

/* enum css_contain bits, with `strict`, `content`, container-type and content-visibility spelled out. */
unsigned css_style_containment(const struct css_style *style);

/* Transforms, filters, containment, and will-change of them: the box contains even fixed descendants. */
bool css_style_contains_fixed(const struct css_style *style);

/* All causes but one, which needs the parent: a z-index on a flex or grid item. */
bool css_style_is_stacking_context(const struct css_style *style);
