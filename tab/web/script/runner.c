/* https://html.spec.whatwg.org/multipage/scripting.html#script-processing-model */
#include "tab/web/script/runner.h"

#include "tab/net/decode.h"
#include "tab/trace/trace.h"
#include "tab/web/css/sheets.h"
#include "tab/web/dom/node.h"
#include "tab/web/events/event.h"
#include "tab/web/script/loader.h"
#include "tab/web/script/modules.h"

enum script_type { SCRIPT_DATA, SCRIPT_CLASSIC, SCRIPT_MODULE, SCRIPT_IMPORT_MAP };
enum script_turn { TURN_BLOCKING, TURN_DEFERRED, TURN_IN_ORDER, TURN_ASYNC, TURN_COUNT };

struct script {
    GList link;
    struct script_runner *runner;
    struct element *element;
    enum script_turn turn;
    bool is_external, is_ready, blocks_rendering;
    int64_t requested_us;
    char *url;
    int line;

    struct fetch *fetch;
    GBytes *source; /* of a classic script; NULL if it failed to load */
    struct module_load *module;
};

struct script_runner {
    struct window *window;
    GQueue waiting[TURN_COUNT];
    struct element *current;
    unsigned write_bans, render_blocks;
    GBytes *only_source;
    bool only_is_module;
};

static void script_free(struct script *script)
{
    fetch_cancel(script->fetch);
    module_load_free(script->module);
    g_clear_pointer(&script->source, g_bytes_unref);
    node_unref(&script->element->node);
    g_free(script->url);
    g_free(script);
}

static void stop_blocking_rendering(struct script *script)
{
    if (!script->blocks_rendering)
        return;
    script->blocks_rendering = false;
    script->runner->render_blocks--;
    window_request_frame(script->runner->window);
}

static void drop_all(GQueue *scripts)
{
    for (GList *link; (link = g_queue_pop_head_link(scripts));) {
        stop_blocking_rendering(link->data);
        script_free(link->data);
    }
}

/* https://html.spec.whatwg.org/multipage/scripting.html#execute-the-script-element */
static void execute(struct script *script)
{
    struct script_runner *runner = script->runner;
    struct window *window = runner->window;
    struct node *node = &script->element->node;
    stop_blocking_rendering(script);
    if (!window->frame || node->document != window->document)
        return;
    if (script->module ? module_load_failure(script->module) != NULL : !script->source) {
        js_fire_at_node(node, ATOM_error, 0);
        return;
    }
    bool bans_writes = script->is_external || script->module;
    struct element *outer = runner->current;
    runner->current = script->module || node->flags & NODE_IN_SHADOW_TREE ? NULL : script->element;
    runner->write_bans += bans_writes;
    if (script->module)
        module_load_run(script->module);
    else
        js_run_script(js_scope_context(window->global.scope, JS_MAIN_WORLD), str_from_bytes(script->source),
                      script->url, script->line);
    runner->write_bans -= bans_writes;
    runner->current = outer;
    if (script->is_external)
        js_fire_at_node(node, ATOM_load, 0);
}

static void take_turn(struct script *script)
{
    struct window *window = script->runner->window;
    g_queue_unlink(&script->runner->waiting[script->turn], &script->link);
    execute(script);
    if (script->turn >= TURN_IN_ORDER)
        window_undelay_load(window);
    script_free(script);
}

static struct script *first_ready(const struct script_runner *runner, enum script_turn turn)
{
    struct script *script = runner->waiting[turn].head ? runner->waiting[turn].head->data : NULL;
    bool awaits_sheets = turn <= TURN_DEFERRED && style_sheets_block_scripts(runner->window->sheets);
    return script && script->is_ready && !awaits_sheets ? script : NULL;
}

static void record_blocking(const struct script *script)
{
    const struct window *window = script->runner->window;
    bool blocks_parser = script->turn == TURN_BLOCKING;
    if (!script->is_external || !(blocks_parser || script->blocks_rendering) || window->frame_id != 0)
        return;
    bool blocks_rendering = script->blocks_rendering || (!window->has_rendered && !document_body(window->document));
    trace_record(&(struct trace_event){ TRACE_BLOCKING, script->requested_us, blocks_rendering ? "render" : "parser",
                                        "script", .url = script->url, .initiator = window->global.url->href.data });
}

