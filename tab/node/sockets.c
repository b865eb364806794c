/* The system calls behind `net`, on sockets that never block. A failure is a negative errno. */
#include "tab/node/private.h"

#include <arpa/inet.h>
#include <errno.h>
#include <event2/event.h>
#include <netinet/tcp.h>
#include <sys/un.h>
#include <unistd.h>

constexpr int READ_BYTES = 65536;
constexpr int BACKLOG = 511;

union address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
    struct sockaddr_un local;
};

/* A socket, and the script's function that hears when it is ready. */
struct watcher {
    struct js_object object;
    struct node_env *env;
    struct callback *callback; /* gets the READABLE and WRITABLE bits */
    int descriptor;            /* -1 once it is closed */
    struct event *event;       /* while there is one, the loop holds a reference */
    GList link;
    struct queued_task *queued;
    int ready;
    bool is_referenced;
};

static JSValue give(JSContext *ctx, int64_t result)
{
    return JS_NewInt64(ctx, result < 0 ? -errno : result);
}

/* A port below zero means that `host` is the path of a Unix socket. Gives the size, or 0. */
static socklen_t parse_address(struct str host, int port, union address *address)
{
    *address = (union address){ 0 };
    if (port < 0 && host.length < sizeof address->local.sun_path) {
        address->local.sun_family = AF_UNIX;
        memcpy(address->local.sun_path, host.data, host.length);
        return sizeof address->local;
    }
    address->v4.sin_port = htons((uint16_t)port);
    if (port >= 0 && inet_pton(AF_INET, host.data, &address->v4.sin_addr) == 1) {
        address->v4.sin_family = AF_INET;
        return sizeof address->v4;
    }
    address->v6.sin6_family = AF_INET6;
    return port >= 0 && inet_pton(AF_INET6, host.data, &address->v6.sin6_addr) == 1 ? sizeof address->v6 : 0;
}

static void enable(int descriptor, int level, int option)
{
    setsockopt(descriptor, level, option, &(int){ 1 }, sizeof(int));
}

enum { LISTEN, CONNECT };

