/* The members of elements that need only a few each, and the constructors Image, Audio and Option. */
#include "tab/html/forms/control.h"
#include "tab/web/html/private.h"

#include <math.h>

JSValue get_child_text(struct js_call *call)
{
    GString *text = g_string_new(NULL);
    node_append_child_text(call_node(call), text);
    return js_take_gstring(call->ctx, text);
}

JSValue get_text_content(struct js_call *call)
{
    GString *text = g_string_new(NULL);
    node_append_text_content(call_node(call), text);
    return js_take_gstring(call->ctx, text);
}

JSValue set_text_content(struct js_call *call)
{
    node_replace_all_with_text(call_node(call), call->args[0].text);
    return JS_UNDEFINED;
}

const struct js_member child_text_members[] = { { "text", get_child_text, set_text_content, .args = "s" }, { 0 } };

static JSValue get_template_content(struct js_call *call)
{
    return js_from_node(call->ctx, &element_template_content(call_element(call))->node);
}

const struct js_member template_members[] = { { "content", .get = get_template_content }, { 0 } };

static bool collection_matches_tag(const struct collection *collection, const struct element *element)
{
    return element_is_html(element, collection->name);
}

JSValue get_tag_collection(struct js_call *call)
{
    struct collection *collection = collection_new(call->ctx, call->member->data, call_node(call), STR_NULL);
    collection->name = (atom)call->magic;
    return js_return(call->ctx, collection);
}

const struct collection_kind descendants_by_tag = { &html_collection_interface, collection_matches_tag,
                                                    .ignores_attributes = true };
const struct collection_kind children_by_tag = { &html_collection_interface, collection_matches_tag,
                                                 .children_only = true, .ignores_attributes = true };

const struct js_member map_members[] = { TAG_COLLECTION("areas", ATOM_area, descendants_by_tag), { 0 } };
const struct js_member datalist_members[] = { TAG_COLLECTION("options", ATOM_option, descendants_by_tag), { 0 } };

/* Slots */

static JSValue get_assigned(struct js_call *call)
{
    bool flatten = false, only_elements = call->magic;
    if (!js_dict_bool(call->ctx, call->args[0].value, "flatten", &flatten))
        return JS_EXCEPTION;
    g_autoptr(GPtrArray) nodes = g_ptr_array_new();
    slot_collect_assigned(call_element(call), flatten, nodes);
    JSValue list = JS_NewArray(call->ctx);
    for (guint i = 0; i < nodes->len; i++) {
        if (!only_elements || node_is_element(nodes->pdata[i]))
            js_push(call->ctx, list, js_from_node(call->ctx, nodes->pdata[i]));
    }
    return list;
}

static JSValue assign(struct js_call *call)
{
    g_autofree struct node **nodes = g_new(struct node *, call->argc);
    for (int i = 0; i < call->argc; i++) {
        nodes[i] = js_to_node(call->ctx, call->argv[i]);
        if (!nodes[i] || !(node_is_element(nodes[i]) || node_is_text(nodes[i])))
            return JS_ThrowTypeError(call->ctx, "Only elements and text can be assigned to a slot.");
    }
    slot_assign(call_element(call), nodes, (size_t)call->argc);
    return JS_UNDEFINED;
}

const struct js_member slot_members[] = {
    { "assignedNodes", .call = get_assigned, .args = "|D" },
    { "assignedElements", .call = get_assigned, .args = "|D", .magic = true },
    { "assign", .call = assign },
    { 0 },
};

/* Canvas and media answer as the standard has a browser do that supports no context and no format. */

static JSValue give_null(struct js_call *call)
{
    return JS_NULL;
}

const struct js_member canvas_members[] = { { "getContext", .call = give_null, .args = "s" }, { 0 } };

JSValue give_text(struct js_call *call)
{
    return js_from_text(call->ctx, call->member->data);
}

static JSValue give_boolean(struct js_call *call)
{
    return JS_NewBool(call->ctx, call->magic);
}

static JSValue give_number(struct js_call *call)
{
    return JS_NewNumber(call->ctx, call->magic < 0 ? NAN : call->magic);
}

