/* The Emulation domain. What it sets belongs to the tab, and outlasts the session that set it. */
#include "tab/devtools/devtools.h"
#include "tab/devtools/network.h"
#include "tab/web/page/page.h"

#include <math.h>

constexpr double MAX_SIDE = 1e7;

/* 0 or absent means the tab's own setting. */
static float setting(struct devtools_call *call, struct json params, const char *name, const char *config_name)
{
    double value = json_as_double(json_get(params, name), 0);
    if (!(value >= 0 && value <= MAX_SIDE))
        devtools_fail(call, "%s must be between 0 and %.0f", name, MAX_SIDE);
    else if (value == 0)
        value = json_as_double(json_get(call->session->config, config_name), 1);
    return value > 0 && value <= MAX_SIDE ? (float)value : NAN;
}

static void apply_metrics(struct devtools_call *call, struct json params, bool is_mobile)
{
    float width = setting(call, params, "width", "width"), height = setting(call, params, "height", "height");
    struct css_media media = call->page->media;
    media.pixel_ratio = setting(call, params, "deviceScaleFactor", "pixelRatio");
    bool has_screen = json_as_double(json_get(params, "screenWidth"), 0) != 0;
    media.screen_width = has_screen ? setting(call, params, "screenWidth", "width") : width;
    media.screen_height = has_screen ? setting(call, params, "screenHeight", "height") : height;
    if (isnan(width + height + media.pixel_ratio + media.screen_width + media.screen_height))
        return;
    const struct css_media *old = &call->page->media;
    if (media.pixel_ratio != old->pixel_ratio || media.screen_width != old->screen_width ||
        media.screen_height != old->screen_height)
        page_set_media(call->page, &media);
    display_set_size(call->page, width, height, is_mobile);
}

static void set_device_metrics(struct devtools_call *call)
{
    apply_metrics(call, call->params, json_as_bool(json_get(call->params, "mobile"), false));
}

static void clear_device_metrics(struct devtools_call *call)
{
    apply_metrics(call, JSON_ABSENT, json_as_bool(json_get(call->session->config, "touch"), false));
}

static void set_touch(struct devtools_call *call)
{
    struct css_media media = call->page->media;
    media.is_touch = json_as_bool(json_get(call->params, "enabled"), false);
    if (media.is_touch != call->page->media.is_touch)
        page_set_media(call->page, &media);
}

static void set_media(struct devtools_call *call)
{
    struct css_media media = call->page->media;
    const struct {
        const char *name, *value;
        bool *flag;
    } features[] = {
        { "prefers-color-scheme", "dark", &media.prefers_dark },
        { "prefers-reduced-motion", "reduce", &media.prefers_reduced_motion },
        { "prefers-contrast", "more", &media.prefers_more_contrast },
        { "forced-colors", "active", &media.has_forced_colors },
    };
    struct json given = json_get(call->params, "features");
    media.is_print = json_equals(json_get(call->params, "media"), "print");
    bool has_changed = media.is_print != call->page->media.is_print;
    for (size_t i = 0; i < G_N_ELEMENTS(features); i++) {
        bool is_on = false;
        for (struct json item = JSON_ABSENT; json_next_item(given, &item);)
            is_on |= json_equals(json_get(item, "name"), features[i].name) &&
                     json_equals(json_get(item, "value"), features[i].value);
        has_changed |= *features[i].flag != is_on;
        *features[i].flag = is_on;
    }
    if (has_changed)
        page_set_media(call->page, &media);
}

static uint32_t channel(struct json colour, const char *name)
{
    return (uint32_t)CLAMP(json_as_int(json_get(colour, name), 0), 0, 255);
}

static void set_backdrop(struct devtools_call *call)
{
    struct json colour = json_get(call->params, "color");
    uint32_t alpha = (uint32_t)lround(CLAMP(json_as_double(json_get(colour, "a"), 1), 0, 1) * 255);
    call->page->display.has_backdrop = json_kind(colour) == JSON_KIND_OBJECT;
    call->page->display.backdrop_argb =
        alpha << 24 | channel(colour, "r") << 16 | channel(colour, "g") << 8 | channel(colour, "b");
}

static void set_scripts_disabled(struct devtools_call *call)
{
    call->page->scripts_disabled = json_as_bool(json_get(call->params, "value"), false);
}

static const struct devtools_method methods[] = {
    { "setDeviceMetricsOverride", set_device_metrics },
    { "clearDeviceMetricsOverride", clear_device_metrics },
    { "setTouchEmulationEnabled", set_touch },
    { "setEmulatedMedia", set_media },
    { "setUserAgentOverride", network_set_user_agent },
    { "setDefaultBackgroundColorOverride", set_backdrop },
    { "setScriptExecutionDisabled", set_scripts_disabled },
    { "setFocusEmulationEnabled", devtools_accept }, /* every page has the focus */
    { 0 },
};

const struct devtools_domain devtools_emulation_domain = { "Emulation", methods };
