/* https://html.spec.whatwg.org/multipage/server-sent-events.html */
#include "tab/net/decode.h"
#include "tab/web/messaging/message.h"
#include "tab/web/net/private.h"

enum { CONNECTING, OPEN, CLOSED };
enum { DEFAULT_RETRY_MS = 3000 };

struct event_source {
    struct js_target target;
    struct activity activity;
    struct url *url;
    bool with_credentials;
    int state;
    int64_t retry_ms;
    struct queued_task *retry;

    char *origin, *last_id, *next_id, *type;
    struct decoder *decoder;
    GString *line, *data;
    bool follows_return; /* so a line feed now is the rest of that line's end */
};

void fire_message(void *target, atom type, JSValue data, const char *origin, const char *id)
{
    struct js_event *event = js_event_new(((struct js_object *)target)->scope, &message_event_interface, type, 0);
    if (!event) {
        JS_FreeValueRT(object_runtime(target), data);
        return;
    }
    js_event_set_field(event, MESSAGE_DATA, data);
    js_event_set_field(event, MESSAGE_ORIGIN, js_from_text(js_event_context(event), origin));
    js_event_set_field(event, MESSAGE_LAST_EVENT_ID, js_from_text(js_event_context(event), id ? id : ""));
    js_dispatch(target, event);
}

static void replace(char **slot, struct str text)
{
    g_free(*slot);
    *slot = str_dup(text);
}

static void dispatch_message(struct event_source *source)
{
    g_autofree char *type = g_steal_pointer(&source->type);
    replace(&source->last_id, str_from(source->next_id));
    /* A type that nothing has interned has no listener. */
    atom name = type && *type ? atom_find(str_from(type)) : ATOM_message;
    struct str data = str_from_gstring(source->data);
    JSValue text =
        data.length && name ? js_from_str(object_context(source), str_slice(data, 0, data.length - 1)) : JS_NULL;
    g_string_truncate(source->data, 0);
    if (!JS_IsNull(text))
        fire_message(source, name, text, source->origin, source->last_id);
}

static void read_line(struct event_source *source, struct str value)
{
    struct str field;
    if (value.length == 0) {
        dispatch_message(source);
        return;
    }
    str_split(&value, ':', &field);
    value = value.data ? str_slice(value, str_has_prefix(value, " "), value.length) : STR("");
    guint64 retry_ms;
    if (str_is(field, "data")) {
        str_append(source->data, value);
        g_string_append_c(source->data, '\n');
    } else if (str_is(field, "event")) {
        replace(&source->type, value);
    } else if (str_is(field, "id") && !memchr(value.data, 0, value.length)) {
        replace(&source->next_id, value);
    } else if (str_is(field, "retry") && g_ascii_string_to_unsigned(value.data, 10, 0, INT32_MAX, &retry_ms, NULL)) {
        source->retry_ms = (int64_t)retry_ms;
    }
}

static void on_data(void *data, GBytes *chunk)
{
    struct event_source *source = js_ref(data);
    g_autoptr(GString) text = g_string_new(NULL);
    decoder_write(source->decoder, str_from_bytes(chunk), false, text);
    for (size_t i = 0; i < text->len && source->state == OPEN && !source->target.object.scope->closed; i++) {
        char c = text->str[i];
        if (c == '\r' || (c == '\n' && !source->follows_return)) {
            read_line(source, str_from_gstring(source->line));
            g_string_truncate(source->line, 0);
        } else if (c != '\n') {
            g_string_append_c(source->line, c);
        }
        source->follows_return = c == '\r';
    }
    js_unref(object_runtime(source), source);
}

static void stop(void *object)
{
    struct event_source *source = object;
    source->state = CLOSED;
    if (source->retry)
        loop_cancel(source->target.object.scope->loop, source->retry);
}

static void give_up(struct event_source *source)
{
    js_ref(source);
    activity_end(&source->activity);
    js_fire(source, ATOM_error, 0);
    js_unref(object_runtime(source), source);
}

static void on_response(void *data, const struct fetch_response *response)
{
    struct event_source *source = data;
    if (response->status != 200 || !g_str_equal(response->mime_type, "text/event-stream")) {
        give_up(source);
        return;
    }
    g_free(source->origin);
    source->origin = url_get(response->url, URL_PART_ORIGIN);
    decoder_free(source->decoder);
    source->decoder = decoder_new(encoding_utf8, DECODER_BOM_DROP);
    g_string_truncate(source->line, 0);
    g_string_truncate(source->data, 0);
    replace(&source->type, STR_NULL);
    replace(&source->next_id, str_from(source->last_id));
    source->state = OPEN;
    js_fire(js_ref(source), ATOM_open, 0);
    js_unref(object_runtime(source), source);
}

