/* What HTML adds to Document's view of its tree: https://html.spec.whatwg.org/multipage/dom.html#dom-tree-accessors */
#include "tab/web/dom/internal.h"
#include "tab/web/page/window.h"

static JSValue get_head(struct js_call *call)
{
    return js_from_element(call->ctx, document_head(call_document(call)));
}

static JSValue get_body(struct js_call *call)
{
    return js_from_element(call->ctx, document_body(call_document(call)));
}

static JSValue set_body(struct js_call *call)
{
    struct node *body = call_node_arg(call, 0), *old = (struct node *)document_body(call_document(call));
    struct node *root = (struct node *)document_element(call_document(call));
    if (!root || !(node_is_html(body, ATOM_body) || node_is_html(body, ATOM_frameset)))
        return js_dom_result(call, DOM_HIERARCHY_REQUEST_ERROR);
    if (body == old)
        return JS_UNDEFINED;
    return js_dom_result(call, old ? node_replace_child(root, body, old) : node_append(root, body));
}

static JSValue get_title(struct js_call *call)
{
    return js_take_text(call->ctx, document_title(call_document(call)));
}

static JSValue set_title(struct js_call *call)
{
    struct document *document = call_document(call);
    struct element *root = document_element(document);
    bool is_svg = element_is(root, ATOM_NS_SVG, ATOM_svg);
    struct node *parent = (struct node *)(is_svg ? root : document_head(document));
    g_autoptr(node_t) title = node_ref((struct node *)document_title_element(document));
    if (!title && parent) {
        title = &element_new(document, root->ns, ATOM_title)->node;
        node_insert(parent, title, is_svg ? parent->first_child : NULL);
    }
    if (title)
        node_replace_all_with_text(title, call->args[0].text);
    return JS_UNDEFINED;
}

static JSValue get_dir(struct js_call *call)
{
    static const char *const directions[] = { "ltr", "rtl", "auto" };
    const struct element *root = document_element(call_document(call));
    for (size_t i = 0; element_is_html(root, ATOM_html) && i < G_N_ELEMENTS(directions); i++) {
        if (str_is_nocase(element_attr(root, ATOM_dir), directions[i]))
            return js_from_text(call->ctx, directions[i]);
    }
    return js_from_atom(call->ctx, ATOM_EMPTY);
}

static JSValue set_dir(struct js_call *call)
{
    struct element *root = document_element(call_document(call));
    if (element_is_html(root, ATOM_html))
        element_set_attr(root, ATOM_dir, call->args[0].text);
    return JS_UNDEFINED;
}

static bool match_tag(const struct collection *collection, const struct element *element)
{
    return element_is_html(element, collection->name);
}

/* `magic` is the tag. */
static JSValue get_all_of_tag(struct js_call *call)
{
    static const struct collection_kind kind = { &html_collection_interface, match_tag, .ignores_attributes = true };
    struct collection *collection = collection_new(call->ctx, &kind, call_node(call), STR_NULL);
    collection->name = (atom)call->magic;
    return js_return(call->ctx, collection);
}

static bool match_link(const struct collection *collection, const struct element *element)
{
    return (element_is_html(element, ATOM_a) || element_is_html(element, ATOM_area)) &&
           element_has_attr(element, ATOM_href);
}

static bool match_anchor(const struct collection *collection, const struct element *element)
{
    return element_is_html(element, ATOM_a) && element_has_attr(element, ATOM_name);
}

static bool match_name(const struct collection *collection, const struct element *element)
{
    struct str name = element_attr(element, ATOM_name);
    return element->ns == ATOM_NS_HTML && name.data && str_equal(name, collection->text);
}

static JSValue get_elements_by_name(struct js_call *call)
{
    static const struct collection_kind kind = { &node_list_interface, .matches = match_name };
    return js_return(call->ctx, collection_new(call->ctx, &kind, call_node(call), call->args[0].text));
}

