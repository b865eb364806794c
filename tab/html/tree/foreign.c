/* SVG and MathML inside HTML: https://html.spec.whatwg.org/multipage/parsing.html#parsing-main-inforeign */
#include "base/limits.h"
#include "tab/html/tree/builder.h"

#include <stdlib.h>

enum { NAME_SIZE = 20 };

/* The SVG names that have capitals, in the order of their lower-case forms. */
static const char svg_tags[][NAME_SIZE] = {
    "altGlyph",
    "altGlyphDef",
    "altGlyphItem",
    "animateColor",
    "animateMotion",
    "animateTransform",
    "clipPath",
    "feBlend",
    "feColorMatrix",
    "feComponentTransfer",
    "feComposite",
    "feConvolveMatrix",
    "feDiffuseLighting",
    "feDisplacementMap",
    "feDistantLight",
    "feDropShadow",
    "feFlood",
    "feFuncA",
    "feFuncB",
    "feFuncG",
    "feFuncR",
    "feGaussianBlur",
    "feImage",
    "feMerge",
    "feMergeNode",
    "feMorphology",
    "feOffset",
    "fePointLight",
    "feSpecularLighting",
    "feSpotLight",
    "feTile",
    "feTurbulence",
    "foreignObject",
    "glyphRef",
    "linearGradient",
    "radialGradient",
    "textPath",
};

static const char svg_attributes[][NAME_SIZE] = {
    "attributeName",
    "attributeType",
    "baseFrequency",
    "baseProfile",
    "calcMode",
    "clipPathUnits",
    "diffuseConstant",
    "edgeMode",
    "filterUnits",
    "glyphRef",
    "gradientTransform",
    "gradientUnits",
    "kernelMatrix",
    "kernelUnitLength",
    "keyPoints",
    "keySplines",
    "keyTimes",
    "lengthAdjust",
    "limitingConeAngle",
    "markerHeight",
    "markerUnits",
    "markerWidth",
    "maskContentUnits",
    "maskUnits",
    "numOctaves",
    "pathLength",
    "patternContentUnits",
    "patternTransform",
    "patternUnits",
    "pointsAtX",
    "pointsAtY",
    "pointsAtZ",
    "preserveAlpha",
    "preserveAspectRatio",
    "primitiveUnits",
    "refX",
    "refY",
    "repeatCount",
    "repeatDur",
    "requiredExtensions",
    "requiredFeatures",
    "specularConstant",
    "specularExponent",
    "spreadMethod",
    "startOffset",
    "stdDeviation",
    "stitchTiles",
    "surfaceScale",
    "systemLanguage",
    "tableValues",
    "targetX",
    "targetY",
    "textLength",
    "viewBox",
    "viewTarget",
    "xChannelSelector",
    "yChannelSelector",
    "zoomAndPan",
};

static int compare_nocase(const void *a, const void *b)
{
    return g_ascii_strcasecmp(a, b);
}

static atom with_capitals(atom name, const char (*names)[NAME_SIZE], size_t count)
{
    const char *found = bsearch(atom_text(name), names, count, NAME_SIZE, compare_nocase);
    return found ? atom_from(found) : name;
}

static void split_prefix(struct attribute *attribute)
{
    static const struct {
        atom prefix, ns;
        const char *names;
    } prefixed[] = {
        { ATOM_xlink, ATOM_NS_XLINK, "actuate arcrole href role show title type" },
        { ATOM_xml, ATOM_NS_XML, "lang space" },
        { ATOM_xmlns, ATOM_NS_XMLNS, "xlink" },
    };
    struct str local = atom_str(attribute->name), prefix;
    str_split(&local, ':', &prefix);
    for (size_t i = 0; local.data && i < G_N_ELEMENTS(prefixed); i++) {
        if (str_equal(prefix, atom_str(prefixed[i].prefix)) &&
            str_has_token_nocase(str_from(prefixed[i].names), local.data)) {
            attribute->prefix = prefixed[i].prefix;
            attribute->ns = prefixed[i].ns;
            attribute->name = atom_intern(local);
        }
    }
}