static void connect_source(void *data);

static void forget_retry(void *source)
{
    ((struct event_source *)source)->retry = NULL;
}

static void on_end(void *data, const struct fetch_result *result)
{
    struct event_source *source = data;
    struct js_scope *scope = source->target.object.scope;
    source->activity.fetch = NULL;
    if (result->error)
        warn_of_failure(scope, source->url, result->error);
    /* A refusal by policy would only be repeated. */
    if (result->error && !strstr(result->error->name, "CONNECTION") && !result->response) {
        give_up(source);
        return;
    }
    source->state = CONNECTING;
    source->retry = loop_post(
        scope->loop, &(struct task){ TASK_NETWORK, .label = "EventSource retry", .owner = scope, .run = connect_source,
                                     .drop = forget_retry, .data = source,
                                     .due_us = clock_now_us(loop_clock(scope->loop)) + source->retry_ms * 1000 });
    js_fire(js_ref(source), ATOM_error, 0);
    js_unref(object_runtime(source), source);
}

static void connect_source(void *data)
{
    static const struct fetch_callbacks callbacks = { on_response, on_data, on_end };
    struct event_source *source = data;
    struct headers headers = { 0 };
    forget_retry(source);
    if (source->last_id && *source->last_id)
        headers_set(&headers, "Last-Event-ID", source->last_id);
    struct fetch_request request = { source->url,
                                     FETCH_FOR_EVENT_SOURCE,
                                     FETCH_CORS,
                                     source->with_credentials ? FETCH_CREDENTIALS_INCLUDE
                                                              : FETCH_CREDENTIALS_SAME_ORIGIN,
                                     .cache = FETCH_CACHE_NO_STORE,
                                     .headers = &headers };
    source->activity.fetch = fetch_start(scope_fetch_group(source->target.object.scope), &request, &callbacks, source);
    headers_fini(&headers);
}

static JSValue source_construct(struct js_call *call)
{
    JSContext *ctx = call->ctx;
    g_autoptr(url_auto) url = web_parse_url(call->scope, call->args[0].text);
    bool with_credentials = false;
    if (!url)
        return js_throw_dom(ctx, DOM_SYNTAX_ERROR, "'%s' is not a valid URL.", call->args[0].text.data);
    struct event_source *source =
        js_dict_bool(ctx, call->args[1].value, "withCredentials", &with_credentials) ? js_construct(call) : NULL;
    if (!source)
        return JS_EXCEPTION;
    source->url = g_steal_pointer(&url);
    source->with_credentials = with_credentials;
    source->retry_ms = DEFAULT_RETRY_MS;
    source->line = g_string_new(NULL);
    source->data = g_string_new(NULL);
    source->activity.stop = stop;
    if (scope_fetch_group(call->scope)) {
        activity_begin(&source->activity, source);
        connect_source(source);
    }
    return js_return(ctx, source);
}

static JSValue source_close(struct js_call *call)
{
    activity_end(&((struct event_source *)call->self)->activity);
    return JS_UNDEFINED;
}

static JSValue source_get_url(struct js_call *call)
{
    return js_from_str(call->ctx, ((struct event_source *)call->self)->url->href);
}

static void source_finalize(JSRuntime *runtime, void *self)
{
    struct event_source *source = self;
    url_unref(source->url);
    g_free(source->origin);
    g_free(source->last_id);
    g_free(source->next_id);
    g_free(source->type);
    decoder_free(source->decoder);
    g_string_free(source->line, true);
    g_string_free(source->data, true);
}

static const struct js_member source_members[] = {
    CONSTANT(CONNECTING),
    CONSTANT(OPEN),
    CONSTANT(CLOSED),
    { "url", .get = source_get_url },
    FIELD("withCredentials", bool, struct event_source, with_credentials),
    FIELD("readyState", int, struct event_source, state),
    JS_HANDLER("onopen"),
    JS_HANDLER("onmessage"),
    JS_HANDLER("onerror"),
    { "close", .call = source_close },
    { 0 },
};

const struct js_interface event_source_interface = {
    "EventSource",
    &event_target_interface,
    source_members,
    sizeof(struct event_source),
    .construct = source_construct,
    .construct_args = "s|D",
    .finalize = source_finalize,
};
