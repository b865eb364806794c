#include "tab/dom/internal.h"
#include "tab/net/decode.h"

static void inherit_observers(struct document *document, struct document *creator)
{
    for (size_t i = 0; i < creator->observer_count; i++) {
        if (creator->observers[i].hooks->inherited)
            document->observers[document->observer_count++] = creator->observers[i];
    }
    document->previous_related = creator;
    document->next_related = creator->next_related;
    document->next_related->previous_related = document;
    creator->next_related = document;
}

struct document *document_new(enum document_kind kind, struct document *creator)
{
    struct document *document = g_new0(struct document, 1);
    document->node =
        (struct node){ .type = NODE_DOCUMENT, .flags = NODE_CONNECTED, .references = 1, .document = document };
    document->kind = kind;
    document->content_type = atom_from(kind == DOCUMENT_HTML ? "text/html" : "application/xml");
    document->encoding = atom_from("UTF-8");
    document->url = url_parse(STR("about:blank"), NULL);
    document->previous_related = document->next_related = document;
    if (creator)
        inherit_observers(document, creator);
    return document;
}

void document_release(struct document *document)
{
    if (document->node.references || document->node_count)
        return;
    document->previous_related->next_related = document->next_related;
    document->next_related->previous_related = document->previous_related;
    if (document->inert != document)
        node_unref((struct node *)document->inert);
    id_map_free(document->ids);
    url_unref(document->url);
    url_unref(document->fallback_base_url);
    url_unref(document->base_url);
    g_free(document);
}

struct document *document_inert(struct document *document)
{
    if (!document->inert) {
        document->inert = document_new(document->kind, document);
        document->inert->inert = document->inert;
    }
    return document->inert;
}

bool document_has_observer(const struct document *document, const struct document_observer *observer)
{
    for (size_t i = 0; i < document->observer_count; i++) {
        if (document->observers[i].hooks == observer->hooks && document->observers[i].data == observer->data)
            return true;
    }
    return false;
}

void document_add_observer(struct document *document, const struct dom_observer *observer, void *data)
{
    struct document_observer entry = { observer, data };
    if (document_has_observer(document, &entry))
        return;
    g_assert(document->observer_count < DOCUMENT_MAX_OBSERVERS);
    document->observers[document->observer_count++] = entry;
    if (observer->inherited && document->inert)
        document_add_observer(document->inert, observer, data);
}

void document_remove_observer(struct document *document, const struct dom_observer *observer, void *data)
{
    struct document *related = document;
    do {
        size_t kept = 0;
        for (size_t i = 0; i < related->observer_count; i++) {
            if (related->observers[i].hooks != observer || related->observers[i].data != data)
                related->observers[kept++] = related->observers[i];
        }
        related->observer_count = kept;
        related = related->next_related;
    } while (related != document);
}

struct doctype *document_doctype(const struct document *document)
{
    struct node *child = document->node.first_child;
    while (child && child->type != NODE_DOCTYPE)
        child = child->next;
    return (struct doctype *)child;
}

static struct element *first_child_of_root(const struct document *document, atom name, atom other_name)
{
    struct element *root = document_element(document);
    struct element *child = element_is_html(root, ATOM_html) ? node_first_element(&root->node) : NULL;
    while (child && !element_is_html(child, name) && !element_is_html(child, other_name))
        child = node_next_element(&child->node);
    return child;
}

struct element *document_head(const struct document *document)
{
    return first_child_of_root(document, ATOM_head, ATOM_head);
}

struct element *document_body(const struct document *document)
{
    return first_child_of_root(document, ATOM_body, ATOM_frameset);
}

struct element *document_title_element(const struct document *document)
{
    struct element *element = document_element(document);
    if (element_is(element, ATOM_NS_SVG, ATOM_svg)) {
        element = node_first_element(&element->node);
        while (element && !element_is(element, ATOM_NS_SVG, ATOM_title))
            element = node_next_element(&element->node);
        return element;
    }
    if (!document->title_element_count)
        return NULL;
    while (element && !element_is_html(element, ATOM_title))
        element = node_following_element(&element->node, NULL);
    return element;
}

char *document_title(const struct document *document)
{
    g_autoptr(GString) text = g_string_new(NULL);
    const struct element *element = document_title_element(document);
    if (element)
        node_append_child_text(&element->node, text);
    GString *title = g_string_new(NULL);
    str_append_collapsed(title, str_from_gstring(text));
    return g_string_free(title, FALSE);
}

void document_forget_base_url(struct document *document)
{
    g_clear_pointer(&document->base_url, url_unref);
}

static void replace_url(struct document *document, struct url **field, const struct url *url)
{
    struct url *old = *field;
    *field = url_ref(url);
    url_unref(old);
    document_forget_base_url(document);
}

void document_set_url(struct document *document, const struct url *url)
{
    replace_url(document, &document->url, url);
}

void document_set_fallback_base_url(struct document *document, const struct url *url)
{
    replace_url(document, &document->fallback_base_url, url);
}

static struct str first_base_href(const struct document *document)
{
    const struct element *element = document->base_element_count ? document_element(document) : NULL;
    while (element && !(element_is_html(element, ATOM_base) && element_has_attr(element, ATOM_href)))
        element = node_following_element(&element->node, NULL);
    return element ? element_attr(element, ATOM_href) : STR_NULL;
}

/* https://html.spec.whatwg.org/multipage/urls-and-fetching.html#document-base-url */
const struct url *document_base_url(struct document *document)
{
    if (document->base_url)
        return document->base_url;
    const struct url *fallback = document->fallback_base_url ? document->fallback_base_url : document->url;
    struct str href = first_base_href(document);
    g_autoptr(url_auto) url = href.data ? url_parse(href, fallback) : NULL;
    bool usable = url && url->kind != URL_DATA && url->kind != URL_JAVASCRIPT;
    return document->base_url = url_ref(usable ? url : fallback);
}

struct url *document_resolve_url(struct document *document, struct str url)
{
    const struct encoding *encoding = encoding_for_label(atom_str(document->encoding));
    return encoding_parse_url(encoding, url, document_base_url(document));
}

struct element *document_construct_custom(struct document *document, atom name, atom is)
{
    for (size_t i = 0; i < document->observer_count; i++) {
        const struct document_observer *observer = &document->observers[i];
        if (observer->hooks->construct_custom)
            return observer->hooks->construct_custom(observer->data, document, name, is);
    }
    return NULL;
}

void document_run_reactions(struct document *document)
{
    NOTIFY(document, run_reactions, document);
}
