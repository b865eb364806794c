/* The ellipsis of `text-overflow` and `line-clamp`. https://drafts.csswg.org/css-overflow-3/#text-overflow
 * What is cut off keeps its fragments, hidden, so that it can still be measured and scrolled to. */
#include "tab/layout/paragraph.h"

struct cut {
    struct box *block;
    GArray *out;
    bool is_rtl;
    double limit; /* the content must end here */
    double end;   /* where what is left does end */
};

static double start_of(const struct cut *cut, struct rect rect)
{
    return cut->is_rtl ? -(rect.x + rect.width) : rect.x;
}

/* Appends the part of a text fragment that fits, and leaves the rest in it. */
static void split_text(struct cut *cut, struct box_fragment *fragment, bool is_first)
{
    const struct css_text *style = fragment->box->style->text;
    struct text_options options = { style->letter_spacing, style->word_spacing + fragment->justification,
                                    fragment->rtl };
    struct font *font = box_font(fragment->box);
    double start = start_of(cut, fragment->rect);
    struct str text = fragment_text(fragment);
    float width;
    size_t bytes = text_fit(font, text, &options, (float)(cut->limit - start), &width);
    if (!bytes && is_first && text.length) {
        bytes = MIN((size_t)g_utf8_skip[(uint8_t)text.data[0]], text.length);
        width = text_width(font, str_slice(text, 0, bytes), &options);
    }
    if (!bytes)
        return;
    struct box_fragment head = *fragment;
    head.length = (uint32_t)bytes;
    head.rect.width = snap_up(width);
    fragment->length -= head.length;
    fragment->offset += head.length;
    fragment->rect.width = larger(fragment->rect.width - head.rect.width, 0);
    *(cut->is_rtl ? &head.rect.x : &fragment->rect.x) += cut->is_rtl ? fragment->rect.width : head.rect.width;
    cut->end = larger(cut->end, start + head.rect.width);
    g_array_append_val(cut->out, head);
}

static void cut_line(struct cut *cut, const struct box_fragment *line, const struct box_fragment *end, double room)
{
    struct font *font = box_font(cut->block);
    const struct font_metrics *metrics = font_metrics(font);
    struct rect content = box_content_rect(cut->block);
    double width = snap_up(text_width(font, ELLIPSIS, NULL)), line_start = start_of(cut, line->rect);
    struct box *text_box = NULL;
    cut->limit = start_of(cut, content) + room - width;
    cut->end = line_start;
    g_array_append_val(cut->out, *line);
    for (const struct box_fragment *source = line + 1; source < end; source++) {
        struct box_fragment fragment = *source;
        double start = start_of(cut, fragment.rect);
        bool fits = start + fragment.rect.width <= cut->limit, is_first = start <= line_start;
        if (fragment.type == FRAGMENT_TEXT && fragment.box->type == BOX_TEXT && (!text_box || start < cut->limit))
            text_box = fragment.box;
        if (fragment.type != FRAGMENT_INLINE && (fits || (is_first && fragment.type == FRAGMENT_ATOMIC))) {
            cut->end = larger(cut->end, start + fragment.rect.width);
        } else if (fragment.type != FRAGMENT_INLINE) {
            if (fragment.type == FRAGMENT_TEXT && start < cut->limit)
                split_text(cut, &fragment, is_first);
            fragment.is_hidden = true;
        }
        if (fragment.type == FRAGMENT_ATOMIC)
            fragment.box->is_clamped_away = fragment.is_hidden;
        g_array_append_val(cut->out, fragment);
    }
    struct box_fragment ellipsis = {
        text_box && text_box->style->font == cut->block->style->font ? text_box : cut->block,
        { cut->is_rtl ? -cut->end - width : cut->end, line->rect.y + line->baseline - metrics->ascent, width,
          metrics->ascent + metrics->descent },
        .length = (uint32_t)ELLIPSIS.length,
        .baseline = metrics->ascent,
        .type = FRAGMENT_TEXT,
        .is_synthetic = true,
        .is_ellipsis = true,
    };
    g_array_append_val(cut->out, ellipsis);
}

static void renumber(struct box *block)
{
    for (uint32_t i = 0; i < block->fragment_count; i++) {
        struct box *box = block->fragments[i].box;
        if (box->type == BOX_INLINE || box->type == BOX_LINE_BREAK)
            box->last_fragment = i;
    }
    for (uint32_t i = block->fragment_count; i-- > 0;) {
        struct box *box = block->fragments[i].box;
        if (box->type == BOX_INLINE || box->type == BOX_LINE_BREAK)
            box->first_fragment = i;
    }
}

void line_add_ellipsis(struct box *block, uint32_t line, double room, bool is_forced)
{
    struct cut cut = { block };
    const struct box_fragment *fragments = block->fragments;
    for (uint32_t first = 0, end = 0; first < block->fragment_count; first = end) {
        do
            end++;
        while (end < block->fragment_count && fragments[end].type != FRAGMENT_LINE);
        bool is_cut = is_forced ? first == line : fragments[first].rect.width > room + LAYOUT_UNIT;
        if (is_cut && !cut.out)
            cut.out = g_array_append_vals(g_array_new(false, false, sizeof *fragments), fragments, first);
        cut.is_rtl = fragments[first].rtl;
        if (is_cut)
            cut_line(&cut, fragments + first, fragments + end, room);
        else if (cut.out)
            g_array_append_vals(cut.out, fragments + first, end - first);
    }
    if (!cut.out)
        return;
    g_free(block->fragments);
    block->fragment_count = cut.out->len;
    block->fragments = (struct box_fragment *)g_array_free(cut.out, false);
    renumber(block);
}
