/* https://html.spec.whatwg.org/multipage/links.html#link-type-stylesheet and
 * https://drafts.csswg.org/css-cascade/#at-import */
#include "base/limits.h"
#include "tab/loop/loop.h"
#include "tab/net/decode.h"
#include "tab/net/fetch.h"
#include "tab/trace/trace.h"
#include "tab/web/css/private.h"

/* Within the limit on depth, sheets that each import two others would still make 65,536 requests. */
enum { MAX_IMPORTS = 1024 };

struct sheet_load {
    struct sheet_load_options options;
    struct css_sheet *sheet;
    GQueue requests;
    unsigned import_count;
    bool has_failed;
};

struct sheet_request {
    GList link;
    struct sheet_load *load;
    struct fetch *fetch;
    struct url *url;
    struct css_rule *rule; /* the @import, or NULL for the top sheet */
    const struct encoding *fallback;
    int64_t start_us;
};

static void on_end(void *data, const struct fetch_result *result);

static void free_request(struct sheet_request *request)
{
    g_queue_unlink(&request->load->requests, &request->link);
    if (request->rule)
        css_rule_unref(request->rule);
    url_unref(request->url);
    g_free(request);
}

void sheet_load_cancel(struct sheet_load *load)
{
    if (!load)
        return;
    while (load->requests.head) {
        struct sheet_request *request = load->requests.head->data;
        if (load->options.window->global.fetch)
            fetch_cancel(request->fetch);
        free_request(request);
    }
    css_sheet_unref(load->sheet);
    g_free(load);
}

static void start_request(struct sheet_load *load, const struct fetch_request *what, struct css_rule *rule,
                          const struct encoding *fallback)
{
    static const struct fetch_callbacks callbacks = { .on_end = on_end };
    struct sheet_request *request = g_new(struct sheet_request, 1);
    *request = (struct sheet_request){ { request },
                                       load,
                                       NULL,
                                       url_ref(what->url),
                                       rule ? css_rule_ref(rule) : NULL,
                                       fallback,
                                       .start_us = trace_begin() };
    g_queue_push_tail_link(&load->requests, &request->link);
    request->fetch = fetch_start(load->options.window->global.fetch, what, &callbacks, request);
}

/* Whether the import leads round in a circle, or too deep. */
static bool is_endless(struct window *window, const struct css_sheet *importer, const struct url *url)
{
    int depth = 0;
    for (; importer; importer = importer->owner_rule ? importer->owner_rule->sheet : NULL, depth++) {
        if (importer->is_external &&
            str_equal(url_without_fragment(importer->origin.base_url), url_without_fragment(url)))
            return true;
    }
    if (depth > LIMIT_IMPORT_DEPTH)
        web_warn(window->global.scope, "%s was not loaded: @import is limited to %d levels", url->href.data,
                 LIMIT_IMPORT_DEPTH);
    return depth > LIMIT_IMPORT_DEPTH;
}

static void request_imports(struct sheet_load *load, struct css_sheet *sheet, const struct encoding *fallback)
{
    struct window *window = load->options.window;
    for (size_t i = 0; i < sheet->rules->len && window->global.fetch; i++) {
        struct css_rule *rule = sheet->rules->pdata[i];
        if (!rule->import && rule->type != CSS_RULE_LAYER)
            break;
        if (!rule->import || rule->import->is_requested || !rule->import->is_supported)
            continue;
        rule->import->is_requested = true;
        g_autoptr(url_auto) url = url_parse(str_from(rule->import->href), sheet->origin.base_url);
        if (!url || is_endless(window, sheet, url))
            continue;
        if (++load->import_count == MAX_IMPORTS + 1)
            web_warn(window->global.scope, "%s was not loaded: a style sheet is limited to %d imports", url->href.data,
                     MAX_IMPORTS);
        const struct url *importer = sheet->is_external ? sheet->origin.base_url : NULL;
        if (load->import_count <= MAX_IMPORTS)
            start_request(load,
                          &(struct fetch_request){ url, FETCH_FOR_STYLE, .referrer = importer,
                                                   .initiator_url = importer ? importer->href.data : NULL },
                          rule, fallback);
    }
}

/* https://drafts.csswg.org/css-syntax/#determine-the-fallback-encoding */
static const struct encoding *declared_encoding(struct str bytes, const struct encoding *fallback)
{
    static const char prefix[] = "@charset \"";
    struct str rest = str_slice(bytes, 0, MIN(bytes.length, 1024)), label;
    if (!str_has_prefix(rest, prefix))
        return fallback;
    rest = str_slice(rest, strlen(prefix), rest.length);
    const struct encoding *encoding =
        str_split(&rest, '"', &label) && str_has_prefix(rest, ";") ? encoding_for_label(label) : NULL;
    if (encoding == encoding_utf16le || encoding == encoding_utf16be)
        return encoding_utf8;
    return encoding ? encoding : fallback;
}

