#include "tests/shim/css.h"

#include "tab/css/engine_state.h"
#include "tab/css/resolved.h"
#include "tab/css/selector.h"
#include "tab/html/parser.h"

struct shim_styled {
    struct document *document;
    struct css_engine *engine;
    struct css_sheet *sheet;
    GString *text;
};

struct shim_styled *shim_styled_new(const char *css, const char *html)
{
    struct shim_styled *page = g_new0(struct shim_styled, 1);
    page->document = document_new(DOCUMENT_HTML, NULL);
    page->engine = css_engine_new(page->document, &(struct css_media){ 800, 600, 800, 600, 1 }, NULL, NULL);
    page->sheet = css_sheet_new(str_from(css), (struct css_origin){ 0 });
    page->text = g_string_new("<!doctype html>");
    html_parse_document(page->document, str_from_gstring(g_string_append(page->text, html)),
                        &(struct html_parser_options){ 0 });
    css_engine_set_sheets(page->engine, &page->document->node, &page->sheet, 1);
    return page;
}

void shim_styled_free(struct shim_styled *page)
{
    css_engine_free(page->engine);
    css_sheet_unref(page->sheet);
    node_unref(&page->document->node);
    g_string_free(page->text, true);
    g_free(page);
}

static GPtrArray *find_all(struct shim_styled *page, const char *selector)
{
    css_engine_update(page->engine);
    g_string_truncate(page->text, 0);
    struct css_query *query = css_query_new(str_from(selector));
    GPtrArray *elements = query ? g_ptr_array_new() : NULL;
    if (query)
        css_query_all(query, &page->document->node, elements);
    css_query_free(query);
    return elements;
}

static struct element *find(struct shim_styled *page, const char *selector)
{
    g_autoptr(GPtrArray) elements = find_all(page, selector);
    return elements->pdata[0];
}

const char *shim_styled_value(struct shim_styled *page, const char *selector, const char *property)
{
    const struct css_style *style = css_engine_style_for(page->engine, find(page, selector), CSS_PSEUDO_NONE);
    css_write_resolved(page->text, &(struct css_resolver){ page->engine, style }, css_name_of(str_from(property)));
    css_style_unref(style);
    return page->text->str;
}

size_t shim_styled_distinct_styles(struct shim_styled *page, const char *selector)
{
    g_autoptr(GPtrArray) elements = find_all(page, selector);
    g_autoptr(GHashTable) styles = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < elements->len; i++)
        g_hash_table_add(styles, ((struct element *)elements->pdata[i])->style);
    return g_hash_table_size(styles);
}

size_t shim_styled_set_attribute(struct shim_styled *page, const char *selector, const char *name, const char *value)
{
    element_set_attr(find(page, selector), atom_from(name), str_from(value));
    return css_engine_update(page->engine);
}

static struct element *append(struct node *parent, const char *tag, struct node *before)
{
    struct element *child = element_new(parent->document, ATOM_NS_HTML, atom_from(tag));
    node_insert_before(parent, &child->node, before);
    node_unref(&child->node);
    return child;
}

size_t shim_styled_append(struct shim_styled *page, const char *selector, const char *tag)
{
    append(&find(page, selector)->node, tag, NULL);
    return css_engine_update(page->engine);
}

const char *shim_styled_query(struct shim_styled *page, const char *selector)
{
    g_autoptr(GPtrArray) elements = find_all(page, selector);
    for (size_t i = 0; elements && i < elements->len; i++)
        g_string_append_printf(page->text, "%s%.*s", i ? " " : "", STR_ARG(element_id(elements->pdata[i])));
    return elements ? page->text->str : "invalid";
}

const char *shim_styled_sheet_text(struct shim_styled *page)
{
    g_string_truncate(page->text, 0);
    for (size_t i = 0; i < page->sheet->rules->len; i++)
        css_rule_write(g_string_append(page->text, i ? "\n" : ""), page->sheet->rules->pdata[i]);
    return page->text->str;
}

struct editor {
    GRand *random;
    struct shim_styled *page;
    struct css_sheet *shadow_sheet;
};

static int roll(struct editor *editor, size_t sides)
{
    return g_rand_int_range(editor->random, 0, (int)sides);
}

#define PICK(editor, ...) \
    ((const char *[]){ __VA_ARGS__ }[roll(editor, sizeof((const char *[]){ __VA_ARGS__ }) / sizeof(char *))])

static void write_selector(struct editor *editor, GString *out, int depth)
{
    for (int left = roll(editor, 3); left >= 0; left--) {
        g_string_append(out, PICK(editor, "*", "*", "div", "p", ".a", ".b", ".c", "#x"));
        g_string_append(out, PICK(editor, "", "", "", "", "", ".a", "[title]", "[title=a]", ":hover", ":first-child",
                                  ":last-child", ":only-child", ":nth-child(2n)", ":nth-last-child(2)",
                                  ":nth-last-child(3n)", ":nth-of-type(3n)", ":first-of-type", ":last-of-type",
                                  ":empty", ":lang(a)"));
        if (depth && !roll(editor, 3)) {
            g_string_append(out,
                            PICK(editor, ":is(", ":not(", ":has(", ":has(>", ":has(+", ":has(~", ":nth-child(2 of "));
            write_selector(editor, out, depth - 1);
            g_string_append_c(out, ')');
        }
        g_string_append(out, left ? PICK(editor, " ", " ", ">", "+", "~") : "");
    }
}

