#include "tab/css/motion/private.h"
#include "tab/trace/trace.h"

static void unref_object(void *object)
{
    css_unref(object);
}

struct css_engine *css_engine_new(struct document *document, const struct css_media *media,
                                  const struct css_hooks *hooks, void *data)
{
    static const struct css_hooks no_hooks = { 0 };
    css_warm_up();
    struct css_engine *engine = g_new(struct css_engine, 1);
    *engine = (struct css_engine){
        .document = document,
        .media = *media,
        .hooks = hooks ? hooks : &no_hooks,
        .data = data,
        .has_work = document_element(document) != NULL,
        .restyles_everything = true,
        .features = css_features_new(),
        .registrations = g_hash_table_new_full(NULL, NULL, NULL, unref_object),
        .script_registrations = g_hash_table_new_full(NULL, NULL, NULL, unref_object),
        .font_faces = g_ptr_array_new_with_free_func(unref_object),
        .pending = g_hash_table_new(NULL, NULL),
        .containers = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .matches = g_array_new(false, false, sizeof(struct css_match)),
        .hints = g_string_new(NULL),
    };
    css_scopes_init(engine);
    document->style = engine;
    css_observe_inline_styles(document);
    document_add_observer(document, &css_invalidator, engine);
    return engine;
}

void css_engine_free(struct css_engine *engine)
{
    if (!engine)
        return;
    struct node *root = &engine->document->node;
    css_timeline_close(engine);
    document_remove_observer(engine->document, &css_invalidator, engine);
    for (struct node *node = root; node; node = node_following_with_shadows(node, root)) {
        if (node_is_element(node))
            css_drop_style(engine, as_element(node));
    }
    engine->document->style = NULL;
    css_scopes_fini(engine);
    css_forget_shared_styles(engine);
    css_forget_shared_blocks(engine);
    css_features_free(engine->features);
    g_hash_table_unref(engine->registrations);
    g_hash_table_unref(engine->script_registrations);
    g_ptr_array_unref(engine->font_faces);
    g_hash_table_unref(engine->pending);
    g_hash_table_unref(engine->containers);
    g_clear_pointer(&engine->positions, g_hash_table_unref);
    g_array_unref(engine->matches);
    g_string_free(engine->hints, true);
    g_free(engine);
}

void css_engine_note_work(struct css_engine *engine)
{
    if (engine->has_work)
        return;
    engine->has_work = true;
    if (engine->hooks->needs_update)
        engine->hooks->needs_update(engine->data);
}

void css_engine_restyle_everything(struct css_engine *engine)
{
    engine->restyles_everything = true;
    css_engine_note_work(engine);
}

const struct css_media *css_engine_media(const struct css_engine *engine)
{
    return &engine->media;
}

void css_engine_set_media(struct css_engine *engine, const struct css_media *media)
{
    bool is_resized = media->width != engine->media.width || media->height != engine->media.height;
    if ((is_resized && engine->uses & CSS_USES_VIEWPORT) || media->prefers_dark != engine->media.prefers_dark)
        css_engine_restyle_everything(engine);
    if (memcmp(media, &engine->media, offsetof(struct css_media, has_forced_colors) + sizeof(bool)) != 0)
        css_engine_sheets_changed(engine);
    engine->media = *media;
}

void css_engine_fonts_changed(struct css_engine *engine)
{
    if (engine->uses & CSS_USES_FONT_METRICS)
        css_engine_restyle_everything(engine);
}

struct css_font_units css_engine_font_units(const struct css_engine *engine, const struct css_font *font)
{
    if (engine && engine->hooks->font_units)
        return engine->hooks->font_units(engine->data, font);
    return (struct css_font_units){ font->size / 2, font->size / 2, font->size * 0.7F, font->size * 1.2F };
}

const struct css_registration *css_engine_registration(const struct css_engine *engine, atom name)
{
    return engine ? g_hash_table_lookup(engine->registrations, GUINT_TO_POINTER(name)) : NULL;
}

bool css_engine_register(struct css_engine *engine, struct css_registration *registration)
{
    void *key = GUINT_TO_POINTER(registration->name);
    if (g_hash_table_contains(engine->script_registrations, key))
        return false;
    g_hash_table_insert(engine->script_registrations, key, css_ref(registration));
    g_hash_table_insert(engine->registrations, key, css_ref(registration));
    css_engine_restyle_everything(engine);
    return true;
}

const GPtrArray *css_engine_font_faces(struct css_engine *engine, unsigned *version)
{
    *version = engine->font_faces_version;
    return engine->font_faces;
}

bool css_engine_needs_update(const struct css_engine *engine)
{
    return engine->has_work;
}

size_t css_engine_update(struct css_engine *engine)
{
    if (!engine->has_work)
        return 0;
    int64_t start_us = trace_begin();
    css_scopes_refresh(engine);
    struct element *root = document_element(engine->document);
    if (engine->restyles_everything && root) {
        css_forget_shared_styles(engine);
        css_invalidate(engine, root, CSS_EFFECT_SUBTREE);
    }
    engine->restyles_everything = false;
    g_autoptr(GPtrArray) dirty = g_ptr_array_new();
    css_collect_dirty(engine, dirty);
    engine->has_work = false;
    size_t styled = css_restyle(engine, dirty);
    trace_count(WORK_ELEMENT_STYLED, styled);
    trace_end(TRACE_STYLE, start_us, (int64_t)styled);
    return styled;
}

static const struct css_style *resolve_aside(struct css_engine *engine, struct element *element,
                                             const struct css_style *parent, enum css_pseudo pseudo)
{
    struct css_matcher matcher = { 0 };
    const struct css_style *style =
        css_resolve(engine, element, parent, &(struct css_request){ &matcher, .pseudo = pseudo });
    css_matcher_fini(&matcher);
    return style;
}

const struct css_style *css_engine_style_under(struct css_engine *engine, struct element *element,
                                               const struct css_style *parent)
{
    return resolve_aside(engine, element, parent, CSS_PSEUDO_NONE);
}

static const struct css_style *own_style(struct css_engine *engine, struct element *element)
{
    g_autoptr(GPtrArray) unstyled = g_ptr_array_new();
    struct node *node = &element->node;
    for (; as_element(node) && !as_element(node)->style; node = flat_parent(node))
        g_ptr_array_add(unstyled, node);
    if (node != &engine->document->node && !as_element(node))
        return NULL;
    const struct css_style *style = as_element(node) ? css_style_ref(as_element(node)->style) : NULL;
    for (size_t i = unstyled->len; i-- > 0;) {
        const struct css_style *parent = style;
        style = resolve_aside(engine, unstyled->pdata[i], parent, CSS_PSEUDO_NONE);
        css_style_unref(parent);
    }
    return style;
}

const struct css_style *css_engine_style_for(struct css_engine *engine, struct element *element, enum css_pseudo pseudo)
{
    const struct css_style *style = own_style(engine, element);
    if (!style || !pseudo)
        return style;
    if (!css_style_pseudo(style, pseudo)) {
        struct element *parent = flat_parent_element(&element->node);
        const struct css_style *parent_style = parent ? own_style(engine, parent) : NULL;
        css_style_unref(style);
        style = resolve_aside(engine, element, parent_style, pseudo);
        css_style_unref(parent_style);
    }
    const struct css_style *result = css_style_ref(css_style_pseudo(style, pseudo));
    css_style_unref(style);
    return result;
}
