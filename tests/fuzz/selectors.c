/* The two query languages, selectors and XPath, against a small document. */
#include "tab/css/engine.h"
#include "tab/css/selector.h"
#include "tab/dom/document.h"
#include "tab/dom/xpath/xpath.h"
#include "tab/html/forms/control.h"
#include "tab/html/parser.h"
#include "tests/fuzz/fuzz.h"

static struct node *sample(void)
{
    static struct document *document;
    if (!document) {
        css_warm_up();
        document = document_new(DOCUMENT_HTML, NULL);
        forms_observe_document(document);
        html_parse_document(document,
                            STR("<div id=a class='a b' lang=en-GB><p title=\xc3\xa9>1<a href=#a></a></p><!--c-->"
                                "<input required></div><svg></svg>"),
                            &(struct html_parser_options){ 0 });
    }
    return &document->node;
}

static void query_by_selector(struct str text, struct node *root)
{
    struct css_query *query = css_query_new(text);
    if (!query)
        return;
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    css_query_all(query, root, found);
    g_assert(css_query_first(query, root) == (found->len ? found->pdata[0] : NULL));
    for (size_t i = 0; i < found->len; i++)
        g_assert(css_query_matches(query, found->pdata[i], root));
    css_query_free(query);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GBytes) bytes = fuzz_exact_text(data, size);
    query_by_selector(fuzz_str(bytes), sample());
    struct xpath *xpath = xpath_new(fuzz_str(bytes), (struct xpath_resolver){ 0 }, &(enum dom_exception){ DOM_OK });
    if (xpath) {
        g_auto(xpath_value) value = xpath_evaluate(xpath, sample());
        xpath_convert(&value, XPATH_STRING);
    }
    xpath_free(xpath);
    return 0;
}
