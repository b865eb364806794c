/* Turns the pieces of one line into fragments: orders them, aligns them along the line, then across it.
 * https://drafts.csswg.org/css2/#line-height */
#include "tab/html/form_control.h"
#include "tab/layout/paragraph.h"

struct builder {
    struct paragraph *paragraph;
    const struct line *line;
    const struct flow *flow;
    struct span *spans;
    uint32_t open_span;
    uint32_t run;
    uint32_t first_fragment;
    double x;
    double justification;
    bool is_empty;
    bool has_quirks; /* an inline box adds to the line's height only where it has text */
};

/* Above and below a baseline. */
struct reach {
    double ascent, descent;
};

static bool has_edges(const struct box *box)
{
    return box_frame_x(box) != 0 || box->edges->margin.left != 0 || box->edges->margin.right != 0;
}

bool line_is_empty(const struct paragraph *paragraph, const struct line *line)
{
    for (uint32_t i = line->first; i < line->end; i++) {
        const struct piece *piece = &paragraph->pieces.items[i];
        if (piece->type == PIECE_TEXT ? piece->spaces < piece->length || !piece_spaces_collapse(piece)
                                      : piece->type < PIECE_OPEN)
            return false;
        if ((piece->type == PIECE_OPEN || piece->type == PIECE_CLOSE) && piece->width != 0)
            return false;
    }
    return true;
}

static uint32_t count_gaps(struct str text)
{
    uint32_t gaps = 0;
    for (size_t i = 0; i < text.length; i++)
        gaps += text.data[i] == ' ' || (i && text.data[i] == '\xa0' && text.data[i - 1] == '\xc2');
    return gaps;
}

/* Drops the collapsible spaces that end the line, and returns the width of the preserved ones, which hang. */
static double trim_end(struct paragraph *paragraph, const struct line *line)
{
    double hanging = 0;
    for (uint32_t i = line->end; i-- > line->first;) {
        struct piece *piece = &paragraph->pieces.items[i];
        if (piece->type >= PIECE_BREAK)
            continue;
        if (piece->type != PIECE_TEXT || !piece_spaces_hang(piece))
            break;
        double word = piece_word_width(piece);
        bool has_word = piece->spaces < piece->length;
        if (piece_spaces_collapse(piece)) {
            piece->width = word;
            piece->length -= piece->spaces;
            piece->spaces = 0;
        }
        hanging += piece->width - word;
        if (has_word)
            break;
    }
    return hanging;
}

static void add_hyphen(struct paragraph *paragraph)
{
    struct piece last = paragraph->runs.items[paragraph->runs.count - 1].piece;
    if (last.type != PIECE_TEXT || !str_has_suffix(piece_text(&last), "\xc2\xad"))
        return;
    last.length = 0;
    last.width = text_width(box_font(last.box), HYPHEN, NULL);
    *vector_push(paragraph->runs) = (struct run){ last };
}

/* Returns their width. */
static double gather_runs(struct paragraph *paragraph, const struct line *line)
{
    paragraph->runs.count = 0;
    struct piece *open = NULL;
    for (uint32_t i = line->first; i < line->end; i++) {
        const struct piece *piece = &paragraph->pieces.items[i];
        if (piece->type == PIECE_TEXT && !piece->length)
            continue;
        if (open && piece->type == PIECE_TEXT && open->box == piece->box && open->level == piece->level) {
            open->length += piece->length;
            open->width += piece->width;
            open->fallback_ascent = MAX(open->fallback_ascent, piece->fallback_ascent);
            open->fallback_descent = MAX(open->fallback_descent, piece->fallback_descent);
            continue;
        }
        struct run *run = vector_push(paragraph->runs);
        *run = (struct run){ *piece };
        open = piece->type == PIECE_TEXT ? &run->piece : NULL;
    }
    if (!line->is_last && paragraph->runs.count)
        add_hyphen(paragraph);
    double width = 0;
    for (uint32_t i = 0; i < paragraph->runs.count; i++)
        width += paragraph->runs.items[i].piece.width = snap_up(paragraph->runs.items[i].piece.width);
    return width;
}

