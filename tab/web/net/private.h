/* tab/web/net/private.h: what the files of tab/web/net share. */
#pragma once

#include "tab/loop/loop.h"
#include "tab/web/events/abort.h"
#include "tab/web/events/event.h"
#include "tab/web/net/form_data.h"
#include "tab/web/page/global.h"

#define STREAMS_SCRIPT "tab/web/net/streams/body.js"

/* module.c */

/* Keeps an object alive while it waits for the network, and no longer than its scope. A member of that object. */
struct activity {
    GList link;
    struct js_object *object; /* NULL while it is not waiting */
    struct fetch *fetch;      /* set it to NULL in `on_end` */
    void (*stop)(void *object);
};

void activity_begin(struct activity *activity, void *object);
void activity_end(struct activity *activity); /* cancels its fetch, and may free the object */

/* NULL if the scope has no network, or no longer has. */
struct fetch_group *scope_fetch_group(const struct js_scope *scope);
JSRuntime *object_runtime(const void *object);
JSContext *object_context(const void *object); /* of the world that made it */

/* Calls `run` in a task, which holds a reference. Nothing is called once the scope is closed. */
void post_for_object(void *object, enum task_source source, const char *label, void (*run)(void *object));
void warn_of_failure(struct js_scope *scope, const struct url *url, const struct fetch_error *error);

/* js_return() for an object whose set-up may have thrown. */
static inline JSValue return_if(JSContext *ctx, void *object, bool is_ready)
{
    if (is_ready)
        return js_return(ctx, object);
    js_unref(JS_GetRuntime(ctx), object);
    return JS_EXCEPTION;
}

/* A member at an offset, which is its `magic`. */
JSValue get_text_field(struct js_call *call); /* char *; NULL gives "" */
JSValue get_int_field(struct js_call *call);
JSValue get_bool_field(struct js_call *call);
#define FIELD(name, kind, type, member) { name, .get = get_##kind##_field, .magic = offsetof(type, member) }
#define CONSTANT(name) { #name, .magic = (name), .flags = JS_CONSTANT }
js_function construct_plain; /* for an object that starts zeroed */

/* url.c, search_params.c */
struct url_object {
    struct js_object object;
    struct url *url;
    struct search_params *params;
};

extern const struct js_interface url_interface, search_params_interface;
extern const struct js_member object_url_members[];
GHashTable *scope_object_urls(struct js_scope *scope);

struct search_params *search_params_new(JSContext *ctx);
void search_params_parse(struct search_params *params, struct str query);
bool search_params_take_change(struct search_params *params); /* whether script has changed it since last asked */
GString *search_params_serialize(const struct search_params *params);

/* Calls `add` for each pair of an iterable of pairs, or each property of an object. False if either threw. */
typedef bool pair_adder(JSContext *ctx, void *target, JSValueConst name, JSValueConst value);
bool for_each_init_pair(JSContext *ctx, JSValueConst init, pair_adder *add, void *target);

/* headers.c */
enum headers_guard { GUARD_NONE, GUARD_REQUEST, GUARD_NO_CORS, GUARD_RESPONSE, GUARD_IMMUTABLE };

struct headers_object {
    struct js_object object;
    struct headers list;
    enum headers_guard guard;
    struct headers sorted; /* for iteration; emptied by any change */
};

extern const struct js_interface headers_interface;
struct headers_object *headers_object_new(JSContext *ctx, enum headers_guard guard, const struct headers *list);
bool headers_object_fill(JSContext *ctx, struct headers_object *headers, JSValueConst init);
void headers_sort_and_combine(const struct headers *list, struct headers *sorted);
JSValue js_from_header(JSContext *ctx, const char *bytes); /* NULL gives null */
char *normalize_method(struct str method);

/* body.c: the bytes of a request or a response. They stay in C until script asks for a stream. */
enum body_form { BODY_TEXT, BODY_JSON, BODY_ARRAY_BUFFER, BODY_BYTES, BODY_BLOB, BODY_FORM_DATA, BODY_CHUNK };

struct body {
    struct js_object object;
    GQueue chunks;
    bool has_ended, has_failed, is_used;
    JSValue failure, stream;
    struct download *download;   /* a reference, while it still brings bytes */
    struct abort_signal *signal; /* of the fetch that brought them */

    /* Who waits for them. */
    struct js_promise promise;
    enum body_form form;
    char *content_type;
};

/* What Request and Response start with. */
struct message {
    struct js_object object;
    struct headers_object *headers;
    struct body *body; /* may be NULL */
};

extern const struct js_interface body_interface;
extern const struct js_member body_members[];

struct body *body_new(JSContext *ctx);
struct body *body_new_complete(JSContext *ctx, GBytes *bytes);
void body_push(struct body *body, GBytes *chunk);
void body_end(struct body *body);
void body_fail(struct body *body, JSValueConst reason);
GBytes *body_peek_all(struct body *body); /* borrowed; NULL unless they are all there, outside any stream */
JSValue body_read(JSContext *ctx, struct body *body, enum body_form form, const char *content_type); /* a promise */
bool body_is_unusable(JSContext *ctx, const struct body *body);
JSValue body_stream(JSContext *ctx, struct body *body);
JSValue bytes_in_form(JSContext *ctx, GBytes *bytes, enum body_form form, const char *content_type);

/* https://fetch.spec.whatwg.org/#concept-bodyinit-extract, but for streams. NULL if it threw; `*type` may stay NULL. */
GBytes *extract_bytes(JSContext *ctx, JSValueConst value, char **type);
bool message_set_body(JSContext *ctx, struct message *message, JSValueConst value);
bool message_copy(JSContext *ctx, struct message *copy, struct message *original);
void message_mark(JSRuntime *runtime, void *self, JS_MarkFunc *mark);
void message_finalize(JSRuntime *runtime, void *self);

/* request.c */
struct request {
    struct message message;
    struct url *url, *referrer;
    char *method, *integrity;
    int mode, credentials, cache, redirect, referrer_policy;
    bool keepalive, has_no_referrer;
    struct abort_signal *signal; /* the one that it follows; may be NULL */
};

extern const struct js_interface request_interface;
bool request_init(JSContext *ctx, struct request *request, JSValueConst input, JSValueConst init);

/* response.c */
extern const struct js_interface response_interface;
struct message *response_object_new(JSContext *ctx, const struct fetch_response *response, bool with_credentials);

/* fetch.c */
void download_add_body(struct download *download, struct body *body);
void download_drop_body(struct body *body); /* the last one cancels it */
js_function web_fetch, web_send_beacon;

/* file_reader.c */
extern const struct js_interface progress_event_interface, file_reader_interface;
void fire_progress(void *target, atom type, double loaded, double total);

extern const struct js_interface xhr_interface, xhr_upload_interface, xhr_event_target_interface, websocket_interface,
    close_event_interface, event_source_interface, text_encoder_interface, text_decoder_interface, crypto_interface,
    subtle_crypto_interface, storage_interface, storage_event_interface, codec_interface;
extern const struct js_member crypto_global_members[], storage_window_members[], cookie_document_members[];
void fire_message(void *target, atom type, JSValue data, const char *origin, const char *id); /* takes `data` */

/* The state of web_net_window_module. */
struct storage_state {
    struct storage *storages[2];
};

void storage_watch(struct js_scope *scope, void *state);
void storage_unwatch(struct js_scope *scope, void *state);

void random_bytes(struct js_scope *scope, void *bytes, size_t length);
char *random_uuid(struct js_scope *scope);
