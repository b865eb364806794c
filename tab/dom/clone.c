/* https://dom.spec.whatwg.org/#concept-node-clone */
#include "tab/dom/internal.h"

/* A source whose children are still to be copied. */
struct clone_job {
    const struct node *source;
    struct node *copy;
};

static struct node *copy_element(const struct element *source, struct document *document)
{
    atom is = source->node.rare ? source->node.rare->is : ATOM_NULL;
    struct element *copy = element_new_full(document, source->ns, source->prefix, source->name, is);
    copy->flags |= source->flags & ELEMENT_ALREADY_STARTED;
    element_sync_attributes(source);
    element_init_attributes(copy, source->attributes, source->attribute_count);
    NOTIFY(document, cloned, source, copy);
    return &copy->node;
}

static struct node *copy_document(struct document *source)
{
    struct document *copy = document_new(source->kind, source);
    copy->quirks_mode = source->quirks_mode;
    copy->content_type = source->content_type;
    copy->encoding = source->encoding;
    copy->allows_declarative_shadow_roots = source->allows_declarative_shadow_roots;
    document_set_url(copy, source->url);
    return &copy->node;
}

static struct node *copy_one(const struct node *node, struct document *document)
{
    switch (node->type) {
    case NODE_ELEMENT:
        return copy_element(as_element(node), document);
    case NODE_DOCUMENT:
        return copy_document(node->document);
    case NODE_FRAGMENT:
        return &fragment_new(document)->node;
    case NODE_DOCTYPE: {
        const struct doctype *source = (const struct doctype *)node;
        return &doctype_new(document, str_from(source->name), str_from(source->public_id), str_from(source->system_id))
                    ->node;
    }
    case NODE_ATTRIBUTE: {
        const struct attribute *name = &as_attr(node)->attribute;
        return &attr_new(document, name->ns, name->prefix, name->name, attr_value(as_attr(node)))->node;
    }
    default: {
        struct character_data *copy = character_data_new(document, node->type, node_data(node));
        copy->target = as_character_data(node)->target;
        return &copy->node;
    }
    }
}

static void add_job(GArray **jobs, const struct node *source, struct node *copy)
{
    if (!*jobs)
        *jobs = g_array_new(FALSE, FALSE, sizeof(struct clone_job));
    struct clone_job job = { source, copy };
    g_array_append_val(*jobs, job);
}

static void add_attached_trees(GArray **jobs, const struct node *source, struct node *copy, bool deep)
{
    if (!source->rare)
        return;
    if (deep && source->rare->template_content)
        add_job(jobs, &source->rare->template_content->node, &element_template_content(as_element(copy))->node);
    const struct shadow_root *shadow = source->rare->shadow_root;
    struct shadow_root *shadow_copy;
    if (shadow && shadow->options.clonable && !element_attach_shadow(as_element(copy), shadow->options, &shadow_copy))
        add_job(jobs, &shadow->fragment.node, &shadow_copy->fragment.node);
}

static void copy_descendants(struct clone_job job, GArray **jobs)
{
    const struct node *source = job.source->first_child;
    struct node *parent = job.copy;
    while (source) {
        struct node *copy = copy_one(source, parent->document);
        node_insert(parent, copy, NULL);
        copy->references--;
        add_attached_trees(jobs, source, copy, true);
        if (source->first_child) {
            source = source->first_child;
            parent = copy;
            continue;
        }
        while (!source->next && source->parent != job.source) {
            source = source->parent;
            parent = parent->parent;
        }
        source = source->next;
    }
}

struct node *node_clone(const struct node *node, struct document *document, bool deep)
{
    g_autoptr(GArray) jobs = NULL;
    struct node *copy = copy_one(node, document);
    add_attached_trees(&jobs, node, copy, deep);
    if (deep)
        copy_descendants((struct clone_job){ node, copy }, &jobs);
    for (guint i = 0; jobs && i < jobs->len; i++)
        copy_descendants(g_array_index(jobs, struct clone_job, i), &jobs);
    return copy;
}
