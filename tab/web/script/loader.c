#include "tab/web/script/loader.h"

#include "tab/html/parser.h"
#include "tab/html/xml_parser.h"
#include "tab/web/css/sheets.h"
#include "tab/web/dom/node.h"
#include "tab/web/page/private.h"
#include "tab/web/script/decoding.h"
#include "tab/web/script/preloading.h"
#include "tab/web/script/runner.h"
#include "tab/web/view/view.h"

/* About 10 ms of parsing, after which other tasks and frames get a turn. */
enum { TOKENS_PER_TASK = 20000 };

enum stage { STAGE_WAITING, STAGE_PARSING, STAGE_DEFERRED_SCRIPTS, STAGE_SUBRESOURCES, STAGE_DONE };

struct document_loader {
    struct window *window;
    enum stage stage;
    unsigned generation; /* changes when document.open() starts again, which script may do at any step */
    bool is_continuing, is_posted, is_script_made;
    unsigned script_nesting;

    struct html_parser *parser;
    struct html_preload_scanner *scanner;
    GString *xml; /* in place of a parser: it is parsed whole */

    void *source;
    void (*release_source)(void *source);
    struct markup_decoder decoder;
    bool takes_bytes;
    int64_t bytes_left; /* negative if unknown */
};

struct document_loader *loader_new(struct window *window)
{
    struct document_loader *loader = g_new0(struct document_loader, 1);
    loader->window = window;
    return loader;
}

static int64_t now_us(const struct window *window)
{
    return clock_now_us(loop_clock(window->global.page->loop));
}

static void drop_parser(struct document_loader *loader)
{
    loader->window->document->parser = NULL;
    loader->takes_bytes = false;
    g_clear_pointer(&loader->parser, html_parser_free);
    g_clear_pointer(&loader->scanner, html_preload_scanner_free);
    markup_decoder_fini(&loader->decoder);
    if (loader->xml)
        g_string_free(g_steal_pointer(&loader->xml), true);
}

static void release_source(struct document_loader *loader)
{
    if (loader->source)
        loader->release_source(g_steal_pointer(&loader->source));
}

void loader_free(struct document_loader *loader)
{
    drop_parser(loader);
    release_source(loader);
    g_free(loader);
}

void loader_abort(struct document_loader *loader)
{
    loader->generation++;
    loader->stage = STAGE_DONE;
    drop_parser(loader);
}

static void start_parser(struct document_loader *loader)
{
    struct document *document = loader->window->document;
    struct html_parser_options options = { document->scripting_enabled, .declarative_shadow_roots = true,
                                           .is_srcdoc = str_is(document->url->href, "about:srcdoc") };
    document->parser = loader->parser = html_parser_new(document, &options);
    loader->stage = STAGE_PARSING;
}

static void append_markup(struct document_loader *loader, struct str text)
{
    if (loader->xml) {
        str_append(loader->xml, text);
        return;
    }
    html_parser_append(loader->parser, text);
    if (loader->scanner)
        html_preload_scanner_feed(loader->scanner, text);
}

static bool is_plain_text(const char *type)
{
    return (g_str_has_prefix(type, "text/") && strcmp(type, "text/html") != 0 && !mime_is_xml(type)) ||
           mime_is_json(type) || mime_is_javascript(type);
}

static bool is_bitmap(const char *type)
{
    return g_str_has_prefix(type, "image/") && !mime_is_xml(type);
}

bool loader_can_show(const char *type)
{
    return !*type || strcmp(type, "text/html") == 0 || mime_is_xml(type) || is_plain_text(type) || is_bitmap(type);
}

static const struct encoding *fallback_encoding(const struct window *window, const char *type)
{
    const struct url *url = window->global.url;
    g_autofree char *shown = net_display_url(window->global.net, url->href.data);
    /* As in Chromium, only a server's silence means the legacy default. */
    bool is_from_server = url_is_http(url) && str_is(url->href, shown);
    return is_from_server && !mime_is_xml(type) && !mime_is_json(type) ? encoding_windows1252 : encoding_utf8;
}

void loader_begin(struct document_loader *loader, const struct fetch_response *response, void *source,
                  void (*release)(void *source))
{
    const char *type = response->mime_type, *length = headers_get(&response->headers, "Content-Length");
    loader->source = source;
    loader->release_source = release;
    if (loader->stage != STAGE_WAITING)
        return;
    if (is_bitmap(type)) {
        g_autofree char *markup =
            g_markup_printf_escaped("<body style=\"margin: 0\"><img src=\"%s\">", response->url->href.data);
        loader_show_markup(loader, str_from(markup));
        return;
    }
    loader->takes_bytes = true;
    loader->bytes_left =
        length && !headers_get(&response->headers, "Content-Encoding") ? strtoll(length, NULL, 10) : -1;
    markup_decoder_init(&loader->decoder, response->encoding, fallback_encoding(loader->window, type),
                        is_plain_text(type));
    if (mime_is_xml(type))
        loader->xml = g_string_new(NULL);
    else
        start_parser(loader);
    if (is_plain_text(type))
        append_markup(loader, STR("<pre style=\"word-wrap: break-word; white-space: pre-wrap;\">\n"));
}

