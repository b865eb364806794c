/* https://drafts.csswg.org/cssom/#serialize-a-css-rule */
#include "tab/css/selector_tree.h"
#include "tab/css/sheet.h"

static void write_at_prelude(GString *out, const struct css_rule *rule)
{
    str_append(g_string_append_c(out, '@'), css_word_at(CSS_AT_RULE_NAMES, (int)rule->type - CSS_RULE_MEDIA));
    css_write_separator(out, strlen(rule->prelude), " ");
    CSS_TOKENIZE(in, str_from(rule->prelude));
    if (rule->type == CSS_RULE_MEDIA) {
        css_media_serialize(str_from(rule->prelude), out);
    } else if (rule->type == CSS_RULE_KEYFRAMES) {
        css_write_ident(out, str_from(rule->prelude));
    } else if (rule->import) {
        css_take(&in);
        css_write_url(out, str_from(rule->import->href));
        str_append(g_string_append(out, css_at_end(&in) ? "" : " "), css_source(in));
    } else {
        g_string_append(out, rule->prelude);
    }
}

static void write_descriptors(GString *out, const char *descriptors)
{
    g_string_append(out, " {");
    for (struct str rest = str_from(descriptors), name, value; css_next_declaration(&rest, &name, &value);)
        g_string_append_printf(out, " %.*s: %.*s;", STR_ARG(name), STR_ARG(str_trim(value)));
    g_string_append(out, " }");
}

static void write_body(GString *out, const struct css_rule *rule)
{
    bool has_lines = !rule->block || (rule->children && rule->children->len);
    g_string_append(out, rule->type == CSS_RULE_KEYFRAMES ? " { " : " {");
    if (rule->block && css_block_parse(rule->block)->count)
        css_block_write(g_string_append(out, has_lines ? "\n  " : " "), rule->block);
    for (size_t i = 0; has_lines && i < rule->children->len; i++)
        css_rule_write(g_string_append(out, "\n  "), rule->children->pdata[i]);
    g_string_append(out, has_lines ? "\n}" : " }");
}

void css_rule_write(GString *out, const struct css_rule *rule)
{
    if (rule->type == CSS_RULE_DECLARATIONS) {
        css_block_write(out, css_block_parse(rule->block));
        return;
    }
    if (rule->type == CSS_RULE_STYLE)
        css_selectors_write(out, rule->selectors, css_rule_nesting(rule->parent));
    else if (rule->type == CSS_RULE_KEYFRAME)
        g_string_append(out, rule->prelude);
    else
        write_at_prelude(out, rule);

    if (rule->descriptors)
        write_descriptors(out, rule->descriptors);
    else if (rule->block || rule->children)
        write_body(out, rule);
    else
        g_string_append_c(out, ';');
}