static double justify(struct paragraph *paragraph, double room)
{
    uint32_t gaps = 0;
    for (uint32_t i = 0; i < paragraph->runs.count; i++) {
        struct run *run = &paragraph->runs.items[i];
        gaps += run->gaps = run->piece.type == PIECE_TEXT ? count_gaps(piece_text(&run->piece)) : 0;
    }
    return gaps && room > 0 ? room / gaps : 0;
}

/* Sets where the line's content starts. */
static void align_along(struct builder *builder, double width, double hanging)
{
    const struct line *line = builder->line;
    const struct css_text *style = builder->paragraph->block->style->text;
    bool is_rtl = builder->paragraph->is_rtl;
    double room = line->width - line->indent - width;
    if (!line->is_last || room < 0)
        room += hanging;
    else
        hanging = 0;
    css_keyword align = style->align;
    if (line->is_last && (style->align_last != CSS_AUTO || align == CSS_JUSTIFY))
        align = style->align_last;
    double share = room > 0 ? text_align_share(align, is_rtl) : is_rtl;
    if (align == CSS_JUSTIFY && (builder->justification = justify(builder->paragraph, room)) > 0)
        room = 0;
    builder->x = line->left + snap(room * share) + (is_rtl ? -hanging : line->indent);
}

/* The font's reach with half the leading on each side; Chromium gives an odd pixel to the bottom. */
static struct reach strut_of(const struct box *box)
{
    const struct font_metrics *metrics = font_metrics(box_font(box));
    double height = box_line_height(box);
    if (box->role == ROLE_CONTROL && box->type == BOX_BLOCK && form_control_is_text_field(box->parent->control))
        height = larger(height, metrics->line_height);
    if (box->role == ROLE_CONTROL && box->type == BOX_BLOCK && box->parent->control == FORM_CONTROL_DROP_DOWN &&
        (box->parent->style->box->appearance != CSS_NONE || box->style->text->line_height.kind == CSS_NORMAL))
        height = metrics->ascent + metrics->descent;
    double ascent = metrics->ascent + floor((height - metrics->ascent - metrics->descent) / 2);
    return (struct reach){ ascent, height - ascent };
}

static void stretch_group(struct builder *builder, uint32_t index, double baseline, struct reach reach)
{
    struct group *group = &builder->paragraph->groups.items[index];
    group->top = smaller(group->top, baseline - reach.ascent);
    group->bottom = larger(group->bottom, baseline + reach.descent);
}

static void add_strut(struct builder *builder, struct span *span)
{
    if (!span->has_strut)
        stretch_group(builder, span->group, span->baseline, strut_of(span->box));
    span->has_strut = true;
}

static uint32_t add_group(struct paragraph *paragraph, css_keyword align)
{
    *vector_push(paragraph->groups) = (struct group){ INFINITY, -INFINITY, 0, align };
    return paragraph->groups.count - 1;
}

/* Applies `vertical-align`: returns the box's baseline within its group. */
static double align_across(struct builder *builder, const struct box *box, struct reach reach,
                           const struct span *parent, uint32_t *group)
{
    struct css_length align = box->style->box->vertical_align;
    *group = parent->group;
    if (align.kind == CSS_BASELINE)
        return parent->baseline;
    const struct font_metrics *metrics = font_metrics(box_font(parent->box));
    switch (align.kind) {
    case CSS_TOP:
    case CSS_BOTTOM:
        *group = add_group(builder->paragraph, align.kind);
        return 0;
    case CSS_SUB:
        return parent->baseline + snap(metrics->size / 5) + 1;
    case CSS_SUPER:
        return parent->baseline - snap(metrics->size / 3) - 1;
    case CSS_MIDDLE:
        return parent->baseline + snap((reach.ascent - reach.descent) / 2) - roundf(metrics->x_height * 32) / 64;
    case CSS_TEXT_TOP:
        return parent->baseline + reach.ascent - metrics->ascent;
    case CSS_TEXT_BOTTOM:
        return parent->baseline + metrics->descent - reach.descent;
    default:
        return parent->baseline - length_px(align, box_line_height(box));
    }
}

