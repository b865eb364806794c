/* Inline layout: chooses what goes on each line, beside which floats. line.c then arranges it. */
#include "tab/layout/paragraph.h"

#include <unicode/utf8.h>

#define SOFT_HYPHEN "\xc2\xad"

enum { MAX_BALANCED_LINES = 6 };

struct breaker {
    struct paragraph *paragraph;
    struct flow *flow;
    struct piece *pieces;
    uint32_t count;
    uint32_t next_float;   /* the floats before this piece have been placed */
    double line_height;    /* a guess, by which to look for floats */
    double narrowing;      /* to balance the lines */
    struct band band;      /* in the context */
    bool has_float_inside; /* a float follows content on this line, which must then stay beside it */
};

/* The end of a line: a piece, or a number of bytes into it. */
struct line_end {
    uint32_t piece, bytes;
    double bytes_width;
    bool is_forced, overflows;
};

static void find_band(struct breaker *breaker)
{
    const struct flow *flow = breaker->flow;
    double left = flow->origin.x + flow->area->left, y = flow_next_context_y(flow);
    floats_move_pending(flow->floats, y);
    breaker->band = floats_band(flow->floats, y, breaker->line_height, left, left + flow->area->width);
}

static double room_of(const struct breaker *breaker)
{
    return breaker->band.right - breaker->band.left - breaker->narrowing + LAYOUT_UNIT;
}

static bool can_break_inside(const struct piece *piece)
{
    const struct css_text *style = piece->box->style->text;
    return piece->type == PIECE_TEXT && box_wraps(piece->box) &&
           (style->overflow_wrap != CSS_NORMAL || style->word_break == CSS_BREAK_WORD);
}

static uint32_t first_character_length(struct str text)
{
    int32_t length = 0;
    U8_FWD_1(text.data, length, (int32_t)text.length);
    return (uint32_t)length;
}

/* Breaks a word that has a line to itself and is still too long. */
static struct line_end break_inside(const struct piece *piece, uint32_t index, double room, bool must_take_some)
{
    struct text_options options = piece_text_options(piece);
    struct str text = piece_text(piece);
    float width;
    uint32_t bytes = (uint32_t)text_fit(box_font(piece->box), text, &options, (float)room, &width);
    if (!bytes && must_take_some) {
        bytes = first_character_length(text);
        width = text_width(box_font(piece->box), str_slice(text, 0, bytes), &options);
    }
    return (struct line_end){ index, bytes, width, .overflows = true };
}

/* A float goes beside the line if there is room for it, and otherwise waits for the next. */
static void try_float(struct breaker *breaker, uint32_t index, double used)
{
    struct box *box = breaker->pieces[index].box;
    if (index != breaker->next_float)
        return;
    if (used > 0 && used + box->rect.width + edges_x(box->edges->margin) > room_of(breaker))
        return;
    flow_place_float(breaker->flow, box);
    breaker->has_float_inside |= used > 0;
    find_band(breaker);
    do
        breaker->next_float++;
    while (breaker->next_float < breaker->count && breaker->pieces[breaker->next_float].type != PIECE_FLOAT);
}

/* The width of what follows a float up to the next break, which would take the float to the next line with it. */
static double rest_of_word(const struct breaker *breaker, uint32_t index)
{
    double width = 0;
    for (const struct piece *next = &breaker->pieces[index + 1]; next < breaker->pieces + breaker->count; next++) {
        if (next->can_break_before || next->type == PIECE_BREAK || next->type == PIECE_BLOCK ||
            next->type == PIECE_FLOAT)
            break;
        width += next->type == PIECE_TEXT ? piece_word_width(next) : next->width;
    }
    return width;
}

static double hyphen_width(const struct piece *piece)
{
    bool is_hyphenated = piece->type == PIECE_TEXT && str_has_suffix(piece_text(piece), SOFT_HYPHEN);
    return is_hyphenated ? text_width(box_font(piece->box), HYPHEN, NULL) : 0;
}

