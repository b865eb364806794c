/* Gathers a block's inline content, cuts its text where lines may break, and measures the pieces. */
#include "tab/layout/paragraph.h"

#include "tab/trace/trace.h"

#define OBJECT_REPLACEMENT "\xef\xbf\xbc"

enum { LONG_WORD = 256 };

void *vector_grow(void *items, uint32_t *capacity, size_t needed, size_t item_size)
{
    *capacity = (uint32_t)MIN(MAX(needed * 2, 16), UINT32_MAX);
    return g_realloc_n(items, *capacity, item_size);
}

struct gatherer {
    struct paragraph *paragraph;
    double percent_width;
    bool follows_space;       /* so a collapsible one would go */
    uint32_t after_last_text; /* an index of an item */
};

static struct piece *add_item(struct paragraph *paragraph, enum piece_type type, struct box *box, uint32_t span,
                              struct str text)
{
    struct piece *item = vector_push(paragraph->items);
    *item = (struct piece){ .box = box, .type = type, .span = span, .offset = paragraph->text.count };
    if (text.length) {
        vector_reserve(paragraph->text, paragraph->text.count + text.length);
        memcpy(paragraph->text.items + paragraph->text.count, text.data, text.length);
        paragraph->text.count += (uint32_t)text.length;
    }
    return item;
}

static void gather_text(struct gatherer *gatherer, struct box *box, uint32_t span)
{
    struct paragraph *paragraph = gatherer->paragraph;
    struct str text = box->text;
    css_keyword collapse = text_box_collapse(box);
    bool collapses = collapse == CSS_COLLAPSE || collapse == CSS_PRESERVE_BREAKS;
    uint32_t start = collapses && gatherer->follows_space && text.length && text.data[0] == ' ';
    if (start && gatherer->after_last_text && box_wraps(box))
        paragraph->items.items[gatherer->after_last_text - 1].hides_wrapping_space = true;
    if (start == text.length)
        return;
    struct piece *item = add_item(paragraph, PIECE_TEXT, box, span, str_slice(text, start, text.length));
    gatherer->after_last_text = paragraph->items.count;
    item->start = start;
    item->length = (uint32_t)text.length - start;
    char last = text.data[text.length - 1];
    gatherer->follows_space = last == '\n' || (last == ' ' && collapses);
    paragraph->has_bidi = paragraph->has_bidi || text_may_be_rtl(text);
}

static void gather(struct gatherer *gatherer, struct box *parent, uint32_t span);

static double edge_width(const struct box_edges *edges, enum css_side side)
{
    return (double)edges->margin.side[side] + edges->border.side[side] + edges->padding.side[side];
}

static void gather_inline(struct gatherer *gatherer, struct box *box, uint32_t parent_span)
{
    struct paragraph *paragraph = gatherer->paragraph;
    uint32_t span = paragraph->spans.count;
    *vector_push(paragraph->spans) = (struct span){ .box = box, .parent = parent_span };
    bool is_rtl = box_is_rtl(box), is_measuring = !is_definite(gatherer->percent_width);
    paragraph->has_bidi |= is_rtl;
    /* Measuring must leave the edges of the present layout as they are. */
    if (!is_measuring)
        box_resolve_edges(box, gatherer->percent_width);
    struct box_edges edges = is_measuring ? box_edges_for(box, 0) : *box->edges;
    double left = edge_width(&edges, CSS_SIDE_LEFT), right = edge_width(&edges, CSS_SIDE_RIGHT);
    bool is_break = box_is_html(box, ATOM_wbr);
    add_item(paragraph, PIECE_OPEN, box, span, STR_NULL)->width = is_rtl ? right : left;
    paragraph->items.items[paragraph->items.count - 1].can_break_before = is_break;
    gather(gatherer, box, span);
    add_item(paragraph, PIECE_CLOSE, box, span, STR_NULL)->width = is_rtl ? left : right;
}

