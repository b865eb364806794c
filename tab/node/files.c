/* The system calls behind `fs`, each either at once or on the thread pool. A failure is a negative errno. */
#include "tab/node/private.h"

#include "tab/trace/steps.h"
#include "threads/pool.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <netdb.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

constexpr int POOL_THREADS = 4;

struct request {
    struct node_env *env;
    const struct operation *operation;
    struct callback *callback;
    /* Copies, since script may change or detach its own meanwhile. */
    GString *texts[2];
    int64_t numbers[3];

    int64_t result;
    GString *output; /* bytes; or names, each ended by a NUL */
    struct stat status;
};

enum result_kind { GIVES_NUMBER, GIVES_BYTES, GIVES_STATUS, GIVES_NAMES };

struct operation {
    const char *name;
    const char *label;
    int64_t (*run)(struct request *request); /* -1 with errno */
    enum result_kind gives;
};

static const char *path(const struct request *request, int index)
{
    return request->texts[index] ? request->texts[index]->str : "";
}

static int descriptor(const struct request *request)
{
    return (int)request->numbers[0];
}

static int64_t run_open(struct request *request)
{
    return open(path(request, 0), (int)request->numbers[0] | O_CLOEXEC, (mode_t)request->numbers[1]);
}

static int64_t run_close(struct request *request)
{
    return close(descriptor(request));
}

static int64_t run_read(struct request *request)
{
    size_t size = (size_t)CLAMP(request->numbers[1], 0, INT32_MAX);
    char *bytes = g_string_set_size(request->output, size)->str;
    int64_t position = request->numbers[2];
    ssize_t count =
        position < 0 ? read(descriptor(request), bytes, size) : pread(descriptor(request), bytes, size, position);
    g_string_truncate(request->output, (size_t)MAX(count, 0));
    return count;
}

static int64_t run_write(struct request *request)
{
    size_t size = request->texts[0] ? request->texts[0]->len : 0;
    int64_t position = request->numbers[1];
    return position < 0 ? write(descriptor(request), path(request, 0), size)
                        : pwrite(descriptor(request), path(request, 0), size, position);
}

static int64_t run_stat(struct request *request)
{
    return stat(path(request, 0), &request->status);
}

static int64_t run_lstat(struct request *request)
{
    return lstat(path(request, 0), &request->status);
}

static int64_t run_fstat(struct request *request)
{
    return fstat(descriptor(request), &request->status);
}

static int64_t run_access(struct request *request)
{
    return access(path(request, 0), (int)request->numbers[0]);
}

static int64_t run_unlink(struct request *request)
{
    return unlink(path(request, 0));
}

static int64_t run_mkdir(struct request *request)
{
    return mkdir(path(request, 0), (mode_t)request->numbers[0]);
}

static int64_t run_rmdir(struct request *request)
{
    return rmdir(path(request, 0));
}

static int64_t run_rename(struct request *request)
{
    return rename(path(request, 0), path(request, 1));
}

static void add_name(struct request *request, const char *name)
{
    g_string_append_len(request->output, name, (gssize)strlen(name) + 1);
}

static int64_t run_scandir(struct request *request)
{
    DIR *folder = opendir(path(request, 0));
    if (!folder)
        return -1;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            add_name(request, entry->d_name);
    }
    return closedir(folder);
}

static int64_t run_realpath(struct request *request)
{
    char resolved[PATH_MAX];
    if (!realpath(path(request, 0), resolved))
        return -1;
    add_name(request, resolved);
    return 0;
}

static int64_t run_getaddrinfo(struct request *request)
{
    struct addrinfo *found;
    if (getaddrinfo(path(request, 0), NULL, &(struct addrinfo){ .ai_socktype = SOCK_STREAM }, &found)) {
        errno = ENOENT;
        return -1;
    }
    char address[NI_MAXHOST];
    for (const struct addrinfo *item = found; item; item = item->ai_next) {
        if (!getnameinfo(item->ai_addr, item->ai_addrlen, address, sizeof address, NULL, 0, NI_NUMERICHOST))
            add_name(request, address);
    }
    freeaddrinfo(found);
    return 0;
}

static int64_t run_memfd(struct request *request)
{
    return memfd_create("scratch", MFD_CLOEXEC);
}

#define OPERATION(name, gives) { #name, "fs " #name, run_##name, gives }

static const struct operation operations[] = {
    OPERATION(open, GIVES_NUMBER),   OPERATION(close, GIVES_NUMBER),
    OPERATION(read, GIVES_BYTES),    OPERATION(write, GIVES_NUMBER),
    OPERATION(stat, GIVES_STATUS),   OPERATION(lstat, GIVES_STATUS),
    OPERATION(fstat, GIVES_STATUS),  OPERATION(access, GIVES_NUMBER),
    OPERATION(unlink, GIVES_NUMBER), OPERATION(mkdir, GIVES_NUMBER),
    OPERATION(rmdir, GIVES_NUMBER),  OPERATION(rename, GIVES_NUMBER),
    OPERATION(scandir, GIVES_NAMES), OPERATION(realpath, GIVES_NAMES),
    OPERATION(memfd, GIVES_NUMBER),  { "getaddrinfo", "host lookup", run_getaddrinfo, GIVES_NAMES },
};

static const struct operation *find_operation(JSContext *ctx, struct str name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(operations); i++) {
        if (str_is(name, operations[i].name))
            return &operations[i];
    }
    JS_ThrowTypeError(ctx, "unknown file operation");
    return NULL;
}

