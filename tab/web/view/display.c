/* https://drafts.csswg.org/css-viewport/#viewport-meta. Missing: zooming out further to fit wide content. */
#include "tab/web/view/display.h"

#include "tab/image/svg_values.h"
#include "tab/web/page/window.h"

#include <math.h>

enum { DESKTOP_PAGE_WIDTH = 980, MAX_PAGE_WIDTH = 10000 };

static float layout_width(const struct display *display, const char *content)
{
    double width = 0, scale = 0;
    g_autofree char *settings = g_strdelimit(g_strdup(content ? content : ""), ",;=", ' ');
    for (struct str rest = str_from(settings), name, value;
         str_next_token(&rest, &name) && str_next_token(&rest, &value);) {
        if (str_is_nocase(name, "width") && !svg_next_number(&value, &width))
            width = str_is_nocase(value, "device-width") ? display->width : 0;
        else if (str_is_nocase(name, "initial-scale"))
            svg_next_number(&value, &scale);
    }
    if (scale > 0)
        width = fmax(width, display->width / CLAMP(scale, 0.25, 5));
    return width > 0 ? (float)round(CLAMP(width, 1, MAX_PAGE_WIDTH)) : DESKTOP_PAGE_WIDTH;
}

static void set_viewport(struct page *page, float width, float height)
{
    struct css_media media = page->media;
    media.width = width;
    media.height = height;
    if (width != page->media.width || height != page->media.height)
        page_set_media(page, &media);
}

static void fit(struct page *page, const char *content)
{
    const struct display *display = &page->display;
    float width = layout_width(display, content);
    set_viewport(page, width, floorf(display->height * width / display->width));
}

static const char *viewport_content(const struct element *element)
{
    bool applies = element_is_html(element, ATOM_meta) && str_is_nocase(element_attr(element, ATOM_name), "viewport");
    return applies && node_is_connected(&element->node) ? element_attr(element, ATOM_content).data : NULL;
}

static void on_element(void *data, struct element *element)
{
    struct window *window = data;
    if (window->frame && window->global.page->display.is_mobile && viewport_content(element))
        fit(window->global.page, viewport_content(element));
}

static void on_attribute_changed(void *window, const struct attribute_change *change)
{
    on_element(window, change->element);
}

static const struct dom_observer observer = { .connected = on_element, .attribute_changed = on_attribute_changed };

void display_attach(struct window *window)
{
    if (!window->global.page->display.is_mobile)
        return;
    const struct node *root = &window->document->node;
    const char *content = NULL;
    for (struct node *node = root->first_child; node; node = node_following(node, root))
        content = viewport_content(as_element(node)) ? viewport_content(as_element(node)) : content;
    fit(window->global.page, content);
    display_detach(window);
    document_add_observer(window->document, &observer, window);
}

void display_detach(struct window *window)
{
    document_remove_observer(window->document, &observer, window);
}

void display_set_size(struct page *page, float width, float height, bool is_mobile)
{
    page->display.is_mobile = is_mobile;
    page->display.width = width;
    page->display.height = height;
    if (is_mobile)
        display_attach(page->main_frame->window);
    else
        set_viewport(page, width, height);
}

double display_zoom(const struct page *page)
{
    return page->display.is_mobile ? page->display.width / page->media.width : 1;
}
