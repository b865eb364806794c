/* The HTML parser, whole and in chunks, with its relatives: fragments, XML, the preload scanner and the serialisers. */
#include "tab/dom/document.h"
#include "tab/html/forms/control.h"
#include "tab/html/parser.h"
#include "tab/html/preload.h"
#include "tab/html/serialize.h"
#include "tab/html/sniff.h"
#include "tab/html/xml_parser.h"
#include "tests/fuzz/fuzz.h"

static const struct html_parser_options options = { .declarative_shadow_roots = true };

static void on_preload(void *data, const struct html_preload *preload)
{
    str_append(data, preload->url);
}

static void drain(struct html_parser *parser)
{
    for (enum html_parser_stop stop; (stop = html_parser_run(parser, 7)) != HTML_PARSER_DONE;)
        if (stop == HTML_PARSER_NEEDS_INPUT)
            return;
}

static GString *parse_in_chunks(struct str text, size_t chunk_bytes)
{
    struct document *document = document_new(DOCUMENT_HTML, NULL);
    forms_observe_document(document);
    GString *out = g_string_new(NULL);
    struct html_parser *parser = html_parser_new(document, &options);
    struct html_preload_scanner *scanner = html_preload_scanner_new(on_preload, out);
    for (size_t at = 0, end; at < text.length; at = end) {
        for (end = MIN(at + chunk_bytes, text.length); end < text.length && (text.data[end] & 0xc0) == 0x80;)
            end++;
        html_preload_scanner_feed(scanner, str_slice(text, at, end));
        html_parser_append(parser, str_slice(text, at, end));
        drain(parser);
    }
    html_parser_end_input(parser);
    drain(parser);
    html_parser_free(parser);
    html_preload_scanner_free(scanner);
    html_serialize_children(out, &document->node,
                            &(struct html_serialize_options){ .serializable_shadow_roots = true });
    node_unref(&document->node);
    return out;
}

static void parse_otherwise(struct str text)
{
    static const char *const contexts[] = { "div", "table", "tr", "select", "template", "title", "html", "frameset" };
    struct document *document = document_new(DOCUMENT_XML, NULL);
    g_autoptr(GError) error = NULL;
    if (!xml_parse_document(document, text, &error))
        xml_report_error(document, error);
    struct element *context = element_new(document, text.length % 11 ? ATOM_NS_HTML : ATOM_NS_SVG,
                                          atom_from(contexts[text.length % G_N_ELEMENTS(contexts)]));
    struct node *fragment = html_parse_fragment(context, document, text, &(struct html_parser_options){ true });
    g_autoptr(GString) out = g_string_new(NULL);
    xml_serialize_node(out, &document->node);
    xml_serialize_children(out, fragment);
    node_unref(fragment);
    node_unref(&context->node);
    node_unref(&document->node);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    html_sniff_encoding((struct str){ (const char *)data, size });
    g_autoptr(GBytes) bytes = fuzz_exact_text(data, size);
    g_autoptr(GString) whole = parse_in_chunks(fuzz_str(bytes), G_MAXINT);
    g_autoptr(GString) pieces = parse_in_chunks(fuzz_str(bytes), 1 + size % 13);
    g_assert(g_string_equal(whole, pieces));
    parse_otherwise(fuzz_str(bytes));
    return 0;
}
