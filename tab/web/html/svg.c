/* The interfaces of SVG and MathML elements. */
#include "tab/web/html/private.h"

/* An attribute's `baseVal` and `animVal` are made by the export of svg.js that the row names. */
static JSValue get_animated(struct js_call *call)
{
    g_auto(js_local) attribute = { call->ctx, js_from_text(call->ctx, call->magic ? atom_text((atom)call->magic)
                                                                                  : call->member->name) };
    return js_call_export(call->ctx, SVG_SCRIPT, call->member->data, 2,
                          (JSValueConst[]){ call->this_value, attribute.value });
}

#define ANIMATED(name, maker) { name, .get = get_animated, .flags = JS_CACHED, .data = (maker) }
#define LENGTH(name) ANIMATED(name, "animatedLength")

static JSValue get_owner_svg(struct js_call *call)
{
    struct element *ancestor = node_parent_element(call_node(call));
    while (ancestor && !element_is(ancestor, ATOM_NS_SVG, ATOM_svg))
        ancestor = node_parent_element(&ancestor->node);
    return js_from_element(call->ctx, ancestor);
}

static JSValue get_element_by_id(struct js_call *call)
{
    struct element *element = call_element(call);
    while ((element = node_following_element(&element->node, call_node(call))) &&
           !(element->id_hash && str_equal(element_id(element), call->args[0].text)))
        ;
    return js_from_element(call->ctx, element);
}

const struct js_interface mathml_element_interface = { "MathMLElement", &element_interface };

static const struct js_member svg_members[] = {
    { "className", .get = get_animated, .magic = ATOM_class, .flags = JS_CACHED, .data = "animatedString" },
    { "ownerSVGElement", .get = get_owner_svg },
    { "viewportElement", .get = get_owner_svg },
    { 0 },
};

const struct js_interface svg_element_interface = { "SVGElement", &element_interface, svg_members };

#define INTERFACE(identifier, name, parent, members) \
    const struct js_interface svg_##identifier##_element_interface = { name, &parent##_element_interface, members }

INTERFACE(graphics, "SVGGraphicsElement", svg, MEMBERS(ANIMATED("transform", "animatedTransforms")));
INTERFACE(geometry, "SVGGeometryElement", svg_graphics, NULL);
INTERFACE(gradient, "SVGGradientElement", svg, MEMBERS(ANIMATED("href", "animatedString")));
INTERFACE(text_content, "SVGTextContentElement", svg_graphics, NULL);
INTERFACE(text_positioning, "SVGTextPositioningElement", svg_text_content, NULL);
INTERFACE(a, "SVGAElement", svg_graphics, MEMBERS(ANIMATED("href", "animatedString")));
INTERFACE(circle, "SVGCircleElement", svg_geometry, MEMBERS(LENGTH("cx"), LENGTH("cy"), LENGTH("r")));
INTERFACE(clip_path, "SVGClipPathElement", svg, NULL);
INTERFACE(defs, "SVGDefsElement", svg_graphics, NULL);
INTERFACE(desc, "SVGDescElement", svg, NULL);
INTERFACE(ellipse, "SVGEllipseElement", svg_geometry, MEMBERS(LENGTH("cx"), LENGTH("cy"), LENGTH("rx"), LENGTH("ry")));
INTERFACE(filter, "SVGFilterElement", svg, NULL);
INTERFACE(foreign_object, "SVGForeignObjectElement", svg_graphics,
          MEMBERS(LENGTH("x"), LENGTH("y"), LENGTH("width"), LENGTH("height")));
INTERFACE(g, "SVGGElement", svg_graphics, NULL);
INTERFACE(image, "SVGImageElement", svg_graphics,
          MEMBERS(LENGTH("x"), LENGTH("y"), LENGTH("width"), LENGTH("height"), ANIMATED("href", "animatedString")));
INTERFACE(line, "SVGLineElement", svg_geometry, MEMBERS(LENGTH("x1"), LENGTH("y1"), LENGTH("x2"), LENGTH("y2")));
INTERFACE(linear_gradient, "SVGLinearGradientElement", svg_gradient, NULL);
INTERFACE(marker, "SVGMarkerElement", svg, MEMBERS(ANIMATED("viewBox", "animatedRect")));
INTERFACE(mask, "SVGMaskElement", svg, NULL);
INTERFACE(path, "SVGPathElement", svg_geometry, NULL);
INTERFACE(pattern, "SVGPatternElement", svg,
          MEMBERS(LENGTH("x"), LENGTH("y"), LENGTH("width"), LENGTH("height"), ANIMATED("viewBox", "animatedRect"),
                  ANIMATED("href", "animatedString")));