static void gather(struct gatherer *gatherer, struct box *parent, uint32_t span)
{
    struct paragraph *paragraph = gatherer->paragraph;
    for (struct box *box = parent->first_child; box; box = box->next) {
        if (!box_has_state(box))
            box->container = paragraph->block;
        if (box->is_bullet) {
            add_item(paragraph, PIECE_BULLET, box, span, STR(OBJECT_REPLACEMENT));
            gatherer->follows_space = true;
        } else if (box->type == BOX_TEXT) {
            gather_text(gatherer, box, span);
        } else if (box->type == BOX_INLINE) {
            gather_inline(gatherer, box, span);
        } else if (box->is_out_of_flow || box->is_floating) {
            add_item(paragraph, box->is_floating ? PIECE_FLOAT : PIECE_OUT_OF_FLOW, box, span, STR_NULL);
            paragraph->has_floats |= box->is_floating;
        } else if (box->is_inline_level && box->type != BOX_LINE_BREAK) {
            add_item(paragraph, PIECE_ATOMIC, box, span, STR(OBJECT_REPLACEMENT));
            gatherer->follows_space = false;
        } else if (!box->is_beside_flow) {
            add_item(paragraph, box->type == BOX_LINE_BREAK ? PIECE_BREAK : PIECE_BLOCK, box, span, STR("\n"));
            paragraph->has_blocks |= box->type != BOX_LINE_BREAK;
            gatherer->follows_space = true;
        }
    }
}

struct str piece_text(const struct piece *piece)
{
    return (struct str){ piece->box->text.data + piece->start, piece->length };
}

struct text_options piece_text_options(const struct piece *piece)
{
    const struct css_text *style = piece->box->style->text;
    return (struct text_options){ style->letter_spacing, style->word_spacing, piece->level & 1, piece->follows_space };
}

double piece_word_width(const struct piece *piece)
{
    if (!piece->spaces)
        return piece->width;
    if (piece->spaces == piece->length)
        return 0;
    struct text_options options = piece_text_options(piece);
    /* A word that is being cut into many lines must not be measured for each. */
    if (piece->length > LONG_WORD)
        return piece->width - text_width(box_font(piece->box),
                                         str_slice(piece_text(piece), piece->length - piece->spaces, piece->length),
                                         &options);
    return text_width(box_font(piece->box), str_slice(piece_text(piece), 0, piece->length - piece->spaces), &options);
}

double piece_leading_kerning(const struct piece *piece)
{
    if (!piece->follows_space || piece->type != PIECE_TEXT || !g_ascii_isupper(piece_text(piece).data[0]))
        return 0;
    struct str letter = str_slice(piece_text(piece), 0, 1);
    struct font *font = box_font(piece->box);
    return text_width(font, letter, &(struct text_options){ .after_space = true }) - text_width(font, letter, NULL);
}

double piece_tab_width(const struct piece *piece, const struct box *block, double position)
{
    struct css_length size = piece->box->style->inherited->tab_size;
    const struct css_text *style = block->style->text;
    double space = font_metrics(box_font(block))->space_width;
    double stop = size.kind == CSS_NUMBER ? size.px * (space + style->letter_spacing + style->word_spacing) : size.px;
    if (stop <= 0)
        return 0;
    double width = stop - fmod(larger(position, 0), stop);
    return width < space / 2 ? width + stop : width;
}

static bool is_disclosure(const struct box *bullet)
{
    return g_str_has_prefix(bullet->style->inherited->list_style_type->text, "disclosure");
}

/* Chromium's proportions, which it works out in whole pixels. */
struct rect bullet_rect(const struct box *bullet)
{
    const struct font_metrics *metrics = font_metrics(box_font(bullet));
    int ascent = (int)metrics->ascent, reach = ascent * 2 / 3;
    bool is_outside = bullet->parent->is_beside_flow;
    if (is_disclosure(bullet)) {
        double size = snap(metrics->size * 0.66);
        return (struct rect){ 0, ascent - size, size, size };
    }
    int size = (reach + 1) / 2, top = 3 * (ascent - reach) / 2;
    return (struct rect){ is_outside, top, size, size };
}

static double bullet_width(const struct box *bullet)
{
    const struct font_metrics *metrics = font_metrics(box_font(bullet));
    double size = bullet_rect(bullet).width;
    int reach = (int)metrics->ascent * 2 / 3;
    if (bullet->parent->is_beside_flow)
        return (is_disclosure(bullet) ? size : reach) + 8;
    return is_disclosure(bullet) ? size + snap(metrics->size * 0.4) : size + 1 + snap(metrics->size);
}

