#include "tests/shim/layout.h"

#include "tab/css/engine.h"
#include "tab/css/sheet.h"
#include "tab/dom/document.h"
#include "tab/html/forms/control.h"
#include "tab/html/parser.h"
#include "tab/html/serialize.h"
#include "tab/layout/layout.h"
#include "tab/text/font.h"

struct shim_layout {
    struct document *document;
    struct font_set *fonts;
    struct css_engine *engine;
    struct layout_tree *tree;
    struct css_media media;
    GString *text, *dump, *scratch_dump;
};

static const struct html_parser_options parser_options = { .declarative_shadow_roots = true };

static void on_style_changed(void *data, struct element *element, enum css_change change)
{
    layout_tree_style_changed(((struct shim_layout *)data)->tree, element, change >= CSS_CHANGE_RELAYOUT);
}

static const struct css_hooks css_hooks = { .style_changed = on_style_changed };

static void use_style_element(struct shim_layout *layout)
{
    struct element *style = node_first_element(&document_head(layout->document)->node);
    if (!style || !style->node.first_child)
        return;
    struct css_sheet *sheet = css_sheet_new(node_data(style->node.first_child), (struct css_origin){ 0 });
    css_engine_set_sheets(layout->engine, &layout->document->node, &sheet, 1);
    css_sheet_unref(sheet);
}

static struct shim_layout *adopt(struct document *document, struct css_media media)
{
    css_warm_up();
    struct shim_layout *layout = g_new(struct shim_layout, 1);
    *layout = (struct shim_layout){ document,
                                    font_set_new(),
                                    .media = media,
                                    .text = g_string_new(NULL),
                                    .dump = g_string_new(NULL),
                                    .scratch_dump = g_string_new(NULL) };
    layout->engine = css_engine_new(document, &layout->media, &css_hooks, layout);
    layout->tree = layout_tree_new(document, layout->fonts, NULL, NULL);
    use_style_element(layout);
    return layout;
}

struct shim_layout *shim_layout_new(const char *html)
{
    struct document *document = document_new(DOCUMENT_HTML, NULL);
    forms_observe_document(document);
    html_parse_document(document, str_from(html), &parser_options);
    return adopt(document, (struct css_media){ 800, 600, 800, 600, 1 });
}

void shim_layout_free(struct shim_layout *layout)
{
    layout_tree_free(layout->tree);
    css_engine_free(layout->engine);
    font_set_free(layout->fonts);
    node_unref(&layout->document->node);
    g_string_free(layout->text, true);
    g_string_free(layout->dump, true);
    g_string_free(layout->scratch_dump, true);
    g_free(layout);
}

size_t shim_layout_update(struct shim_layout *layout)
{
    css_engine_update(layout->engine);
    return layout_tree_update(layout->tree, layout->media.width, layout->media.height);
}

size_t shim_layout_items_visited(struct shim_layout *layout)
{
    return layout_tree_items_visited(layout->tree);
}

void shim_layout_resize(struct shim_layout *layout, double width, double height)
{
    layout->media.width = (float)width;
    layout->media.height = (float)height;
    css_engine_set_media(layout->engine, &layout->media);
}

static struct element *element_at(struct shim_layout *layout, size_t index)
{
    struct element *body = document_body(layout->document), *element = body;
    while (element && index--)
        element = node_following_element(&element->node, &body->node);
    return element;
}

/* With no id, the index past the last. */
size_t shim_layout_find(struct shim_layout *layout, const char *id)
{
    struct element *body = document_body(layout->document), *element = body;
    size_t index = 0;
    for (; element && !(id && str_is(element_id(element), id)); index++)
        element = node_following_element(&element->node, &body->node);
    return index;
}

size_t shim_layout_count(struct shim_layout *layout)
{
    return shim_layout_find(layout, NULL);
}

void shim_layout_set_attribute(struct shim_layout *layout, size_t element, const char *name, const char *value)
{
    element_set_attr(element_at(layout, element), atom_from(name), str_from(value));
}

void shim_layout_insert(struct shim_layout *layout, size_t parent, size_t position, const char *html)
{
    struct node *node = &element_at(layout, parent)->node;
    g_autoptr(node_t) nodes =
        html_parse_fragment(document_body(layout->document), layout->document, str_from(html), &parser_options);
    node_insert_before(node, nodes, node_child_at(node, (uint32_t)(position % (node_child_count(node) + 1))));
}

void shim_layout_set_text(struct shim_layout *layout, size_t parent, const char *text)
{
    struct node *child = element_at(layout, parent)->node.first_child;
    while (child && !node_is_text(child))
        child = child->next;
    if (child)
        character_data_set(as_character_data(child), str_from(text));
}

