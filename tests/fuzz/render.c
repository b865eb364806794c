/* A page from markup to pixels: parsed, styled by its <style> elements, laid out, changed, laid out again and painted.
 */
#include "tab/css/engine.h"
#include "tab/css/sheet.h"
#include "tab/dom/document.h"
#include "tab/html/forms/control.h"
#include "tab/html/parser.h"
#include "tab/layout/layout.h"
#include "tab/paint/paint.h"
#include "tab/paint/raster.h"
#include "tab/text/font.h"
#include "tests/fuzz/fuzz.h"

static void on_style_changed(void *tree, struct element *element, enum css_change change)
{
    layout_tree_style_changed(*(struct layout_tree **)tree, element, change >= CSS_CHANGE_RELAYOUT);
}

static struct layout_tree *no_frame(struct element *frame)
{
    return NULL;
}

static struct image *no_element_image(struct element *element, double *density)
{
    return NULL;
}

static bool is_broken(struct element *element)
{
    return true;
}

static struct image *no_style_image(struct document *document, const char *url)
{
    return NULL;
}

static bool prefers_light(struct document *document)
{
    return false;
}

static void use_style_elements(struct css_engine *engine, struct node *root)
{
    g_autoptr(GPtrArray) sheets = g_ptr_array_new_with_free_func((GDestroyNotify)css_sheet_unref);
    for (struct element *element = node_first_element(root); element;
         element = node_following_element(&element->node, root)) {
        struct node *text = element->node.first_child;
        if (element->name == ATOM_style && text && node_is_text(text))
            g_ptr_array_add(sheets, css_sheet_new(node_data(text), (struct css_origin){ 0 }));
    }
    css_engine_set_sheets(engine, root, (struct css_sheet **)sheets->pdata, sheets->len);
}

static void remove_an_element(struct node *root, size_t index)
{
    struct element *element = node_first_element(root);
    while (element && index--)
        element = node_following_element(&element->node, root);
    if (element)
        node_remove(&element->node);
}

static void paint(struct layout_tree *tree)
{
    static const struct paint_hooks hooks = { no_frame, no_element_image, is_broken, no_style_image, prefers_light };
    paint_is_contentful(tree, &hooks);
    struct display_list *list = paint_document(tree, (struct rect){ 0, 0, 400, 300 }, &hooks);
    struct rasterizer *rasterizer = rasterizer_new();
    g_bytes_unref(rasterize(rasterizer, list, &(struct raster_options){ 0.125, 0xffffffff, IMAGE_PNG }, NULL));
    rasterizer_free(rasterizer);
    display_list_free(list);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const struct css_hooks css_hooks = { .style_changed = on_style_changed };
    static struct font_set *fonts;
    if (!fonts) {
        css_warm_up();
        fonts = font_set_new();
    }
    g_autoptr(GBytes) bytes = fuzz_exact_text(data, size);
    struct document *document = document_new(DOCUMENT_HTML, NULL);
    forms_observe_document(document);
    html_parse_document(document, fuzz_str(bytes), &(struct html_parser_options){ .declarative_shadow_roots = true });
    struct layout_tree *tree;
    struct css_engine *engine =
        css_engine_new(document, &(struct css_media){ 400, 300, 400, 300, 1 }, &css_hooks, &tree);
    tree = layout_tree_new(document, fonts, NULL, NULL);
    use_style_elements(engine, &document->node);
    css_engine_update(engine);
    layout_tree_update(tree, 800, 600);

    remove_an_element(&document->node, 3 + size % 29);
    css_engine_update(engine);
    layout_tree_update(tree, 400, 300);
    paint(tree);

    layout_tree_free(tree);
    css_engine_free(engine);
    node_unref(&document->node);
    return 0;
}