static const struct collection_kind links_kind = { &html_collection_interface, .matches = match_link };
static const struct collection_kind anchors_kind = { &html_collection_interface, .matches = match_anchor };

#define ALL_OF_TAG(name, tag) { name, .get = get_all_of_tag, .magic = tag, .flags = JS_CACHED }

const struct js_member document_html_members[] = {
    { "head", .get = get_head },
    { "body", .get = get_body, .set = set_body, .args = "O", .type = &element_interface },
    { "title", .get = get_title, .set = set_title, .args = "s" },
    { "dir", .get = get_dir, .set = set_dir, .args = "s" },
    ALL_OF_TAG("forms", ATOM_form),
    ALL_OF_TAG("images", ATOM_img),
    ALL_OF_TAG("scripts", ATOM_script),
    ALL_OF_TAG("embeds", ATOM_embed),
    ALL_OF_TAG("plugins", ATOM_embed),
    JS_COLLECTION("links", &links_kind),
    JS_COLLECTION("anchors", &anchors_kind),
    { "getElementsByName", .call = get_elements_by_name, .args = "s" },
    { 0 },
};

static struct str exposed_name(const struct element *element)
{
    atom tag = element->ns == ATOM_NS_HTML ? element->name : ATOM_NULL;
    bool may_be_named =
        tag == ATOM_form || tag == ATOM_img || tag == ATOM_iframe || tag == ATOM_embed || tag == ATOM_object;
    return may_be_named ? element_attr(element, ATOM_name) : STR_NULL;
}

static struct str exposed_id(const struct element *element)
{
    bool is_exposed =
        element_is_html(element, ATOM_object) || (element->name == ATOM_img && exposed_name(element).length);
    return is_exposed ? element_id(element) : STR_NULL;
}

/* Script asks a document for many properties that it lacks, and the filter spares each a walk of the tree. */
static uint64_t *filter_word(struct document_binding *document, struct str name, uint64_t *bit)
{
    uint32_t hash = dom_name_hash(name);
    *bit = UINT64_C(1) << hash % 64;
    return &document->name_bits[hash / 64 % G_N_ELEMENTS(document->name_bits)];
}

void document_note_name(struct element *element)
{
    struct document_binding *document = document_binding_of(&element->node);
    if (!document || !document->names_indexed)
        return;
    const struct str names[] = { exposed_name(element), exposed_id(element) };
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        uint64_t bit, *word = names[i].length ? filter_word(document, names[i], &bit) : NULL;
        if (word)
            *word |= bit;
    }
}

static bool may_have_name(struct document_binding *document, struct str name)
{
    if (!document->names_indexed) {
        document->names_indexed = true;
        for (struct element *at = node_first_element(document->binding.node); at;
             at = node_following_element(&at->node, NULL))
            document_note_name(at);
    }
    uint64_t bit, *word = filter_word(document, name, &bit);
    return name.length && *word & bit;
}

static bool match_exposed(const struct collection *collection, const struct element *element)
{
    return str_equal(exposed_name(element), collection->text) || str_equal(exposed_id(element), collection->text);
}

static JSValue get_named(struct js_call *call, struct str name)
{
    static const struct collection_kind kind = { &html_collection_interface, .matches = match_exposed };
    if (!may_have_name(call->self, name))
        return JS_UNINITIALIZED;
    struct collection *found = collection_new(call->ctx, &kind, call_node(call), name);
    if (collection_length(found) > 1)
        return js_return(call->ctx, found);
    struct element *element = as_element(collection_item(found, 0));
    js_unref(JS_GetRuntime(call->ctx), found);
    struct frame *frame = element_is_html(element, ATOM_iframe) ? frame_of_element(element) : NULL;
    if (frame)
        return window_proxy(call->ctx, frame);
    return element ? js_from_element(call->ctx, element) : JS_UNINITIALIZED;
}

/* Departs: a name does not hide a member of Document, so markup cannot replace `document.cookie`. */
const struct js_properties document_properties = { .get_name = get_named };
