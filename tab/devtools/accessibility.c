/* The Accessibility domain. Its tree is the flat tree, without what is hidden, worked out for each call. */
#include "tab/devtools/nodes.h"
#include "tab/devtools/semantics.h"
#include "tab/html/form_control.h"
#include "tab/web/input/focus.h"
#include "tab/web/page/window.h"

static bool is_in_tree(const struct node *node)
{
    if (node_is_text(node))
        return str_trim(node_data(node)).length && !node_is_html(node->parent, ATOM_textarea) &&
               !node_is_html(node->parent, ATOM_option);
    return as_document(node) || (node_is_element(node) && !accessible_is_hidden(node));
}

static bool is_ignored(const struct node *node)
{
    return accessible_is_invisible(node) || str_is(accessible_role(node), "none") || node_is_html(node, ATOM_html) ||
           node_is_html(node, ATOM_body);
}

static void open_value(GString *out, const char *key, const char *type)
{
    json_open_object(out, key);
    json_put_text(out, "type", type);
}

static void put_text_value(GString *out, const char *key, const char *type, struct str value)
{
    open_value(out, key, type);
    json_put_str(out, "value", value);
    json_close_object(out);
}

/* Nothing for an empty value. Booleans and integers are given as their JSON. */
static void put_property(GString *out, const char *name, const char *type, struct str value)
{
    if (!value.length)
        return;
    json_open_object(out, NULL);
    json_put_text(out, "name", name);
    open_value(out, "value", type);
    (g_str_equal(type, "boolean") || g_str_equal(type, "integer") ? json_put_raw : json_put_str)(out, "value", value);
    json_close_object(out);
    json_close_object(out);
}

/* True if the element says so natively, or else what its aria- attribute says. */
static void put_flag(GString *out, const struct element *element, const char *name, bool is_native)
{
    g_autofree char *attribute = g_strconcat("aria-", name, NULL);
    struct str value = is_native ? STR("true") : accessible_aria(element, attribute);
    if (str_is(value, "true") || str_is(value, "false"))
        put_property(out, name, "boolean", value);
}

static struct str checkedness(const struct element *element)
{
    enum form_control_type control = form_control_type(element);
    if (control != FORM_CONTROL_CHECKBOX && control != FORM_CONTROL_RADIO)
        return accessible_aria(element, "aria-checked");
    if (control == FORM_CONTROL_CHECKBOX && element->state & ELEMENT_INDETERMINATE)
        return STR("mixed");
    return element->state & ELEMENT_CHECKED ? STR("true") : STR("false");
}

static void put_properties(GString *out, struct element *element)
{
    put_property(out, "focusable", "boolean", element_is_focusable(element) ? STR("true") : STR_NULL);
    put_property(out, "focused", "boolean", element->state & ELEMENT_FOCUS ? STR("true") : STR_NULL);
    put_flag(out, element, "disabled", element->state & ELEMENT_DISABLED);
    put_flag(out, element, "required", element->state & ELEMENT_REQUIRED);
    put_flag(out, element, "readonly", form_control_type(element) && element_has_attr(element, ATOM_readonly));
    put_flag(out, element, "multiline", element_is_html(element, ATOM_textarea));
    put_flag(out, element, "selected", element->name == ATOM_option && element->state & ELEMENT_CHECKED);
    put_flag(out, element, "modal", element->state & ELEMENT_MODAL);
    put_flag(out, element, "expanded", false);
    put_property(out, "checked", "tristate", checkedness(element));
    put_property(out, "pressed", "tristate", accessible_aria(element, "aria-pressed"));
    put_property(out, "hasPopup", "token", accessible_aria(element, "aria-haspopup"));
    bool is_heading = element->name >= ATOM_h1 && element->name <= ATOM_h6;
    struct str level = is_heading ? str_from(atom_text(element->name) + 1) : accessible_aria(element, "aria-level");
    put_property(out, "level", "integer", level.length == 1 && g_ascii_isdigit(*level.data) ? level : STR_NULL);
}

static void put_control_value(GString *out, struct element *element)
{
    enum form_control_type control = form_control_type(element);
    if (!form_control_is_text_field(control) && control != FORM_CONTROL_TEXTAREA && control != FORM_CONTROL_DROP_DOWN)
        return;
    g_autoptr(GString) text = g_string_new(NULL);
    if (!form_control_display_text(element, text) && text->len)
        put_text_value(out, "value", "string", str_from_gstring(text));
}

static void put_id(struct devtools_call *call, const char *key, struct node *node)
{
    json_put_format(call->result, key, "%u", devtools_node_id(call->session, node));
}

static void put_node(struct devtools_call *call, struct node *node)
{
    GString *out = call->result;
    g_autofree char *name = accessible_name(node);
    struct str role = is_ignored(node) ? STR("none") : accessible_role(node);
    json_open_object(out, NULL);
    put_id(call, "nodeId", node);
    json_put_int(out, "backendDOMNodeId", devtools_node_id(call->session, node));
    json_put_bool(out, "ignored", is_ignored(node));
    put_text_value(out, "role", g_ascii_isupper(*role.data) ? "internalRole" : "role", role);
    put_text_value(out, "name", "computedString", str_from(name));
    if (node_is_element(node))
        put_control_value(out, as_element(node));
    json_open_array(out, "properties");
    if (node_is_element(node))
        put_properties(out, as_element(node));
    else if (as_document(node))
        put_property(out, "focusable", "boolean", STR("true"));
    json_close_array(out);
    if (flat_parent(node))
        put_id(call, "parentId", flat_parent(node));
    json_open_array(out, "childIds");
    for (struct node *child = flat_first_child(node); child; child = flat_next_sibling(child)) {
        if (is_in_tree(child))
            put_id(call, NULL, child);
    }
    json_close_array(out);
    json_close_object(out);
}

static bool matches(struct node *node, const char *role, const char *name)
{
    if ((role || name) && is_ignored(node))
        return false;
    if (role && !str_is(accessible_role(node), role))
        return false;
    g_autofree char *own_name = name ? accessible_name(node) : NULL;
    return !name || g_str_equal(own_name, name);
}

static void put_tree(struct devtools_call *call, struct node *root, const char *role, const char *name)
{
    if (window_showing(root))
        window_update_style(root->document->window);
    json_open_array(call->result, "nodes");
    for (struct node *node = root; node;) {
        bool is_shown = is_in_tree(node);
        if (is_shown && matches(node, role, name))
            put_node(call, node);
        node = is_shown ? flat_following(node, root) : flat_following_skip_children(node, root);
    }
    json_close_array(call->result);
}

static void query_tree(struct devtools_call *call)
{
    struct node *root = devtools_find_node(call);
    g_autofree char *role = json_as_text(json_get(call->params, "role"));
    g_autofree char *name = json_as_text(json_get(call->params, "accessibleName"));
    if (root)
        put_tree(call, as_shadow_root(root) ? node_owner(root) : root, role, name);
}

static void get_full_tree(struct devtools_call *call)
{
    const struct frame *frame = devtools_find_frame(call, json_get(call->params, "frameId"));
    if (frame)
        put_tree(call, &frame->window->document->node, NULL, NULL);
}

static const struct devtools_method methods[] = {
    { "enable", devtools_accept },
    { "disable", devtools_accept },
    { "queryAXTree", query_tree },
    { "getFullAXTree", get_full_tree },
    { 0 },
};

const struct devtools_domain devtools_accessibility_domain = { "Accessibility", .methods = methods };