/* The end tags after a forced break stay on its line. */
static struct line_end end_after_break(const struct breaker *breaker, uint32_t index, bool overflows)
{
    do
        index++;
    while (index < breaker->count && breaker->pieces[index].type == PIECE_CLOSE);
    return (struct line_end){ index, .is_forced = true, .overflows = overflows };
}

static struct line_end find_line_end(struct breaker *breaker, uint32_t first, double used)
{
    const struct piece *last_text = NULL; /* while its spaces end the line */
    uint32_t last_break = first;
    bool has_content = false, overflows = false;
    for (uint32_t i = first; i < breaker->count; i++) {
        struct piece *piece = &breaker->pieces[i];
        if (piece->type == PIECE_BLOCK)
            return (struct line_end){ i, .is_forced = true, .overflows = overflows };
        if (piece->type == PIECE_BREAK)
            return end_after_break(breaker, i, overflows);
        if (piece->can_break_before && has_content) {
            if (overflows)
                return (struct line_end){ i, .overflows = true };
            double hyphen = hyphen_width(piece - 1);
            if (!hyphen || last_break == first || used + hyphen <= room_of(breaker))
                last_break = i;
        }
        if (piece->type == PIECE_FLOAT && !overflows)
            try_float(breaker, i,
                      (last_text ? used - last_text->width + piece_word_width(last_text) : used) +
                          (last_break > first ? rest_of_word(breaker, i) : 0));
        if (piece->type == PIECE_TAB)
            piece->width = piece_tab_width(piece, breaker->flow->box, used);
        used += piece->width;
        if (piece->type < PIECE_OPEN)
            last_text = piece->type == PIECE_TEXT && piece_spaces_hang(piece) ? piece : NULL;
        bool had_content = has_content;
        has_content |= piece->type < PIECE_OPEN;
        if (used <= room_of(breaker) || piece->width == 0 || (last_text == piece && piece->spaces == piece->length) ||
            (last_text && used - last_text->width + piece_word_width(last_text) <= room_of(breaker)))
            continue;
        if (last_break > first)
            return (struct line_end){ last_break };
        overflows = true;
        if (can_break_inside(piece)) {
            struct line_end end = break_inside(piece, i, room_of(breaker) - used + piece->width, !had_content);
            if (end.bytes < piece->length - piece->spaces)
                return end;
        }
    }
    return (struct line_end){ breaker->count, .is_forced = true, .overflows = overflows };
}

/* Moves down past floats until what cannot be broken fits. */
static struct line_end fit_line(struct breaker *breaker, uint32_t first, double indent)
{
    struct flow *flow = breaker->flow;
    for (;;) {
        find_band(breaker);
        breaker->has_float_inside = false;
        struct line_end end = find_line_end(breaker, first, indent);
        if (!end.overflows || breaker->has_float_inside || isinf(breaker->band.next_y) || !box_wraps(flow->box))
            return end;
        double distance = breaker->band.next_y - flow_next_context_y(flow);
        flow_commit(flow);
        flow->y += distance;
    }
}

static void place_waiting_floats(struct breaker *breaker, uint32_t end)
{
    while (breaker->next_float < end)
        try_float(breaker, breaker->next_float, 0);
}

static void clear_after_break(struct breaker *breaker, const struct line *line)
{
    struct flow *flow = breaker->flow;
    uint32_t last = line->end - 1;
    while (last > line->first && breaker->pieces[last].type == PIECE_CLOSE)
        last--;
    const struct box *box = breaker->pieces[last].box;
    if (box->type == BOX_LINE_BREAK && box_clear_sides(box))
        flow->y = larger(flow->y, floats_bottom(flow->floats, box_clear_sides(box)) - flow->origin.y);
}