static void on_ready(void *data)
{
    struct script *script = data;
    struct script_runner *runner = script->runner;
    script->is_ready = true;
    record_blocking(script);
    if (script->module && module_load_failure(script->module))
        web_warn_load_failed(runner->window->global.scope, "script", module_load_failure(script->module));
    if (script->turn == TURN_ASYNC) {
        take_turn(script);
    } else if (script->turn == TURN_IN_ORDER) {
        while ((script = first_ready(runner, TURN_IN_ORDER)))
            take_turn(script);
    } else {
        loader_continue(runner->window->loader);
    }
}

static void on_fetched(void *data, const struct fetch_result *result)
{
    struct script *script = data;
    struct window *window = script->runner->window;
    script->fetch = NULL;
    g_autofree char *failure = web_describe_failure(window->global.scope, script->url, result);
    if (failure) {
        web_warn_load_failed(window->global.scope, "script", failure);
    } else {
        const struct encoding *named = encoding_for_label(element_attr(script->element, ATOM_charset));
        script->source =
            fetch_result_text(result, named ? named : encoding_for_label(atom_str(window->document->encoding)));
    }
    on_ready(script);
}

static void fetch_script(struct script *script, const struct url *url, bool is_module)
{
    static const struct fetch_callbacks callbacks = { .on_end = on_fetched };
    struct web_global *global = &script->runner->window->global;
    struct str crossorigin = element_attr(script->element, ATOM_crossorigin);
    struct str integrity = element_attr(script->element, ATOM_integrity);
    if (is_module) {
        struct module_request request = { url, module_credentials(crossorigin), integrity };
        script->module = module_load_url(global->scope, &request, on_ready, script);
        return;
    }
    struct fetch_request request = {
        url,
        FETCH_FOR_SCRIPT,
        .integrity = integrity,
        .initiator_line = script->line,
        .referrer_policy = referrer_policy_parse(element_attr(script->element, ATOM_referrerpolicy)),
    };
    fetch_request_set_crossorigin(&request, crossorigin);
    script->line = 1;
    script->fetch = fetch_start(global->fetch, &request, &callbacks, script);
}

static enum script_type type_of(const struct element *element)
{
    struct str type = element_attr(element, ATOM_type), language = element_attr(element, ATOM_language);
    if (type.data ? type.length == 0 : language.length == 0)
        return SCRIPT_CLASSIC;
    g_autofree char *lower = str_dup_lower(type.data ? str_trim(type) : language);
    g_autofree char *essence = g_strconcat(type.data ? "" : "text/", lower, NULL);
    return mime_is_javascript(essence)         ? SCRIPT_CLASSIC
           : strcmp(essence, "module") == 0    ? SCRIPT_MODULE
           : strcmp(essence, "importmap") == 0 ? SCRIPT_IMPORT_MAP
                                               : SCRIPT_DATA;
}

static bool is_async(const struct element *element)
{
    return element_has_attr(element, ATOM_async) || !(element->flags & ELEMENT_NOT_FORCE_ASYNC);
}

static enum script_turn turn_of(const struct element *element, bool is_module)
{
    if (is_async(element))
        return TURN_ASYNC;
    if (!(element->flags & ELEMENT_PARSER_INSERTED))
        return TURN_IN_ORDER;
    return is_module || element_has_attr(element, ATOM_defer) ? TURN_DEFERRED : TURN_BLOCKING;
}

static void enqueue(struct script *script, enum script_turn turn)
{
    struct script_runner *runner = script->runner;
    script->turn = turn;
    script->link.data = script;
    g_queue_push_tail_link(&runner->waiting[turn], &script->link);
    if (turn >= TURN_IN_ORDER)
        window_delay_load(runner->window);
    script->blocks_rendering = str_has_token_nocase(element_attr(script->element, ATOM_blocking), "render") &&
                               !document_body(runner->window->document);
    runner->render_blocks += script->blocks_rendering;
}

