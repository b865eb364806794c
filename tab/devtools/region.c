/* The part of the Emulation domain that sets the locale and the time zone. */
#include "tab/devtools/devtools.h"
#include "tab/web/intl/module.h"
#include "tab/web/page/window.h"

#include <time.h>

struct region {
    char *locale;
    char *own_zone; /* what TZ was before any override, or NULL */
};

static void on_window_opened(void *data, struct window *window)
{
    intl_set_locale(window->global.scope, ((struct region *)data)->locale);
}

static const struct page_observer observer = { .window_opened = on_window_opened };

static void init(void *state, struct devtools_session *session)
{
    ((struct region *)state)->own_zone = g_strdup(g_getenv("TZ"));
    page_add_observer(session->page, &observer, state);
}

static void fini(void *state, struct devtools_session *session)
{
    page_remove_observer(session->page, &observer, state);
    g_free(((struct region *)state)->locale);
    g_free(((struct region *)state)->own_zone);
}

static void set_locale(struct devtools_call *call)
{
    struct region *region = call->state;
    g_autofree char *given = json_as_text(json_get(call->params, "locale"));
    char *locale = given && *given ? intl_language_tag(given) : NULL;
    if (given && *given && !locale) {
        devtools_fail(call, "Invalid locale name");
        return;
    }
    g_free(region->locale);
    region->locale = locale;
    for (struct frame *frame = call->page->main_frame; frame; frame = frame_following(frame))
        on_window_opened(region, frame->window);
}

static void set_time_zone(struct devtools_call *call)
{
    g_autofree char *zone = json_as_text(devtools_require(call, "timezoneId", JSON_KIND_STRING));
    if (!zone || (*zone && !intl_knows_time_zone(zone))) {
        devtools_fail(call, "Invalid timezone id");
        return;
    }
    /* Date asks the C library, so this is the one setting that both it and Intl follow. */
    const char *wanted = *zone ? zone : ((struct region *)call->state)->own_zone;
    if (wanted)
        g_setenv("TZ", wanted, TRUE);
    else
        g_unsetenv("TZ");
    tzset();
}

static const struct devtools_method methods[] = {
    { "setLocaleOverride", set_locale },
    { "setTimezoneOverride", set_time_zone },
    { 0 },
};

const struct devtools_domain devtools_region_domain = { "Emulation", methods, sizeof(struct region), init, fini };
