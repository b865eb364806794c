#include "tab/css/cascade.h"
#include "tab/dom/document.h"

static unsigned input_traits(const struct element *input)
{
    struct str type = element_attr(input, ATOM_type);
    if (str_is_nocase(type, "file"))
        return CSS_TRAIT_FILE_CONTROL;
    return css_word_index(type, "checkbox radio button submit reset hidden image range color") < 0
               ? CSS_TRAIT_TEXT_CONTROL
               : 0;
}

static unsigned html_traits(const struct element *element)
{
    switch (element->name) {
    case ATOM_table:
        return CSS_TRAIT_TABLE;
    case ATOM_th:
        return CSS_TRAIT_HEADER_CELL;
    case ATOM_input:
        return CSS_TRAIT_REPLACED | input_traits(element);
    case ATOM_textarea:
        return CSS_TRAIT_REPLACED | CSS_TRAIT_TEXT_CONTROL;
    case ATOM_img:
    case ATOM_br:
    case ATOM_wbr:
    case ATOM_select:
    case ATOM_canvas:
    case ATOM_video:
    case ATOM_audio:
    case ATOM_iframe:
    case ATOM_embed:
    case ATOM_object:
    case ATOM_meter:
    case ATOM_progress:
        return CSS_TRAIT_REPLACED;
    default:
        return 0;
    }
}

unsigned css_traits_of(const struct element *element)
{
    return (element->ns == ATOM_NS_HTML ? html_traits(element) : 0) |
           (as_document(element->node.parent) ? CSS_TRAIT_ROOT : 0) |
           (element->state & (ELEMENT_MODAL | ELEMENT_POPOVER_OPEN) ? CSS_TRAIT_TOP_LAYER : 0);
}

static css_keyword blockified(css_keyword display)
{
    switch (display) {
    case CSS_INLINE_FLEX:
        return CSS_FLEX;
    case CSS_INLINE_GRID:
        return CSS_GRID;
    case CSS_INLINE_TABLE:
        return CSS_TABLE;
    case CSS_WEBKIT_INLINE_BOX:
        return CSS_WEBKIT_BOX;
    case CSS_NONE:
    case CSS_CONTENTS:
    case CSS_FLOW_ROOT:
    case CSS_LIST_ITEM:
    case CSS_FLEX:
    case CSS_GRID:
    case CSS_TABLE:
    case CSS_WEBKIT_BOX:
        return display;
    default:
        return CSS_BLOCK;
    }
}

static bool blockifies_children(const struct css_style *style, const struct css_style *parent)
{
    switch (blockified(style->box->display)) {
    case CSS_FLEX:
    case CSS_GRID:
        return true;
    case CSS_WEBKIT_BOX:
        return style->flex->box_orient != CSS_VERTICAL || style->rare->line_clamp.is_auto;
    case CSS_CONTENTS:
        return parent->flags & CSS_BLOCKIFIES_CHILDREN;
    default:
        return false;
    }
}

static void adjust_display(struct css_style *style, const struct css_style *parent, unsigned traits)
{
    if (traits & CSS_TRAIT_TOP_LAYER && style->box->position != CSS_FIXED)
        css_style_set_keyword(style, CSS_PROP_POSITION, CSS_ABSOLUTE);
    css_keyword display = style->box->display;
    if (display == CSS_CONTENTS && traits & (CSS_TRAIT_ROOT | CSS_TRAIT_TOP_LAYER | CSS_TRAIT_REPLACED))
        display = traits & CSS_TRAIT_REPLACED ? CSS_NONE : CSS_BLOCK;
    bool is_absolute = style->box->position == CSS_ABSOLUTE || style->box->position == CSS_FIXED;
    bool was_inline = display == CSS_INLINE || display == CSS_INLINE_BLOCK || display == CSS_INLINE_FLEX ||
                      display == CSS_INLINE_GRID || display == CSS_INLINE_TABLE;
    if (is_absolute)
        css_style_set_keyword(style, CSS_PROP_FLOAT, CSS_NONE);
    if (is_absolute || style->box->floating != CSS_NONE || traits & CSS_TRAIT_ROOT ||
        parent->flags & CSS_BLOCKIFIES_CHILDREN)
        display = blockified(display);
    css_style_set_keyword(style, CSS_PROP_DISPLAY, display);
    /* A position has given the style a group of its own. */
    if (is_absolute && was_inline)
        ((struct css_box *)style->box)->was_inline = true;
    if (blockifies_children(style, parent))
        style->flags |= CSS_BLOCKIFIES_CHILDREN;
}

static css_keyword adjusted_overflow(css_keyword overflow, css_keyword other)
{
    if (other == CSS_VISIBLE || other == CSS_CLIP)
        return overflow == CSS_OVERLAY ? CSS_AUTO : overflow;
    return overflow == CSS_VISIBLE || overflow == CSS_OVERLAY ? CSS_AUTO : overflow == CSS_CLIP ? CSS_HIDDEN : overflow;
}

static void adjust_text_align(struct css_style *style, const struct css_style *parent, unsigned traits)
{
    css_keyword align = style->text->align;
    if (align == CSS_MATCH_PARENT) {
        align = parent->text->align;
        if (align == CSS_START || align == CSS_END)
            align = (align == CSS_START) == (parent->text->direction == CSS_LTR) ? CSS_LEFT : CSS_RIGHT;
    }
    if (traits & CSS_TRAIT_TABLE &&
        (align == CSS_WEBKIT_CENTER || align == CSS_WEBKIT_LEFT || align == CSS_WEBKIT_RIGHT))
        align = CSS_START;
    css_style_set_keyword(style, CSS_PROP_TEXT_ALIGN, align);
}

void css_adjust(struct css_style *style, const struct css_style *parent, unsigned traits)
{
    adjust_display(style, parent, traits);
    css_keyword x = style->box->overflow_x, y = style->box->overflow_y;
    css_style_set_keyword(style, CSS_PROP_OVERFLOW_X, adjusted_overflow(x, y));
    css_style_set_keyword(style, CSS_PROP_OVERFLOW_Y, adjusted_overflow(y, x));
    adjust_text_align(style, parent, traits);
}