static void drop_element(void *element)
{
    node_unref(element);
}

static void fire_error(void *element)
{
    js_fire_at_node(element, ATOM_error, 0);
    node_unref(element);
}

static void prepare_external(struct script *script, struct str source, enum script_type type)
{
    struct window *window = script->runner->window;
    g_autoptr(url_auto) url = source.length > 0 ? document_resolve_url(window->document, source) : NULL;
    if (!url || type == SCRIPT_IMPORT_MAP) {
        loop_post(window->global.page->loop,
                  &(struct task){ TASK_DOM, .label = "script error", .owner = window->global.scope, .run = fire_error,
                                  .drop = drop_element, .data = node_ref(&script->element->node) });
        script_free(script);
        return;
    }
    script->is_external = true;
    script->url = str_dup(url->href);
    script->requested_us = trace_begin();
    enqueue(script, turn_of(script->element, type == SCRIPT_MODULE));
    fetch_script(script, url, type == SCRIPT_MODULE);
}

static void prepare_inline(struct script *script, enum script_type type, bool is_written)
{
    struct window *window = script->runner->window;
    struct str text = str_from_bytes(script->source);
    script->url = str_dup(url_without_fragment(window->global.url));
    if (type == SCRIPT_MODULE) {
        enqueue(script, turn_of(script->element, true));
        script->module = module_load_inline(window->global.scope, text, script->url, script->line, on_ready, script);
    } else if (type == SCRIPT_IMPORT_MAP) {
        modules_add_import_map(window->global.scope, text, document_base_url(window->document));
        script_free(script);
    } else if (script->element->flags & ELEMENT_PARSER_INSERTED && !is_written &&
               style_sheets_block_scripts(window->sheets)) {
        script->is_ready = true;
        enqueue(script, TURN_BLOCKING);
    } else {
        execute(script);
        script_free(script);
    }
}

static GBytes *text_of(const struct element *element)
{
    GString *text = g_string_new(NULL);
    node_append_child_text(&element->node, text);
    return g_string_free_to_bytes(text);
}

static struct str source_attribute(const struct element *element)
{
    if (element->ns == ATOM_NS_HTML)
        return element_attr(element, ATOM_src);
    return element_has_attr(element, ATOM_href) ? element_attr(element, ATOM_href)
                                                : element_attr_ns(element, ATOM_NS_XLINK, ATOM_href);
}

/* https://html.spec.whatwg.org/multipage/scripting.html#prepare-the-script-element */
void script_runner_prepare(struct script_runner *runner, struct element *element, unsigned line, bool is_written)
{
    struct window *window = runner->window;
    if (element->flags & ELEMENT_ALREADY_STARTED)
        return;
    bool is_only = runner->only_source != NULL;
    struct str source = source_attribute(element);
    g_autoptr(GBytes) text = is_only ? g_steal_pointer(&runner->only_source) : source.data ? NULL : text_of(element);
    enum script_type type = is_only && runner->only_is_module ? SCRIPT_MODULE : type_of(element);
    if ((text && g_bytes_get_size(text) == 0) || !node_is_connected(&element->node) || type == SCRIPT_DATA) {
        /* It can still be given a source later, and is then like one that script made. */
        if (element->flags & ELEMENT_PARSER_INSERTED)
            element->flags &= ~(ELEMENT_PARSER_INSERTED | ELEMENT_NOT_FORCE_ASYNC);
        return;
    }
    element->flags |= ELEMENT_ALREADY_STARTED;
    if (window_showing(&element->node) != window || !window->document->scripting_enabled ||
        (type == SCRIPT_CLASSIC && element_has_attr(element, ATOM_nomodule)))
        return;
    struct script *script = g_new0(struct script, 1);
    script->runner = runner;
    script->element = (struct element *)node_ref(&element->node);
    script->line = (int)line;
    script->source = g_steal_pointer(&text);
    if (source.data)
        prepare_external(script, source, type);
    else
        prepare_inline(script, type, is_written);
}

