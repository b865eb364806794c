/* The Page domain's pictures and measurements. */
#include "tab/devtools/devtools.h"
#include "tab/paint/raster.h"
#include "tab/web/page/window.h"
#include "tab/web/view/view.h"

#include <math.h>

enum { DEFAULT_QUALITY = 80 };

/* Shared with the render thread, which may still be drawing when the session ends. */
struct studio {
    struct rasterizer *rasterizer;
};

struct screenshots {
    struct studio *studio;
};

struct shot {
    struct devtools_call *call;
    struct studio *studio;
    struct raster_options options;
    struct rect area;
    bool has_clip, is_whole_page;
    struct display_list *list;
    GError *error;
};

static void studio_clear(void *studio)
{
    rasterizer_free(((struct studio *)studio)->rasterizer);
}

static void fini(void *state, struct devtools_session *session)
{
    struct screenshots *screenshots = state;
    if (screenshots->studio)
        g_atomic_rc_box_release_full(screenshots->studio, studio_clear);
}

static struct rect visible_area(struct box *viewport)
{
    struct point scroll = box_scroll_offset(viewport);
    return (struct rect){ scroll.x, scroll.y, viewport->rect.width, viewport->rect.height };
}

static struct rect content_area(struct box *viewport)
{
    struct rect area = box_scrollable_rect(viewport);
    return (struct rect){ area.x, area.y, round(area.width), round(area.height) };
}

static void build(void *data)
{
    struct shot *shot = data;
    const struct page *page = shot->call->page;
    struct layout_tree *tree = page->main_frame->window->layout;
    if (!shot->has_clip)
        shot->area = shot->is_whole_page ? content_area(layout_tree_root(tree)) : visible_area(layout_tree_root(tree));
    if (!shot->has_clip && !shot->is_whole_page && page->display.is_mobile)
        shot->area.height = page->display.height / display_zoom(page); /* the layout's was rounded */
    if (raster_check_size(shot->area.width, shot->area.height, shot->options.scale, &shot->error))
        shot->list = paint_document(tree, shot->area, &view_paint_hooks);
}

static void present(void *data)
{
    g_autofree struct shot *shot = data;
    g_autoptr(GBytes) file =
        shot->list ? rasterize(shot->studio->rasterizer, shot->list, &shot->options, &shot->error) : NULL;
    if (file)
        json_put_base64(shot->call->result, "data", str_from_bytes(file));
    else
        devtools_fail_with(shot->call, shot->error);
    devtools_finish(shot->call);
    g_clear_error(&shot->error);
    display_list_free(shot->list);
    g_atomic_rc_box_release_full(shot->studio, studio_clear);
}

static bool read_format(struct devtools_call *call, struct raster_options *options)
{
    struct json format = json_get(call->params, "format");
    options->format = json_equals(format, "jpeg") ? IMAGE_JPEG : json_equals(format, "webp") ? IMAGE_WEBP : IMAGE_PNG;
    int64_t quality = json_as_int(json_get(call->params, "quality"), DEFAULT_QUALITY);
    options->quality = quality >= 0 && quality <= 100 ? (int)quality : DEFAULT_QUALITY;
    bool is_known = options->format != IMAGE_PNG || !format.data || json_equals(format, "png");
    if (!is_known)
        devtools_fail(call, "Invalid image format");
    return is_known;
}

static void read_clip(struct json clip, struct shot *shot)
{
    shot->has_clip = true;
    shot->area =
        (struct rect){ json_as_double(json_get(clip, "x"), 0), json_as_double(json_get(clip, "y"), 0),
                       json_as_double(json_get(clip, "width"), 0), json_as_double(json_get(clip, "height"), 0) };
    shot->options.scale *= fmax(json_as_double(json_get(clip, "scale"), 1), 0);
}

static void capture_screenshot(struct devtools_call *call)
{
    struct screenshots *screenshots = call->state;
    const struct page *page = call->page;
    struct shot shot = {
        .call = call,
        .options = { page->media.pixel_ratio, page->display.has_backdrop ? page->display.backdrop_argb : 0xffffffff },
        .is_whole_page = json_as_bool(json_get(call->params, "captureBeyondViewport"), false),
    };
    if (!read_format(call, &shot.options))
        return;
    struct json clip = json_get(call->params, "clip");
    if (json_kind(clip) == JSON_KIND_OBJECT)
        read_clip(clip, &shot);
    else
        shot.options.scale *= display_zoom(page);
    if (!screenshots->studio) {
        screenshots->studio = g_atomic_rc_box_new0(struct studio);
        screenshots->studio->rasterizer = rasterizer_new();
    }
    shot.studio = g_atomic_rc_box_acquire(screenshots->studio);
    devtools_defer(call);
    page_capture(call->page, build, present, g_memdup2(&shot, sizeof shot));
}

static void put_viewport(GString *out, const char *key, struct rect area, double zoom)
{
    json_open_object(out, key);
    json_put_double(out, "pageX", area.x);
    json_put_double(out, "pageY", area.y);
    json_put_double(out, "clientWidth", area.width);
    json_put_double(out, "clientHeight", area.height);
    if (zoom > 0) {
        json_put_int(out, "offsetX", 0);
        json_put_int(out, "offsetY", 0);
        json_put_double(out, "scale", zoom);
        json_put_int(out, "zoom", 1);
    }
    json_close_object(out);
}

static void put_content_size(GString *out, const char *key, struct rect area)
{
    json_open_object(out, key);
    json_put_int(out, "x", 0);
    json_put_int(out, "y", 0);
    json_put_double(out, "width", area.width);
    json_put_double(out, "height", area.height);
    json_close_object(out);
}

static void get_layout_metrics(struct devtools_call *call)
{
    struct window *window = call->page->main_frame->window;
    window_update_layout(window);
    struct box *viewport = layout_tree_root(window->layout);
    for (int css = 0; css < 2; css++) {
        put_viewport(call->result, css ? "cssLayoutViewport" : "layoutViewport", visible_area(viewport), 0);
        put_viewport(call->result, css ? "cssVisualViewport" : "visualViewport", visible_area(viewport),
                     display_zoom(call->page));
        put_content_size(call->result, css ? "cssContentSize" : "contentSize", content_area(viewport));
    }
}

static const struct devtools_method methods[] = {
    { "captureScreenshot", capture_screenshot },
    { "getLayoutMetrics", get_layout_metrics },
    { 0 },
};

const struct devtools_domain devtools_screenshot_domain = { "Page", methods, sizeof(struct screenshots), .fini = fini };
