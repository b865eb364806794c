/* Attributes that act as style: https://html.spec.whatwg.org/multipage/rendering.html and SVG's presentation
 * attributes. Those that a selector can express are in user_agent.css. */
#include "tab/css/cascade.h"
#include "tab/css/selector_tree.h"
#include "tab/dom/document.h"

#include <math.h>

static bool is_one_of(const struct element *element, const char *names)
{
    return css_word_index(atom_str(element->name), names) >= 0;
}

static bool is_embedded(const struct element *element)
{
    if (element->name == ATOM_input)
        return str_is_nocase(element_attr(element, ATOM_type), "image");
    return is_one_of(element, "img iframe video embed object marquee");
}

/* https://html.spec.whatwg.org/multipage/common-microsyntaxes.html#rules-for-parsing-dimension-values */
static bool parse_dimension(struct str text, double *number, bool *is_percent)
{
    text = str_trim(text);
    size_t length = 0;
    for (bool has_point = false; length < text.length && (g_ascii_isdigit(text.data[length]) ||
                                                          (length && !has_point && text.data[length] == '.'));
         length++)
        has_point |= text.data[length] == '.';
    g_autofree char *digits = str_dup(str_slice(text, 0, length));
    *number = length ? fmin(g_ascii_strtod(digits, NULL), INT32_MAX) : 0;
    *is_percent = length < text.length && text.data[length] == '%';
    return length;
}

/* `properties` are separated by spaces. */
static void write_dimension(GString *out, const char *properties, struct str value, bool allows_zero)
{
    double number;
    bool is_percent;
    if (!parse_dimension(value, &number, &is_percent) || (!number && !allows_zero))
        return;
    for (struct str rest = str_from(properties), name; str_next_token(&rest, &name);) {
        str_append(out, name);
        css_write_dimension(g_string_append_c(out, ':'), number, is_percent ? "%;" : "px;");
    }
}

static double pixels_or(struct str value, double fallback)
{
    double number;
    bool is_percent;
    return parse_dimension(value, &number, &is_percent) ? floor(number) : fallback;
}

/* https://html.spec.whatwg.org/multipage/common-microsyntaxes.html#rules-for-parsing-a-legacy-colour-value */
static void write_color(GString *out, const char *property, struct str value)
{
    enum { MAX_DIGITS = 128 };
    struct css_color color;
    value = str_trim(value);
    if (!value.length || str_is_nocase(value, "transparent"))
        return;
    bool is_simple = g_ascii_isalpha(value.data[0]) ? !memchr(value.data, '(', value.length) : value.length == 4;
    if (is_simple && css_parse_color(value, &color) && !color.is_current) {
        g_string_append_printf(out, "%s:#%02x%02x%02x;", property, color.r, color.g, color.b);
        return;
    }
    char digits[MAX_DIGITS + 3];
    size_t count = 0;
    for (size_t i = value.data[0] == '#'; i < MIN(value.length, MAX_DIGITS); i++)
        digits[count++] = (char)(g_ascii_isxdigit(value.data[i]) ? value.data[i] : '0');
    while (!count || count % 3)
        digits[count++] = '0';
    size_t width = count / 3, start = width > 8 ? width - 8 : 0;
    while (width - start > 2 && digits[start] == '0' && digits[width + start] == '0' &&
           digits[2 * width + start] == '0')
        start++;
    g_string_append_printf(out, "%s:#", property);
    for (size_t i = 0; i < 3; i++)
        g_string_append_printf(out, "%s%.*s", width < 2 ? "0" : "", width < 2 ? 1 : 2, digits + i * width + start);
    g_string_append_c(out, ';');
}

static void write_verbatim(GString *out, struct str property, struct str value)
{
    const char *end = value.data + value.length;
    if (css_scan(value.data, end, ";") == end && !memchr(value.data, '!', value.length))
        g_string_append_printf(out, "%.*s:%.*s;", STR_ARG(property), STR_ARG(value));
}

static void write_align(GString *out, const struct element *element, struct str value)
{
    enum { LEFT, RIGHT, CENTER, MIDDLE, JUSTIFY, TOP, TEXT_TOP, ABSOLUTE_MIDDLE, BOTTOM };
    static const char *const embedded[] = { "float:left;",
                                            "float:right;",
                                            "vertical-align:middle;",
                                            "vertical-align:middle;",
                                            "",
                                            "vertical-align:top;",
                                            "vertical-align:text-top;",
                                            "vertical-align:middle;",
                                            "vertical-align:baseline;" };
    static const char *const table[] = { "float:left;", "float:right;", "margin-inline:auto;" };
    static const char *const rule[] = { "margin-left:0;margin-right:auto;", "margin-left:auto;margin-right:0;",
                                        "margin-inline:auto;" };
    static const char *const text[] = { "-webkit-left", "-webkit-right", "-webkit-center", "-webkit-center",
                                        "justify" };
    int side = css_word_index(value, "left right center middle justify top texttop absmiddle bottom");
    if (side < 0)
        return;
    if (is_embedded(element))
        g_string_append(out, embedded[side]);
    else if (element->name == ATOM_table || element->name == ATOM_hr)
        g_string_append(out, side > CENTER ? "" : element->name == ATOM_table ? table[side] : rule[side]);
    else if (element->name == ATOM_caption && side == BOTTOM)
        g_string_append(out, "caption-side:bottom;");
    else if (side <= JUSTIFY)
        g_string_append_printf(out, "text-align:%s;",
                               text[side] + (side == JUSTIFY || is_one_of(element, "div p td th tr thead tbody tfoot")
                                                 ? 0
                                                 : strlen("-webkit-")));
}

