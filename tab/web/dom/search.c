/* Finding elements: by selector, id, tag and class. */
#include "base/limits.h"
#include "tab/css/selector.h"
#include "tab/css/token.h"
#include "tab/web/dom/internal.h"

enum { MAX_CACHED_QUERIES = 512 };

static void free_query(gpointer query)
{
    css_query_free(query);
}

/* Borrowed until the next call. NULL if it threw. */
static const struct css_query *query_argument(const struct js_call *call)
{
    struct document_binding *document = document_binding_of(call_node(call));
    if (!document) {
        throw_closed(call->ctx);
        return NULL;
    }
    if (!document->queries)
        document->queries = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_query);
    struct str text = call->args[0].text;
    g_autofree char *without_nuls =
        memchr(text.data, 0, text.length) ? g_utf8_make_valid(text.data, text.length) : NULL;
    const char *key = without_nuls ? without_nuls : text.data;
    struct css_query *query = g_hash_table_lookup(document->queries, key);
    if (query)
        return query;
    query = css_query_new(text);
    if (!query && css_nests_too_deep(text)) {
        js_throw_dom(call->ctx, DOM_SYNTAX_ERROR, "A selector nests %d deep at most.", LIMIT_CSS_DEPTH);
        return NULL;
    }
    if (!query) {
        js_throw_dom(call->ctx, DOM_SYNTAX_ERROR, "Failed to execute '%s' on '%s': '%s' is not a valid selector.",
                     call->member->name, call->interface->name, key);
        return NULL;
    }
    if (g_hash_table_size(document->queries) == MAX_CACHED_QUERIES)
        g_hash_table_remove_all(document->queries);
    g_hash_table_insert(document->queries, g_strdup(key), query);
    return query;
}

JSValue query_selector(struct js_call *call)
{
    const struct css_query *query = query_argument(call);
    return query ? js_from_element(call->ctx, css_query_first(query, call_node(call))) : JS_EXCEPTION;
}

JSValue query_selector_all(struct js_call *call)
{
    const struct css_query *query = query_argument(call);
    if (!query)
        return JS_EXCEPTION;
    g_autoptr(GPtrArray) elements = g_ptr_array_new();
    css_query_all(query, call_node(call), elements);
    return js_static_node_list(call->ctx, (struct node *const *)elements->pdata, elements->len);
}

static JSValue matches(struct js_call *call)
{
    const struct css_query *query = query_argument(call);
    return query ? JS_NewBool(call->ctx, css_query_matches(query, call_element(call), call_node(call))) : JS_EXCEPTION;
}

static JSValue closest(struct js_call *call)
{
    const struct css_query *query = query_argument(call);
    return query ? js_from_element(call->ctx, css_query_closest(query, call_element(call))) : JS_EXCEPTION;
}

static JSValue get_element_by_id(struct js_call *call)
{
    return js_from_element(call->ctx, node_element_by_id(call_node(call), call->args[0].text));
}

/* `name` is the name as it was given and `ns` its lower case; both are ATOM_NULL for "*". */
static bool match_tag(const struct collection *collection, const struct element *element)
{
    atom wanted = element_is_in_html_document(element) ? collection->ns : collection->name;
    return !wanted || wanted == (element->prefix ? element_qualified_name(element) : element->name);
}

static bool match_namespaced_tag(const struct collection *collection, const struct element *element)
{
    return (!collection->name || element->name == collection->name) &&
           (element->ns == collection->ns || str_is(collection->text, "*"));
}

static bool match_classes(const struct collection *collection, const struct element *element)
{
    bool has_all = false;
    for (struct str rest = collection->text, name; element->class_count && str_next_token(&rest, &name);) {
        if (!(has_all = element_has_class(element, name, dom_name_hash(name))))
            break;
    }
    return has_all;
}

static atom name_or_wildcard(struct str name)
{
    return str_is(name, "*") ? ATOM_NULL : atom_intern(name);
}

static JSValue get_by_tag(struct js_call *call)
{
    static const struct collection_kind kind = { &html_collection_interface, match_tag, .ignores_attributes = true };
    struct collection *collection = collection_new(call->ctx, &kind, call_node(call), STR_NULL);
    collection->name = name_or_wildcard(call->args[0].text);
    collection->ns = collection->name ? atom_intern_lower(call->args[0].text) : ATOM_NULL;
    return js_return(call->ctx, collection);
}

static JSValue get_by_namespaced_tag(struct js_call *call)
{
    static const struct collection_kind kind = { &html_collection_interface, match_namespaced_tag,
                                                 .ignores_attributes = true };
    struct str ns = call->args[0].text;
    struct collection *collection = collection_new(call->ctx, &kind, call_node(call), ns);
    collection->ns = ns.length ? atom_intern(ns) : ATOM_NULL;
    collection->name = name_or_wildcard(call->args[1].text);
    return js_return(call->ctx, collection);
}

static JSValue get_by_classes(struct js_call *call)
{
    static const struct collection_kind kind = { &html_collection_interface, match_classes,
                                                 .watches_classes_only = true };
    return js_return(call->ctx, collection_new(call->ctx, &kind, call_node(call), call->args[0].text));
}

const struct js_member element_by_id_members[] = { { "getElementById", .call = get_element_by_id, .args = "s" },
                                                   { 0 } };

const struct js_member element_search_members[] = {
    { "getElementsByTagName", .call = get_by_tag, .args = "s" },
    { "getElementsByTagNameNS", .call = get_by_namespaced_tag, .args = "Ss" },
    { "getElementsByClassName", .call = get_by_classes, .args = "s" },
    { 0 },
};

const struct js_member element_selector_members[] = {
    { "matches", .call = matches, .args = "s" },
    { "webkitMatchesSelector", .call = matches, .args = "s" },
    { "closest", .call = closest, .args = "s" },
    { 0 },
};
