#include "tab/web/net/module.h"

#include "tab/net/site_data.h"
#include "tab/web/dom/node.h"
#include "tab/web/net/private.h"

#include <sys/random.h>

struct scope_state {
    GQueue activities;
    GHashTable *object_urls;
    GRand *seeded; /* in a repeatable run */
};

static struct scope_state *state_of(struct js_scope *scope)
{
    return js_scope_state(scope, &web_net_offline_module);
}

JSRuntime *object_runtime(const void *object)
{
    return js_engine_runtime(((const struct js_object *)object)->scope->engine);
}

JSContext *object_context(const void *data)
{
    const struct js_object *object = data;
    return js_scope_context(object->scope, object->world);
}

struct fetch_group *scope_fetch_group(const struct js_scope *scope)
{
    const struct web_global *global = scope->closed ? NULL : web_global_of(scope);
    return global ? global->fetch : NULL;
}

void activity_begin(struct activity *activity, void *object)
{
    if (activity->object)
        return;
    activity->object = js_ref(object);
    activity->link.data = activity;
    g_queue_push_tail_link(&state_of(activity->object->scope)->activities, &activity->link);
}

static void end_activity(struct scope_state *state, struct activity *activity)
{
    struct js_object *object = g_steal_pointer(&activity->object);
    struct fetch *fetch = g_steal_pointer(&activity->fetch);
    g_queue_unlink(&state->activities, &activity->link);
    /* A closed scope's fetches went with its group. */
    if (fetch && web_global_of(object->scope)->fetch)
        fetch_cancel(fetch);
    if (activity->stop)
        activity->stop(object);
    js_unref(object_runtime(object), object);
}

void activity_end(struct activity *activity)
{
    if (activity->object)
        end_activity(state_of(activity->object->scope), activity);
}

struct posted {
    void *object;
    void (*run)(void *object);
};

static void drop_posted(void *data)
{
    g_autofree struct posted *posted = data;
    js_unref(object_runtime(posted->object), posted->object);
}

static void run_posted(void *data)
{
    struct posted *posted = data;
    posted->run(posted->object);
    drop_posted(posted);
}

void post_for_object(void *object, enum task_source source, const char *label, void (*run)(void *object))
{
    struct js_scope *scope = ((struct js_object *)object)->scope;
    if (scope->closed)
        return;
    struct posted *posted = g_memdup2(&(struct posted){ js_ref(object), run }, sizeof *posted);
    loop_post(scope->loop,
              &(struct task){ source, .label = label, .owner = scope, .run = run_posted, .drop = drop_posted,
                              .data = posted, .stream = source == TASK_NETWORK ? loop_new_stream(scope->loop) : 0 });
}

void warn_of_failure(struct js_scope *scope, const struct url *url, const struct fetch_error *error)
{
    if (g_str_equal(error->name, "net::ERR_ABORTED"))
        return;
    g_autofree char *name = net_display_url(web_global_of(scope)->net, url->href.data);
    web_warn(scope, "Failed to load %.500s: %s (%s)", name, error->message, error->name);
}

GHashTable *scope_object_urls(struct js_scope *scope)
{
    struct scope_state *state = state_of(scope);
    if (!state->object_urls)
        state->object_urls = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return state->object_urls;
}

void random_bytes(struct js_scope *scope, void *bytes, size_t length)
{
    uint8_t *at = bytes;
    if (!scope->closed && loop_is_repeatable(scope->loop)) {
        struct scope_state *state = state_of(scope);
        state->seeded = state->seeded ? state->seeded : g_rand_new_with_seed(1);
        while (length--)
            *at++ = (uint8_t)g_rand_int(state->seeded);
        return;
    }
    for (ssize_t count; length; at += count, length -= (size_t)count)
        if ((count = getrandom(at, length, 0)) < 0)
            g_error("the kernel gives no random bytes");
}

static void end_state(struct js_scope *scope, void *data)
{
    struct scope_state *state = data;
    while (state->activities.head)
        end_activity(state, state->activities.head->data);
    g_autoptr(GHashTable) urls = state->object_urls;
    g_autoptr(GList) list = urls ? g_hash_table_get_keys(urls) : NULL;
    for (GList *link = list; link; link = link->next)
        net_remove_blob(web_global_of(scope)->net, link->data, NULL);
    g_clear_pointer(&state->seeded, g_rand_free);
}

