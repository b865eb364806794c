/* What <meta> and <link> ask of the page: a refresh, a referrer policy, a preload. */
#include "tab/web/page/private.h"
#include "tab/web/script/modules.h"

struct refresh {
    struct window *window;
    struct url *url;
};

static void free_refresh(void *data)
{
    url_unref(((struct refresh *)data)->url);
    g_free(data);
}

static void run_refresh(void *data)
{
    struct refresh *refresh = data;
    struct window *window = refresh->window;
    frame_navigate(window->frame, &(struct navigation_request){ refresh->url, window, "metaTagRefresh", true });
    free_refresh(refresh);
}

static struct str refresh_address(struct str rest)
{
    rest = str_trim(rest);
    if (str_has_prefix(rest, ";") || str_has_prefix(rest, ","))
        rest = str_trim(str_slice(rest, 1, rest.length));
    struct str after = str_has_prefix_nocase(rest, "url") ? str_trim(str_slice(rest, 3, rest.length)) : STR("");
    if (str_has_prefix(after, "="))
        rest = str_trim(str_slice(after, 1, after.length));
    if (!str_has_prefix(rest, "'") && !str_has_prefix(rest, "\""))
        return rest;
    struct str quoted = str_slice(rest, 1, rest.length), address;
    str_split(&quoted, rest.data[0], &address);
    return address;
}

/* https://html.spec.whatwg.org/multipage/semantics.html#shared-declarative-refresh-steps */
void window_refresh_by(struct window *window, struct str instruction)
{
    instruction = str_trim(instruction);
    size_t digits = 0;
    while (digits < instruction.length &&
           (g_ascii_isdigit(instruction.data[digits]) || instruction.data[digits] == '.'))
        digits++;
    if (digits == 0 || !frame_allows(window->frame, "allow-scripts"))
        return;
    struct str address = refresh_address(str_slice(instruction, digits, instruction.length));
    struct refresh refresh = { window, document_resolve_url(window->document, address) };
    if (!refresh.url || refresh.url->kind == URL_JAVASCRIPT) {
        url_unref(refresh.url);
        return;
    }
    struct loop *loop = window->global.page->loop;
    int64_t delay_s = MIN(g_ascii_strtoll(instruction.data, NULL, 10), INT32_MAX);
    /* A page that only reloads itself now and then is as good as idle. */
    loop_post(loop,
              &(struct task){ TASK_NAVIGATION, .label = "refresh", .owner = window->global.scope, .run = run_refresh,
                              .drop = free_refresh, .data = g_memdup2(&refresh, sizeof refresh),
                              .due_us = clock_now_us(loop_clock(loop)) + delay_s * G_USEC_PER_SEC,
                              .weak = address.length == 0 });
}

struct hint {
    GList link;
    GQueue *list;
    struct node *element;
    struct fetch *fetch;
    struct module_load *load;
};

static void hint_free(struct hint *hint)
{
    g_queue_unlink(hint->list, &hint->link);
    node_unref(hint->element);
    g_free(hint);
}

static void finish_hint(struct hint *hint, bool succeeded)
{
    g_autoptr(node_t) element = node_ref(hint->element);
    hint_free(hint);
    js_fire_at_node(element, succeeded ? ATOM_load : ATOM_error, 0);
}

static void on_preloaded(void *hint, const struct fetch_result *result)
{
    finish_hint(hint, !result->error && fetch_response_ok(result->response));
}

static void on_module_preloaded(void *data)
{
    struct hint *hint = data;
    bool succeeded = !module_load_failure(hint->load);
    module_load_free(hint->load);
    finish_hint(hint, succeeded);
}

void hints_cancel(struct window_values *values)
{
    for (struct hint *hint; (hint = g_queue_peek_head(&values->hints)); hint_free(hint)) {
        fetch_cancel(hint->fetch);
        module_load_free(hint->load);
    }
}

static void preload(struct window *window, struct element *link, bool is_module)
{
    static const struct fetch_callbacks callbacks = { .on_end = on_preloaded };
    struct str href = element_attr(link, ATOM_href), as = element_attr(link, ATOM_as);
    g_autoptr(url_auto) url = href.length > 0 ? document_resolve_url(window->document, href) : NULL;
    if (!url)
        return;
    struct fetch_request request = {
        url,
        str_is_nocase(as, "script")  ? FETCH_FOR_SCRIPT
        : str_is_nocase(as, "style") ? FETCH_FOR_STYLE
        : str_is_nocase(as, "image") ? FETCH_FOR_IMAGE
        : str_is_nocase(as, "font")  ? FETCH_FOR_FONT
                                     : FETCH_FOR_FETCH,
    };
    fetch_request_set_crossorigin(&request, element_attr(link, ATOM_crossorigin));
    /* Without a listener, the response can wait for the request that it was meant for. */
    if (!is_module && !(link->node.binding && js_target_has_listeners(link->node.binding))) {
        fetch_preload(window->global.fetch, &request);
        return;
    }
    struct window_values *values = js_scope_state(window->global.scope, &web_page_module);
    struct hint *hint = g_new(struct hint, 1);
    *hint = (struct hint){ { .data = hint }, &values->hints, node_ref(&link->node) };
    g_queue_push_tail_link(hint->list, &hint->link);
    if (is_module)
        hint->load = module_load_url(window->global.scope, &(struct module_request){ url }, on_module_preloaded, hint);
    else
        hint->fetch = fetch_start(window->global.fetch, &request, &callbacks, hint);
}

void hint_connected(struct element *element)
{
    struct window *window = window_showing(&element->node);
    if (!window || !node_is_connected(&element->node))
        return;
    struct str rel = element_attr(element, ATOM_rel), content = element_attr(element, ATOM_content);
    if (element->name == ATOM_link) {
        if (str_has_token_nocase(rel, "preload") || str_has_token_nocase(rel, "modulepreload"))
            preload(window, element, str_has_token_nocase(rel, "modulepreload"));
    } else if (str_is_nocase(element_attr(element, ATOM_http_equiv), "refresh")) {
        window_refresh_by(window, content);
    } else if (str_is_nocase(element_attr(element, ATOM_name), "referrer") && referrer_policy_parse(content)) {
        window_set_referrer_policy(window, referrer_policy_parse(content));
    }
}