void foreign_adjust_attribute(struct attribute *attribute, atom element_ns)
{
    if (attribute->name == ATOM_xmlns)
        attribute->ns = ATOM_NS_XMLNS;
    else if (atom_text(attribute->name)[0] == 'x' && strchr(atom_text(attribute->name), ':'))
        split_prefix(attribute);
    else if (element_ns == ATOM_NS_SVG)
        attribute->name = with_capitals(attribute->name, svg_attributes, G_N_ELEMENTS(svg_attributes));
    else if (str_is(atom_str(attribute->name), "definitionurl"))
        attribute->name = atom_from("definitionURL");
}

bool tree_token_is_foreign(const struct tree_builder *builder, const struct html_token *token)
{
    const struct open_element *current = tree_adjusted_current(builder);
    if (!current || current->tag || token->type == TOKEN_EOF)
        return false;
    if (token->type != TOKEN_START_TAG && token->type != TOKEN_TEXT)
        return true;
    if (current->categories & TAG_MATHML_TEXT_INTEGRATION)
        return token->name == ATOM_mglyph || token->name == ATOM_malignmark;
    if (token->name == ATOM_svg && element_is(current->element, ATOM_NS_MATHML, ATOM_annotation_xml))
        return false;
    return !(current->categories & TAG_HTML_INTEGRATION);
}

static void close_current(struct tree_builder *builder)
{
    if (element_is(open_elements_top(&builder->open)->element, ATOM_NS_SVG, ATOM_script))
        tree_finish_script(builder);
    else
        open_elements_pop(&builder->open);
}

void tree_insert_foreign(struct tree_builder *builder, const struct html_token *token, atom ns)
{
    struct html_token adjusted = *token;
    if (ns == ATOM_NS_SVG)
        adjusted.name = with_capitals(token->name, svg_tags, G_N_ELEMENTS(svg_tags));
    tree_insert_element(builder, &adjusted, ns);
    if (token->self_closing)
        close_current(builder);
}

static bool ends_foreign_content(const struct html_token *token)
{
    if (token->type == TOKEN_END_TAG)
        return token->name == ATOM_br || token->name == ATOM_p;
    if (token->name == ATOM_font)
        return html_token_attribute(token, ATOM_color).data || html_token_attribute(token, ATOM_face).data ||
               html_token_attribute(token, ATOM_size).data;
    return html_tag_categories(token->name) & TAG_ENDS_FOREIGN;
}

static void insert_foreign_text(struct tree_builder *builder, struct str text)
{
    struct str piece;
    for (bool first = true; str_split(&text, '\0', &piece); first = false) {
        if (!first)
            tree_insert_text(builder, REPLACEMENT_CHARACTER);
        tree_insert_text(builder, piece);
        if (!is_all_space(piece))
            builder->frameset_ok = false;
    }
}

static enum step end_foreign(struct tree_builder *builder, struct html_token *token)
{
    struct open_elements *open = &builder->open;
    /* Departs: it looks no further down than the nesting limit, so that stray end tags take bounded time. */
    for (int i = open->count - 1; !open->entries[i].tag && open->count - i <= LIMIT_ELEMENT_DEPTH; i--) {
        if (!str_equal_nocase(atom_str(open->entries[i].element->name), atom_str(token->name)))
            continue;
        if (i == open->count - 1)
            close_current(builder);
        else
            open_elements_pop_to(open, i);
        return CONSUMED;
    }
    return open->count > 1 ? tree_process_in_mode(builder, token) : CONSUMED;
}

enum step tree_in_foreign_content(struct tree_builder *builder, struct html_token *token)
{
    if (ends_foreign_content(token)) {
        while (!tree_current_tag(builder) &&
               !(open_elements_top(&builder->open)->categories & (TAG_HTML_INTEGRATION | TAG_MATHML_TEXT_INTEGRATION)))
            open_elements_pop(&builder->open);
        return tree_process_in_mode(builder, token);
    }
    if (token->type == TOKEN_END_TAG)
        return end_foreign(builder, token);
    if (token->type == TOKEN_START_TAG)
        tree_insert_foreign(builder, token, tree_adjusted_current(builder)->element->ns);
    else if (token->type == TOKEN_TEXT)
        insert_foreign_text(builder, token->text);
    else if (token->type == TOKEN_COMMENT)
        tree_insert_comment(builder, token->text, NULL);
    return CONSUMED;
}
