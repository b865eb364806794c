/* The DOM domain. Missing: its events, which only the DevTools front end listens to. */
#include "tab/css/selector.h"
#include "tab/devtools/nodes.h"
#include "tab/devtools/remote.h"
#include "tab/dom/names.h"
#include "tab/html/form_control.h"
#include "tab/html/serialize.h"
#include "tab/web/dom/node.h"
#include "tab/web/input/focus.h"
#include "tab/web/input/input.h"
#include "tab/web/net/blob.h"
#include "tab/web/page/window.h"
#include "tab/web/view/geometry.h"
#include "tab/web/view/scroll.h"

#include <math.h>

static struct element *find_element(struct devtools_call *call)
{
    struct node *node = devtools_find_node(call);
    if (node && !node_is_element(node))
        devtools_fail(call, "Node is not an Element");
    return as_element(node);
}

/* Departs: text stands for the element around it. */
static struct element *find_shown_element(struct devtools_call *call)
{
    struct node *node = devtools_find_node(call);
    if (!node)
        return NULL;
    if (!node_is_connected(node) || !window_showing(node)) {
        devtools_fail(call, "Node is detached from document");
        return NULL;
    }
    struct element *element = node_is_text(node) ? flat_parent_element(node) : as_element(node);
    if (!element)
        devtools_fail(call, "Node does not have a layout object");
    return element;
}

static void put_described(struct devtools_call *call, const char *key, struct node *node, int64_t default_depth)
{
    devtools_put_node(call->result, key, call->session, node,
                      json_as_int(json_get(call->params, "depth"), default_depth),
                      json_as_bool(json_get(call->params, "pierce"), false));
}

static void get_document(struct devtools_call *call)
{
    put_described(call, "root", &call->page->main_frame->window->document->node, 2);
}

static void describe_node(struct devtools_call *call)
{
    struct node *node = devtools_find_node(call);
    if (node)
        put_described(call, "node", node, 0);
}

static void put_ids(struct devtools_call *call, struct node *node)
{
    json_put_int(call->result, "nodeId", devtools_node_id(call->session, node));
    json_put_int(call->result, "backendNodeId", devtools_node_id(call->session, node));
}

static void request_node(struct devtools_call *call)
{
    struct node *node = devtools_find_node(call);
    if (node)
        json_put_int(call->result, "nodeId", devtools_node_id(call->session, node));
}

static void resolve_node(struct devtools_call *call)
{
    g_autoptr(node_t) node = node_ref(devtools_find_node(call));
    if (!node)
        return;
    const struct window *window = window_showing(node);
    JSContext *ctx =
        remote_find_context(call, json_get(call->params, "executionContextId"), window ? window->frame : NULL);
    if (!ctx)
        return;
    const struct window *other = window_of(js_scope_of(ctx));
    if (node->document->window && (!window || !origin_equal(window->global.origin, other->global.origin))) {
        devtools_fail(call, "Node with given id does not belong to the document");
        return;
    }
    g_auto(js_local) wrapper = { ctx, js_from_node(ctx, node) };
    remote_put(call->result, "object", call->session, ctx, wrapper.value, json_get(call->params, "objectGroup"));
}

static void get_frame_owner(struct devtools_call *call)
{
    const struct frame *frame = devtools_find_frame(call, json_get(call->params, "frameId"));
    if (frame && frame->owner)
        put_ids(call, &frame->owner->node);
    else if (frame)
        devtools_fail(call, "Frame with the given id does not belong to the target.");
}

static void put_quad(GString *out, const char *key, const struct quad *quad)
{
    json_open_array(out, key);
    for (int corner = 0; corner < 4; corner++) {
        json_put_double(out, NULL, quad->x[corner]);
        json_put_double(out, NULL, quad->y[corner]);
    }
    json_close_array(out);
}

static void get_content_quads(struct devtools_call *call)
{
    struct element *element = find_shown_element(call);
    if (!element)
        return;
    g_autoptr(GArray) quads = geometry_page_quads(element, EDGE_BORDER);
    json_open_array(call->result, "quads");
    for (guint i = 0; i < quads->len; i++)
        put_quad(call->result, NULL, &g_array_index(quads, struct quad, i));
    json_close_array(call->result);
}

