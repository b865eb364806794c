/* tab/layout/paragraph.h: a block's inline content, cut into the pieces that lines are made of.
 * It lasts for one layout of the block; its arrays are then kept for the next. */
#pragma once

#include "tab/layout/flow.h"

/* A growing array, like GArray but inline: these are appended to for every word. */
#define VECTOR(type)              \
    struct {                      \
        type *items;              \
        uint32_t count, capacity; \
    }

void *vector_grow(void *items, uint32_t *capacity, size_t needed, size_t item_size);

#define vector_reserve(vector, needed)                                                                              \
    ((needed) > (vector).capacity                                                                                   \
         ? (void)((vector).items = vector_grow((vector).items, &(vector).capacity, needed, sizeof *(vector).items)) \
         : (void)0)
#define vector_push(vector) (vector_reserve(vector, (vector).count + 1), &(vector).items[(vector).count++])

enum piece_type {
    PIECE_TEXT, /* a word and the spaces after it */
    PIECE_TAB,
    PIECE_BULLET,
    PIECE_ATOMIC,
    PIECE_BREAK, /* <br>, or a preserved newline */
    PIECE_BLOCK,
    PIECE_OPEN, /* the edges of an inline box */
    PIECE_CLOSE,
    PIECE_FLOAT,
    PIECE_OUT_OF_FLOW,
};

struct piece {
    struct box *box;
    uint32_t start, length; /* in the box's text */
    uint32_t offset;        /* in the paragraph's */
    uint32_t span;          /* that it lies in, opens or closes */
    uint32_t spaces;        /* how many end it */
    double width;
    float fallback_ascent, fallback_descent;
    float base_width; /* of a ruby annotation */
    uint8_t type;
    uint8_t level; /* of bidi embedding */
    bool can_break_before;
    bool hides_wrapping_space; /* one collapsed into its last space, and still allows a break */
    bool follows_space;        /* in the same box */
};

/* An inline box, or for span 0 the block itself. */
struct span {
    struct box *box;
    uint32_t parent;
    uint32_t open, close; /* pieces */
    struct point offset;  /* by relative positioning, its ancestors' too */
    bool has_fragments;

    /* On the line that is being built. */
    uint32_t line;
    uint32_t last_run;
    uint32_t fragment;
    uint32_t group;
    double baseline; /* below its group's */
    bool has_started, has_strut;
};

/* Neighbouring pieces that one fragment covers. */
struct run {
    struct piece piece;
    uint32_t gaps; /* the spaces that justification may widen */
};

/* Boxes whose places are known relative to each other. Group 0 is the line's own; the others are aligned as wholes,
 * with the line's top or bottom or with an inline box. */
struct group {
    double top, bottom; /* from its baseline */
    double baseline;    /* from the top of the line */
    css_keyword align;
    uint32_t span; /* whose content it is, if it is aligned with that span's parent */
};

struct paragraph {
    struct box *block;
    struct paragraph *next_spare;
    VECTOR(char) text;
    VECTOR(struct piece) items; /* whole boxes, before they are cut */
    VECTOR(struct piece) pieces;
    VECTOR(struct span) spans;
    VECTOR(uint8_t) levels; /* for each byte of the text, if `has_bidi` */
    bool has_bidi, is_rtl;
    bool has_floats, has_blocks;
    int32_t known_boundary; /* ICU's next break, or -1 before it has seen the text */

    VECTOR(struct run) runs;
    VECTOR(struct group) groups;
    VECTOR(struct box_fragment) fragments;
    VECTOR(uint32_t) fragment_groups; /* for those of the present line */
    uint32_t line_count;
};

/* paragraph.c: measures text and the edges of inline boxes; other widths are the caller's. */
struct paragraph *paragraph_open(struct box *block, double percent_width);
void paragraph_close(struct paragraph *paragraph);
void paragraphs_free(struct layout_tree *tree);
struct str piece_text(const struct piece *piece);
struct text_options piece_text_options(const struct piece *piece);
double piece_word_width(const struct piece *piece);      /* without the spaces that end it */
double piece_leading_kerning(const struct piece *piece); /* with the space before it, which a break undoes */
double piece_tab_width(const struct piece *piece, const struct box *block, double position);
struct rect bullet_rect(const struct box *bullet); /* from the start of its piece and the top of its font */

/* A ruby annotation stands above the pieces before it, and takes room on the line only where it is wider. */
static inline bool piece_is_annotation(const struct piece *piece)
{
    return piece->type == PIECE_ATOMIC && piece->box->style->box->display == CSS_RUBY_TEXT;
}

static inline bool piece_spaces_collapse(const struct piece *piece)
{
    css_keyword collapse = text_box_collapse(piece->box);
    return collapse == CSS_COLLAPSE || collapse == CSS_PRESERVE_BREAKS;
}

/* Whether the spaces that end it take no room at the end of a line. */
static inline bool piece_spaces_hang(const struct piece *piece)
{
    return piece->spaces &&
           (piece_spaces_collapse(piece) || (text_box_collapse(piece->box) == CSS_PRESERVE && box_wraps(piece->box)));
}

/* breaks.c: the first offset from `from` on where a line may break, or `end`. Ask in rising order. */
uint32_t paragraph_next_break(struct paragraph *paragraph, const struct box *text_box, uint32_t from, uint32_t end);
void line_breaker_free(struct layout_tree *tree);

/* bidi.c */
bool text_may_be_rtl(struct str text);
void paragraph_resolve_levels(struct paragraph *paragraph);
void runs_reorder(struct run *runs, size_t count);

/* line.c */
struct line {
    uint32_t first, end; /* pieces */
    double left, width;  /* the room for it, from the block's border box */
    double indent;
    bool is_last; /* of the block, or before a forced break */
};
bool line_is_empty(const struct paragraph *paragraph, const struct line *line);
double line_build(struct paragraph *paragraph, const struct line *line, const struct flow *flow); /* its height */
void line_cover_block(struct paragraph *paragraph, const struct piece *piece, const struct area *area);