struct cutter {
    struct paragraph *paragraph;
    uint32_t asked_offset;        /* breaks up to here have been given to a piece */
    const struct piece *previous; /* the last item with content */
};

static uint8_t level_at(const struct paragraph *paragraph, uint32_t offset)
{
    return paragraph->has_bidi && offset < paragraph->text.count ? paragraph->levels.items[offset] : paragraph->is_rtl;
}

/* Whether a line may break between the last content and that which starts at this item. */
static bool can_break_between(struct cutter *cutter, const struct piece *item)
{
    struct paragraph *paragraph = cutter->paragraph;
    const struct piece *previous = cutter->previous, *next = item,
                       *end = paragraph->items.items + paragraph->items.count;
    if (!previous || item->offset == cutter->asked_offset || previous->type == PIECE_BULLET)
        return false;
    cutter->asked_offset = item->offset;
    while (next < end && next->type >= PIECE_OPEN)
        next++;
    if (next == end || next->type == PIECE_BREAK || next->type == PIECE_BLOCK || piece_is_annotation(next))
        return false;
    uint32_t span = item->type == PIECE_OPEN ? paragraph->spans.items[item->span].parent : item->span;
    bool follows_space = paragraph->text.items[item->offset - 1] == ' ';
    if (!box_wraps(follows_space ? previous->box : paragraph->spans.items[span].box) &&
        !(follows_space && previous->hides_wrapping_space))
        return false;
    if (previous->type == PIECE_ATOMIC || next->type == PIECE_ATOMIC)
        return paragraph->text.items[item->offset] != ' ';
    return paragraph_next_break(paragraph, next->box, item->offset, item->offset + 1) == item->offset;
}

static void measure(struct piece *piece)
{
    struct str text = piece_text(piece);
    struct text_options options = piece_text_options(piece);
    struct text_extent extent = text_measure(box_font(piece->box), text, &options);
    piece->width = extent.width;
    piece->fallback_ascent = extent.fallback_ascent;
    piece->fallback_descent = extent.fallback_descent;
    while (piece->spaces < text.length && text.data[text.length - 1 - piece->spaces] == ' ')
        piece->spaces++;
}

/* Where a piece that starts at `offset` must end, break or no break. */
static uint32_t piece_limit(const struct paragraph *paragraph, uint32_t offset, uint32_t end, bool has_controls)
{
    const char *text = paragraph->text.items;
    if (!has_controls && !paragraph->has_bidi)
        return end;
    if (text[offset] == '\n' || text[offset] == '\t')
        return offset + 1;
    uint32_t limit = offset + 1;
    while (limit < end && text[limit] != '\n' && text[limit] != '\t' &&
           level_at(paragraph, limit) == level_at(paragraph, offset))
        limit++;
    return limit;
}

static void cut_text(struct paragraph *paragraph, const struct piece *item, bool can_break)
{
    const char *text = paragraph->text.items;
    bool wraps = box_wraps(item->box), has_controls = text_box_collapse(item->box) != CSS_COLLAPSE;
    uint32_t end = item->offset + item->length, next_break = item->offset;
    for (uint32_t offset = item->offset; offset < end;) {
        if (next_break <= offset)
            next_break = wraps ? paragraph_next_break(paragraph, item->box, offset + 1, end) : end;
        uint32_t limit = piece_limit(paragraph, offset, next_break, has_controls);
        struct piece *piece = vector_push(paragraph->pieces);
        *piece = *item;
        piece->offset = offset;
        piece->start += offset - item->offset;
        piece->length = limit - offset;
        piece->level = level_at(paragraph, offset);
        piece->can_break_before = can_break;
        piece->follows_space = offset > item->offset && text[offset - 1] == ' ';
        if (text[offset] == '\n' || text[offset] == '\t')
            piece->type = text[offset] == '\n' ? PIECE_BREAK : PIECE_TAB;
        else
            measure(piece);
        can_break = limit == next_break;
        offset = limit;
    }
}

