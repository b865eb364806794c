#include "tab/text/font.h"
#include "tab/web/dom/range.h"
#include "tab/web/events/event.h"
#include "tab/web/html/interfaces.h"
#include "tab/web/view/image_cache.h"
#include "tab/web/view/state.h"

struct view *view_of(const struct window *window)
{
    return window && window->frame ? js_scope_existing_state(window->global.scope, &web_view_module) : NULL;
}

JSRuntime *view_runtime(const struct view *view)
{
    return js_engine_runtime(view->window->global.scope->engine);
}

void view_post(struct view *view, const char *label, void (*run)(void *data), void *data)
{
    struct js_scope *scope = view->window->global.scope;
    loop_post(scope->loop, &(struct task){ TASK_DOM, .label = label, .owner = scope, .run = run, .data = data });
}

/* A task from another thread can arrive after its window has closed, so it goes by the window's id. */
struct errand {
    struct page *page;
    uint32_t window_id;
    void (*run)(void *view);
};

static void run_errand(void *data)
{
    g_autofree struct errand *errand = data;
    struct view *view = view_of(page_find_window(errand->page, errand->window_id));
    if (view)
        errand->run(view);
}

void view_post_from_layout(struct view *view, const char *label, void (*run)(void *view))
{
    struct errand errand = { view->window->global.page, view->window->id, run };
    struct task task = { TASK_CONTROL, .label = label, .run = run_errand, .drop = g_free,
                         .data = g_memdup2(&errand, sizeof errand) };
    loop_post_remote(errand.page->loop, &task);
}

struct window *call_window(const struct js_call *call)
{
    struct window *window = window_of(call->self ? ((struct js_object *)call->self)->scope : call->scope);
    return window && window->frame ? window : NULL;
}

struct box *current_box(const struct node *node)
{
    struct window *window = node_is_connected(node) ? window_showing(node) : NULL;
    if (!window)
        return NULL;
    window_update_layout(window);
    return node->box;
}

struct box *current_viewport(struct window *window)
{
    if (!window || !window->frame)
        return NULL;
    window_update_layout(window);
    return layout_tree_root(window->layout);
}

static struct image *style_image(struct document *document, const char *url)
{
    struct view *view = view_of(document->window);
    return view ? image_cache_peek(view, url) : NULL;
}

static bool natural_size(void *window, struct element *element, const char *url, struct natural_size *size)
{
    double density = 1;
    struct image *image = url ? style_image(element->node.document, url) : image_of_element(element, &density);
    if (image)
        *size = (struct natural_size){ image_size(image).width / density, image_size(image).height / density,
                                       image_size(image).ratio };
    return image;
}

static bool image_is_broken(void *window, struct element *element)
{
    return image_element_is_broken(element);
}

const struct layout_hooks view_layout_hooks = { natural_size, image_is_broken };

static struct layout_tree *frame_tree(struct element *element)
{
    struct frame *frame = frame_of_element(element);
    return frame ? frame->window->layout : NULL;
}

static bool prefers_dark(struct document *document)
{
    return css_engine_media(document->window->style)->prefers_dark;
}

const struct paint_hooks view_paint_hooks = { frame_tree, image_of_element, image_element_is_broken, style_image,
                                              prefers_dark };

struct css_font_units view_font_units(void *window, const struct css_font *font)
{
    const struct font_metrics *metrics = font_metrics(font_for_css(((struct window *)window)->fonts, font));
    return (struct css_font_units){ metrics->x_height, metrics->zero_width, metrics->cap_height, metrics->line_height };
}

bool view_has_content(struct window *window)
{
    return paint_is_contentful(window->layout, &view_paint_hooks);
}

void view_find_resources(struct window *window)
{
    struct view *view = view_of(window);
    if (!view)
        return;
    window_update_style(window);
    if (font_loader_has_faces(view))
        window_update_layout(window);
}

void view_run_resize_steps(struct window *window)
{
    struct view *view = view_of(window);
    if (!view)
        return;
    struct point before = view->size;
    /* An iframe's size is its box's, which the coming frame has yet to lay out. */
    if (window->frame->parent)
        window_update_layout(window->frame->parent->window);
    window_viewport(window, &view->size.x, &view->size.y);
    if (before.x != view->size.x || before.y != view->size.y) {
        image_elements_choose_again(view);
        bool had_size = before.x > 0 || before.y > 0; /* the first frame only notes it */
        if (had_size)
            js_fire(window, ATOM_resize, 0);
        if (had_size && view->visual_viewport)
            js_fire(view->visual_viewport, ATOM_resize, 0);
    }
}

void view_run_scroll_steps(struct window *window)
{
    if (view_of(window))
        scroll_fire_events(window);
}

static void view_init(struct js_scope *scope, void *state)
{
    struct view *view = state;
    view->window = window_of(scope);
    if (view->window->frame && !view->window->frame->parent)
        display_attach(view->window);
    document_add_observer(view->window->document, &image_element_observer, view);
}

static void view_fini(struct js_scope *scope, void *state)
{
    struct view *view = state;
    document_remove_observer(view->window->document, &image_element_observer, view);
    if (view->visual_viewport)
        js_unref(view_runtime(view), view->visual_viewport);
    display_detach(view->window);
    scroll_fini(view);
    observers_fini(&view->resize_observers);
    observers_fini(&view->intersection_observers);
    image_elements_fini(view);
    image_cache_fini(view);
    font_loader_fini(view);
}

static const struct js_interface *const interfaces[] = {
    &dom_rect_read_only_interface, &dom_rect_interface,
    &dom_rect_list_interface,      &screen_interface,
    &screen_orientation_interface, &visual_viewport_interface,
    &resize_observer_interface,    &resize_entry_interface,
    &resize_size_interface,        &intersection_observer_interface,
    &intersection_entry_interface, &observation_interface,
    &font_handle_interface,        NULL,
};

static const struct js_partial partials[] = {
    { &element_interface, geometry_element_members },
    { &element_interface, scroll_element_members },
    { &html_element_interface, geometry_html_members },
    { &html_image_element_interface, image_element_members },
    { &document_interface, geometry_scope_members },
    { &document_interface, scroll_document_members },
    { &document_interface, font_document_members },
    { &shadow_root_interface, geometry_scope_members },
    { &range_interface, geometry_range_members },
    { &svg_graphics_element_interface, svg_graphics_members },
    { &svg_geometry_element_interface, svg_shape_members },
    { &svg_svg_element_interface, svg_root_members },
    { &svg_text_content_element_interface, svg_text_members },
    { &window_interface, scroll_window_members },
    { &window_interface, screen_window_members },
    { 0 },
};

#define GEOMETRY "tab/web/view/geometry.js"
#define FONTS "tab/web/view/fonts.js"

static const struct js_member globals[] = {
    { "DOMPoint", .script = GEOMETRY },
    { "DOMPointReadOnly", .script = GEOMETRY },
    { "DOMMatrix", .script = GEOMETRY },
    { "DOMMatrixReadOnly", .script = GEOMETRY },
    { "WebKitCSSMatrix", .script = GEOMETRY },
    { "FontFace", .script = FONTS },
    { "FontFaceSet", .script = FONTS },
    { "FontFaceSetLoadEvent", .script = FONTS },
    { 0 },
};

const struct js_module web_view_module = {
    interfaces, partials, globals, sizeof(struct view), .is_eager = true, .init = view_init, .fini = view_fini,
};