static void align_span(struct builder *builder, uint32_t index)
{
    struct span *span = &builder->spans[index];
    css_keyword align = span->box->style->box->vertical_align.kind;
    if (align != CSS_MIDDLE && align != CSS_TEXT_TOP && align != CSS_TEXT_BOTTOM) {
        span->baseline =
            align_across(builder, span->box, (struct reach){ 0 }, &builder->spans[span->parent], &span->group);
        return;
    }
    /* These depend on all that is in the box. */
    span->baseline = 0;
    span->group = add_group(builder->paragraph, align);
    builder->paragraph->groups.items[span->group].span = index;
}

/* Its y is from its group's baseline until the line is finished. */
static struct box_fragment *add_fragment(struct builder *builder, enum fragment_type type, struct box *box,
                                         const struct span *span, uint32_t group, struct rect rect)
{
    struct paragraph *paragraph = builder->paragraph;
    const struct line_clamp *clamp = builder->flow->clamp;
    struct box_fragment *fragment = vector_push(paragraph->fragments);
    rect.x += span->offset.x;
    rect.y += span->offset.y;
    *fragment =
        (struct box_fragment){ .box = box, .rect = rect, .type = type, .is_hidden = clamp && !clamp->lines_left };
    *vector_push(paragraph->fragment_groups) = group;
    return fragment;
}

static bool starts_on_line(const struct builder *builder, const struct span *span)
{
    return span->open >= builder->line->first;
}

static bool ends_on_line(const struct builder *builder, const struct span *span)
{
    return span->close < builder->line->end;
}

static void open_span(struct builder *builder, uint32_t index)
{
    struct span *span = &builder->spans[index];
    if (span->parent != builder->open_span)
        open_span(builder, span->parent);
    struct box *box = span->box;
    bool has_edge = !span->has_started && (box_is_rtl(box) ? ends_on_line : starts_on_line)(builder, span);
    if (!span->has_started) {
        align_span(builder, index);
        if (!builder->has_quirks || has_edges(box))
            add_strut(builder, span);
    }
    const struct font_metrics *metrics = font_metrics(box_font(box));
    double baseline = (double)metrics->ascent + box->edges->border.top + box->edges->padding.top;
    builder->x += has_edge ? box->edges->margin.left : 0;
    struct rect rect = { builder->x, span->baseline - baseline, 0,
                         metrics->ascent + metrics->descent + box_frame_y(box) };
    span->fragment = builder->paragraph->fragments.count;
    struct box_fragment *fragment = add_fragment(builder, FRAGMENT_INLINE, box, span, span->group, rect);
    fragment->baseline = (float)baseline;
    fragment->has_left_edge = has_edge;
    builder->x += has_edge ? box->edges->border.left + box->edges->padding.left : 0;
    span->has_started = true;
    builder->open_span = index;
}

static void close_span(struct builder *builder)
{
    const struct span *span = &builder->spans[builder->open_span];
    const struct box *box = span->box;
    struct box_fragment *fragment = &builder->paragraph->fragments.items[span->fragment];
    bool has_edge = span->last_run < builder->run && (box_is_rtl(box) ? starts_on_line : ends_on_line)(builder, span);
    builder->x += has_edge ? box->edges->border.right + box->edges->padding.right : 0;
    fragment->rect.width = larger(builder->x + span->offset.x - fragment->rect.x, 0);
    fragment->has_right_edge = has_edge;
    builder->x += has_edge ? box->edges->margin.right : 0;
    builder->open_span = span->parent;
}

static void enter_span(struct builder *builder, uint32_t index)
{
    const struct span *target = &builder->spans[index];
    while (builder->open_span && (builder->spans[builder->open_span].open > target->open ||
                                  builder->spans[builder->open_span].close < target->close || !index))
        close_span(builder);
    if (builder->open_span != index)
        open_span(builder, index);
}