static const char *random_declaration(struct editor *editor)
{
    return PICK(editor, "color:red", "color:blue", "width:1em", "width:inherit", "font-size:2em", "font-size:9px",
                "display:none", "display:flex", "display:contents", "--v:3px", "--v:4px", "top:var(--v)", "left:1rem",
                "z-index:1", "order:2", "opacity:.5", "content:attr(title)");
}

static void edit_sheet(struct editor *editor, struct css_sheet *sheet)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_append(text, sheet == editor->shadow_sheet ? PICK(editor, "", ":host(.a) ", ":host>", ":host(:hover),",
                                                               "::slotted(.b),", ".a ::slotted(*),")
                                                        : PICK(editor, "", "", "", ".a::part(a),"));
    write_selector(editor, text, 2);
    g_string_append_printf(text, "%s{%s}", PICK(editor, "", "", "", "::before"), random_declaration(editor));
    struct css_rule *rule = css_rule_parse(sheet, NULL, str_from_gstring(text));
    if (rule)
        css_rule_insert(sheet, NULL, rule, (size_t)roll(editor, sheet->rules->len + 1));
    if (sheet->rules->len > 12)
        g_ptr_array_remove_index(sheet->rules, (unsigned)roll(editor, sheet->rules->len));
    css_engine_sheets_changed(editor->page->engine);
}

static struct element *random_element(struct editor *editor)
{
    g_autoptr(GPtrArray) elements = g_ptr_array_new();
    struct node *body = &document_body(editor->page->document)->node;
    for (struct node *node = body; node; node = node_following_with_shadows(node, body)) {
        if (node_is_element(node))
            g_ptr_array_add(elements, node);
    }
    return elements->pdata[roll(editor, elements->len)];
}

static void edit_tree(struct editor *editor, struct element *element)
{
    struct node *node = &element->node,
                *parent = node_shadow_root(node) && roll(editor, 2) ? &node_shadow_root(node)->fragment.node : node;
    struct shadow_root *root;
    int choice = roll(editor, 12);
    if (choice < 8)
        append(parent, PICK(editor, "div", "div", "p", "p", "slot"),
               node_child_at(parent, (uint32_t)roll(editor, node_child_count(parent) + 1)));
    else if (choice == 8 && element->name != ATOM_body)
        node_remove(node);
    else if (choice == 9 && !parent->first_child)
        node_insert_text(parent, STR("text"), NULL);
    else if (choice == 10 && element->name != ATOM_body &&
             element_attach_shadow(element, (struct shadow_options){ 0 }, &root) == DOM_OK)
        css_engine_set_sheets(editor->page->engine, &root->fragment.node, &editor->shadow_sheet, 1);
    else if (element->name != ATOM_body)
        node_append(&random_element(editor)->node, node);
}

static void edit(struct editor *editor)
{
    struct element *element = random_element(editor);
    switch (roll(editor, 10)) {
    case 0:
        edit_sheet(editor, roll(editor, 3) ? editor->page->sheet : editor->shadow_sheet);
        break;
    case 1:
    case 2:
        element_set_attr(element, ATOM_class, str_from(PICK(editor, NULL, "a", "b", "c", "a b", "c a")));
        break;
    case 3:
        element_set_attr(element, atom_from(PICK(editor, "id", "title", "title", "lang", "slot", "name", "part")),
                         str_from(PICK(editor, NULL, "a", "x")));
        break;
    case 4:
        element_set_state(element, ELEMENT_HOVER, roll(editor, 2));
        break;
    case 5:
        element_set_attr(roll(editor, 8) ? element : document_element(editor->page->document), ATOM_style,
                         str_from(roll(editor, 2) ? random_declaration(editor) : NULL));
        break;
    default:
        edit_tree(editor, element);
    }
}

/* Parents come first, so each element needs checking only against its parent's style. */
static bool styles_are_fresh(struct shim_styled *page)
{
    struct node *root = &page->document->node;
    for (struct node *node = root; (node = node_following_with_shadows(node, root));) {
        struct element *element = as_element(node), *parent = element ? flat_parent_element(node) : NULL;
        if (!element)
            continue;
        css_forget_shared_styles(page->engine);
        bool is_shown = node->parent == root || (parent && css_shows_children(parent->style));
        const struct css_style *fresh =
            is_shown ? css_engine_style_under(page->engine, element, parent ? parent->style : NULL) : NULL;
        bool differs = css_style_compare(element->style, fresh).exists;
        css_style_unref(fresh);
        if (differs)
            return false;
    }
    return true;
}

int shim_css_random_edits(unsigned seed, int steps)
{
    struct editor editor = { g_rand_new_with_seed(seed), shim_styled_new("", "<body>"),
                             css_sheet_new(STR(""), (struct css_origin){ 0 }) };
    for (int i = 0; i < 16; i++)
        edit_sheet(&editor, i % 3 ? editor.page->sheet : editor.shadow_sheet);
    /* Long lists are indexed. */
    for (int i = 0; seed % 4 == 0 && i < 45; i++)
        append(&document_body(editor.page->document)->node, PICK(&editor, "div", "div", "p"), NULL);
    int failed = 0;
    for (int step = 1; step <= steps && !failed; step++) {
        for (int left = roll(&editor, 3); left >= 0; left--)
            edit(&editor);
        css_engine_update(editor.page->engine);
        failed = styles_are_fresh(editor.page) ? 0 : step;
    }
    shim_styled_free(editor.page);
    css_sheet_unref(editor.shadow_sheet);
    g_rand_free(editor.random);
    return failed;
}
