/* https://html.spec.whatwg.org/multipage/tables.html */
#include "tab/web/html/private.h"

static struct element *first_child_named(const struct node *parent, atom name)
{
    struct element *child = node_first_element(parent);
    while (child && !element_is_html(child, name))
        child = node_next_element(&child->node);
    return child;
}

static bool is_cell(const struct node *node)
{
    return node_is_html(node, ATOM_td) || node_is_html(node, ATOM_th);
}

static bool is_section(const struct node *node)
{
    return node_is_html(node, ATOM_tbody) || node_is_html(node, ATOM_thead) || node_is_html(node, ATOM_tfoot);
}

static void add_own_items(const struct node *parent, GPtrArray *items)
{
    for (struct node *child = parent->first_child; child; child = child->next) {
        if (node_is_html(parent, ATOM_tr) ? is_cell(child) : node_is_html(child, ATOM_tr))
            g_ptr_array_add(items, child);
    }
}

/* A row's cells, a section's rows, or a table's rows: those of heads first and those of feet last. */
static void add_items(const struct node *parent, GPtrArray *items)
{
    if (!node_is_html(parent, ATOM_table)) {
        add_own_items(parent, items);
        return;
    }
    static const atom order[] = { ATOM_thead, ATOM_tbody, ATOM_tfoot };
    for (size_t i = 0; i < G_N_ELEMENTS(order); i++) {
        for (struct node *child = parent->first_child; child; child = child->next) {
            if (node_is_html(child, order[i]))
                add_own_items(child, items);
            else if (order[i] == ATOM_tbody && node_is_html(child, ATOM_tr))
                g_ptr_array_add(items, child);
        }
    }
}

static GPtrArray *items_of(const struct node *parent)
{
    GPtrArray *items = g_ptr_array_new();
    add_items(parent, items);
    return items;
}

static void collect_items(const struct collection *collection, GPtrArray *items)
{
    add_items(collection_root(collection), items);
}

static const struct collection_kind items_kind = { &html_collection_interface, .collect = collect_items,
                                                   .ignores_attributes = true };

static JSValue index_in(struct js_call *call, const struct node *parent)
{
    g_autoptr(GPtrArray) items = parent ? items_of(parent) : NULL;
    guint index;
    return JS_NewInt32(call->ctx, items && g_ptr_array_find(items, call_node(call), &index) ? (int32_t)index : -1);
}

static JSValue get_row_index(struct js_call *call)
{
    const struct node *parent = call_node(call)->parent, *table = is_section(parent) ? parent->parent : parent;
    return index_in(call, node_is_html(table, ATOM_table) ? table : NULL);
}

static JSValue get_section_row_index(struct js_call *call)
{
    const struct node *parent = call_node(call)->parent;
    return index_in(call, is_section(parent) || node_is_html(parent, ATOM_table) ? parent : NULL);
}

static JSValue get_cell_index(struct js_call *call)
{
    return index_in(call, node_is_html(call_node(call)->parent, ATOM_tr) ? call_node(call)->parent : NULL);
}

/* Borrowed. */
static struct node *insert_new(struct node *parent, atom name, struct node *before)
{
    g_autoptr(node_t) node = &element_new(parent->document, ATOM_NS_HTML, name)->node;
    node_insert(parent, node, before);
    return node;
}

static struct node *last_body(const struct node *table)
{
    struct node *child = table->last_child;
    while (child && !node_is_html(child, ATOM_tbody))
        child = child->previous;
    return child;
}

static struct node *parent_for_last_item(struct node *parent)
{
    if (!node_is_html(parent, ATOM_table))
        return parent;
    /* Filling a table row by row must not look at every row each time. */
    struct node *last = (struct node *)node_last_element(parent);
    if (node_is_html(last, ATOM_tbody) && node_is_html(last->last_child, ATOM_tr) &&
        !first_child_named(parent, ATOM_tfoot))
        return last;
    g_autoptr(GPtrArray) rows = items_of(parent);
    if (rows->len)
        return ((struct node *)rows->pdata[rows->len - 1])->parent;
    return last_body(parent) ? last_body(parent) : insert_new(parent, ATOM_tbody, NULL);
}

static JSValue throw_bad_index(struct js_call *call, int32_t index, guint count)
{
    return js_throw_dom(call->ctx, DOM_INDEX_SIZE_ERROR, "%s() got the index %d, but there are %u.", call->member->name,
                        index, count);
}

