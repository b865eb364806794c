/* The children of boxes whose content is not in the DOM: pseudo-elements, form controls and alternative text.
 * Text that depends on counters or quotes is filled in by counters.c. */
#include "tab/html/form_control.h"
#include "tab/layout/build.h"

#include <unicode/uchar.h>
#include <unicode/utf8.h>

bool box_has_generated_children(const struct box *box)
{
    return (box->role >= ROLE_BEFORE && box->role <= ROLE_FIRST_LETTER) || box->role == ROLE_CONTROL ||
           control_has_inner_text(box->control) || box_is_html(box, ATOM_img) || box->control == FORM_CONTROL_IMAGE;
}

bool marker_is_shown(const struct css_style *item_style)
{
    const struct css_style *marker = css_style_pseudo(item_style, CSS_PSEUDO_MARKER);
    if (marker && marker->generated->content)
        return marker->generated->content->count > 0;
    return item_style->inherited->list_style_type || item_style->inherited->list_style_image;
}

struct generator {
    struct box *parent;
    struct box *old; /* the next child that may be used again */
};

static struct box *next_child(struct generator *generator, enum box_type type, enum box_role role,
                              const struct css_style *style)
{
    struct box *parent = generator->parent, *box = generator->old;
    if (box && box->type == type && box->role == role) {
        generator->old = box->next;
        if (css_style_diff(box->style, style) >= CSS_CHANGE_RELAYOUT)
            box_mark_for_layout(box);
        box_set_style(box, style);
        box->needs_children = type != BOX_TEXT;
    } else {
        box = box_new(parent->tree, type, role, parent->node, style);
        box->parent = parent;
    }
    box->is_claimed = true;
    g_ptr_array_add(parent->tree->box_stack, box);
    return box;
}

/* With STR_NULL, the text is left for the counters. */
static struct box *add_text(struct generator *generator, struct str text)
{
    struct box *parent = generator->parent;
    enum box_role role = parent->role == ROLE_CONTROL ? ROLE_CONTROL : ROLE_GENERATED;
    bool is_as_it_was = generator->old && css_style_diff(generator->old->style, parent->style) < CSS_CHANGE_RELAYOUT;
    struct box *box = next_child(generator, BOX_TEXT, role, parent->style);
    if (!text.data && !(is_as_it_was && box->text.data))
        parent->tree->counters_are_stale = true;
    box->control = parent->role == ROLE_CONTROL ? parent->parent->control : FORM_CONTROL_NONE;
    if (text.data || !box->text.data)
        text_box_set(box, text.data ? text : STR(""), false);
    return box;
}

static void add_image(struct generator *generator, const struct natural_size *size, const char *url)
{
    const struct css_style *style = css_style_new_anonymous(generator->parent->style, CSS_INLINE);
    struct box *box = next_child(generator, BOX_REPLACED, ROLE_GENERATED, style);
    css_style_unref(style);
    box->is_inline_level = generator->parent->type != BOX_FLEX && generator->parent->type != BOX_GRID;
    box_rare(box)->natural = *size;
    g_free(box->state->rare->image_url);
    box->state->rare->image_url = g_strdup(url);
    box_mark_for_layout(box);
}

static bool image_size(const struct box *box, const struct css_image *image, struct natural_size *size)
{
    const struct layout_tree *tree = box->tree;
    return image && image->type == CSS_IMAGE_URL && tree->hooks.natural_size &&
           tree->hooks.natural_size(tree->hook_data, as_element(box->node), image->url, size);
}

/* One box for each item, so that the two lists can be walked side by side. */
static void add_content(struct generator *generator, const struct css_content *content)
{
    for (size_t i = 0; i < content->count; i++) {
        const struct css_content_item *item = &content->items[i];
        struct natural_size size = { 0 };
        if (item->type != CSS_CONTENT_IMAGE) {
            add_text(generator, item->type == CSS_CONTENT_TEXT ? str_from(item->text) : STR_NULL);
            continue;
        }
        image_size(generator->parent, item->image, &size);
        add_image(generator, &size, item->image->type == CSS_IMAGE_URL ? item->image->url : NULL);
    }
}

static void add_marker(struct generator *generator)
{
    const struct css_inherited *style = generator->parent->style->inherited;
    const struct css_list_style_type *type = style->list_style_type;
    struct natural_size size;
    if (image_size(generator->parent, style->list_style_image, &size))
        add_image(generator, &size, style->list_style_image->url);
    else if (type && type->is_literal)
        add_text(generator, str_from(type->text));
    else if (type && counter_style_is_bullet(type->text))
        add_text(generator, STR(""))->is_bullet = true;
    else if (type)
        add_text(generator, STR_NULL);
}

static void add_inner_block(struct generator *generator)
{
    const struct box *control = generator->parent;
    g_autoptr(GString) text = g_string_new(NULL);
    bool is_placeholder = form_control_display_text(as_element(control->node), text);
    const struct css_style *source = is_placeholder ? css_style_pseudo(control->style, CSS_PSEUDO_PLACEHOLDER) : NULL;
    const struct css_style *style = css_style_new_anonymous(source ? source : control->style, CSS_BLOCK);
    next_child(generator, BOX_BLOCK, ROLE_CONTROL, style);
    css_style_unref(style);
}

static void add_control_text(struct generator *generator)
{
    g_autoptr(GString) text = g_string_new(NULL);
    form_control_display_text(as_element(generator->parent->node), text);
    /* An empty line still has a height and a baseline. */
    if (!text->len || text->str[text->len - 1] == '\n')
        g_string_append_c(text, '\n');
    add_text(generator, str_from_gstring(text));
}

static void add_alternative_text(struct generator *generator)
{
    struct str text = element_attr(as_element(generator->parent->node), ATOM_alt);
    if (!text.length)
        return;
    add_image(generator, &(struct natural_size){ 16, 0 }, NULL); /* the room that Chromium's icon takes */
    add_text(generator, text);
}

size_t first_letter_length(struct str text)
{
    enum { PUNCTUATION = U_GC_PS_MASK | U_GC_PE_MASK | U_GC_PI_MASK | U_GC_PF_MASK | U_GC_PO_MASK };
    size_t length = 0;
    for (int32_t i = 0; i < (int32_t)text.length;) {
        UChar32 c;
        U8_NEXT_OR_FFFD(text.data, i, (int32_t)text.length, c);
        bool is_attached = U_GET_GC_MASK(c) & (PUNCTUATION | U_GC_M_MASK);
        if (length && !is_attached)
            break;
        if (length || !(is_attached || u_isUWhiteSpace(c)))
            length = (size_t)i;
    }
    return length;
}

static void add_first_letter(struct generator *generator)
{
    const struct box *rest = generator->parent->next;
    while (rest->role == ROLE_ANONYMOUS)
        rest = rest->first_child;
    struct str text = node_data(rest->node);
    add_text(generator, str_slice(text, 0, first_letter_length(text)));
}

void generated_list_children(struct box *box)
{
    struct generator generator = { box, box->first_child };
    if (box->role == ROLE_CONTROL)
        add_control_text(&generator);
    else if (box->role == ROLE_NODE && control_has_inner_text(box->control))
        add_inner_block(&generator);
    else if (box->role == ROLE_NODE)
        add_alternative_text(&generator);
    else if (box->role == ROLE_FIRST_LETTER)
        add_first_letter(&generator);
    else if (box->style->generated->content)
        add_content(&generator, box->style->generated->content);
    else if (box->role == ROLE_MARKER)
        add_marker(&generator);
}
