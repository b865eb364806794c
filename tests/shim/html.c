#include "tests/shim/html.h"

#include "tab/html/forms/control.h"
#include "tab/html/parser.h"
#include "tab/html/preload.h"
#include "tab/html/serialize.h"
#include "tab/html/sniff.h"

struct driver {
    struct html_parser *parser;
    GString *positions;
};

static void pump(struct driver *driver);

static void run_script(struct driver *driver)
{
    struct html_parser_script script = html_parser_script(driver->parser);
    g_string_append_printf(driver->positions, "%u:%u ", script.line, script.column);
    g_autoptr(GString) source = g_string_new(NULL);
    node_append_child_text(&script.element->node, source);
    if (!g_str_has_prefix(source->str, "write:"))
        return;
    html_parser_push_insertion_point(driver->parser);
    struct str rest = str_from(g_strdelimit(source->str + strlen("write:"), "[", '<'));
    for (struct str piece; str_split(&rest, '|', &piece);) {
        html_parser_write(driver->parser, piece);
        pump(driver);
    }
    html_parser_pop_insertion_point(driver->parser);
}

static void pump(struct driver *driver)
{
    for (;;) {
        enum html_parser_stop stop = html_parser_run(driver->parser, 3);
        if (stop == HTML_PARSER_SCRIPT)
            run_script(driver);
        else if (stop != HTML_PARSER_BUDGET)
            return;
    }
}

static struct node *parse(struct str markup, size_t chunk_size, GString *positions)
{
    struct document *document = document_new(DOCUMENT_HTML, NULL);
    forms_observe_document(document);
    struct driver driver = { html_parser_new(document, &(struct html_parser_options){ .scripting = true }), positions };
    for (size_t at = 0; at < markup.length; at += chunk_size) {
        html_parser_append(driver.parser, str_slice(markup, at, MIN(at + chunk_size, markup.length)));
        pump(&driver);
    }
    html_parser_end_input(driver.parser);
    pump(&driver);
    html_parser_free(driver.parser);
    return &document->node;
}

char *shim_html_parse(const char *markup, size_t length, size_t chunk_size)
{
    GString *out = g_string_new(NULL);
    g_autoptr(node_t) document = parse((struct str){ markup, length }, chunk_size, out);
    html_serialize_children(g_string_truncate(out, 0), document, &(struct html_serialize_options){ .scripting = true });
    return g_string_free(out, false);
}

char *shim_html_script_positions(const char *markup)
{
    GString *positions = g_string_new(NULL);
    node_unref(parse(str_from(markup), 5, positions));
    return g_string_free(positions, false);
}

static void on_preload(void *urls, const struct html_preload *preload)
{
    g_string_append_printf(urls, "%.*s%.*s ", STR_ARG(preload->base), STR_ARG(preload->url));
}

char *shim_html_preloads(const char *markup, size_t chunk_size)
{
    GString *urls = g_string_new(NULL);
    struct html_preload_scanner *scanner = html_preload_scanner_new(on_preload, urls);
    struct str text = str_from(markup);
    for (size_t at = 0; at < text.length; at += chunk_size)
        html_preload_scanner_feed(scanner, str_slice(text, at, MIN(at + chunk_size, text.length)));
    html_preload_scanner_free(scanner);
    return g_string_free(urls, false);
}

char *shim_html_sniff(const char *bytes)
{
    const struct encoding *encoding = html_sniff_encoding(str_from(bytes));
    return g_strdup(encoding ? encoding_name(encoding) : "");
}

size_t shim_html_depth(const char *markup)
{
    g_autoptr(GString) positions = g_string_new(NULL);
    g_autoptr(node_t) document = parse(str_from(markup), 1 << 16, positions);
    size_t depth = 0;
    for (const struct node *node = document; (node = (struct node *)node_last_element(node));)
        depth++;
    return depth;
}

void shim_html_free(char *text)
{
    g_free(text);
}
