/* Query containers. Their sizes come from the last layout, so style and layout take turns until they agree. */
#include "tab/css/engine_state.h"

struct container_size {
    float width, height;
    bool is_known;
};

static bool has_name(const struct css_strings *names, struct str name)
{
    for (size_t i = 0; names && i < names->count; i++) {
        if (str_is(name, names->items[i]))
            return true;
    }
    return false;
}

struct element *css_find_container(struct element *element, struct str name, css_keyword type)
{
    while ((element = flat_parent_element(&element->node))) {
        const struct css_style *style = element->style;
        if (style &&
            (type == CSS_NORMAL || style->rare->container_type == type || style->rare->container_type == CSS_SIZE) &&
            (!name.data || has_name(style->rare->container_name, name)))
            break;
    }
    return element;
}

static struct container_size measure(const struct css_engine *engine, struct element *container)
{
    struct container_size size = { 0 };
    size.is_known = engine->hooks->container_size &&
                    engine->hooks->container_size(engine->data, container, &size.width, &size.height);
    return size;
}

bool css_engine_container_size(struct css_engine *engine, struct element *container, float *width, float *height,
                               bool is_needed)
{
    engine->uses |= CSS_USES_CONTAINER;
    if (!is_needed)
        return true;
    struct container_size *size = g_hash_table_lookup(engine->containers, container);
    if (!size) {
        size = g_new(struct container_size, 1);
        *size = measure(engine, container);
        g_hash_table_insert(engine->containers, container, size);
    }
    if (size->is_known) {
        *width = size->width;
        *height = size->height;
    }
    return size->is_known;
}

void css_engine_container_units(struct css_engine *engine, struct element *element, float *width, float *height)
{
    float unused;
    struct element *container = css_find_container(element, STR_NULL, CSS_INLINE_SIZE);
    if (container)
        css_engine_container_size(engine, container, width, &unused, true);
    if ((container = css_find_container(element, STR_NULL, CSS_SIZE)))
        css_engine_container_size(engine, container, &unused, height, true);
}

bool css_engine_has_containers(const struct css_engine *engine)
{
    return g_hash_table_size(engine->containers);
}

bool css_engine_check_containers(struct css_engine *engine)
{
    bool has_changed = false;
    GHashTableIter iterator;
    void *key, *value;
    for (g_hash_table_iter_init(&iterator, engine->containers); g_hash_table_iter_next(&iterator, &key, &value);) {
        struct element *container = key;
        struct container_size *seen = value, now = measure(engine, container);
        bool has_height = ((const struct css_style *)container->style)->rare->container_type == CSS_SIZE;
        if (now.is_known == seen->is_known && now.width == seen->width && (!has_height || now.height == seen->height))
            continue;
        *seen = now;
        css_invalidate(engine, container, CSS_EFFECT_SUBTREE);
        has_changed = true;
    }
    return has_changed;
}