static void add_text(struct builder *builder, const struct run *run, struct span *span)
{
    const struct piece *piece = &run->piece;
    struct box *box = piece->box;
    const struct font_metrics *metrics = font_metrics(box_font(box->type == BOX_TEXT ? box : span->box));
    double width = piece->width + snap(run->gaps * builder->justification);
    struct rect rect = { builder->x, span->baseline - metrics->ascent, width, metrics->ascent + metrics->descent };
    enum fragment_type type = piece->type == PIECE_BULLET ? FRAGMENT_BULLET : FRAGMENT_TEXT;
    if (type == FRAGMENT_BULLET) {
        struct rect bullet = bullet_rect(box);
        bullet.x = piece->level & 1 ? width - bullet.x - bullet.width : bullet.x;
        rect = (struct rect){ rect.x + bullet.x, rect.y + bullet.y, bullet.width, bullet.height };
    }
    struct box_fragment *fragment = add_fragment(builder, type, box, span, span->group, rect);
    fragment->is_synthetic = piece->type == PIECE_TEXT && !piece->length;
    fragment->length = fragment->is_synthetic ? (uint32_t)HYPHEN.length : box->type == BOX_TEXT ? piece->length : 0;
    fragment->offset = piece->start;
    fragment->baseline = metrics->ascent;
    fragment->justification = (float)builder->justification;
    fragment->rtl = piece->level & 1;
    builder->x += width;

    const struct group *group = &builder->paragraph->groups.items[0];
    if (piece->type != PIECE_BREAK || (isinf(group->top) && builder->paragraph->groups.count == 1))
        add_strut(builder, span);
    if (!span->has_strut)
        fragment->rect = (struct rect){ fragment->rect.x, fragment->rect.y + metrics->ascent };
    if (piece->fallback_ascent && box->style->text->line_height.kind == CSS_NORMAL)
        stretch_group(builder, span->group, span->baseline,
                      (struct reach){ piece->fallback_ascent, piece->fallback_descent });
}

/* From the top of its border box. */
static double atomic_baseline(const struct box *box)
{
    const struct box_state *state = box->state;
    if (box->control == FORM_CONTROL_CHECKBOX || box->control == FORM_CONTROL_RADIO ||
        box->control == FORM_CONTROL_RANGE)
        return box->rect.height;
    double baseline = box->type == BOX_BLOCK ? state->last_baseline : state->first_baseline;
    bool is_button = box->control == FORM_CONTROL_BUTTON;
    bool shows_text = is_button || (control_has_inner_text(box->control) && box->control != FORM_CONTROL_TEXTAREA);
    if (box->type == BOX_BLOCK && box->is_scroll_container && !shows_text)
        baseline = NO_BASELINE;
    enum { SWATCH_INSET = 4 };
    if (isnan(baseline) && (is_button || box->control == FORM_CONTROL_COLOR))
        return box->rect.height - box->edges->border.bottom - box->edges->padding.bottom -
               (is_button ? 0 : SWATCH_INSET);
    return isnan(baseline) ? box->rect.height + box->edges->margin.bottom : baseline;
}

static void add_atomic(struct builder *builder, const struct piece *piece, const struct span *span)
{
    struct box *box = piece->box;
    double baseline = atomic_baseline(box);
    struct reach reach = { baseline + box->edges->margin.top, box->rect.height + box->edges->margin.bottom - baseline };
    uint32_t group;
    double y = align_across(builder, box, reach, span, &group);
    stretch_group(builder, group, y, reach);
    struct rect rect = { builder->x + box->edges->margin.left, y - baseline, box->rect.width, box->rect.height };
    add_fragment(builder, FRAGMENT_ATOMIC, box, span, group, rect)->baseline = (float)baseline;
    builder->x += piece->width;
}

static void add_annotation(struct builder *builder, const struct piece *piece, const struct span *span)
{
    struct box *box = piece->box;
    double top = span->baseline - font_metrics(box_font(span->box))->ascent - box->rect.height;
    double overhang = snap((piece->base_width + piece->width - box->rect.width) / 2);
    double x = builder->x + overhang - (piece->level & 1 ? 0 : piece->base_width);
    stretch_group(builder, span->group, top, (struct reach){ 0 });
    add_fragment(builder, FRAGMENT_ATOMIC, box, span, span->group,
                 (struct rect){ snap(x), top, box->rect.width, box->rect.height });
    builder->x += piece->width;
}

