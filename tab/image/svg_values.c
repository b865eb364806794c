#include "tab/image/svg_values.h"

#include "tab/dom/document.h"
#include "tab/html/xml_parser.h"
#include "tab/net/decode.h"

#include <math.h>

static size_t skip_digits(struct str text, size_t at)
{
    while (at < text.length && g_ascii_isdigit(text.data[at]))
        at++;
    return at;
}

static size_t skip_one_of(struct str text, size_t at, char a, char b)
{
    return at + (at < text.length && (text.data[at] == a || text.data[at] == b));
}

void svg_skip_separators(struct str *rest)
{
    while (rest->length && (is_ascii_space(*rest->data) || *rest->data == ','))
        *rest = str_slice(*rest, 1, rest->length);
}

bool svg_next_number(struct str *rest, double *number)
{
    svg_skip_separators(rest);
    struct str text = *rest;
    size_t start = skip_one_of(text, 0, '+', '-');
    size_t end = skip_digits(text, skip_one_of(text, skip_digits(text, start), '.', '.'));
    if (end == start || !g_ascii_isdigit(text.data[end - 1]))
        return false;
    size_t mark = skip_one_of(text, end, 'e', 'E'), exponent = skip_one_of(text, mark, '+', '-');
    if (mark > end && skip_digits(text, exponent) > exponent)
        end = skip_digits(text, exponent);
    char digits[64] = "";
    memcpy(digits, text.data, MIN(end, sizeof digits - 1));
    double value = g_ascii_strtod(digits, NULL);
    if (fabs(value) > FLT_MAX)
        return false;
    *number = value;
    *rest = str_slice(text, end, text.length);
    return true;
}

double svg_length(struct str text, double percent_of, double font_size, double otherwise)
{
    const struct {
        const char *name;
        double pixels;
    } units[] = {
        { "", 1 },     { "px", 1 },       { "%", percent_of / 100 }, { "em", font_size }, { "ex", font_size / 2 },
        { "in", 96 },  { "pt", 4 / 3.0 }, { "cm", 96 / 2.54 },       { "mm", 96 / 25.4 }, { "pc", 16 },
        { "rem", 16 },
    };
    double number;
    if (!svg_next_number(&text, &number))
        return otherwise;
    struct str unit = STR("");
    if (text.length && !is_ascii_space(*text.data))
        str_split(&text, ',', &unit); /* of a list, the first */
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
        if (str_is_nocase(str_trim(unit), units[i].name))
            return number * units[i].pixels;
    }
    return otherwise;
}

bool svg_view_box(const struct element *element, struct view_box *box)
{
    struct str text = element_attr(element, ATOM_viewBox);
    return svg_next_number(&text, &box->x) && svg_next_number(&text, &box->y) && svg_next_number(&text, &box->width) &&
           svg_next_number(&text, &box->height) && box->width > 0 && box->height > 0;
}

static float natural_length(const struct element *svg, atom name)
{
    double length = svg_length(element_attr(svg, name), NAN, 16, -1);
    return length >= 0 ? (float)length : -1;
}

struct image_size svg_natural_size(const struct element *svg)
{
    struct image_size size = { natural_length(svg, ATOM_width), natural_length(svg, ATOM_height) };
    struct view_box box;
    if (size.width > 0 && size.height > 0)
        size.ratio = size.width / size.height;
    else if (svg_view_box(svg, &box))
        size.ratio = (float)(box.width / box.height);
    return size;
}

struct element *svg_parse_file(GBytes *bytes)
{
    g_autoptr(GBytes) text = decode_all(str_from_bytes(bytes), NULL, DECODER_BOM_DECIDES);
    struct document *document = document_new(DOCUMENT_XML, NULL);
    if (xml_parse_document(document, str_from_bytes(text), NULL) &&
        element_is(document_element(document), ATOM_NS_SVG, ATOM_svg))
        return document_element(document);
    node_unref(&document->node);
    return NULL;
}
