#include "tab/web/view/image_cache.h"

#include "base/error.h"
#include "base/limits.h"

/* Images that no element shows are kept up to this size, since pages preload with `new Image()`. */
constexpr size_t UNUSED_BYTES = 32 * MIB;

struct image_cache {
    GHashTable *resources; /* by key: the URL, after a mark for a CORS request */
    size_t unused_bytes;
    GPtrArray *unstarted; /* asked for by styles, perhaps on the render thread */
};

static void resource_free(void *data)
{
    struct image_resource *resource = data;
    if (resource->view->window->global.fetch) /* or else its group has gone, and it with that */
        fetch_cancel(resource->fetch);
    g_clear_pointer(&resource->sized_elements, g_hash_table_unref);
    image_unref(resource->image);
    url_unref(resource->url);
    g_free(resource->key);
    g_free(resource);
}

static struct image_cache *cache_of(struct view *view)
{
    if (!view->images) {
        view->images = g_new0(struct image_cache, 1);
        view->images->resources = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, resource_free);
        view->images->unstarted = g_ptr_array_new();
    }
    return view->images;
}

void image_cache_fini(struct view *view)
{
    if (!view->images)
        return;
    g_hash_table_unref(view->images->resources);
    g_ptr_array_unref(view->images->unstarted);
    g_clear_pointer(&view->images, g_free);
}

static size_t weight_of(const struct image_resource *resource)
{
    enum { OVERHEAD_BYTES = 1024 };
    return OVERHEAD_BYTES + 2 * strlen(resource->key) + g_bytes_get_size(image_bytes(resource->image));
}

static struct image_resource *use(struct image_resource *resource)
{
    if (resource->users++ == 0 && resource->image)
        resource->view->images->unused_bytes -= weight_of(resource);
    return resource;
}

static gboolean is_unused(void *key, void *resource, void *data)
{
    return ((struct image_resource *)resource)->users == 0;
}

void image_resource_release(struct image_resource *resource)
{
    if (!resource || --resource->users > 0)
        return;
    struct image_cache *cache = resource->view->images;
    if (!resource->image) {
        g_hash_table_remove(cache->resources, resource->key);
    } else if ((cache->unused_bytes += weight_of(resource)) > UNUSED_BYTES) {
        g_hash_table_foreach_remove(cache->resources, is_unused, NULL);
        cache->unused_bytes = 0;
    }
}

static void resize_element(void *element, void *same, void *window)
{
    if (window_showing(element) == window)
        layout_tree_content_changed(((struct window *)window)->layout, element);
}

static void finish_for_styles(struct image_resource *resource)
{
    struct window *window = resource->view->window;
    if (resource->sized_elements)
        g_hash_table_foreach(resource->sized_elements, resize_element, window);
    g_clear_pointer(&resource->sized_elements, g_hash_table_unref);
    window_request_frame(window);
    window_undelay_load(window);
}

static void on_end(void *data, const struct fetch_result *result)
{
    struct image_resource *resource = use(data);
    struct window *window = resource->view->window;
    g_autoptr(GError) error = NULL;
    resource->fetch = NULL;
    resource->is_done = true;
    if (result->body)
        resource->image = image_new(result->body, result->response->mime_type, &error);
    if (error && error->code == TABLOOP_ERROR_CRASH)
        web_warn(window->global.scope, "%.200s: %s", resource->url->href.data, error->message);
    if (resource->is_for_styles)
        finish_for_styles(resource);
    for (GList *link; view_of(window) && (link = g_queue_pop_head_link(&resource->waiters));) {
        struct image_waiter *waiter = g_steal_pointer(&link->data);
        waiter->on_done(waiter);
    }
    image_resource_release(resource);
}

static void start(struct image_resource *resource, struct fetch_request request)
{
    static const struct fetch_callbacks callbacks = { .on_end = on_end };
    request.url = resource->url;
    request.destination = FETCH_FOR_IMAGE;
    if (!resource->fetch && !resource->is_done)
        resource->fetch = fetch_start(resource->view->window->global.fetch, &request, &callbacks, resource);
}

/* Takes the key. */
static struct image_resource *add_resource(struct view *view, char *key, const struct url *url)
{
    struct image_resource *resource = g_new(struct image_resource, 1);
    *resource = (struct image_resource){ view, key, url_ref(url) };
    g_hash_table_insert(cache_of(view)->resources, key, resource);
    return resource;
}