static void parse_xml(struct document_loader *loader)
{
    g_autoptr(GString) text = g_steal_pointer(&loader->xml);
    g_autoptr(GError) error = NULL;
    struct document *document = loader->window->document;
    if (!xml_parse_document(document, str_from_gstring(text), &error))
        xml_report_error(document, error);
    if (loader->stage == STAGE_WAITING)
        loader->stage = STAGE_PARSING;
}

static void take_bytes(struct document_loader *loader, struct str bytes, bool is_last)
{
    if (!loader->takes_bytes)
        return;
    g_autoptr(GString) text = g_string_sized_new(bytes.length);
    markup_decoder_write(&loader->decoder, bytes, is_last, text);
    loader->window->document->encoding = atom_from(encoding_name(loader->decoder.encoding));
    append_markup(loader, str_from_gstring(text));
    loader->takes_bytes = !is_last;
    loader->window->response_end_us = is_last ? now_us(loader->window) : 0;
    if (is_last && loader->xml)
        parse_xml(loader);
    else if (is_last)
        html_parser_end_input(loader->parser);
    loader_continue_later(loader);
}

void loader_write(struct document_loader *loader, struct str bytes)
{
    /* Knowing the end with the last bytes lets a small page load in one task, with no timer in between. */
    loader->bytes_left -= (int64_t)bytes.length;
    take_bytes(loader, bytes, loader->bytes_left == 0);
}

void loader_end(struct document_loader *loader)
{
    take_bytes(loader, STR(""), true);
    release_source(loader);
}

void loader_show_markup(struct document_loader *loader, struct str text)
{
    if (loader->stage != STAGE_WAITING)
        return;
    start_parser(loader);
    append_markup(loader, text);
    html_parser_end_input(loader->parser);
    loader_continue_later(loader);
}

void loader_fill_blank(struct document_loader *loader)
{
    struct document *document = loader->window->document;
    html_parse_document(document, STR(""), &(struct html_parser_options){ 0 });
    document->ready_state = READY_STATE_COMPLETE;
    loader->stage = STAGE_DONE;
}

bool loader_blocks_rendering(const struct document_loader *loader)
{
    const struct window *window = loader->window;
    if (window->has_rendered)
        return false;
    return loader->stage == STAGE_WAITING || (loader->parser && !document_body(window->document)) ||
           script_runner_blocks_rendering(window->scripts);
}

/* Lets observers see what has been parsed. False if they took the parser away. */
static bool checkpoint(struct document_loader *loader)
{
    unsigned generation = loader->generation;
    if (js_stack_is_empty(loader->window->global.page->engine))
        js_run_microtasks(loader->window->global.page->engine);
    return generation == loader->generation;
}

/* Runs the script that the parser stopped at, or the one that it has waited for. False if it lost its parser. */
static bool run_script(struct document_loader *loader, bool is_awaited)
{
    struct window *window = loader->window;
    unsigned generation = loader->generation;
    struct html_parser_script script =
        is_awaited ? (struct html_parser_script){ 0 } : html_parser_script(loader->parser);
    g_autoptr(node_t) guard = node_ref((struct node *)script.element);
    if (!checkpoint(loader))
        return false;
    html_parser_push_insertion_point(loader->parser);
    bool is_written = loader->script_nesting++ > 0;
    if (is_awaited)
        script_runner_run_blocking(window->scripts);
    else
        script_runner_prepare(window->scripts, script.element, script.line, is_written);
    loader->script_nesting--;
    if (generation == loader->generation)
        html_parser_pop_insertion_point(loader->parser);
    return generation == loader->generation;
}

static void scan_ahead(struct document_loader *loader)
{
    if (loader->scanner)
        return;
    loader->scanner = preloading_start(loader->window);
    html_preload_scanner_feed(loader->scanner, html_parser_unread_input(loader->parser));
}

/* If nothing waits for the end, a task for it would only multiply the schedules that `races` must try. */
static bool end_needs_task(const struct window *window)
{
    static const atom events[] = { ATOM_readystatechange, ATOM_DOMContentLoaded, ATOM_load, ATOM_pageshow };
    bool is_awaited = script_runner_has_deferred(window->scripts);
    for (size_t i = 0; i < G_N_ELEMENTS(events); i++)
        is_awaited |= js_anyone_listens(window->global.scope, events[i]);
    return is_awaited || !loop_is_repeatable(window->global.page->loop);
}