void sheet_warn_of_depth(struct js_scope *scope, const struct css_sheet *sheet)
{
    if (sheet->is_too_deep)
        web_warn(scope, "a style rule was dropped: CSS nests %d deep at most", LIMIT_CSS_DEPTH);
}

static void take_sheet(struct sheet_request *request, const struct fetch_result *result)
{
    struct sheet_load *load = request->load;
    struct window *window = load->options.window;
    const struct encoding *encoding = declared_encoding(str_from_bytes(result->body), request->fallback);
    g_autoptr(GBytes) text = fetch_result_text(result, encoding);
    struct css_sheet *sheet =
        css_sheet_new(str_from_bytes(text),
                      (struct css_origin){ result->response->url, window->document->quirks_mode == QUIRKS_FULL });
    sheet_warn_of_depth(window->global.scope, sheet);
    sheet->is_external = true;
    sheet->is_opaque = result->response->type == FETCH_OPAQUE;
    sheet->owner_rule = request->rule;
    *(request->rule ? &request->rule->import->sheet : &load->sheet) = sheet;
    request_imports(load, sheet, result->response->encoding ? result->response->encoding : encoding);
    if (request->rule && load->sheet->owner)
        css_engine_sheets_changed(window->style);
}

/* Only a page in quirks mode may be careless about the type, and only with its own origin's sheets. */
static char *describe_failure(const struct window *window, const struct sheet_request *request,
                              const struct fetch_result *result)
{
    char *failure = web_describe_failure(window->global.scope, request->url->href.data, result);
    if (failure ||
        css_word_index(str_from(result->response->mime_type), "text/css application/x-unknown-content-type") >= 0 ||
        !*result->response->mime_type ||
        (window->document->quirks_mode == QUIRKS_FULL && result->response->type == FETCH_BASIC))
        return failure;
    return g_strdup_printf("%s: its type is %s, not text/css", request->url->href.data, result->response->mime_type);
}

static void record_blocking(const struct sheet_request *request)
{
    const struct sheet_load_options *options = &request->load->options;
    const struct css_sheet *importer = request->rule ? request->rule->sheet : NULL;
    const struct url *initiator =
        importer && importer->is_external ? importer->origin.base_url : options->window->global.url;
    if (options->blocks && options->window->frame_id == 0 && trace_is_on())
        trace_record(&(struct trace_event){ TRACE_BLOCKING, request->start_us, options->blocks, "stylesheet",
                                            .url = request->url->href.data, .initiator = initiator->href.data });
}

static void on_end(void *data, const struct fetch_result *result)
{
    struct sheet_request *request = data;
    struct sheet_load *load = request->load;
    struct window *window = load->options.window;
    record_blocking(request);
    g_autofree char *failure = describe_failure(window, request, result);
    if (failure)
        web_warn_load_failed(window->global.scope, "style sheet", failure);
    else
        take_sheet(request, result);
    load->has_failed |= failure != NULL;
    free_request(request);
    if (load->requests.head)
        return;
    load->options.on_end(load->options.data, load->sheet, load->has_failed);
    sheet_load_cancel(load);
}

static struct sheet_load *new_load(const struct sheet_load_options *options, const struct encoding **fallback)
{
    *fallback = encoding_for_label(atom_str(options->window->document->encoding));
    return g_memdup2(&(struct sheet_load){ *options }, sizeof(struct sheet_load));
}

struct sheet_load *sheet_load_url(const struct sheet_load_options *options, const struct fetch_request *request)
{
    const struct encoding *fallback;
    struct sheet_load *load = new_load(options, &fallback);
    start_request(load, request, NULL, fallback);
    return load;
}

struct sheet_load *sheet_load_imports(const struct sheet_load_options *options, struct css_sheet *sheet)
{
    const struct encoding *fallback;
    struct sheet_load *load = new_load(options, &fallback);
    load->sheet = css_sheet_ref(sheet);
    request_imports(load, sheet, fallback);
    if (!load->requests.head)
        g_clear_pointer(&load, sheet_load_cancel);
    return load;
}

void sheet_load_more(struct sheet_load *load, struct css_sheet *sheet)
{
    if (sheet == load->sheet)
        request_imports(load, sheet, NULL);
}