void shim_layout_remove(struct shim_layout *layout, size_t element)
{
    if (element)
        node_remove(&element_at(layout, element)->node);
}

void shim_layout_move(struct shim_layout *layout, size_t element, size_t parent)
{
    node_append(&element_at(layout, parent)->node, &element_at(layout, element)->node);
}

void shim_layout_nest(struct shim_layout *layout, size_t parent, size_t depth, const char *style)
{
    struct node *inner = &text_new(layout->document, STR("deep"))->node;
    while (depth--) {
        struct element *outer = element_new(layout->document, ATOM_NS_HTML, ATOM_div);
        element_set_attr(outer, ATOM_style, str_from(style));
        node_append(&outer->node, inner);
        node_unref(inner);
        inner = &outer->node;
    }
    node_append(&element_at(layout, parent)->node, inner);
    node_unref(inner);
}

static struct box *box_at(struct shim_layout *layout, size_t element)
{
    shim_layout_update(layout);
    return element_at(layout, element)->node.box;
}

void shim_layout_scroll(struct shim_layout *layout, size_t element, double x, double y)
{
    box_scroll_to(box_at(layout, element), (struct point){ x, y });
}

static struct shim_rect plain(struct rect rect)
{
    return (struct shim_rect){ rect.x, rect.y, rect.width, rect.height };
}

struct shim_rect shim_layout_rect(struct shim_layout *layout, size_t element)
{
    struct box *box = box_at(layout, element);
    return plain(box ? box_bounding_client_rect(box) : (struct rect){ 0 });
}

struct shim_rect shim_layout_scrollable_rect(struct shim_layout *layout, size_t element)
{
    return plain(box_scrollable_rect(box_at(layout, element)));
}

static void append_text(GString *out, const struct box *box)
{
    for (const struct box *child = box->first_child; child; child = child->next)
        append_text(out, child);
    for (uint32_t i = 0; i < box->fragment_count; i++) {
        if (box->fragments[i].is_hidden)
            continue;
        if (box->fragments[i].type == FRAGMENT_LINE && out->len)
            g_string_append_c(out, '|');
        str_append(out, fragment_text(&box->fragments[i]));
    }
}

const char *shim_layout_text(struct shim_layout *layout)
{
    shim_layout_update(layout);
    append_text(g_string_truncate(layout->text, 0), layout_tree_root(layout->tree));
    return layout->text->str;
}

static void append_rect(GString *out, struct rect rect)
{
    g_string_append_printf(out, " [%.3f %.3f %.3f %.3f]", rect.x + 0.0, rect.y + 0.0, rect.width, rect.height);
}

static void append_box(GString *out, struct box *box)
{
    struct element *element = as_element(box->node);
    g_string_append_printf(out, "%*s%s type %d role %d", box->depth * 2, "", element ? atom_text(element->name) : "-",
                           box->type, box->role);
    if (box->type != BOX_TEXT) {
        append_rect(out, box_bounding_client_rect(box));
        append_rect(out, box_overflow_rect(box));
    }
    for (uint32_t i = 0; i < box->fragment_count; i++) {
        g_string_append_printf(out, " %d'%.*s'", box->fragments[i].type, STR_ARG(fragment_text(&box->fragments[i])));
        append_rect(out, box->fragments[i].rect);
    }
    g_string_append_c(out, '\n');
    for (struct box *child = box->first_child; child; child = child->next)
        append_box(out, child);
}

const char *shim_layout_dump(struct shim_layout *layout)
{
    shim_layout_update(layout);
    append_box(g_string_truncate(layout->dump, 0), layout_tree_root(layout->tree));
    return layout->dump->str;
}

const char *shim_layout_dump_from_scratch(struct shim_layout *layout)
{
    struct shim_layout *copy =
        adopt(as_document(node_clone(&layout->document->node, layout->document, true)), layout->media);
    g_string_assign(layout->scratch_dump, shim_layout_dump(copy));
    shim_layout_free(copy);
    return layout->scratch_dump->str;
}

const char *shim_layout_html(struct shim_layout *layout)
{
    html_serialize_children(g_string_truncate(layout->text, 0), &document_body(layout->document)->node,
                            &(struct html_serialize_options){ 0 });
    return layout->text->str;
}

static unsigned depth_of(const struct box *box)
{
    unsigned depth = 0;
    for (const struct box *child = box->first_child; child; child = child->next) {
        unsigned below = depth_of(child) + 1;
        depth = MAX(depth, below);
    }
    return depth;
}

unsigned shim_layout_depth(struct shim_layout *layout)
{
    shim_layout_update(layout);
    return depth_of(layout_tree_root(layout->tree));
}
