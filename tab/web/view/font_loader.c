/* https://drafts.csswg.org/css-fonts-4/#font-face-loading. Departs: fallback text shows at once, as with `swap`. */
#include "tab/web/view/font_loader.h"

#include "tab/net/fetch.h"

struct font_loader {
    GPtrArray *faces;
    GPtrArray *unstarted; /* counted: wanted during a layout, perhaps on the render thread */
    GArray *promises;
    unsigned css_version;
    uint32_t last_id;
};

static struct font_loader *loader_of(struct view *view)
{
    if (!view->fonts) {
        view->fonts = g_new0(struct font_loader, 1);
        view->fonts->faces = g_ptr_array_new();
        view->fonts->unstarted = g_ptr_array_new_with_free_func((GDestroyNotify)font_face_unref);
        view->fonts->promises = g_array_new(false, false, sizeof(struct js_promise));
    }
    return view->fonts;
}

const GPtrArray *font_loader_faces(struct view *view)
{
    return loader_of(view)->faces;
}

bool font_loader_has_faces(const struct view *view)
{
    return view->fonts && view->fonts->faces->len;
}

JSValue font_loader_next_change(struct view *view, JSContext *ctx)
{
    struct js_promise promise;
    JSValue result = js_promise_init(&promise, ctx);
    g_array_append_val(loader_of(view)->promises, promise);
    return result;
}

static void announce_change(struct view *view)
{
    GArray *promises = view->fonts->promises;
    for (guint i = 0; i < promises->len; i++)
        js_promise_resolve(&g_array_index(promises, struct js_promise, i), JS_UNDEFINED);
    g_array_set_size(promises, 0);
}

struct font_face *font_face_ref(struct font_face *face)
{
    face->references++;
    return face;
}

void font_face_unref(struct font_face *face)
{
    if (--face->references > 0)
        return;
    if (face->view)
        g_ptr_array_remove(face->view->fonts->faces, face);
    web_font_fini(&face->font);
    g_array_unref(face->sources);
    g_free(face);
}

static void show_change(struct font_face *face)
{
    struct window *window = face->view->window;
    font_set_invalidate(window->fonts);
    css_engine_fonts_changed(window->style);
    window_request_frame(window);
}

static void finish(struct font_face *face)
{
    face->status = face->font.file ? FONT_LOADED : FONT_ERROR;
    if (face->font.file && face->is_in_set)
        show_change(face);
    announce_change(face->view);
    if (face->delays_load)
        window_undelay_load(face->view->window);
    face->delays_load = false;
}

static void try_next_source(struct font_face *face);

static void on_end(void *data, const struct fetch_result *result)
{
    struct font_face *face = data;
    face->fetch = NULL;
    if (result->body && fetch_response_ok(result->response) && !web_font_load_bytes(&face->font, result->body))
        web_warn(face->view->window->global.scope, "%.200s is not a font that can be read",
                 result->response->url->href.data);
    try_next_source(face);
    font_face_unref(face);
}

static void try_next_source(struct font_face *face)
{
    static const struct fetch_callbacks callbacks = { .on_end = on_end };
    struct window *window = face->view->window;
    while (!face->font.file && face->next_source < face->sources->len) {
        struct font_source source = g_array_index(face->sources, struct font_source, face->next_source++);
        g_autoptr(url_auto) url = source.is_local ? NULL : web_parse_url(window->global.scope, str_from(source.text));
        if (url) {
            struct fetch_request request = { url, FETCH_FOR_FONT, FETCH_CORS, FETCH_CREDENTIALS_SAME_ORIGIN };
            face->fetch = fetch_start(window->global.fetch, &request, &callbacks, font_face_ref(face));
            return;
        }
        if (source.is_local)
            web_font_load_local(&face->font, source.text);
    }
    finish(face);
}

static void start_unstarted(void *view)
{
    struct font_loader *loader = ((struct view *)view)->fonts;
    announce_change(view);
    while (loader->unstarted->len) {
        struct font_face *face = g_ptr_array_steal_index(loader->unstarted, 0);
        try_next_source(face);
        font_face_unref(face);
    }
}

void font_face_load(struct font_face *face)
{
    if (face->status != FONT_UNLOADED || !face->view || !face->view->window->frame)
        return;
    face->status = FONT_LOADING;
    face->delays_load = true;
    window_delay_load(face->view->window);
    GPtrArray *unstarted = face->view->fonts->unstarted;
    g_ptr_array_add(unstarted, font_face_ref(face));
    if (unstarted->len == 1)
        view_post_from_layout(face->view, "web fonts", start_unstarted);
}

static void on_wanted(struct web_font *font)
{
    font_face_load((struct font_face *)font);
}

void font_face_load_bytes(struct font_face *face, GBytes *bytes)
{
    web_font_load_bytes(&face->font, bytes);
    finish(face);
}

static void source_clear(void *source)
{
    g_free(((struct font_source *)source)->text);
}