/* True once the parser has reached the end. As in Chromium, what a script has queued gets a turn before the end, and
 * also before the parser goes on if it had to wait for that script. */
static bool parse(struct document_loader *loader, size_t budget)
{
    bool has_run_script = false;
    struct script_runner *scripts = loader->window->scripts;
    unsigned generation = loader->generation;
    while (loader->parser) {
        if (style_sheets_block_parser(loader->window->sheets)) {
            scan_ahead(loader);
            return false;
        }
        if (script_runner_blocks_parser(scripts)) {
            if (loader->script_nesting > 0 || !script_runner_can_unblock(scripts)) {
                scan_ahead(loader);
                return false;
            }
            if (run_script(loader, true))
                loader_continue_later(loader);
            return false;
        }
        enum html_parser_stop stop = html_parser_run(loader->parser, budget);
        if (generation != loader->generation || (stop == HTML_PARSER_SCRIPT && !run_script(loader, false)))
            return false;
        has_run_script |= stop == HTML_PARSER_SCRIPT;
        if (stop == HTML_PARSER_DONE && !(has_run_script && end_needs_task(loader->window)))
            return true;
        if (stop == HTML_PARSER_BUDGET || stop == HTML_PARSER_DONE)
            loader_continue_later(loader);
        if (stop != HTML_PARSER_SCRIPT && stop != HTML_PARSER_INTERRUPTED)
            return false;
    }
    return true;
}

static void set_ready_state(struct window *window, enum ready_state state)
{
    window->document->ready_state = state;
    js_fire_at_node(&window->document->node, ATOM_readystatechange, 0);
}

static void finish_parsing(struct document_loader *loader)
{
    struct window *window = loader->window;
    drop_parser(loader);
    loader->stage = STAGE_DEFERRED_SCRIPTS;
    window_request_frame(window);
    window_reach(window, MILESTONE_INTERACTIVE);
    set_ready_state(window, READY_STATE_INTERACTIVE);
}

static void announce_content(struct document_loader *loader)
{
    struct window *window = loader->window;
    loader->stage = STAGE_SUBRESOURCES;
    window->content_loaded_start_us = now_us(window);
    js_fire_at_node(&window->document->node, ATOM_DOMContentLoaded, EVENT_BUBBLES);
    window_reach(window, MILESTONE_CONTENT_LOADED);
}

static void announce_load(struct document_loader *loader)
{
    struct window *window = loader->window;
    struct js_scope *scope = window->global.scope;
    loader->stage = STAGE_DONE;
    if (window->global.url->fragment.data)
        window_show_fragment(window);
    set_ready_state(window, READY_STATE_COMPLETE);
    window->load_start_us = now_us(window);
    if (js_target_has_listener(&window->global.target, ATOM_load))
        js_dispatch_for_document(window, js_event_new(scope, &event_interface, ATOM_load, 0));
    if (js_target_has_listener(&window->global.target, ATOM_pageshow))
        js_dispatch_for_document(window, js_event_new(scope, &page_transition_event_interface, ATOM_pageshow, 0));
    window_reach(window, MILESTONE_LOAD);
    if (window->frame)
        frame_finish_loading(window->frame, true);
}

/* https://html.spec.whatwg.org/multipage/parsing.html#the-end
 * Departs: as in Chromium, a step that has nothing to wait for follows in the same task. */
static bool advance(struct document_loader *loader)
{
    struct window *window = loader->window;
    switch (loader->stage) {
    case STAGE_PARSING:
        if (!parse(loader, TOKENS_PER_TASK) || !checkpoint(loader))
            return false;
        finish_parsing(loader);
        return true;
    case STAGE_DEFERRED_SCRIPTS:
        if (script_runner_has_deferred(window->scripts))
            return script_runner_run_deferred(window->scripts);
        announce_content(loader);
        return true;
    case STAGE_SUBRESOURCES:
        if (window->load_delays > 0 || style_sheets_delay_load_event(window->sheets))
            return false;
        view_find_resources(window);
        if (window->load_delays == 0)
            announce_load(loader);
        return false;
    default:
        return false;
    }
}

void loader_continue(struct document_loader *loader)
{
    if (loader->is_continuing) {
        loader_continue_later(loader);
        return;
    }
    loader->is_continuing = true;
    while (advance(loader))
        continue;
    loader->is_continuing = false;
}

static void on_continue(void *window)
{
    struct document_loader *loader = ((struct window *)window)->loader;
    loader->is_posted = false;
    loader_continue(loader);
}