static void count_clamped_line(struct breaker *breaker, uint32_t fragment, double room)
{
    struct line_clamp *clamp = breaker->flow->clamp;
    struct paragraph *paragraph = breaker->paragraph;
    if (clamp->lines_left) {
        *clamp = (struct line_clamp){ clamp->lines_left - 1, flow_next_context_y(breaker->flow), paragraph->block,
                                      fragment, room };
        return;
    }
    clamp->has_more = true;
}

static void add_line(struct breaker *breaker, const struct line *line)
{
    struct flow *flow = breaker->flow;
    struct paragraph *paragraph = breaker->paragraph;
    uint32_t fragment = paragraph->fragments.count;
    if (line_is_empty(paragraph, line)) {
        line_build(paragraph, line, flow);
        return;
    }
    flow_commit(flow);
    double height = line_build(paragraph, line, flow);
    struct box_state *state = flow->box->state;
    if (!flow->clamp || flow->clamp->lines_left)
        state->last_baseline = flow->y + paragraph->fragments.items[fragment].baseline;
    if (isnan(state->first_baseline))
        state->first_baseline = state->last_baseline;
    flow->y += height;
    if (flow->clamp)
        count_clamped_line(breaker, fragment, line->width);
}

/* Returns the first piece of the next line. */
static uint32_t take_line(struct breaker *breaker, uint32_t first, double indent)
{
    breaker->pieces[first].width -= piece_leading_kerning(&breaker->pieces[first]);
    breaker->pieces[first].follows_space = false;
    struct line_end end = fit_line(breaker, first, indent);
    struct band band = breaker->band;
    struct line line = {
        first,        end.piece + (end.bytes > 0), band.left - breaker->flow->origin.x, band.right - band.left, indent,
        end.is_forced
    };
    struct piece *cut = &breaker->pieces[end.piece], tail = { 0 };
    if (end.bytes) {
        tail = *cut;
        tail.start += end.bytes;
        tail.length -= end.bytes;
        tail.width -= end.bytes_width;
        tail.can_break_before = tail.follows_space = false;
        cut->length = end.bytes;
        cut->width = end.bytes_width;
        cut->spaces = 0;
    }
    add_line(breaker, &line);
    place_waiting_floats(breaker, end.piece);
    clear_after_break(breaker, &line);
    if (end.bytes)
        *cut = tail;
    return end.piece;
}

/* The width of what an annotation stands above. */
static double ruby_base_width(const struct paragraph *paragraph, const struct piece *annotation)
{
    const struct piece *first = paragraph->pieces.items + paragraph->spans.items[annotation->span].open;
    double width = 0;
    for (const struct piece *piece = annotation; piece > first && !piece_is_annotation(piece - 1); piece--)
        width += piece[-1].width;
    return width;
}

static void size_boxes(struct breaker *breaker)
{
    const struct area *area = breaker->flow->area;
    struct paragraph *paragraph = breaker->paragraph;
    breaker->next_float = breaker->count;
    for (uint32_t i = 0; i < breaker->count; i++) {
        struct piece *piece = &breaker->pieces[i];
        if (piece->type == PIECE_ATOMIC || piece->type == PIECE_FLOAT)
            box_layout_shrunk(piece->box, area);
        if (piece->type == PIECE_ATOMIC)
            piece->width = piece->box->rect.width + edges_x(piece->box->edges->margin);
        if (piece_is_annotation(piece)) {
            piece->base_width = (float)ruby_base_width(paragraph, piece);
            piece->width = larger(piece->width - piece->base_width, 0);
        }
        if (piece->type == PIECE_FLOAT)
            breaker->next_float = MIN(breaker->next_float, i);
    }
    for (uint32_t i = 1; i < paragraph->spans.count; i++) {
        struct span *span = &paragraph->spans.items[i];
        struct point own = box_relative_offset(span->box, area->width, area->percent_height);
        struct point outer = paragraph->spans.items[span->parent].offset;
        span->offset = (struct point){ own.x + outer.x, own.y + outer.y };
    }
}