static JSValue refuse_to_play(struct js_call *call)
{
    return js_throw_dom(call->ctx, DOM_NOT_SUPPORTED_ERROR, "No audio or video format is supported.");
}

static JSValue stay_paused(struct js_call *call)
{
    return JS_UNDEFINED;
}

const struct js_member media_members[] = {
    { "canPlayType", .call = give_text, .args = "s", .data = "" },
    { "play", .call = refuse_to_play, .flags = JS_PROMISED },
    { "pause", .call = stay_paused },
    { "load", .call = stay_paused },
    { "paused", .get = give_boolean, .magic = true },
    { "ended", .get = give_boolean, .magic = false },
    { "seeking", .get = give_boolean, .magic = false },
    { "readyState", .get = give_number, .magic = 0 },
    { "networkState", .get = give_number, .magic = 0 },
    { "duration", .get = give_number, .magic = -1 },
    { "currentSrc", .get = give_text, .data = "" },
    { 0 },
};

/* https://webidl.spec.whatwg.org/#legacy-factory-functions */

static bool set_from_argument(JSContext *ctx, struct element *element, atom name, JSValueConst value)
{
    if (JS_IsUndefined(value))
        return true;
    g_auto(js_text) text = js_to_text(ctx, value);
    if (text.text.data && name)
        element_set_attr(element, name, text.text);
    else if (text.text.data)
        node_replace_all_with_text(&element->node, text.text);
    return text.text.data != NULL;
}

static bool fill_from_arguments(JSContext *ctx, struct element *element, const JSValueConst *args)
{
    if (element->name == ATOM_img)
        return set_from_argument(ctx, element, ATOM_width, args[0]) &&
               set_from_argument(ctx, element, ATOM_height, args[1]);
    if (element->name == ATOM_audio) {
        element_set_attr(element, ATOM_preload, STR("auto"));
        return set_from_argument(ctx, element, ATOM_src, args[0]);
    }
    if (!set_from_argument(ctx, element, ATOM_NULL, args[0]) || !set_from_argument(ctx, element, ATOM_value, args[1]))
        return false;
    element_toggle_attr(element, ATOM_selected, JS_ToBool(ctx, args[2]));
    element_set_state(element, ELEMENT_CHECKED, JS_ToBool(ctx, args[3]));
    return true;
}

static JSValue construct_element(JSContext *ctx, JSValueConst new_target, int argc, JSValueConst *argv, int name)
{
    struct document *document = window_of(js_scope_of(ctx))->document;
    if (!document)
        return js_throw_dom(ctx, DOM_INVALID_STATE_ERROR, "The window is closed.");
    JSValueConst args[4];
    for (int i = 0; i < (int)G_N_ELEMENTS(args); i++)
        args[i] = i < argc ? argv[i] : JS_UNDEFINED;
    g_autoptr(node_t) node = &element_new(document, ATOM_NS_HTML, (atom)name)->node;
    return fill_from_arguments(ctx, as_element(node), args) ? js_from_node(ctx, node) : JS_EXCEPTION;
}

static JSValue make_factory(struct js_call *call)
{
    JSContext *ctx = call->ctx;
    JSValue factory =
        JS_NewCFunctionMagic(ctx, construct_element, call->member->name, 0, JS_CFUNC_constructor_magic, call->magic);
    JS_DefinePropertyValueStr(ctx, factory, "prototype",
                              JS_DupValue(ctx, js_interface_prototype(ctx, call->member->type)), 0);
    return factory;
}

const struct js_member element_factories[] = {
    { "Image", .get = make_factory, .magic = ATOM_img, .type = &html_image_element_interface },
    { "Audio", .get = make_factory, .magic = ATOM_audio, .type = &html_audio_element_interface },
    { "Option", .get = make_factory, .magic = ATOM_option, .type = &html_option_element_interface },
    { "SVGAnimatedString", .script = SVG_SCRIPT },
    { "SVGAnimatedLength", .script = SVG_SCRIPT },
    { "SVGLength", .script = SVG_SCRIPT },
    { 0 },
};