/* The quad of its one fragment, or the rectangle around several. False if it has no box. */
static bool whole_quad(struct element *element, enum box_edge edge, struct quad *whole)
{
    g_autoptr(GArray) quads = geometry_page_quads(element, edge);
    double left = INFINITY, top = INFINITY, right = -INFINITY, bottom = -INFINITY;
    for (guint i = 0; i < quads->len * 4; i++) {
        const struct quad *quad = &g_array_index(quads, struct quad, i / 4);
        left = fmin(left, quad->x[i % 4]);
        right = fmax(right, quad->x[i % 4]);
        top = fmin(top, quad->y[i % 4]);
        bottom = fmax(bottom, quad->y[i % 4]);
    }
    *whole = quads->len == 1 ? g_array_index(quads, struct quad, 0)
                             : (struct quad){ { left, right, right, left }, { top, top, bottom, bottom } };
    return quads->len > 0;
}

static void get_box_model(struct devtools_call *call)
{
    static const char *const edges[] = {
        [EDGE_CONTENT] = "content", [EDGE_PADDING] = "padding", [EDGE_BORDER] = "border", [EDGE_MARGIN] = "margin"
    };
    struct element *element = find_shown_element(call);
    struct quad quad;
    if (!element || !whole_quad(element, EDGE_BORDER, &quad)) {
        devtools_fail(call, "Could not compute box model.");
        return;
    }
    json_open_object(call->result, "model");
    json_put_int(call->result, "width", lround(hypot(quad.x[1] - quad.x[0], quad.y[1] - quad.y[0])));
    json_put_int(call->result, "height", lround(hypot(quad.x[3] - quad.x[0], quad.y[3] - quad.y[0])));
    for (enum box_edge edge = EDGE_CONTENT; edge <= EDGE_MARGIN; edge++) {
        whole_quad(element, edge, &quad);
        put_quad(call->result, edges[edge], &quad);
    }
    json_close_object(call->result);
}

/* Departs: `rect` is ignored, and the whole element is brought into view. */
static void scroll_into_view_if_needed(struct devtools_call *call)
{
    struct element *element = find_shown_element(call);
    struct quad quad;
    if (element && whole_quad(element, EDGE_BORDER, &quad))
        scroll_into_view(element, SCROLL_CENTER_IF_NEEDED, SCROLL_CENTER_IF_NEEDED);
    else
        devtools_fail(call, "Node does not have a layout object");
}

static void get_node_for_location(struct devtools_call *call)
{
    struct window *window = call->page->main_frame->window;
    double x = json_as_double(json_get(call->params, "x"), -1), y = json_as_double(json_get(call->params, "y"), -1);
    struct element *element = geometry_hit_test(&window, &x, &y);
    if (!element) {
        devtools_fail(call, "No node found at given location");
        return;
    }
    put_ids(call, &element->node);
    devtools_put_frame_id(call->result, "frameId", call->session, window->frame);
}

static void focus(struct devtools_call *call)
{
    g_autoptr(node_t) node = node_ref((struct node *)find_shown_element(call));
    if (node && !focus_element(as_element(node), FOCUS_BY_SCRIPT))
        devtools_fail(call, "Element is not focusable");
}

/* The elements that match `selector` below the call's node; NULL if the call failed. */
static GPtrArray *find_matches(struct devtools_call *call)
{
    struct node *root = devtools_find_node(call);
    g_autofree char *selector = json_as_text(devtools_require(call, "selector", JSON_KIND_STRING));
    struct css_query *query = root && selector ? css_query_new(str_from(selector)) : NULL;
    if (!query) {
        devtools_fail(call, "DOM Error while querying");
        return NULL;
    }
    GPtrArray *elements = g_ptr_array_new();
    css_query_all(query, root, elements);
    css_query_free(query);
    return elements;
}

static void query_selector(struct devtools_call *call)
{
    g_autoptr(GPtrArray) elements = find_matches(call);
    if (elements)
        json_put_int(call->result, "nodeId", elements->len ? devtools_node_id(call->session, elements->pdata[0]) : 0);
}