static char *key_of(struct fetch_request request)
{
    const char *mark = request.mode == FETCH_NO_CORS                      ? ""
                       : request.credentials == FETCH_CREDENTIALS_INCLUDE ? "!!"
                                                                          : "!";
    return g_strconcat(mark, request.url->href.data, NULL);
}

struct image_resource *image_cache_get_ready(struct view *view, struct fetch_request request)
{
    g_autofree char *key = key_of(request);
    struct image_resource *resource = g_hash_table_lookup(cache_of(view)->resources, key);
    return resource && resource->image ? use(resource) : NULL;
}

struct image_resource *image_cache_get(struct view *view, struct fetch_request request)
{
    g_autofree char *key = key_of(request);
    struct image_resource *resource = g_hash_table_lookup(cache_of(view)->resources, key);
    if (!resource)
        resource = add_resource(view, g_steal_pointer(&key), request.url);
    /* A failure holds only for those who saw it: whoever asks next tries again. */
    if (resource->is_done && !resource->image && !resource->is_for_styles && !resource->waiters.length)
        resource->is_done = false;
    start(resource, request);
    return use(resource);
}

void image_resource_wait(struct image_resource *resource, struct image_waiter *waiter)
{
    waiter->link.data = waiter;
    g_queue_push_tail_link(&resource->waiters, &waiter->link);
}

void image_resource_stop_waiting(struct image_resource *resource, struct image_waiter *waiter)
{
    if (g_steal_pointer(&waiter->link.data))
        g_queue_unlink(&resource->waiters, &waiter->link);
}

struct image *image_cache_peek(const struct view *view, const char *url)
{
    struct image_resource *resource = view->images ? g_hash_table_lookup(view->images->resources, url) : NULL;
    return resource ? resource->image : NULL;
}

static void start_for_styles(void *data)
{
    GPtrArray *unstarted = ((struct view *)data)->images->unstarted;
    for (guint i = 0; i < unstarted->len; i++)
        start(unstarted->pdata[i], (struct fetch_request){ 0 });
    g_ptr_array_set_size(unstarted, 0);
}

/* Styles keep their images for as long as the document lasts. `sized` is an element whose layout depends on it. */
static void want_for_styles(struct window *window, const struct css_image *image, struct element *sized)
{
    struct view *view = image && image->type == CSS_IMAGE_URL ? view_of(window) : NULL;
    if (!view)
        return;
    struct image_resource *resource = g_hash_table_lookup(cache_of(view)->resources, image->url);
    g_autoptr(url_auto) url = resource ? NULL : url_parse(str_from(image->url), NULL);
    if (url && (url->kind == URL_DATA || !url->fragment.data ||
                !str_equal(url_without_fragment(url), url_without_fragment(window->global.url))))
        resource = add_resource(view, g_strdup(image->url), url);
    if (!resource)
        return;
    if (!resource->is_for_styles && !use(resource)->is_done) {
        window_delay_load(window);
        g_ptr_array_add(view->images->unstarted, resource);
        if (view->images->unstarted->len == 1)
            view_post_from_layout(view, "style images", start_for_styles);
    }
    resource->is_for_styles = true;
    if (!sized || resource->is_done)
        return;
    if (!resource->sized_elements)
        resource->sized_elements = g_hash_table_new_full(NULL, NULL, (GDestroyNotify)node_unref, NULL);
    if (!g_hash_table_contains(resource->sized_elements, sized))
        g_hash_table_add(resource->sized_elements, node_ref(&sized->node));
}

static void want_layers(struct window *window, const struct css_layers *layers)
{
    for (size_t i = 0; css_layers_have_image(layers) && i < css_layer_count(layers); i++)
        want_for_styles(window, css_style_layer(layers, i).image, NULL);
}

static void want_style(struct window *window, struct element *element, const struct css_style *style)
{
    if (!style || style->box->display == CSS_NONE)
        return;
    want_layers(window, &style->background->layers);
    want_layers(window, &style->effects->mask);
    want_for_styles(window, style->rare->border_image, NULL);
    if (style->box->display == CSS_LIST_ITEM)
        want_for_styles(window, style->inherited->list_style_image, element);
    for (size_t i = 0; style->generated->content && i < style->generated->content->count; i++)
        want_for_styles(window, style->generated->content->items[i].image, element);
}

void view_element_styled(struct window *window, struct element *element)
{
    const struct css_style *style = element->style;
    want_style(window, element, style);
    for (int pseudo = CSS_PSEUDO_BEFORE; style && style->pseudos && pseudo < CSS_PSEUDO_COUNT; pseudo++)
        want_style(window, element, css_style_pseudo(style, pseudo));
}