static JSValue insert_item(struct js_call *call)
{
    int32_t index = call->argc && !JS_IsUndefined(call->argv[0]) ? call->args[0].i32 : -1;
    struct node *before = NULL;
    if (index != -1) {
        g_autoptr(GPtrArray) items = items_of(call_node(call));
        if (index < 0 || (guint)index > items->len)
            return throw_bad_index(call, index, items->len);
        before = (guint)index < items->len ? items->pdata[index] : NULL;
    }
    struct node *parent = before ? before->parent : parent_for_last_item(call_node(call));
    return js_from_node(call->ctx, insert_new(parent, (atom)call->magic, before));
}

static JSValue delete_item(struct js_call *call)
{
    int32_t index = call->args[0].i32;
    g_autoptr(GPtrArray) items = items_of(call_node(call));
    if (index < -1 || index >= (int32_t)items->len)
        return throw_bad_index(call, index, items->len);
    if (items->len)
        node_remove(items->pdata[index < 0 ? items->len - 1 : (guint)index]);
    return JS_UNDEFINED;
}

/* A table's caption, head and foot, whose name is the row's `magic`. */

static struct node *find_part(const struct js_call *call)
{
    return (struct node *)first_child_named(call_node(call), (atom)call->magic);
}

static struct node *place_for_part(const struct node *table, atom name)
{
    if (name != ATOM_thead)
        return name == ATOM_caption ? table->first_child : NULL;
    struct element *child = node_first_element(table);
    while (element_is_html(child, ATOM_caption) || element_is_html(child, ATOM_colgroup))
        child = node_next_element(&child->node);
    return (struct node *)child;
}

static JSValue get_part(struct js_call *call)
{
    return js_from_node(call->ctx, find_part(call));
}

static JSValue delete_part(struct js_call *call)
{
    if (find_part(call))
        node_remove(find_part(call));
    return JS_UNDEFINED;
}

static JSValue set_part(struct js_call *call)
{
    struct node *table = call_node(call), *part = call_node_arg(call, 0);
    if (part && !node_is_html(part, (atom)call->magic))
        return js_dom_result(call, DOM_HIERARCHY_REQUEST_ERROR);
    delete_part(call);
    return js_dom_result(call,
                         part ? node_insert_before(table, part, place_for_part(table, (atom)call->magic)) : DOM_OK);
}

static JSValue create_part(struct js_call *call)
{
    struct node *table = call_node(call), *part = find_part(call);
    atom name = (atom)call->magic;
    return js_from_node(call->ctx, part ? part : insert_new(table, name, place_for_part(table, name)));
}

static JSValue create_body(struct js_call *call)
{
    struct node *last = last_body(call_node(call));
    return js_from_node(call->ctx, insert_new(call_node(call), ATOM_tbody, last ? last->next : NULL));
}

#define ROW_MEMBERS                                                                                           \
    JS_COLLECTION("rows", &items_kind), { "insertRow", .call = insert_item, .args = "|i", .magic = ATOM_tr }, \
        { "deleteRow", .call = delete_item, .args = "i" }

const struct js_member table_members[] = {
    { "caption", get_part, set_part, .args = "O", .type = &html_table_caption_element_interface,
      .magic = ATOM_caption },
    { "tHead", get_part, set_part, .args = "O", .type = &html_table_section_element_interface, .magic = ATOM_thead },
    { "tFoot", get_part, set_part, .args = "O", .type = &html_table_section_element_interface, .magic = ATOM_tfoot },
    { "createCaption", .call = create_part, .magic = ATOM_caption },
    { "createTHead", .call = create_part, .magic = ATOM_thead },
    { "createTFoot", .call = create_part, .magic = ATOM_tfoot },
    { "deleteCaption", .call = delete_part, .magic = ATOM_caption },
    { "deleteTHead", .call = delete_part, .magic = ATOM_thead },
    { "deleteTFoot", .call = delete_part, .magic = ATOM_tfoot },
    { "createTBody", .call = create_body },
    TAG_COLLECTION("tBodies", ATOM_tbody, children_by_tag),
    ROW_MEMBERS,
    { 0 },
};

const struct js_member table_section_members[] = { ROW_MEMBERS, { 0 } };

const struct js_member table_row_members[] = {
    { "rowIndex", .get = get_row_index },
    { "sectionRowIndex", .get = get_section_row_index },
    JS_COLLECTION("cells", &items_kind),
    { "insertCell", .call = insert_item, .args = "|i", .magic = ATOM_td },
    { "deleteCell", .call = delete_item, .args = "i" },
    { 0 },
};

const struct js_member table_cell_members[] = { { "cellIndex", .get = get_cell_index }, { 0 } };