static void add_runs(struct builder *builder)
{
    struct paragraph *paragraph = builder->paragraph;
    for (uint32_t i = paragraph->runs.count; i-- > 0;) {
        for (struct span *span = &builder->spans[paragraph->runs.items[i].piece.span];
             span->line != paragraph->line_count; span = &builder->spans[span->parent]) {
            span->line = paragraph->line_count;
            span->last_run = i;
            span->has_started = span->has_strut = false;
        }
    }
    if (!builder->has_quirks || paragraph->block->style->box->display == CSS_LIST_ITEM)
        add_strut(builder, &builder->spans[0]);
    for (; builder->run < paragraph->runs.count; builder->run++) {
        struct run *run = &paragraph->runs.items[builder->run];
        enter_span(builder, run->piece.span);
        if (piece_is_annotation(&run->piece))
            add_annotation(builder, &run->piece, &builder->spans[run->piece.span]);
        else if (run->piece.type == PIECE_ATOMIC)
            add_atomic(builder, &run->piece, &builder->spans[run->piece.span]);
        else if (run->piece.type < PIECE_OPEN)
            add_text(builder, run, &builder->spans[run->piece.span]);
        else if (run->piece.type == PIECE_OUT_OF_FLOW)
            run->piece.width = builder->x; /* kept for place_out_of_flow() */
    }
    enter_span(builder, 0);
}

/* Gives each group its baseline, and returns the line's height. */
static double stack_groups(struct builder *builder)
{
    struct group *groups = builder->paragraph->groups.items, *root = groups;
    uint32_t count = builder->paragraph->groups.count;
    for (uint32_t i = count; i-- > 0;) {
        struct group *group = &groups[i];
        if (isinf(group->top)) {
            group->top = group->bottom = 0;
        } else if (group->span) {
            const struct span *span = &builder->spans[group->span];
            struct reach reach = { -group->top, group->bottom };
            uint32_t outer;
            group->baseline = align_across(builder, span->box, reach, &builder->spans[span->parent], &outer);
            stretch_group(builder, outer, group->baseline, reach);
        }
    }
    for (struct group *group = groups + 1; group < groups + count; group++) {
        double excess = group->span ? 0 : larger((group->bottom - group->top) - (root->bottom - root->top), 0);
        root->bottom += group->align == CSS_TOP ? excess : 0;
        root->top -= group->align == CSS_TOP ? 0 : excess;
    }
    double height = larger(root->bottom - root->top, 0);
    for (struct group *group = groups; group < groups + count; group++) {
        if (group->span)
            group->baseline += groups[builder->spans[builder->spans[group->span].parent].group].baseline;
        else
            group->baseline = group->align == CSS_BOTTOM ? height - group->bottom : -group->top;
    }
    return height;
}

static void note_fragment(struct paragraph *paragraph, uint32_t index)
{
    const struct box_fragment *fragment = &paragraph->fragments.items[index];
    struct box *box = fragment->box;
    if (box->type == BOX_LINE_BREAK || box->first_fragment == UINT32_MAX) {
        box->first_fragment = index;
        box->rect = fragment->rect;
    } else if (fragment->rect.width > 0 && fragment->rect.height > 0) {
        bool was_empty = box->rect.width == 0 || box->rect.height == 0;
        box->rect = was_empty ? fragment->rect : rect_union(box->rect, fragment->rect);
    }
    box->last_fragment = index;
}

static void settle_fragments(struct builder *builder, double top)
{
    struct paragraph *paragraph = builder->paragraph;
    for (uint32_t i = 0; i < paragraph->fragment_groups.count; i++) {
        struct box_fragment *fragment = &paragraph->fragments.items[builder->first_fragment + i];
        struct box *box = fragment->box;
        fragment->rect.y += top + paragraph->groups.items[paragraph->fragment_groups.items[i]].baseline;
        if (builder->is_empty)
            fragment->rect = (struct rect){ fragment->rect.x, top, 0, 0 };
        if (fragment->type == FRAGMENT_ATOMIC) {
            box_place(box, paragraph->block, builder->flow->area, fragment->rect.x, fragment->rect.y);
            box->is_clamped_away = fragment->is_hidden;
            fragment->rect = box->rect;
        } else if (box->type == BOX_INLINE || box->type == BOX_LINE_BREAK) {
            note_fragment(paragraph, builder->first_fragment + i);
        }
    }
}