static JSValue open_socket(struct js_call *call)
{
    union address address;
    socklen_t size = parse_address(call->args[0].text, call->args[1].i32, &address);
    if (!size)
        return JS_NewInt32(call->ctx, -EINVAL);
    int descriptor = socket(address.any.sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (descriptor < 0)
        return give(call->ctx, -1);
    enable(descriptor, SOL_SOCKET, SO_REUSEADDR);
    enable(descriptor, IPPROTO_TCP, TCP_NODELAY);
    bool is_open = call->magic == LISTEN ? !bind(descriptor, &address.any, size) && !listen(descriptor, BACKLOG)
                                         : !connect(descriptor, &address.any, size) || errno == EINPROGRESS;
    JSValue result = give(call->ctx, is_open ? descriptor : -1);
    if (!is_open)
        close(descriptor);
    return result;
}

static void deliver(void *data)
{
    struct watcher *watcher = js_ref(data);
    watcher->queued = NULL;
    watcher->callback->values[1] = JS_NewInt32(watcher->env->ctx, watcher->ready);
    callback_invoke(watcher->callback, JS_UNDEFINED);
    js_unref(watcher->env->runtime, watcher);
}

static void on_ready(evutil_socket_t descriptor, short what, void *data)
{
    struct watcher *watcher = data;
    watcher->ready = what & (EV_READ | EV_WRITE);
    if (watcher->queued)
        return;
    const char *label = what & EV_READ ? "socket readable" : "socket writable";
    watcher->queued = loop_post(
        watcher->env->loop,
        &(struct task){
            .source = TASK_NETWORK, .label = label, .stream = SOCKET_STREAM, .run = deliver, .data = watcher });
}

static void stop_watching(struct watcher *watcher)
{
    struct node_env *env = watcher->env;
    if (!watcher->event)
        return;
    if (watcher->queued)
        loop_cancel(env->loop, g_steal_pointer(&watcher->queued));
    event_free(g_steal_pointer(&watcher->event));
    g_queue_unlink(&env->watchers, &watcher->link);
    env->referenced_watcher_count -= watcher->is_referenced;
    js_unref(env->runtime, watcher);
}

void watchers_fini(struct node_env *env)
{
    while (env->watchers.head)
        stop_watching(env->watchers.head->data);
}

static JSValue watcher_watch(struct js_call *call)
{
    struct watcher *watcher = call->self;
    struct node_env *env = watcher->env;
    short events = (short)(call->args[0].i32 & (EV_READ | EV_WRITE));
    if (watcher->event && event_get_events(watcher->event) == (events | EV_PERSIST))
        return JS_UNDEFINED;
    stop_watching(watcher);
    if (!events || watcher->descriptor < 0)
        return JS_UNDEFINED;
    struct event_base *base = loop_event_base(env->loop);
    if (!base)
        return JS_ThrowPlainError(call->ctx, "EMFILE: too many open files");
    watcher->event = event_new(base, watcher->descriptor, (short)(events | EV_PERSIST), on_ready, js_ref(watcher));
    event_add(watcher->event, NULL);
    g_queue_push_tail_link(&env->watchers, &watcher->link);
    env->referenced_watcher_count += watcher->is_referenced;
    return JS_UNDEFINED;
}

static JSValue watcher_set_referenced(struct js_call *call)
{
    struct watcher *watcher = call->self;
    if (watcher->event)
        watcher->env->referenced_watcher_count += (unsigned)(call->args[0].boolean - watcher->is_referenced);
    watcher->is_referenced = call->args[0].boolean;
    return JS_UNDEFINED;
}

static int descriptor_of(const struct js_call *call)
{
    return ((const struct watcher *)call->self)->descriptor;
}

static JSValue watcher_accept(struct js_call *call)
{
    return give(call->ctx, accept4(descriptor_of(call), NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC));
}

static JSValue watcher_read(struct js_call *call)
{
    char bytes[READ_BYTES];
    ssize_t count = recv(descriptor_of(call), bytes, sizeof bytes, 0);
    return count > 0 ? js_array_buffer(call->ctx, (struct str){ bytes, (size_t)count }) : give(call->ctx, count);
}

static JSValue watcher_write(struct js_call *call)
{
    struct str bytes = STR("");
    js_peek_bytes(call->ctx, call->args[0].value, &bytes);
    return give(call->ctx, send(descriptor_of(call), bytes.data, bytes.length, MSG_NOSIGNAL));
}

static JSValue watcher_shutdown(struct js_call *call)
{
    return give(call->ctx, shutdown(descriptor_of(call), SHUT_WR));
}

static JSValue watcher_take_error(struct js_call *call)
{
    int error = 0;
    getsockopt(descriptor_of(call), SOL_SOCKET, SO_ERROR, &error, &(socklen_t){ sizeof error });
    return JS_NewInt32(call->ctx, -error);
}

/* address(isPeers): { address, family, port }, or an empty object. */
static JSValue watcher_address(struct js_call *call)
{
    JSContext *ctx = call->ctx;
    union address address = { 0 };
    socklen_t size = sizeof address;
    JSValue result = JS_NewObject(ctx);
    int failed = call->args[0].boolean ? getpeername(descriptor_of(call), &address.any, &size)
                                       : getsockname(descriptor_of(call), &address.any, &size);
    bool is_v4 = address.any.sa_family == AF_INET;
    char text[INET6_ADDRSTRLEN];
    if (failed || !inet_ntop(address.any.sa_family, is_v4 ? (void *)&address.v4.sin_addr : &address.v6.sin6_addr, text,
                             sizeof text))
        return result;
    js_put(ctx, result, "address", js_from_text(ctx, text));
    js_put(ctx, result, "family", js_from_text(ctx, is_v4 ? "IPv4" : "IPv6"));
    js_put(ctx, result, "port", JS_NewInt32(ctx, ntohs(address.v4.sin_port)));
    return result;
}

static void close_socket(struct watcher *watcher)
{
    if (watcher->descriptor >= 0)
        close(watcher->descriptor);
    watcher->descriptor = -1;
}

static JSValue watcher_close(struct js_call *call)
{
    stop_watching(call->self);
    close_socket(call->self);
    return JS_UNDEFINED;
}

static JSValue watcher_construct(struct js_call *call)
{
    struct watcher *watcher = js_construct(call);
    if (!watcher)
        return JS_EXCEPTION;
    watcher->env = node_env_of(call->ctx);
    watcher->descriptor = call->args[0].i32;
    watcher->callback = callback_new(watcher->env, "socket", 2, (JSValueConst[]){ call->args[1].value, JS_UNDEFINED });
    watcher->link.data = watcher;
    watcher->is_referenced = true;
    return js_return(call->ctx, watcher);
}

static void watcher_mark(JSRuntime *runtime, void *self, JS_MarkFunc *mark)
{
    callback_mark(runtime, ((struct watcher *)self)->callback, mark);
}

static void watcher_finalize(JSRuntime *runtime, void *self)
{
    close_socket(self);
    callback_free(((struct watcher *)self)->callback);
}

static const struct js_member watcher_members[] = {
    { "READABLE", .magic = EV_READ, .flags = JS_CONSTANT },
    { "WRITABLE", .magic = EV_WRITE, .flags = JS_CONSTANT },
    { "watch", .call = watcher_watch, .args = "i" },
    { "setReferenced", .call = watcher_set_referenced, .args = "b" },
    { "accept", .call = watcher_accept },
    { "read", .call = watcher_read },
    { "write", .call = watcher_write, .args = "v" },
    { "shutdown", .call = watcher_shutdown },
    { "takeError", .call = watcher_take_error },
    { "address", .call = watcher_address, .args = "b" },
    { "close", .call = watcher_close },
    { 0 },
};

const struct js_interface watcher_interface = {
    "NodeSocket",           .members = watcher_members, .size = sizeof(struct watcher), .construct = watcher_construct,
    .construct_args = "if", .mark = watcher_mark,       .finalize = watcher_finalize,   .flags = JS_HIDDEN,
};

static JSValue address_family(struct js_call *call)
{
    union address address;
    socklen_t size = parse_address(call->args[0].text, 0, &address);
    return JS_NewInt32(call->ctx, size == sizeof address.v6 ? 6 : 4 * (size != 0));
}

const struct js_member socket_natives[] = {
    { "listen", .call = open_socket, .args = "si", .magic = LISTEN, .flags = JS_STATIC },
    { "connect", .call = open_socket, .args = "si", .magic = CONNECT, .flags = JS_STATIC },
    { "isIP", .call = address_family, .args = "s", .flags = JS_STATIC },
    { 0 },
};
