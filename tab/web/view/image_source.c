/* https://html.spec.whatwg.org/multipage/images.html#selecting-an-image-source */
#include "tab/web/view/image_source.h"

#include "tab/dom/element.h"
#include "tab/image/svg_values.h"

/* Takes a URL and its descriptors off the front of a srcset. */
static bool next_candidate(struct str *rest, struct str *url, struct str *descriptors)
{
    svg_skip_separators(rest);
    if (!str_next_token(rest, url))
        return false;
    *descriptors = STR("");
    if (!str_has_suffix(*url, ",") && rest->length)
        str_split(rest, ',', descriptors);
    while (str_has_suffix(*url, ","))
        url->length--;
    return true;
}

/* 0 if the descriptors are invalid. */
static double density_of(struct str descriptors, double source_size, bool *uses_widths)
{
    double density = 1, number;
    for (struct str token; str_next_token(&descriptors, &token);) {
        if (!svg_next_number(&token, &number) || number <= 0)
            return 0;
        if (str_is(token, "w")) {
            density = number / MAX(source_size, 1);
            *uses_widths = true;
        } else if (str_is(token, "x")) {
            density = number;
        } else if (!str_is(token, "h")) {
            return 0;
        }
    }
    return density;
}

/* The least dense that is dense enough or, failing that, the densest. */
static void consider(struct image_source *best, struct str url, double density, double wanted)
{
    bool is_better = best->density < wanted ? density > best->density : density >= wanted && density < best->density;
    if (density > 0 && is_better)
        *best = (struct image_source){ url, density };
}

static struct image_source choose(const struct element *element, struct str src, const struct css_media *media)
{
    struct str rest = element_attr(element, ATOM_srcset), sizes = element_attr(element, ATOM_sizes), url, descriptors;
    struct image_source best = { 0 };
    double source_size = rest.length && sizes.length ? css_media_source_size(media, sizes) : media->width;
    bool uses_widths = false;
    while (next_candidate(&rest, &url, &descriptors))
        consider(&best, url, density_of(descriptors, source_size, &uses_widths), media->pixel_ratio);
    if (src.data && !uses_widths && (src.length || !best.url.data))
        consider(&best, src, 1, media->pixel_ratio);
    return best;
}

static bool is_image_type(struct str type)
{
    return str_has_token_nocase(STR("image/png image/apng image/jpeg image/jpg image/gif image/webp image/svg+xml"),
                                type.data);
}

static bool source_applies(const struct element *source, const struct css_media *media)
{
    struct str type = element_attr(source, ATOM_type);
    return element_is_html(source, ATOM_source) && (!type.length || is_image_type(type)) &&
           css_media_matches(media, element_attr(source, ATOM_media));
}

static struct image_source source_of_img(const struct element *img, const struct css_media *media)
{
    bool is_in_picture = node_is_html(img->node.parent, ATOM_picture);
    struct image_source chosen = { 0 };
    const struct element *source = is_in_picture ? node_first_element(img->node.parent) : img;
    for (; source != img && !chosen.url.data; source = node_next_element(&source->node)) {
        if (source_applies(source, media))
            chosen = choose(source, STR_NULL, media);
    }
    if (!chosen.url.data)
        chosen = choose(img, element_attr(img, ATOM_src), media);
    chosen.is_responsive = is_in_picture || element_has_attr(img, ATOM_srcset);
    return chosen;
}

/* Of what <object> and <embed> can hold, only images are shown. */
static struct str embedded_url(const struct element *element, atom attribute)
{
    struct str type = element_attr(element, ATOM_type), url = element_attr(element, attribute);
    const char *extension = url.data ? strrchr(url.data, '.') : NULL;
    bool is_image = type.length ? is_image_type(type)
                                : extension && str_has_token_nocase(STR(".png .jpg .jpeg .gif .webp .svg"), extension);
    return is_image ? url : STR_NULL;
}

struct image_source image_source_of(const struct element *element, const struct css_media *media)
{
    struct str url = STR_NULL;
    if (element_is_html(element, ATOM_img))
        return source_of_img(element, media);
    if (element->ns == ATOM_NS_SVG)
        url = element_has_attr(element, ATOM_href) ? element_attr(element, ATOM_href)
                                                   : element_attr_ns(element, ATOM_NS_XLINK, ATOM_href);
    else if (element->name == ATOM_video)
        url = element_attr(element, ATOM_poster);
    else if (element->name != ATOM_input)
        url = embedded_url(element, element->name == ATOM_object ? ATOM_data : ATOM_src);
    else if (str_is_nocase(element_attr(element, ATOM_type), "image"))
        url = element_attr(element, ATOM_src);
    return (struct image_source){ url, 1 };
}

bool image_attribute_matters(const struct element *element, unsigned name)
{
    if (element->ns != ATOM_NS_HTML)
        return element_is(element, ATOM_NS_SVG, ATOM_image) && name == ATOM_href;
    switch (element->name) {
    case ATOM_img:
        return name == ATOM_src || name == ATOM_srcset || name == ATOM_sizes || name == ATOM_crossorigin;
    case ATOM_input:
        return (name == ATOM_src || name == ATOM_type) && element_has_attr(element, ATOM_src);
    case ATOM_video:
        return name == ATOM_poster;
    case ATOM_object:
        return name == ATOM_data;
    default:
        return element->name == ATOM_embed && name == ATOM_src;
    }
}