bool script_runner_blocks_parser(const struct script_runner *runner)
{
    return runner->waiting[TURN_BLOCKING].length > 0;
}

bool script_runner_can_unblock(const struct script_runner *runner)
{
    return first_ready(runner, TURN_BLOCKING) != NULL;
}

void script_runner_run_blocking(struct script_runner *runner)
{
    if (runner->waiting[TURN_BLOCKING].head)
        take_turn(runner->waiting[TURN_BLOCKING].head->data);
}

bool script_runner_has_deferred(const struct script_runner *runner)
{
    return runner->waiting[TURN_DEFERRED].length > 0;
}

bool script_runner_run_deferred(struct script_runner *runner)
{
    struct script *script = first_ready(runner, TURN_DEFERRED);
    if (script)
        take_turn(script);
    return script != NULL;
}

void script_runner_forget_parser(struct script_runner *runner)
{
    drop_all(&runner->waiting[TURN_BLOCKING]);
    drop_all(&runner->waiting[TURN_DEFERRED]);
}

bool script_runner_blocks_rendering(const struct script_runner *runner)
{
    return runner->render_blocks > 0;
}

bool script_runner_ignores_writes(const struct script_runner *runner)
{
    return runner->write_bans > 0;
}

void script_runner_set_only_script(struct script_runner *runner, GBytes *source, bool is_module)
{
    runner->only_source = g_bytes_ref(source);
    runner->only_is_module = is_module;
}

static bool is_script(const struct element *element)
{
    return element->name == ATOM_script && (element->ns == ATOM_NS_HTML || element->ns == ATOM_NS_SVG);
}

static void on_inserted_or_filled(void *runner, struct element *element)
{
    if (is_script(element) && !(element->flags & ELEMENT_PARSER_INSERTED))
        script_runner_prepare(runner, element, 1, false);
}

static void on_attribute_changed(void *runner, const struct attribute_change *change)
{
    struct element *element = change->element;
    if (!is_script(element) || !change->value.data || change->old_value.data)
        return;
    if (change->name == ATOM_async)
        element->flags |= ELEMENT_NOT_FORCE_ASYNC;
    else if (change->name == ATOM_src && element->ns == ATOM_NS_HTML && node_is_connected(&element->node))
        on_inserted_or_filled(runner, element);
}

static const struct dom_observer observer = {
    .post_connection = on_inserted_or_filled,
    .post_children_changed = on_inserted_or_filled,
    .attribute_changed = on_attribute_changed,
};

struct script_runner *script_runner_new(struct window *window)
{
    struct script_runner *runner = g_new0(struct script_runner, 1);
    runner->window = window;
    document_add_observer(window->document, &observer, runner);
    return runner;
}

void script_runner_free(struct script_runner *runner)
{
    document_remove_observer(runner->window->document, &observer, runner);
    for (int turn = 0; turn < TURN_COUNT; turn++)
        drop_all(&runner->waiting[turn]);
    g_clear_pointer(&runner->only_source, g_bytes_unref);
    g_free(runner);
}

static JSValue get_current_script(struct js_call *call)
{
    const struct window *window = window_showing(call_node(call));
    return js_from_element(call->ctx, window ? window->scripts->current : NULL);
}

const struct js_member document_script_members[] = { { "currentScript", .get = get_current_script }, { 0 } };

static JSValue get_async(struct js_call *call)
{
    return JS_NewBool(call->ctx, is_async(call_element(call)));
}

static JSValue set_async(struct js_call *call)
{
    call_element(call)->flags |= ELEMENT_NOT_FORCE_ASYNC;
    element_toggle_attr(call_element(call), ATOM_async, call->args[0].boolean);
    return JS_UNDEFINED;
}

static JSValue supports(struct js_call *call)
{
    struct str type = call->args[0].text;
    return JS_NewBool(call->ctx, str_is(type, "classic") || str_is(type, "module") || str_is(type, "importmap"));
}

const struct js_member script_element_members[] = {
    { "async", .get = get_async, .set = set_async, .args = "b" },
    { "supports", .call = supports, .args = "s", .flags = JS_STATIC },
    { 0 },
};
