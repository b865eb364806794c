#include "tab/web/script/preloading.h"

#include "tab/css/engine.h"
#include "tab/web/page/window.h"
#include "tab/web/script/modules.h"

static void on_found(void *data, const struct html_preload *preload)
{
    static const enum fetch_destination destinations[] = {
        [HTML_PRELOAD_SCRIPT] = FETCH_FOR_SCRIPT,
        [HTML_PRELOAD_MODULE] = FETCH_FOR_SCRIPT,
        [HTML_PRELOAD_STYLE_SHEET] = FETCH_FOR_STYLE,
        [HTML_PRELOAD_IMAGE] = FETCH_FOR_IMAGE,
    };
    struct window *window = data;
    g_autoptr(url_auto) base = preload->base.data ? url_parse(preload->base, window->global.url) : NULL;
    g_autoptr(url_auto) url = url_parse(preload->url, base ? base : document_base_url(window->document));
    if (!url || !url_is_http(url) || preload->kind == HTML_PRELOAD_LINK ||
        (preload->media.data && !css_media_matches(css_engine_media(window->style), preload->media)))
        return;
    struct fetch_request request = { url, destinations[preload->kind] };
    fetch_request_set_crossorigin(&request, preload->crossorigin);
    if (preload->kind == HTML_PRELOAD_MODULE)
        module_prefetch(window->global.scope,
                        &(struct module_request){ url, module_credentials(preload->crossorigin) });
    else
        fetch_preload(window->global.fetch, &request);
}

struct html_preload_scanner *preloading_start(struct window *window)
{
    return html_preload_scanner_new(on_found, window);
}