static void query_selector_all(struct devtools_call *call)
{
    g_autoptr(GPtrArray) elements = find_matches(call);
    if (!elements)
        return;
    json_open_array(call->result, "nodeIds");
    for (guint i = 0; i < elements->len; i++)
        json_put_int(call->result, NULL, devtools_node_id(call->session, elements->pdata[i]));
    json_close_array(call->result);
}

static void get_outer_html(struct devtools_call *call)
{
    const struct node *node = devtools_find_node(call);
    if (!node)
        return;
    g_autoptr(GString) markup = g_string_new(NULL);
    struct html_serialize_options options = { .scripting = node->document->scripting_enabled };
    bool is_container = node->type == NODE_DOCUMENT || node->type == NODE_FRAGMENT;
    (is_container ? html_serialize_children : html_serialize_node)(markup, node, &options);
    json_put_str(call->result, "outerHTML", str_from_gstring(markup));
}

static void get_attributes(struct devtools_call *call)
{
    const struct element *element = find_element(call);
    if (element)
        devtools_put_attributes(call->result, element);
}

/* Also removeAttribute, which has no `value`. */
static void set_attribute_value(struct devtools_call *call)
{
    struct element *element = find_element(call);
    g_autofree char *name = json_as_text(devtools_require(call, "name", JSON_KIND_STRING));
    g_autofree char *value = json_as_text(json_get(call->params, "value"));
    if (element && is_valid_attribute_name(str_from(name)))
        element_set_attr(element,
                         (element_is_in_html_document(element) ? atom_intern_lower : atom_intern)(str_from(name)),
                         str_from(value));
    else
        devtools_fail(call, "Invalid attribute name");
}

static void remove_node(struct devtools_call *call)
{
    struct node *node = devtools_find_node(call);
    if (node && node->parent)
        node_remove(node);
    else
        devtools_fail(call, "Cannot remove detached node");
}

static void add_file(JSContext *ctx, struct file_list *files, struct json content)
{
    g_autofree char *name = json_as_text(json_get(content, "name"));
    g_autofree char *type = json_as_text(json_get(content, "type"));
    g_autoptr(GBytes) bytes = json_as_base64(json_get(content, "data"));
    if (!name || !bytes)
        return;
    struct blob *file = file_new(ctx, bytes, type ? type : "", name);
    file->last_modified_ms = json_as_double(json_get(content, "lastModified"), file->last_modified_ms);
    file_list_append(files, file);
    js_unref(JS_GetRuntime(ctx), file);
}

/* A tab cannot read files, so the browser process has replaced their paths with their `contents`. */
static void set_file_input_files(struct devtools_call *call)
{
    g_autoptr(node_t) input = node_ref((struct node *)find_element(call));
    struct json contents = devtools_require(call, "contents", JSON_KIND_ARRAY);
    if (!input || !contents.data || form_control_type(as_element(input)) != FORM_CONTROL_FILE ||
        !window_showing(input)) {
        devtools_fail(call, "Node is not a file input element");
        return;
    }
    JSContext *ctx = js_scope_context(input->document->window->global.scope, JS_MAIN_WORLD);
    struct file_list *files = file_list_new(ctx);
    for (struct json content = JSON_ABSENT; json_next_item(contents, &content);)
        add_file(ctx, files, content);
    input_choose_files(as_element(input), files);
    js_unref(JS_GetRuntime(ctx), files);
}

static const struct devtools_method methods[] = {
    { "enable", devtools_accept },
    { "disable", devtools_accept },
    { "getDocument", get_document },
    { "describeNode", describe_node },
    { "requestNode", request_node },
    { "resolveNode", resolve_node },
    { "getFrameOwner", get_frame_owner },
    { "getContentQuads", get_content_quads },
    { "getBoxModel", get_box_model },
    { "scrollIntoViewIfNeeded", scroll_into_view_if_needed },
    { "getNodeForLocation", get_node_for_location },
    { "focus", focus },
    { "querySelector", query_selector },
    { "querySelectorAll", query_selector_all },
    { "getOuterHTML", get_outer_html },
    { "getAttributes", get_attributes },
    { "setAttributeValue", set_attribute_value },
    { "removeAttribute", set_attribute_value },
    { "removeNode", remove_node },
    { "setFileInputFiles", set_file_input_files },
    { 0 },
};

const struct devtools_domain devtools_dom_domain = { "DOM", .methods = methods };