static void free_request(void *data)
{
    struct request *request = data;
    callback_free(request->callback);
    for (size_t i = 0; i < G_N_ELEMENTS(request->texts) && request->texts[i]; i++)
        g_string_free(request->texts[i], true);
    g_string_free(request->output, true);
    g_free(request);
}

/* Numbers, and strings or bytes, each fill their own slots in order. */
static struct request *new_request(JSContext *ctx, const struct operation *operation, int argc, JSValueConst *argv)
{
    struct request *request = g_new0(struct request, 1);
    request->env = node_env_of(ctx);
    request->operation = operation;
    request->output = g_string_new(NULL);
    size_t text_count = 0;
    size_t number_count = 0;
    for (int i = 0; i < argc; i++) {
        g_auto(js_text) text = JS_IsString(argv[i]) ? js_to_usv_text(ctx, argv[i]) : (js_text){ 0 };
        struct str bytes = text.text;
        if ((bytes.data || js_peek_bytes(ctx, argv[i], &bytes)) && text_count < G_N_ELEMENTS(request->texts))
            request->texts[text_count++] = g_string_new_len(bytes.data, (gssize)bytes.length);
        else if (JS_IsNumber(argv[i]) && number_count < G_N_ELEMENTS(request->numbers))
            JS_ToInt64(ctx, &request->numbers[number_count++], argv[i]);
    }
    return request;
}

static void perform(struct request *request)
{
    request->result = request->operation->run(request);
    if (request->result < 0)
        request->result = -errno;
}

static double to_ms(struct timespec time)
{
    return (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
}

static JSValue status_value(JSContext *ctx, const struct stat *status)
{
    const struct {
        const char *name;
        double value;
    } fields[] = {
        { "dev", (double)status->st_dev },
        { "mode", status->st_mode },
        { "nlink", (double)status->st_nlink },
        { "uid", status->st_uid },
        { "gid", status->st_gid },
        { "ino", (double)status->st_ino },
        { "size", (double)status->st_size },
        { "atimeMs", to_ms(status->st_atim) },
        { "mtimeMs", to_ms(status->st_mtim) },
        { "ctimeMs", to_ms(status->st_ctim) },
    };
    JSValue object = JS_NewObject(ctx);
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        js_put(ctx, object, fields[i].name, JS_NewNumber(ctx, fields[i].value));
    return object;
}

static JSValue result_value(JSContext *ctx, const struct request *request)
{
    const GString *output = request->output;
    if (request->result < 0 || request->operation->gives == GIVES_NUMBER)
        return JS_NewInt64(ctx, request->result);
    if (request->operation->gives == GIVES_BYTES)
        return js_array_buffer(ctx, str_from_gstring(output));
    if (request->operation->gives == GIVES_STATUS)
        return status_value(ctx, &request->status);
    JSValue names = JS_NewArray(ctx);
    for (const char *name = output->str; name < output->str + output->len; name += strlen(name) + 1)
        js_push(ctx, names, js_from_text(ctx, name));
    return names;
}

/* perform(name, ...arguments) */
static JSValue perform_now(struct js_call *call)
{
    const struct operation *operation = find_operation(call->ctx, call->args[0].text);
    if (!operation)
        return JS_EXCEPTION;
    struct request *request = new_request(call->ctx, operation, call->argc - 1, call->argv + 1);
    perform(request);
    JSValue result = result_value(call->ctx, request);
    free_request(request);
    return result;
}

static void complete(void *data)
{
    struct request *request = data;
    struct node_env *env = request->env;
    env->request_count--;
    trace_step(STEP_FINISHED, "request", NULL, request->callback->id, 0);
    if (!loop_is_repeatable(env->loop))
        request->callback->values[1] = result_value(env->ctx, request);
    callback_invoke(request->callback, JS_UNDEFINED);
    free_request(request);
}

static struct task completion(struct request *request)
{
    return (struct task){
        .source = TASK_NETWORK,
        .label = request->operation->label,
        .owner = request->env->scope,
        .run = complete,
        .drop = free_request,
        .data = request,
    };
}

static void perform_on_pool(void *data)
{
    struct request *request = data;
    struct loop *loop = request->env->loop;
    perform(request);
    struct task task = completion(request);
    loop_post_remote(loop, &task);
    loop_release(loop, HOLD_WORK);
}

/* submit(name, callback, ...arguments). In a repeatable loop nothing is performed: the callback is called without
 * a result, in the poll phase that the chooser picks, and performs the operation itself. */
static JSValue submit(struct js_call *call)
{
    const struct operation *operation = find_operation(call->ctx, call->args[0].text);
    if (!operation)
        return JS_EXCEPTION;
    struct request *request = new_request(call->ctx, operation, call->argc - 2, call->argv + 2);
    struct node_env *env = request->env;
    request->callback = callback_new(env, operation->label, 2, (JSValueConst[]){ call->args[1].value, JS_UNDEFINED });
    env->request_count++;
    trace_step(STEP_QUEUED, "request", operation->label, request->callback->id, 0);
    if (loop_is_repeatable(env->loop)) {
        struct task task = completion(request);
        loop_post(env->loop, &task);
        return JS_UNDEFINED;
    }
    if (!env->pool)
        env->pool = pool_new("fs", POOL_THREADS);
    loop_hold(env->loop, HOLD_WORK);
    if (!pool_run(env->pool, perform_on_pool, request, NULL))
        perform_on_pool(request);
    return JS_UNDEFINED;
}

const struct js_member file_natives[] = {
    { "perform", .call = perform_now, .args = "s", .flags = JS_STATIC },
    { "submit", .call = submit, .args = "sf", .flags = JS_STATIC },
    { 0 },
};
