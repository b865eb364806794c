/* tab/dom/internal.h: what the files of tab/dom share with each other alone. */
#pragma once

#include "tab/dom/attr.h"
#include "tab/dom/document.h"

#define NOTIFY(observed, hook, ...)                                                                         \
    do {                                                                                                    \
        const struct document *notified = (observed);                                                       \
        for (size_t observer = 0; observer < notified->observer_count; observer++) {                        \
            if (notified->observers[observer].hooks->hook)                                                  \
                notified->observers[observer].hooks->hook(notified->observers[observer].data, __VA_ARGS__); \
        }                                                                                                   \
    } while (0)

/* node.c */
void *node_new(struct document *document, enum node_type type, size_t size);

/* document.c */
void document_release(struct document *document); /* frees it once nothing refers to it and it has no nodes */
void document_forget_base_url(struct document *document);
bool document_has_observer(const struct document *document, const struct document_observer *observer);

/* element.c */
void element_fini(struct element *element);
atom qualify_name(atom prefix, atom name);

/* character_data.c */
void character_data_fini(struct character_data *text);

/* attr.c */
void attr_detach_all(struct element *element);
void attr_detach(struct element *element, const struct attribute *attribute);

/* id_map.c. A tree gets its map on the first look-up, so these accept NULL. */
struct id_map *id_map_of(const struct node *node);
void id_map_add(struct id_map *map, struct element *element);
void id_map_remove(struct id_map *map, struct element *element);
void id_map_free(struct id_map *map);

/* shadow.c */
void slots_assign_node(struct node *node); /* a child of a host */
void slots_unassign_node(struct node *node);
void slots_assign_all(struct shadow_root *root);
void slots_forget_manual(struct node *node); /* it has `rare`, and is being freed */
void slots_forget_host(struct node *host);
void slots_signal_fallback(struct node *parent);

/* range.c: keep live ranges in step. Call them only if the document has `ranges`. */
void ranges_did_insert(struct node *node);
void ranges_will_remove(struct node *node);
void ranges_did_replace_data(struct node *node, uint32_t offset, uint32_t removed, uint32_t added);
void ranges_did_split(struct node *node, uint32_t offset);
void ranges_will_merge(struct node *node, struct node *into, uint32_t offset);
void ranges_did_adopt(struct document *old_document);

/* traversal.c: likewise, for `iterators`. */
void iterators_will_remove(struct node *node);
void iterators_did_adopt(struct document *old_document);