static void write_size(GString *out, const struct element *element, atom name, struct str value)
{
    if (is_embedded(element) ||
        is_one_of(element, name == ATOM_width ? "table td th col colgroup hr" : "table td th tr"))
        write_dimension(out, atom_text(name), value, !is_one_of(element, "table td th"));
    if (element->name != ATOM_img && element->name != ATOM_video)
        return;
    double width, height;
    bool width_is_percent, height_is_percent;
    if (name == ATOM_width && parse_dimension(value, &width, &width_is_percent) && !width_is_percent &&
        parse_dimension(element_attr(element, ATOM_height), &height, &height_is_percent) && !height_is_percent) {
        css_write_dimension(g_string_append(out, "aspect-ratio:auto "), width, "/");
        css_write_dimension(out, height, ";");
    }
}

static void write_font_size(GString *out, struct str value)
{
    value = str_trim(value);
    int sign = str_has_prefix(value, "+") - str_has_prefix(value, "-");
    double size = pixels_or(str_slice(value, sign != 0, value.length), -1);
    if (size < 0)
        return;
    size = sign ? 3 + sign * size : size;
    write_verbatim(out, STR("font-size"),
                   css_word_at("x-small small medium large x-large xx-large xxx-large", (int)CLAMP(size, 1, 7) - 1));
}

static void write_list_type(GString *out, struct str value)
{
    static const char marks[] = "1aAiI";
    const char *mark = value.length == 1 && value.data[0] ? strchr(marks, value.data[0]) : NULL;
    if (mark)
        value = css_word_at("decimal lower-alpha upper-alpha lower-roman upper-roman", (int)(mark - marks));
    if (mark || css_word_index(value, "none disc circle square") >= 0)
        write_verbatim(out, STR("list-style-type"), value);
}

static void write_border(GString *out, const struct element *element, struct str value)
{
    if (element->name == ATOM_table)
        g_string_append_printf(out, "border-width:%.0fpx;%s", pixels_or(value, 1),
                               pixels_or(value, 1) ? "border-style:outset;" : "");
    else if (is_embedded(element) && element->name != ATOM_iframe)
        g_string_append_printf(out, "border-width:%.0fpx;border-style:solid;", pixels_or(value, 0));
}

static void write_table_hint(GString *out, const struct element *element, atom name, struct str value)
{
    if (!is_one_of(element, "body table td th tr thead tbody tfoot col colgroup marquee"))
        return;
    if (name == ATOM_bgcolor) {
        write_color(out, "background-color", value);
    } else if (name == ATOM_background && value.length) {
        css_write_url(g_string_append(out, "background-image:"), value);
        g_string_append_c(out, ';');
    } else if (name == ATOM_valign && element->name != ATOM_table) {
        write_verbatim(out, STR("vertical-align"), value);
    } else if (name == ATOM_nowrap && is_one_of(element, "td th")) {
        g_string_append(out, "white-space:nowrap;");
    } else if (name == ATOM_cellspacing) {
        write_dimension(out, "border-spacing", value, true);
    } else if (name == ATOM_rules && element->name == ATOM_table) {
        g_string_append(out, "border-collapse:collapse;");
    }
}

static void write_body_hint(GString *out, atom name, struct str value)
{
    static const char *const margins[] = { "margin-left margin-right", "margin-top margin-bottom" };
    int margin = css_word_index(atom_str(name), "marginwidth marginheight leftmargin topmargin");
    if (margin >= 0)
        write_dimension(out, margins[margin % 2], value, true);
    else if (name == ATOM_text)
        write_color(out, "color", value);
}

static void write_rule_hint(GString *out, atom name, struct str value)
{
    if (name == ATOM_color || name == ATOM_noshade) {
        g_string_append(out, "border-style:solid;background-color:currentcolor;");
        write_color(out, "color", name == ATOM_color ? value : STR_NULL);
    } else if (name == ATOM_size && pixels_or(value, 0) > 1) {
        g_string_append_printf(out, "height:%.0fpx;", pixels_or(value, 0) - 2);
    } else if (name == ATOM_size) {
        g_string_append(out, "border-bottom-width:0;");
    }
}