INTERFACE(polygon, "SVGPolygonElement", svg_geometry, NULL);
INTERFACE(polyline, "SVGPolylineElement", svg_geometry, NULL);
INTERFACE(radial_gradient, "SVGRadialGradientElement", svg_gradient, NULL);
INTERFACE(rect, "SVGRectElement", svg_geometry,
          MEMBERS(LENGTH("x"), LENGTH("y"), LENGTH("width"), LENGTH("height"), LENGTH("rx"), LENGTH("ry")));
INTERFACE(script, "SVGScriptElement", svg, MEMBERS(ANIMATED("href", "animatedString")));
INTERFACE(stop, "SVGStopElement", svg, NULL);
INTERFACE(style, "SVGStyleElement", svg, NULL);
INTERFACE(svg, "SVGSVGElement", svg_graphics,
          MEMBERS(LENGTH("x"), LENGTH("y"), LENGTH("width"), LENGTH("height"), ANIMATED("viewBox", "animatedRect"),
                  { "getElementById", .call = get_element_by_id, .args = "s" }));
INTERFACE(switch, "SVGSwitchElement", svg_graphics, NULL);
INTERFACE(symbol, "SVGSymbolElement", svg, MEMBERS(ANIMATED("viewBox", "animatedRect")));
INTERFACE(text, "SVGTextElement", svg_text_positioning, NULL);
INTERFACE(text_path, "SVGTextPathElement", svg_text_content, MEMBERS(ANIMATED("href", "animatedString")));
INTERFACE(title, "SVGTitleElement", svg, NULL);
INTERFACE(tspan, "SVGTSpanElement", svg_text_positioning, NULL);
INTERFACE(use, "SVGUseElement", svg_graphics,
          MEMBERS(LENGTH("x"), LENGTH("y"), LENGTH("width"), LENGTH("height"), ANIMATED("href", "animatedString")));

static const struct {
    atom name;
    const struct js_interface *interface;
} by_tag[] = {
    { ATOM_a, &svg_a_element_interface },
    { ATOM_circle, &svg_circle_element_interface },
    { ATOM_clipPath, &svg_clip_path_element_interface },
    { ATOM_defs, &svg_defs_element_interface },
    { ATOM_desc, &svg_desc_element_interface },
    { ATOM_ellipse, &svg_ellipse_element_interface },
    { ATOM_filter, &svg_filter_element_interface },
    { ATOM_foreignObject, &svg_foreign_object_element_interface },
    { ATOM_g, &svg_g_element_interface },
    { ATOM_image, &svg_image_element_interface },
    { ATOM_line, &svg_line_element_interface },
    { ATOM_linearGradient, &svg_linear_gradient_element_interface },
    { ATOM_marker, &svg_marker_element_interface },
    { ATOM_mask, &svg_mask_element_interface },
    { ATOM_path, &svg_path_element_interface },
    { ATOM_pattern, &svg_pattern_element_interface },
    { ATOM_polygon, &svg_polygon_element_interface },
    { ATOM_polyline, &svg_polyline_element_interface },
    { ATOM_radialGradient, &svg_radial_gradient_element_interface },
    { ATOM_rect, &svg_rect_element_interface },
    { ATOM_script, &svg_script_element_interface },
    { ATOM_stop, &svg_stop_element_interface },
    { ATOM_style, &svg_style_element_interface },
    { ATOM_svg, &svg_svg_element_interface },
    { ATOM_switch, &svg_switch_element_interface },
    { ATOM_symbol, &svg_symbol_element_interface },
    { ATOM_text, &svg_text_element_interface },
    { ATOM_textPath, &svg_text_path_element_interface },
    { ATOM_title, &svg_title_element_interface },
    { ATOM_tspan, &svg_tspan_element_interface },
    { ATOM_use, &svg_use_element_interface },
};

const struct js_interface *svg_interface_for_element(const struct element *element)
{
    for (size_t i = 0; i < G_N_ELEMENTS(by_tag); i++) {
        if (by_tag[i].name == element->name)
            return by_tag[i].interface;
    }
    return &svg_element_interface;
}