/* 0 if there are too many, or if one does not fit. */
static unsigned count_lines(struct breaker *breaker, double indent)
{
    unsigned lines = 0;
    for (uint32_t first = 0; first < breaker->count; indent = 0) {
        struct line_end end = find_line_end(breaker, first, indent);
        if (end.overflows || ++lines > MAX_BALANCED_LINES)
            return 0;
        first = end.piece;
    }
    return lines;
}

/* Finds the narrowest measure that needs no more lines. */
static void balance(struct breaker *breaker, double indent)
{
    find_band(breaker);
    unsigned lines = count_lines(breaker, indent);
    double fits = 0, too_narrow = lines > 1 && isinf(breaker->band.next_y) ? breaker->flow->area->width : 0;
    while (too_narrow - fits > 1) {
        breaker->narrowing = (fits + too_narrow) / 2;
        *(count_lines(breaker, indent) == lines ? &fits : &too_narrow) = breaker->narrowing;
    }
    breaker->narrowing = fits;
}

static double indent_of(const struct box *block, double width)
{
    bool continues_parent = block->role == ROLE_ANONYMOUS && !block->is_flex_or_grid_item && block->previous &&
                            box_is_in_flow(block->previous);
    return continues_parent || block->role == ROLE_MARKER ? 0 : length_px(block->style->text->indent, width);
}

/* Chromium makes no boxes for a plain inline element, and reports the bounds of what is in it. */
static void bound_plain_spans(const struct paragraph *paragraph)
{
    for (uint32_t i = paragraph->spans.count; --i > 0;) {
        const struct box *box = paragraph->spans.items[i].box;
        struct box *parent = box->parent;
        if (parent->type != BOX_INLINE || box->rect.width == 0 ||
            box->rect.height <= font_metrics(box_font(parent))->line_height ||
            box->style->font != parent->style->font || box->style->box->vertical_align.kind != CSS_BASELINE ||
            edges_x(box->edges->margin) != 0)
            continue;
        if (!parent->contains_absolute && !parent->style->background->color.a &&
            box_frame_x(parent) + box_frame_y(parent) == 0 && edges_x(parent->edges->margin) == 0)
            parent->rect = rect_union(parent->rect, box->rect);
    }
}

static void store_fragments(struct paragraph *paragraph)
{
    struct box *block = paragraph->block;
    size_t size = paragraph->fragments.count * sizeof *block->fragments;
    block->fragments = g_realloc(block->fragments, size);
    block->fragment_count = paragraph->fragments.count;
    if (size)
        memcpy(block->fragments, paragraph->fragments.items, size);
}

static void add_ellipses(struct box *block)
{
    const struct box *owner = block->role == ROLE_CONTROL ? block->parent : block;
    if (block->role == ROLE_ANONYMOUS && block->parent->type == BOX_BLOCK)
        owner = block->parent;
    if (owner->style->box->text_overflow == CSS_ELLIPSIS && (owner->clips_x || block->clips_x))
        line_add_ellipsis(block, 0, box_content_rect(block).width, false);
}

void inline_layout(struct flow *flow)
{
    struct box *block = flow->box;
    struct paragraph *paragraph = paragraph_open(block, flow->area->width);
    struct breaker breaker = { paragraph, flow, paragraph->pieces.items, paragraph->pieces.count,
                               .line_height = box_line_height(block) };
    double indent = indent_of(block, flow->area->width);
    size_boxes(&breaker);
    if (block->style->text->wrap_style == CSS_BALANCE && !paragraph->has_floats && !paragraph->has_blocks)
        balance(&breaker, indent);
    for (uint32_t next = 0; next < breaker.count; indent = 0) {
        const struct piece *piece = &breaker.pieces[next];
        if (piece->type != PIECE_BLOCK) {
            next = take_line(&breaker, next, indent);
            continue;
        }
        flow_add_block(flow, piece->box);
        line_cover_block(paragraph, piece, flow->area);
        next++;
    }
    bound_plain_spans(paragraph);
    store_fragments(paragraph);
    paragraph_close(paragraph);
    add_ellipses(block);
}

