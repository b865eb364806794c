/* A style sheet, and the same text as a style attribute: parsed, applied, and written back as rules and as values. */
#include "tab/css/engine.h"
#include "tab/css/resolved.h"
#include "tab/css/sheet.h"
#include "tab/dom/document.h"
#include "tab/html/parser.h"
#include "tests/fuzz/fuzz.h"

static void write_values(GString *out, struct css_engine *engine, struct element *element, struct str declarations)
{
    const struct css_style *style = css_engine_style_for(engine, element, CSS_PSEUDO_NONE);
    struct css_block *block = css_block_new(declarations, (struct css_origin){ 0 });
    css_block_write(out, block);
    for (struct str name, value; css_next_declaration(&declarations, &name, &value);) {
        css_block_write_value(out, block, css_name_of(name));
        css_write_resolved(out, &(struct css_resolver){ engine, style }, css_name_of(name));
    }
    css_block_unref(block);
    css_style_unref(style);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    css_warm_up();
    g_autoptr(GBytes) bytes = fuzz_exact_text(data, size);
    struct document *document = document_new(DOCUMENT_HTML, NULL);
    struct css_engine *engine = css_engine_new(document, &(struct css_media){ 800, 600, 800, 600, 1 }, NULL, NULL);
    html_parse_document(document, STR("<!doctype html><div id=a class='a b'><p class=c>"),
                        &(struct html_parser_options){ 0 });
    struct css_sheet *sheet = css_sheet_new(fuzz_str(bytes), (struct css_origin){ 0 });
    css_engine_set_sheets(engine, &document->node, &sheet, 1);
    struct element *styled = node_first_element(&document_body(document)->node);
    element_set_attr(styled, ATOM_style, fuzz_str(bytes));
    css_engine_update(engine);
    css_engine_font_faces(engine, &(unsigned){ 0 });

    g_autoptr(GString) out = g_string_new(NULL);
    for (size_t i = 0; i < sheet->rules->len; i++)
        css_rule_write(out, sheet->rules->pdata[i]);
    write_values(out, engine, styled, fuzz_str(bytes));

    css_engine_free(engine);
    css_sheet_unref(sheet);
    node_unref(&document->node);
    return 0;
}