static void write_element_hint(GString *out, const struct element *element, atom name, struct str value)
{
    if (element->name == ATOM_body)
        write_body_hint(out, name, value);
    else if (element->name == ATOM_hr)
        write_rule_hint(out, name, value);
    else if (element->name == ATOM_font && name == ATOM_color)
        write_color(out, "color", value);
    else if (element->name == ATOM_font && name == ATOM_face)
        write_verbatim(out, STR("font-family"), value);
    else if (element->name == ATOM_font && name == ATOM_size)
        write_font_size(out, value);
    else if (name == ATOM_type && (element->name == ATOM_ol || element->name == ATOM_ul || element->name == ATOM_li))
        write_list_type(out, value);
    else if (element->name == ATOM_iframe && name == ATOM_frameborder && !pixels_or(value, 0))
        g_string_append(out, "border-width:0;");
    else if (element->name == ATOM_br && name == ATOM_clear)
        write_verbatim(out, STR("clear"), str_is_nocase(value, "all") ? STR("both") : value);
}

static void write_html_hint(GString *out, const struct element *element, atom name, struct str value)
{
    switch (name) {
    case ATOM_hidden:
        g_string_append(out, str_is_nocase(value, "until-found") ? "content-visibility:hidden;" : "display:none;");
        break;
    case ATOM_dir:
        if (css_word_index(value, "ltr rtl auto") >= 0)
            g_string_append(out, css_element_is_rtl(element) ? "direction:rtl;" : "direction:ltr;");
        break;
    case ATOM_contenteditable:
        g_string_append(out, str_is_nocase(value, "false") ? "" : "overflow-wrap:break-word;");
        break;
    case ATOM_align:
        write_align(out, element, value);
        break;
    case ATOM_width:
    case ATOM_height:
        write_size(out, element, name, value);
        break;
    case ATOM_border:
        write_border(out, element, value);
        break;
    case ATOM_hspace:
    case ATOM_vspace:
        if (is_embedded(element))
            write_dimension(out, name == ATOM_hspace ? "margin-left margin-right" : "margin-top margin-bottom", value,
                            true);
        break;
    case ATOM_bgcolor:
    case ATOM_background:
    case ATOM_valign:
    case ATOM_nowrap:
    case ATOM_cellspacing:
    case ATOM_rules:
        write_table_hint(out, element, name, value);
        break;
    default:
        write_element_hint(out, element, name, value);
    }
}

static void write_svg_hint(GString *out, const struct element *element, atom name, struct str value)
{
    static const char others[] =
        "opacity color display visibility font-family font-size font-style font-weight font-stretch font-variant "
        "stop-color stop-opacity clip-path overflow vector-effect pointer-events transform-origin cursor direction "
        "letter-spacing word-spacing text-decoration image-rendering text-rendering filter";
    struct str text = atom_str(name);
    enum css_property_id id = css_property_find(text);
    if (id >= CSS_PROPERTY_COUNT)
        return;
    bool is_outer_size = element->name == ATOM_svg && (name == ATOM_width || name == ATOM_height);
    if (is_outer_size || (id < CSS_LONGHAND_COUNT && css_properties[id].group == CSS_GROUP_svg) ||
        css_word_index(text, others) >= 0)
        write_verbatim(out, text, value);
}

void css_write_hint(GString *out, const struct element *element, atom name, struct str value)
{
    if (!value.data || name == ATOM_class || name == ATOM_id)
        return;
    if (element->ns == ATOM_NS_HTML)
        write_html_hint(out, element, name, value);
    else if (element->ns == ATOM_NS_SVG)
        write_svg_hint(out, element, name, value);
}

static void write_cell_hints(GString *out, const struct element *cell)
{
    const struct element *table = node_parent_element(&cell->node);
    for (int steps = 0; table && table->name != ATOM_table && steps < 2; steps++)
        table = node_parent_element(&table->node);
    if (!element_is_html(table, ATOM_table) || !table->attribute_count)
        return;
    write_dimension(out, "padding", element_attr(table, ATOM_cellpadding), true);
    static const char *const rules[] = { "", "", "border-block:1px solid;", "border-inline:1px solid;",
                                         "border:1px solid;" };
    int rule = css_word_index(element_attr(table, ATOM_rules), "none groups rows cols all");
    if (rule >= 0)
        g_string_append(out, rules[rule]);
    else if (element_has_attr(table, ATOM_border) && pixels_or(element_attr(table, ATOM_border), 1))
        g_string_append(out, "border:1px inset;border-color:inherit;");
}

/* Missing: `alink`. No link counts as visited, so `vlink` never applies. */
static void write_link_hint(GString *out, const struct element *link)
{
    const struct element *body = document_body(link->node.document);
    if (body)
        write_color(out, "color", element_attr(body, ATOM_link));
}

void css_write_hints(GString *out, const struct element *element)
{
    if (element->ns == ATOM_NS_HTML && (element->name == ATOM_td || element->name == ATOM_th))
        write_cell_hints(out, element);
    if (element_is_html(element, ATOM_a) && element_has_attr(element, ATOM_href))
        write_link_hint(out, element);
    if (element_is_html(element, ATOM_noscript) && element->node.document->scripting_enabled)
        g_string_append(out, "display:none!important;");
    for (size_t i = 0; i < element->attribute_count; i++) {
        if (element->attributes[i].ns == ATOM_NULL)
            css_write_hint(out, element, element->attributes[i].name, element->attributes[i].value);
    }
}
