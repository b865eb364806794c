/* The sizes of the window and the screen: https://drafts.csswg.org/cssom-view/#extensions-to-the-window-interface */
#include "tab/web/view/state.h"

enum figure {
    ZERO,
    WIDTH,
    HEIGHT,
    OUTER_WIDTH,
    OUTER_HEIGHT,
    SCREEN_WIDTH,
    SCREEN_HEIGHT,
    PIXEL_RATIO,
    SCROLL_X,
    SCROLL_Y,
    SCALE,
    DEPTH
};

static double figure_of(struct window *window, enum figure figure)
{
    const struct css_media *media = &window->global.page->media;
    struct point size = { 0, 0 }, scroll = { 0, 0 };
    if (figure == SCROLL_X || figure == SCROLL_Y)
        scroll = box_scroll_offset(current_viewport(window));
    if (window->frame->parent)
        window_update_layout(window->frame->parent->window);
    window_viewport(window, &size.x, &size.y);
    const double figures[] = {
        [WIDTH] = size.x,
        [HEIGHT] = size.y,
        [OUTER_WIDTH] = media->width,
        [OUTER_HEIGHT] = media->height,
        [SCREEN_WIDTH] = media->screen_width,
        [SCREEN_HEIGHT] = media->screen_height,
        [PIXEL_RATIO] = media->pixel_ratio,
        [SCROLL_X] = scroll.x,
        [SCROLL_Y] = scroll.y,
        [SCALE] = window->frame->parent ? 1 : display_zoom(window->global.page),
        [DEPTH] = 24,
    };
    return figures[figure];
}

static JSValue get_number(struct js_call *call)
{
    struct window *window = call_window(call);
    return JS_NewNumber(call->ctx, window ? figure_of(window, call->magic) : 0);
}

static JSValue get_pixels(struct js_call *call)
{
    struct window *window = call_window(call);
    return js_from_pixels(call->ctx, window ? figure_of(window, call->magic) : 0);
}

static JSValue get_object(struct js_call *call)
{
    return js_return(call->ctx, js_object_new(call->ctx, call->member->data));
}

static JSValue get_orientation_type(struct js_call *call)
{
    struct window *window = call_window(call);
    bool is_tall = window && figure_of(window, SCREEN_HEIGHT) > figure_of(window, SCREEN_WIDTH);
    return js_from_text(call->ctx, is_tall ? "portrait-primary" : "landscape-primary");
}

static const struct js_member orientation_members[] = {
    { "type", get_orientation_type },
    { "angle", get_number, .magic = ZERO },
    JS_HANDLER("onchange"),
    { 0 },
};

const struct js_interface screen_orientation_interface = { "ScreenOrientation", &event_target_interface,
                                                           orientation_members };

static const struct js_member screen_members[] = {
    { "width", get_pixels, .magic = SCREEN_WIDTH },
    { "height", get_pixels, .magic = SCREEN_HEIGHT },
    { "availWidth", get_pixels, .magic = SCREEN_WIDTH },
    { "availHeight", get_pixels, .magic = SCREEN_HEIGHT },
    { "availLeft", get_pixels, .magic = ZERO },
    { "availTop", get_pixels, .magic = ZERO },
    { "colorDepth", get_pixels, .magic = DEPTH },
    { "pixelDepth", get_pixels, .magic = DEPTH },
    { "orientation", get_object, .flags = JS_CACHED, .data = &screen_orientation_interface },
    { 0 },
};

const struct js_interface screen_interface = { "Screen", &event_target_interface, screen_members };

static const struct js_member visual_viewport_members[] = {
    { "offsetLeft", get_number, .magic = ZERO },
    { "offsetTop", get_number, .magic = ZERO },
    { "pageLeft", get_number, .magic = SCROLL_X },
    { "pageTop", get_number, .magic = SCROLL_Y },
    { "width", get_number, .magic = WIDTH },
    { "height", get_number, .magic = HEIGHT },
    { "scale", get_number, .magic = SCALE },
    JS_HANDLER("onresize"),
    JS_HANDLER("onscroll"),
    { 0 },
};

const struct js_interface visual_viewport_interface = { "VisualViewport", &event_target_interface,
                                                        visual_viewport_members };

/* The view keeps it, to tell it of a resize. */
static JSValue get_visual_viewport(struct js_call *call)
{
    struct view *view = view_of(call_window(call));
    if (view && !view->visual_viewport)
        view->visual_viewport =
            js_object_new(js_scope_context(view->window->global.scope, JS_MAIN_WORLD), &visual_viewport_interface);
    return js_wrap(call->ctx, view ? view->visual_viewport : NULL);
}

const struct js_member screen_window_members[] = {
    { "innerWidth", get_pixels, .magic = WIDTH },
    { "innerHeight", get_pixels, .magic = HEIGHT },
    { "outerWidth", get_pixels, .magic = OUTER_WIDTH },
    { "outerHeight", get_pixels, .magic = OUTER_HEIGHT },
    { "screenX", get_pixels, .magic = ZERO },
    { "screenY", get_pixels, .magic = ZERO },
    { "screenLeft", get_pixels, .magic = ZERO },
    { "screenTop", get_pixels, .magic = ZERO },
    { "devicePixelRatio", get_number, .magic = PIXEL_RATIO },
    { "screen", get_object, .flags = JS_CACHED, .data = &screen_interface },
    { "visualViewport", get_visual_viewport },
    { 0 },
};
