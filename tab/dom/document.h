/* tab/dom/document.h: a document. Including this gives the whole of the node tree's interface. */
#pragma once

#include "base/url/url.h"
#include "tab/dom/character_data.h"
#include "tab/dom/observer.h"

enum document_kind { DOCUMENT_HTML, DOCUMENT_XML };
enum quirks_mode { QUIRKS_NONE, QUIRKS_LIMITED, QUIRKS_FULL };
enum ready_state { READY_STATE_COMPLETE, READY_STATE_LOADING, READY_STATE_INTERACTIVE };

enum { DOCUMENT_MAX_OBSERVERS = 16 };

/* When its last reference goes it drops its children, but the struct lives until the last of its nodes is freed. */
struct document {
    struct node node;
    enum document_kind kind;

    /* Set these directly. */
    enum quirks_mode quirks_mode;
    enum ready_state ready_state;
    atom content_type; /* "text/html" or "application/xml" at first */
    atom encoding;     /* "UTF-8" at first */
    bool scripting_enabled;
    bool allows_declarative_shadow_roots;

    struct url *url;               /* about:blank at first */
    struct url *fallback_base_url; /* what an about:blank or srcdoc document inherits, or NULL */

    /* A cache of nodes is good while these stay the same. */
    uint64_t tree_version;      /* any insertion or removal */
    uint64_t attribute_version; /* any attribute */

    /* Slots of upper layers; NULL in a document that no frame shows. */
    struct window *window;
    void *style;             /* tab/css */
    void *layout;            /* tab/layout */
    void *html;              /* tab/html and tab/web/html */
    void *parser;            /* the active parser */
    struct element *focused; /* not counted; cleared, after the `removing` hooks, when it leaves the document */

    /* Private to tab/dom. */
    size_t node_count, base_element_count, title_element_count;
    struct url *base_url;
    struct id_map *ids;
    struct document *inert;                           /* owns template contents */
    struct document *previous_related, *next_related; /* a ring of those that inherit observers from each other */
    GPtrArray *ranges, *iterators;
    size_t observer_count;
    struct document_observer {
        const struct dom_observer *hooks;
        void *data;
    } observers[DOCUMENT_MAX_OBSERVERS];
};

/* It gets the inherited observers of `creator`, which may be NULL. Release it with node_unref(&document->node). */
struct document *document_new(enum document_kind kind, struct document *creator);

static inline struct document *as_document(const struct node *node) /* NULL for any other node, or NULL */
{
    return node && node->type == NODE_DOCUMENT ? (struct document *)node : NULL;
}

static inline struct element *document_element(const struct document *document)
{
    return node_first_element(&document->node);
}

static inline bool element_is_in_html_document(const struct element *element) /* and is an HTML element */
{
    return element->ns == ATOM_NS_HTML && element->node.document->kind == DOCUMENT_HTML;
}

struct doctype *document_doctype(const struct document *document);
struct element *document_head(const struct document *document);
struct element *document_body(const struct document *document); /* or its frameset */
struct element *document_title_element(const struct document *document);
char *document_title(const struct document *document);      /* stripped and collapsed; g_free() it */
struct document *document_inert(struct document *document); /* borrowed */

/* Both take a reference of their own. */
void document_set_url(struct document *document, const struct url *url);
void document_set_fallback_base_url(struct document *document, const struct url *url);
const struct url *document_base_url(struct document *document);              /* honours <base href>; borrowed */
struct url *document_resolve_url(struct document *document, struct str url); /* NULL if invalid; url_unref() it */

/* The first element with that id below `root`: O(1) if that is a document or a shadow root. */
struct element *node_element_by_id(const struct node *root, struct str id);
/* Whether at most one element has it, in the tree of a document or a shadow root. */
bool node_id_is_unique(const struct node *root, struct str id);

/* For the document's own parser (not fragments), when a name has a hyphen or an element has `is`: runs the
 * constructor of a defined custom element and returns a new reference, or NULL if there is no definition.
 * Call document_run_reactions() after setting its attributes, and again after inserting it. */
struct element *document_construct_custom(struct document *document, atom name, atom is);
void document_run_reactions(struct document *document);