struct font_face *font_face_new(struct view *view)
{
    struct font_face *face = g_new(struct font_face, 1);
    *face = (struct font_face){ { .on_wanted = on_wanted }, view, ++loader_of(view)->last_id, .references = 1 };
    face->sources = g_array_new(false, false, sizeof(struct font_source));
    g_array_set_clear_func(face->sources, source_clear);
    g_ptr_array_add(view->fonts->faces, face);
    return face;
}

void font_face_add_source(struct font_face *face, const char *text, bool is_local)
{
    struct font_source source = { g_strdup(text), is_local };
    g_array_append_val(face->sources, source);
}

void font_face_set_in_set(struct font_face *face, bool is_in_set)
{
    if (!face->view || face->is_in_set == is_in_set)
        return;
    face->is_in_set = is_in_set;
    (is_in_set ? font_set_add : font_set_remove)(face->view->window->fonts, &face->font);
    if (!face->is_from_css)
        show_change(face);
    if (is_in_set)
        font_face_ref(face);
    else
        font_face_unref(face);
}

static struct face_range range_of(const struct css_font_face *rule)
{
    return (struct face_range){ (uint16_t)rule->weight_min, (uint16_t)rule->weight_max, (uint16_t)rule->stretch_min,
                                (uint16_t)rule->stretch_max, rule->style != CSS_NORMAL };
}

static bool face_matches(const struct font_face *face, const struct css_font_face *rule)
{
    struct face_range a = face->font.range, b = range_of(rule);
    const GArray *ranges = face->font.unicode_ranges;
    bool matches = strcmp(face->font.family, rule->family) == 0 && a.min_weight == b.min_weight &&
                   a.max_weight == b.max_weight && a.min_stretch == b.min_stretch && a.max_stretch == b.max_stretch &&
                   a.italic == b.italic && face->sources->len == rule->source_count &&
                   (ranges ? ranges->len : 0) == rule->range_count &&
                   (!ranges || memcmp(ranges->data, rule->ranges, ranges->len * sizeof *rule->ranges) == 0);
    for (guint i = 0; matches && i < face->sources->len; i++)
        matches = strcmp(g_array_index(face->sources, struct font_source, i).text, rule->sources[i].text) == 0;
    return matches;
}

/* One of `old` if the rule is not new, so that its file isn't fetched again. */
static struct font_face *face_for_rule(struct view *view, const struct css_font_face *rule, GPtrArray *old)
{
    for (guint i = 0; i < old->len; i++) {
        if (face_matches(old->pdata[i], rule))
            return g_ptr_array_steal_index(old, i);
    }
    struct font_face *face = font_face_new(view);
    face->is_from_css = true;
    face->font.family = g_strdup(rule->family);
    face->font.range = range_of(rule);
    if (rule->range_count) {
        face->font.unicode_ranges = g_array_new(false, false, sizeof(struct unicode_range));
        g_array_append_vals(face->font.unicode_ranges, rule->ranges, rule->range_count);
    }
    for (size_t i = 0; i < rule->source_count; i++)
        font_face_add_source(face, rule->sources[i].text, rule->sources[i].is_local);
    return face;
}

void view_styles_updated(struct window *window)
{
    struct view *view = view_of(window);
    unsigned version;
    const GPtrArray *rules = css_engine_font_faces(window->style, &version);
    if (!view || (view->fonts ? view->fonts->css_version == version : !rules || !rules->len))
        return;
    struct font_loader *loader = loader_of(view);
    loader->css_version = version;
    g_autoptr(GPtrArray) old = g_ptr_array_new_with_free_func((GDestroyNotify)font_face_unref);
    for (guint i = 0; i < loader->faces->len; i++) {
        struct font_face *face = loader->faces->pdata[i];
        if (face->is_from_css && face->is_in_set) {
            g_ptr_array_add(old, font_face_ref(face));
            font_face_set_in_set(face, false);
        }
    }
    for (guint i = 0; rules && i < rules->len; i++) {
        struct font_face *face = face_for_rule(view, rules->pdata[i], old);
        font_face_set_in_set(face, true);
        font_face_unref(face);
    }
}

void font_loader_fini(struct view *view)
{
    struct font_loader *loader = view->fonts;
    if (!loader)
        return;
    g_ptr_array_unref(loader->unstarted);
    while (loader->faces->len) {
        struct font_face *face = font_face_ref(g_ptr_array_steal_index(loader->faces, loader->faces->len - 1));
        if (face->is_in_set && view->window->fonts)
            font_set_remove(view->window->fonts, &face->font);
        if (view->window->global.fetch)
            fetch_cancel(face->fetch);
        face->references -= face->is_in_set + (face->fetch != NULL);
        face->view = NULL;
        font_face_unref(face);
    }
    for (guint i = 0; i < loader->promises->len; i++)
        js_promise_fini(view_runtime(view), &g_array_index(loader->promises, struct js_promise, i));
    g_array_unref(loader->promises);
    g_ptr_array_unref(loader->faces);
    g_clear_pointer(&view->fonts, g_free);
}