void loader_continue_later(struct document_loader *loader)
{
    if (loader->is_posted || loader->stage == STAGE_DONE)
        return;
    loader->is_posted = true;
    window_post(loader->window, TASK_PARSER, loader->stage == STAGE_PARSING ? "parse HTML" : "load", on_continue);
}

void loader_stop(struct document_loader *loader)
{
    if (loader->stage > STAGE_PARSING)
        return;
    loader_abort(loader);
    script_runner_forget_parser(loader->window->scripts);
    loader->stage = STAGE_PARSING;
    loader_continue_later(loader);
}

static void clear_listeners(struct window *window)
{
    JSRuntime *runtime = js_engine_runtime(window->global.page->engine);
    struct node *root = &window->document->node;
    for (struct node *node = root; node; node = node_following_with_shadows(node, root)) {
        if (node->binding)
            js_target_clear(runtime, node->binding);
    }
    js_target_clear(runtime, &window->global.target);
}

/* https://html.spec.whatwg.org/multipage/dynamic-markup-insertion.html#document-open-steps */
static void open_document(struct window *window)
{
    struct document_loader *loader = window->loader;
    struct document *document = window->document;
    if (loader->script_nesting > 0 || window->unload_step)
        return;
    frame_cancel_navigation(window->frame);
    loader_abort(loader);
    script_runner_forget_parser(window->scripts);
    clear_listeners(window);
    node_replace_all(&document->node, NULL);
    if (!window->frame)
        return;
    window->is_initial = false;
    document->quirks_mode = QUIRKS_NONE;
    document->ready_state = READY_STATE_LOADING;
    frame_delay_parent(window->frame);
    start_parser(loader);
    html_parser_push_insertion_point(loader->parser);
    loader->is_script_made = true;
    window_reach(window, MILESTONE_COMMIT);
}

static bool refuse_xml(struct js_call *call)
{
    if (call_document(call)->kind == DOCUMENT_XML)
        js_throw_dom(call->ctx, DOM_INVALID_STATE_ERROR, "document.%s() is for HTML documents", call->member->name);
    return call_document(call)->kind == DOCUMENT_XML;
}

static JSValue document_open(struct js_call *call)
{
    if (refuse_xml(call))
        return JS_EXCEPTION;
    struct window *window = window_showing(call_node(call));
    if (window)
        open_document(window);
    else
        node_replace_all(call_node(call), NULL);
    return js_wrap(call->ctx, call->self);
}

static void write_to_window(struct window *window, struct str text)
{
    struct document_loader *loader = window->loader;
    if (!loader->parser || !html_parser_has_insertion_point(loader->parser)) {
        if (script_runner_ignores_writes(window->scripts)) {
            web_warn(window->global.scope, "document.write() is ignored in a script that does not block the parser");
            return;
        }
        open_document(window);
    }
    if (!loader->parser || !html_parser_has_insertion_point(loader->parser))
        return;
    html_parser_write(loader->parser, text);
    if (!script_runner_blocks_parser(window->scripts))
        parse(loader, HTML_PARSER_NO_BUDGET);
}

static JSValue document_write(struct js_call *call)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = 0; i < call->argc; i++) {
        g_auto(js_text) piece = js_to_text(call->ctx, call->argv[i]);
        if (!piece.text.data)
            return JS_EXCEPTION;
        str_append(text, piece.text);
    }
    g_string_append(text, call->member->data);
    if (refuse_xml(call))
        return JS_EXCEPTION;
    struct window *window = window_showing(call_node(call));
    if (window) {
        write_to_window(window, str_from_gstring(text));
    } else {
        /* Departs: a document with no window keeps no parser open, so each write replaces the last. */
        node_replace_all(call_node(call), NULL);
        html_parse_document(call_document(call), str_from_gstring(text), &(struct html_parser_options){ 0 });
    }
    return JS_UNDEFINED;
}

static void close_document(struct document_loader *loader)
{
    if (!loader->parser || !loader->is_script_made || loader->script_nesting > 0)
        return;
    loader->is_script_made = false;
    html_parser_pop_insertion_point(loader->parser);
    html_parser_end_input(loader->parser);
    loader_continue(loader);
}

static JSValue document_close(struct js_call *call)
{
    if (refuse_xml(call))
        return JS_EXCEPTION;
    struct window *window = window_showing(call_node(call));
    if (window)
        close_document(window->loader);
    return JS_UNDEFINED;
}

void loader_replace_content(struct document_loader *loader, struct str markup)
{
    open_document(loader->window);
    write_to_window(loader->window, markup);
    close_document(loader);
}

const struct js_member document_write_members[] = {
    { "open", .call = document_open },
    { "write", .call = document_write, .data = "" },
    { "writeln", .call = document_write, .data = "\n" },
    { "close", .call = document_close },
    { 0 },
};
