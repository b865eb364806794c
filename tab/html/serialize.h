/* tab/html/serialize.h: turns nodes back into markup. No function here recurses. */
#pragma once

#include "base/str.h"

struct node;

struct html_serialize_options {
    bool scripting;                 /* the text of <noscript> is written as it is */
    bool serializable_shadow_roots; /* as in getHTML() */
    struct node *const *shadow_roots;
    size_t shadow_root_count;
};

/* Both append to `out`. */
void html_serialize_children(GString *out, const struct node *node, const struct html_serialize_options *options);
void html_serialize_node(GString *out, const struct node *node, const struct html_serialize_options *options);

/* As XMLSerializer does, declaring namespaces where they are needed. */
void xml_serialize_children(GString *out, const struct node *node);
void xml_serialize_node(GString *out, const struct node *node);
