#include "tab/devtools/nodes.h"

#include "base/limits.h"
#include "tab/devtools/remote.h"
#include "tab/dom/attr.h"
#include "tab/web/dom/node.h"
#include "tab/web/page/window.h"

enum { FEWEST_NODES_TO_SWEEP = 1024 };

struct node_ids {
    GHashTable *by_id, *by_node; /* the first counts its nodes */
    uint32_t last_id;
    guint sweep_at;
};

static gboolean is_gone(gpointer id, gpointer node, gpointer data)
{
    if (node_is_connected(node) && window_showing(node))
        return false;
    g_hash_table_remove(((struct node_ids *)data)->by_node, node);
    return true;
}

/* Clients never release an id, and each would otherwise keep a removed tree alive. */
static void sweep(struct node_ids *ids)
{
    g_hash_table_foreach_remove(ids->by_id, is_gone, ids);
    ids->sweep_at = MAX(FEWEST_NODES_TO_SWEEP, 2 * g_hash_table_size(ids->by_id));
}

static void on_window_opened(void *data, struct window *window)
{
    if (!window->frame->parent)
        sweep(data);
}

static const struct page_observer observer = { .window_opened = on_window_opened };

static void release_node(gpointer node)
{
    node_unref(node);
}

static void init(void *state, struct devtools_session *session)
{
    *(struct node_ids *)state = (struct node_ids){ g_hash_table_new_full(NULL, NULL, NULL, release_node),
                                                   g_hash_table_new(NULL, NULL), .sweep_at = FEWEST_NODES_TO_SWEEP };
    page_add_observer(session->page, &observer, state);
}

static void fini(void *state, struct devtools_session *session)
{
    struct node_ids *ids = state;
    page_remove_observer(session->page, &observer, state);
    g_hash_table_unref(ids->by_id);
    g_hash_table_unref(ids->by_node);
}

const struct devtools_domain devtools_nodes_domain = { "DOM", (const struct devtools_method[]){ { 0 } },
                                                       sizeof(struct node_ids), init, fini };

uint32_t devtools_node_id(struct devtools_session *session, struct node *node)
{
    struct node_ids *ids = devtools_state(session, &devtools_nodes_domain);
    gpointer id = g_hash_table_lookup(ids->by_node, node);
    if (!id) {
        id = GUINT_TO_POINTER(++ids->last_id);
        g_hash_table_insert(ids->by_node, node, id);
        g_hash_table_insert(ids->by_id, id, node_ref(node));
    }
    return GPOINTER_TO_UINT(id);
}

static struct node *find_by_object(struct devtools_call *call, struct json id)
{
    JSContext *ctx;
    JSValueConst value;
    if (!remote_find(call, id, &ctx, &value))
        return NULL;
    struct node *node = js_to_node(ctx, value);
    if (!node)
        devtools_fail(call, "Object id doesn't reference a Node");
    return node;
}

struct node *devtools_find_node(struct devtools_call *call)
{
    struct node_ids *ids = devtools_state(call->session, &devtools_nodes_domain);
    int64_t id =
        json_as_int(json_get(call->params, "nodeId"), json_as_int(json_get(call->params, "backendNodeId"), -1));
    struct json object_id = json_get(call->params, "objectId");
    if (id < 0 && object_id.data) {
        if (g_hash_table_size(ids->by_id) >= ids->sweep_at)
            sweep(ids);
        return find_by_object(call, object_id);
    }
    struct node *node = id > 0 && id <= ids->last_id ? g_hash_table_lookup(ids->by_id, GUINT_TO_POINTER(id)) : NULL;
    if (!node)
        devtools_fail(call, id < 0 ? "Either nodeId, backendNodeId or objectId must be specified"
                                   : "No node with given id found");
    return node;
}

void devtools_put_attributes(GString *out, const struct element *element)
{
    element_sync_attributes(element);
    json_open_array(out, "attributes");
    for (uint32_t i = 0; i < element->attribute_count; i++) {
        json_put_str(out, NULL, atom_str(element->attributes[i].qualified_name));
        json_put_str(out, NULL, element->attributes[i].value);
    }
    json_close_array(out);
}

struct description {
    GString *out;
    struct devtools_session *session;
    bool pierces;
    unsigned nesting;
};

static void describe(struct description *description, const char *key, struct node *node, int64_t depth);

static void describe_element(struct description *description, struct element *element, int64_t depth)
{
    GString *out = description->out;
    struct node *node = &element->node;
    devtools_put_attributes(out, element);
    const struct frame *inner = frame_of_element(element);
    const struct window *own = node->parent == &node->document->node ? window_showing(node) : NULL;
    devtools_put_frame_id(out, "frameId", description->session, inner ? inner : own ? own->frame : NULL);
    if (description->nesting > LIMIT_ELEMENT_DEPTH)
        return;
    depth = description->pierces ? depth : 0;
    if (inner)
        describe(description, "contentDocument", &inner->window->document->node, depth);
    if (element_template_content(element))
        describe(description, "templateContent", &element_template_content(element)->node, 0);
    if (node_shadow_root(node)) {
        json_open_array(out, "shadowRoots");
        describe(description, NULL, &node_shadow_root(node)->fragment.node, depth);
        json_close_array(out);
    }
}

/* The protocol leaves out text that is only whitespace. */
static struct node *listed_at_or_after(struct node *node)
{
    while (node && node->type == NODE_TEXT && !str_trim(node_data(node)).length)
        node = node->next;
    return node;
}

static void describe_children(struct description *description, const struct node *parent, int64_t depth)
{
    bool lists = depth != 0 && description->nesting <= LIMIT_ELEMENT_DEPTH;
    int64_t count = 0;
    if (lists)
        json_open_array(description->out, "children");
    for (struct node *child = listed_at_or_after(parent->first_child); child; child = listed_at_or_after(child->next)) {
        count++;
        if (lists)
            describe(description, NULL, child, depth - 1);
    }
    if (lists)
        json_close_array(description->out);
    json_put_int(description->out, "childNodeCount", count);
}

static void describe(struct description *description, const char *key, struct node *node, int64_t depth)
{
    GString *out = description->out;
    uint32_t id = devtools_node_id(description->session, node);
    g_autofree char *name = node_name(node);
    json_open_object(out, key);
    json_put_int(out, "nodeId", id);
    json_put_int(out, "backendNodeId", id);
    json_put_int(out, "nodeType", node->type);
    json_put_text(out, "nodeName", name);
    json_put_text(out, "localName", node_is_element(node) ? atom_text(as_element(node)->name) : NULL);
    json_put_str(out, "nodeValue",
                 node_is_character_data(node) ? node_data(node)
                 : as_attr(node)              ? attr_value(as_attr(node))
                                              : STR(""));
    description->nesting++;
    if (node_is_element(node))
        describe_element(description, as_element(node), depth);
    if (as_shadow_root(node))
        json_put_text(out, "shadowRootType", as_shadow_root(node)->options.closed ? "closed" : "open");
    if (as_document(node)) {
        json_put_str(out, "documentURL", node->document->url->href);
        json_put_str(out, "baseURL", document_base_url(node->document)->href);
    }
    if (node_is_element(node) || as_document(node) || node->type == NODE_FRAGMENT)
        describe_children(description, node, depth);
    description->nesting--;
    json_close_object(out);
}

void devtools_put_node(GString *out, const char *key, struct devtools_session *session, struct node *node,
                       int64_t depth, bool pierces)
{
    describe(&(struct description){ out, session, pierces, 0 }, key, node, MAX(depth, -1));
}