/* The widths of what lies since the last break, and since the last forced one. */
struct ruler {
    struct widths total;
    double word, line;
    double hanging; /* of both: spaces that would go at a break */
    bool hanging_stays_on_line;
    struct float_widths floats;
};

static void end_word(struct ruler *ruler)
{
    ruler->total.min = larger(ruler->total.min, snap_up(ruler->word - ruler->hanging));
    ruler->word = 0;
}

static void end_line(struct ruler *ruler)
{
    end_word(ruler);
    double line = ruler->line - (ruler->hanging_stays_on_line ? 0 : ruler->hanging);
    ruler->total.max = larger(ruler->total.max, snap_up(line) + ruler->floats.left + ruler->floats.right);
    ruler->line = ruler->hanging = 0;
}

static void measure_text(struct ruler *ruler, const struct piece *piece, bool ends_run)
{
    const struct css_text *style = piece->box->style->text;
    double word = piece_spaces_hang(piece) ? piece_word_width(piece) : piece->width;
    ruler->hanging = piece->width - word + (word == 0 ? ruler->hanging : 0);
    ruler->hanging_stays_on_line = !piece_spaces_collapse(piece);
    ruler->line += piece->width;
    /* A fragment's width is rounded up, and the line must have room for that. */
    if (ends_run && !piece->spaces)
        ruler->line = snap_up(ruler->line);
    if (!can_break_inside(piece) || (style->overflow_wrap != CSS_ANYWHERE && style->word_break != CSS_BREAK_WORD)) {
        ruler->word += piece->width - piece_leading_kerning(piece);
        return;
    }
    struct str text = piece_text(piece);
    struct text_options options = piece_text_options(piece);
    while (text.length) {
        uint32_t length = first_character_length(text);
        double width = text_width(box_font(piece->box), str_slice(text, 0, length), &options);
        ruler->total.min = larger(ruler->total.min, snap_up(width));
        text = str_slice(text, length, text.length);
    }
}

static void measure_piece(struct ruler *ruler, const struct piece *piece, const struct paragraph *paragraph,
                          double percent_height)
{
    struct widths widths = { piece->width, piece->width };
    if (piece->type == PIECE_BREAK || piece->type == PIECE_BLOCK) {
        end_line(ruler);
        if (piece->type == PIECE_BLOCK)
            float_widths_add(&ruler->floats, &ruler->total, piece->box, percent_height);
        ruler->floats = (struct float_widths){ 0 };
    } else if (piece->type == PIECE_FLOAT) {
        float_widths_add(&ruler->floats, &ruler->total, piece->box, percent_height);
    } else if (piece->type == PIECE_ATOMIC) {
        widths = box_contribution(piece->box, percent_height);
        if (piece_is_annotation(piece))
            widths.min = widths.max = larger(widths.max - ruby_base_width(paragraph, piece), 0);
    } else if (piece->type == PIECE_TAB) {
        widths.min = widths.max = piece_tab_width(piece, paragraph->block, ruler->line);
    }
    ruler->word += widths.min;
    ruler->line += widths.max;
    if (piece->type < PIECE_OPEN)
        ruler->hanging = 0;
}

struct widths inline_widths(struct box *box, double percent_height)
{
    struct paragraph *paragraph = paragraph_open(box, AUTO);
    struct ruler ruler = { .word = indent_of(box, 0), .line = indent_of(box, 0) };
    for (uint32_t i = 0; i < paragraph->pieces.count; i++) {
        const struct piece *piece = &paragraph->pieces.items[i];
        if (piece->can_break_before)
            end_word(&ruler);
        if (piece->type == PIECE_TEXT)
            measure_text(&ruler, piece, i + 1 == paragraph->pieces.count || piece[1].box != piece->box);
        else
            measure_piece(&ruler, piece, paragraph, percent_height);
    }
    end_line(&ruler);
    paragraph_close(paragraph);
    return ruler.total;
}