/* Text in one font is kerned across the boundaries of elements that take no room. */
static void kern_with_previous(struct paragraph *paragraph, const struct piece *item)
{
    struct piece *pieces = paragraph->pieces.items;
    uint32_t end = paragraph->pieces.count;
    while (end && pieces[end - 1].type >= PIECE_OPEN && pieces[end - 1].width == 0)
        end--;
    if (!end || pieces[end - 1].type != PIECE_TEXT || paragraph->has_bidi)
        return;
    struct piece *previous = &pieces[end - 1];
    struct font *font = box_font(item->box);
    struct str pair = { paragraph->text.items + item->offset - 1, 2 };
    if (font != box_font(previous->box) || !g_ascii_isprint(pair.data[0]) || !g_ascii_isprint(pair.data[1]))
        return;
    double kerning = text_width(font, pair, NULL) - text_width(font, str_slice(pair, 0, 1), NULL) -
                     text_width(font, str_slice(pair, 1, 2), NULL);
    previous->width = larger(previous->width + kerning, 0);
}

static void cut(struct paragraph *paragraph)
{
    struct cutter cutter = { paragraph };
    for (uint32_t i = 0; i < paragraph->items.count; i++) {
        const struct piece *item = &paragraph->items.items[i];
        bool can_break = item->type <= PIECE_OPEN && (item->can_break_before || can_break_between(&cutter, item));
        if (item->type < PIECE_OPEN)
            cutter.previous = item;
        if (item->type == PIECE_TEXT) {
            kern_with_previous(paragraph, item);
            cut_text(paragraph, item, can_break);
            continue;
        }
        struct span *span = &paragraph->spans.items[item->span];
        if (item->type == PIECE_OPEN || item->type == PIECE_CLOSE)
            *(item->type == PIECE_OPEN ? &span->open : &span->close) = paragraph->pieces.count;
        struct piece *piece = vector_push(paragraph->pieces);
        *piece = *item;
        piece->can_break_before = can_break;
        piece->level = level_at(paragraph, item->offset - (item->type == PIECE_CLOSE && item->offset));
        if (item->type == PIECE_OUT_OF_FLOW)
            piece->level = MIN(piece->level, item->offset ? level_at(paragraph, item->offset - 1) : paragraph->is_rtl);
        if (item->type == PIECE_BULLET)
            piece->width = bullet_width(item->box);
    }
}

struct paragraph *paragraph_open(struct box *block, double percent_width)
{
    struct layout_tree *tree = block->tree;
    struct paragraph *paragraph = tree->spare_paragraphs ? tree->spare_paragraphs : g_new0(struct paragraph, 1);
    tree->spare_paragraphs = paragraph->next_spare;
    paragraph->block = block;
    paragraph->text.count = paragraph->items.count = paragraph->pieces.count = paragraph->spans.count = 0;
    paragraph->fragments.count = paragraph->line_count = 0;
    paragraph->has_bidi = paragraph->is_rtl = box_is_rtl(block);
    paragraph->has_floats = paragraph->has_blocks = false;
    paragraph->known_boundary = -1;
    *vector_push(paragraph->spans) = (struct span){ .box = block };
    gather(&(struct gatherer){ paragraph, percent_width, true }, block, 0);
    if (paragraph->has_bidi)
        paragraph_resolve_levels(paragraph);
    cut(paragraph);
    trace_count(WORK_TEXT_BYTE, paragraph->text.count);
    return paragraph;
}

void paragraph_close(struct paragraph *paragraph)
{
    struct layout_tree *tree = paragraph->block->tree;
    paragraph->next_spare = tree->spare_paragraphs;
    tree->spare_paragraphs = paragraph;
}

void paragraphs_free(struct layout_tree *tree)
{
    while (tree->spare_paragraphs) {
        struct paragraph *paragraph = tree->spare_paragraphs;
        tree->spare_paragraphs = paragraph->next_spare;
        void *arrays[] = { paragraph->text.items,   paragraph->items.items,     paragraph->pieces.items,
                           paragraph->spans.items,  paragraph->levels.items,    paragraph->runs.items,
                           paragraph->groups.items, paragraph->fragments.items, paragraph->fragment_groups.items };
        for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
            g_free(arrays[i]);
        g_free(paragraph);
    }
    line_breaker_free(tree);
}