/* One that was a block would have started below what precedes it on the line. */
static void place_out_of_flow(struct builder *builder, double top, double height)
{
    const struct paragraph *paragraph = builder->paragraph;
    const struct area *area = builder->flow->area;
    uint32_t first_content = UINT32_MAX;
    for (uint32_t i = 0; i < paragraph->runs.count; i++) {
        if (paragraph->runs.items[i].piece.type < PIECE_OPEN)
            first_content = MIN(first_content, paragraph->runs.items[i].piece.offset);
    }
    for (uint32_t i = 0; i < paragraph->runs.count; i++) {
        const struct piece *piece = &paragraph->runs.items[i].piece;
        if (piece->type != PIECE_OUT_OF_FLOW)
            continue;
        struct point offset = builder->spans[piece->span].offset;
        struct static_position position = { piece->width + offset.x, top + offset.y, paragraph->is_rtl };
        if (!piece->box->style->box->was_inline) {
            position.x = area->left + (paragraph->is_rtl ? area->width : 0) + offset.x;
            position.y += first_content < piece->offset ? height : 0;
        }
        box_set_static_position(piece->box, position);
    }
}

double line_build(struct paragraph *paragraph, const struct line *line, const struct flow *flow)
{
    struct builder builder = { paragraph,
                               line,
                               flow,
                               paragraph->spans.items,
                               .is_empty = line_is_empty(paragraph, line),
                               .has_quirks = paragraph->block->tree->quirks_mode != QUIRKS_NONE };
    if (!paragraph->line_count++) {
        for (uint32_t i = 1; i < paragraph->spans.count; i++)
            builder.spans[i].box->first_fragment = UINT32_MAX;
    }
    double hanging = trim_end(paragraph, line);
    align_along(&builder, gather_runs(paragraph, line), hanging);
    if (paragraph->has_bidi)
        runs_reorder(paragraph->runs.items, paragraph->runs.count);

    uint32_t own = paragraph->fragments.count;
    double left = builder.x, top = flow_next_y(flow);
    *vector_push(paragraph->fragments) = (struct box_fragment){ paragraph->block, .type = FRAGMENT_LINE };
    builder.first_fragment = own + 1;
    paragraph->groups.count = paragraph->fragment_groups.count = 0;
    add_group(paragraph, CSS_BASELINE);
    add_runs(&builder);
    double height = stack_groups(&builder);
    height = builder.is_empty ? 0 : height;
    settle_fragments(&builder, top);
    place_out_of_flow(&builder, top, height);

    struct box_fragment *fragment = &paragraph->fragments.items[own];
    fragment->rect = (struct rect){ left, top, larger(builder.x - left, 0), height };
    fragment->baseline = (float)paragraph->groups.items[0].baseline;
    fragment->rtl = paragraph->is_rtl;
    fragment->is_hidden = flow->clamp && !flow->clamp->lines_left;
    return height;
}

/* The inline boxes around a block count it among their pieces, but draw nothing there. */
void line_cover_block(struct paragraph *paragraph, const struct piece *piece, const struct area *area)
{
    struct box *box = piece->box;
    struct point offset = paragraph->spans.items[piece->span].offset;
    box->rect.x += offset.x;
    box->rect.y += offset.y;
    struct rect rect = { area->left + offset.x,
                         box->rect.y - box_relative_offset(box, area->width, area->percent_height).y, area->width,
                         box->rect.height };
    *vector_push(paragraph->fragments) =
        (struct box_fragment){ paragraph->block, { area->left, rect.y }, .type = FRAGMENT_LINE, .is_hidden = true };
    for (uint32_t i = piece->span; i; i = paragraph->spans.items[i].parent) {
        *vector_push(paragraph->fragments) =
            (struct box_fragment){ paragraph->spans.items[i].box, rect, .type = FRAGMENT_INLINE, .is_hidden = true };
        note_fragment(paragraph, paragraph->fragments.count - 1);
    }
}