static const void *field_of(const struct js_call *call)
{
    return (const char *)call->self + call->magic;
}

JSValue get_text_field(struct js_call *call)
{
    const char *text = *(const char *const *)field_of(call);
    return js_from_text(call->ctx, text ? text : "");
}

JSValue get_int_field(struct js_call *call)
{
    return JS_NewInt32(call->ctx, *(const int *)field_of(call));
}

JSValue get_bool_field(struct js_call *call)
{
    return JS_NewBool(call->ctx, *(const bool *)field_of(call));
}

JSValue construct_plain(struct js_call *call)
{
    void *object = js_construct(call);
    return object ? js_return(call->ctx, object) : JS_EXCEPTION;
}

#define READABLE "tab/web/net/streams/readable.js"
#define WRITABLE "tab/web/net/streams/writable.js"
#define TRANSFORM "tab/web/net/streams/transform.js"
#define QUEUING "tab/web/net/streams/queuing.js"
#define CODECS "tab/web/net/streams/codecs.js"

const struct js_module web_net_offline_module = {
    .interfaces =
        (const struct js_interface *const[]){
            &url_interface, &search_params_interface, &text_encoder_interface, &text_decoder_interface, &blob_interface,
            &file_interface, &crypto_interface, &subtle_crypto_interface, &body_interface, &codec_interface, NULL },
    .partials = (const struct js_partial[]){ { NULL, crypto_global_members }, { 0 } },
    .globals =
        (const struct js_member[]){
            { "ReadableStream", .script = READABLE },
            { "ReadableStreamDefaultReader", .script = READABLE },
            { "ReadableStreamDefaultController", .script = READABLE },
            { "ReadableStreamBYOBReader", .script = READABLE },
            { "ReadableByteStreamController", .script = READABLE },
            { "WritableStream", .script = WRITABLE },
            { "WritableStreamDefaultWriter", .script = WRITABLE },
            { "WritableStreamDefaultController", .script = WRITABLE },
            { "TransformStream", .script = TRANSFORM },
            { "TransformStreamDefaultController", .script = TRANSFORM },
            { "CountQueuingStrategy", .script = QUEUING },
            { "ByteLengthQueuingStrategy", .script = QUEUING },
            { "TextEncoderStream", .script = CODECS },
            { "TextDecoderStream", .script = CODECS },
            { "CompressionStream", .script = CODECS },
            { "DecompressionStream", .script = CODECS },
            { 0 },
        },
    .state_size = sizeof(struct scope_state),
    .fini = end_state,
};

static const struct js_member fetch_members[] = {
    { "fetch", .call = web_fetch, .args = "v|D", .flags = JS_PROMISED },
    { 0 },
};

const struct js_module web_net_module = {
    .interfaces =
        (const struct js_interface *const[]){
            &headers_interface, &request_interface, &response_interface, &form_data_interface, &file_list_interface,
            &file_reader_interface, &progress_event_interface, &xhr_interface, &xhr_upload_interface,
            &xhr_event_target_interface, &websocket_interface, &close_event_interface, &event_source_interface, NULL },
    .partials = (const struct js_partial[]){ { NULL, fetch_members },
                                             { &url_interface, object_url_members },
                                             { &request_interface, body_members },
                                             { &response_interface, body_members },
                                             { 0 } },
};

static const struct js_member navigator_members[] = { { "sendBeacon", .call = web_send_beacon, .args = "u|v" }, { 0 } };

const struct js_module web_net_window_module = {
    .interfaces = (const struct js_interface *const[]){ &storage_interface, &storage_event_interface, NULL },
    .partials = (const struct js_partial[]){ { NULL, storage_window_members },
                                             { &document_interface, cookie_document_members },
                                             { &navigator_interface, navigator_members },
                                             { 0 } },
    .state_size = sizeof(struct storage_state),
    .is_eager = true,
    .init = storage_watch,
    .fini = storage_unwatch,
};
