/* tab/dom/observer.h: how upper layers hear of changes to a document's nodes, connected or not.
 *
 * Any hook may be NULL. Hooks must neither run script nor change the tree, except where it says so. */
#pragma once

#include "tab/dom/shadow.h"

struct child_change {
    struct node *parent;
    struct node *const *added, *const *removed;
    size_t added_count, removed_count;
    struct node *previous, *next; /* the siblings around the change */
};

struct attribute_change {
    struct element *element;
    atom ns, name;
    struct str old_value, value; /* STR_NULL for absent */
};

struct dom_observer {
    /* Also observe the documents made from this one: template contents, DOMParser results, clones. */
    bool inherited;

    /* Once for the root of each subtree that is inserted or removed. */
    void (*inserted)(void *data, struct node *node);
    void (*removing)(void *data, struct node *node); /* it is still in place */
    void (*removed)(void *data, struct node *node, struct node *old_parent);

    /* For each element of such a subtree, shadow trees included, in order, if it enters or leaves the document.
     * They follow `inserted` and `removed`. */
    void (*connected)(void *data, struct element *element);
    void (*disconnected)(void *data, struct element *element);

    /* Once for each operation, when the tree is whole again: one mutation record. */
    void (*children_changed)(void *data, const struct child_change *change);

    /* These two come last, and may run script and change the tree. `post_connection` is only for the elements that
     * have such steps: script, iframe, frame, object, embed, img, link, style, meta, details, option and source.
     * `post_children_changed` is for a connected <script> whose children changed. */
    void (*post_connection)(void *data, struct element *element);
    void (*post_children_changed)(void *data, struct element *script);

    /* After the change, also when the value stays the same, and for each attribute of a new or cloned element. */
    void (*attribute_changed)(void *data, const struct attribute_change *change);
    void (*text_changed)(void *data, struct node *node, struct str old_data);
    void (*state_changed)(void *data, struct element *element, uint32_t changed_states); /* 0: a custom state */

    /* CSSOM edits may set ELEMENT_STYLE_ATTRIBUTE_STALE and leave the text until someone reads it. This hook then
     * writes it with element_set_attr_quietly(). */
    void (*sync_style_attribute)(void *data, struct element *element);

    void (*attr_owner_changed)(void *data, struct node *attr);
    void (*shadow_attached)(void *data, struct shadow_root *root);
    void (*slot_changed)(void *data, struct element *slot); /* its assigned nodes, or its fallback while it has none */

    void (*created)(void *data, struct element *element); /* it has no attributes yet */
    void (*cloned)(void *data, const struct element *source, struct element *copy);
    /* For each node that moves between documents. The old document's observers hear it, then any others of the new. */
    void (*adopted)(void *data, struct node *node, struct document *old_document);
    /* For a node with a `box`, `style`, `css` or `rare`: release your slots. Its children are still there. */
    void (*freed)(void *data, struct node *node);

    /* For the document's parser; both run script. See document_construct_custom(). */
    struct element *(*construct_custom)(void *data, struct document *document, atom name, atom is);
    void (*run_reactions)(void *data, struct document *document);
};

/* Borrows both until they are removed. Observers are called in the order in which they were added. */
void document_add_observer(struct document *document, const struct dom_observer *observer, void *data);
/* Also removes it from the documents that inherited it. */
void document_remove_observer(struct document *document, const struct dom_observer *observer, void *data);
