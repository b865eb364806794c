#include "tab/css/inline_style.h"

#include "tab/css/motion/private.h"

struct css_element *css_element_ensure(struct element *element)
{
    if (!element->css)
        element->css = g_new0(struct css_element, 1);
    return element->css;
}

static struct css_block *parse_for(struct element *element, struct str text)
{
    struct document *document = element->node.document;
    bool allows_quirks = document->quirks_mode == QUIRKS_FULL;
    if (document->style)
        return css_shared_block(document->style, text, allows_quirks);
    return css_block_new(text, (struct css_origin){ document_base_url(document), allows_quirks });
}

struct css_block **css_inline_style(struct element *element)
{
    struct css_element *css = css_element_ensure(element);
    if (!css->inline_style)
        css->inline_style = parse_for(element, element_attr(element, ATOM_style));
    return &css->inline_style;
}

void css_inline_style_replace(struct element *element, struct str text)
{
    struct css_element *css = css_element_ensure(element);
    css_block_unref(css->inline_style);
    css->inline_style = parse_for(element, text);
}

bool css_inline_style_set(struct element *element, struct css_name name, struct str text)
{
    struct css_engine *engine = element->node.document->style;
    struct css_block **block = css_inline_style(element);
    return engine ? css_shared_block_set(engine, block, name, text)
                  : css_block_set(css_block_edit(block), name, text, false);
}

static void write_attribute(struct element *element, void (*set)(struct element *element, atom name, struct str value))
{
    g_autoptr(GString) text = g_string_sized_new(64);
    /* Setting the attribute would drop the block, whose numbers are more exact than their text. */
    struct css_block *block = g_steal_pointer(&element->css->inline_style);
    css_block_write(text, block);
    element->flags &= ~ELEMENT_STYLE_ATTRIBUTE_STALE;
    set(element, ATOM_style, str_from_gstring(text));
    css_block_unref(element->css->inline_style);
    element->css->inline_style = block;
}

void css_inline_style_changed(struct element *element, bool is_watched)
{
    if (is_watched) {
        write_attribute(element, element_set_attr);
        return;
    }
    struct document *document = element->node.document;
    element->flags |= ELEMENT_STYLE_ATTRIBUTE_STALE;
    document->attribute_version++;
    if (document->style)
        css_invalidate_attribute(document->style, element, ATOM_style);
}

static void on_sync(void *data, struct element *element)
{
    write_attribute(element, element_set_attr_quietly);
}

static void on_attribute_changed(void *data, const struct attribute_change *change)
{
    struct element *element = change->element;
    if (element->css && change->name == ATOM_style && change->ns == ATOM_NULL) {
        g_clear_pointer(&element->css->inline_style, css_block_unref);
        element->flags &= ~ELEMENT_STYLE_ATTRIBUTE_STALE;
    }
}

static void on_freed(void *data, struct node *node)
{
    struct element *element = as_element(node);
    if (element && element->css) {
        css_animated_free(element);
        css_block_unref(element->css->inline_style);
        g_clear_pointer(&element->css, g_free);
    }
}

static void on_adopted(void *data, struct node *node, struct document *old_document)
{
    if (node_is_element(node) && as_element(node)->css)
        css_observe_inline_styles(node->document);
}

void css_observe_inline_styles(struct document *document)
{
    static const struct dom_observer observer = {
        .inherited = true,
        .attribute_changed = on_attribute_changed,
        .sync_style_attribute = on_sync,
        .adopted = on_adopted,
        .freed = on_freed,
    };
    for (size_t i = 0; i < document->observer_count; i++) {
        if (document->observers[i].hooks == &observer)
            return;
    }
    document_add_observer(document, &observer, NULL);
}
