#include "browser/tab.h"

#include "base/error.h"
#include "browser/context/context.h"
#include "browser/launcher.h"
#include "tab/net/net.h"
#include "tab/sandbox.h"

#include <errno.h>
#include <sys/socket.h>

struct tab {
    char target_id[33];
    struct ipc_channel *channel;
    struct launched *process;
    struct context_member *member;
    const struct tab_hooks *hooks;
    void *data;

    /* The end is announced once the socket has been read to its end and the launcher has said why. */
    bool is_drained;
    char *why;
    GError *error;
};

static const struct device {
    const char *name, *user_agent;
    int width, height;
    double pixel_ratio;
    bool has_touch;
} devices[] = {
    { "desktop", NET_USER_AGENT, 800, 600, 1, false },
    { "mobile",
      "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) Tabloop/" PACKAGE_VERSION
      " Mobile Safari/537.36",
      412, 823, 1.75, true },
};

static const struct device *find_device(const struct options *options)
{
    const struct device *device = devices;
    while (!g_str_equal(device->name, options->device))
        device++;
    return device;
}

const char *tab_user_agent(const struct options *options)
{
    return find_device(options)->user_agent;
}

static void tab_clear(void *data)
{
    struct tab *tab = data;
    g_free(tab->why);
    g_clear_error(&tab->error);
}

void tab_abort(struct tab *tab, int code, const char *why)
{
    if (tab->error)
        return;
    tab->error = g_error_new_literal(TABLOOP_ERROR, code, why);
    if (tab->process)
        launched_kill(tab->process);
    g_clear_pointer(&tab->process, launched_free);
    g_rc_box_acquire(tab); /* Whoever hears of it may free it. */
    ipc_channel_close(tab->channel, code, tab->error->message);
    if (tab->hooks)
        tab->hooks->on_end(tab->data, tab->error);
    g_rc_box_release_full(tab, tab_clear);
}

static void on_process_end(void *data, const char *why)
{
    struct tab *tab = data;
    tab->why = g_strdup(why);
    if (tab->is_drained)
        tab_abort(tab, TABLOOP_ERROR_CRASH, why);
}

static void on_channel_close(void *data, const GError *error)
{
    struct tab *tab = data;
    tab->is_drained = true;
    if (error || tab->why)
        tab_abort(tab, TABLOOP_ERROR_CRASH, error ? error->message : tab->why);
    else
        launched_kill(tab->process);
}

static void on_message(void *data, const struct ipc_message *message)
{
    struct tab *tab = data;
    if (message->kind == IPC_CALL)
        ipc_reply_error(tab->channel, message->id, IPC_ERROR_NO_METHOD, "a tab may not ask for this");
    else if (tab->hooks)
        tab->hooks->on_event(tab->data, message);
}

static void on_configured(void *data, const struct ipc_message *reply)
{
    struct tab *tab = data;
    g_autoptr(GError) error = NULL;
    if (!ipc_reply_ok(reply, &error) && tab->process)
        tab_abort(tab, error->code, error->message);
}

static void configure(struct tab *tab, const struct options *options, const GString *extra)
{
    const struct device *device = find_device(options);
    g_autoptr(GString) config = g_string_new(extra ? extra->str : NULL);
    json_put_text(config, "targetId", tab->target_id);
    json_put_text(config, "loop", options->loop);
    json_put_int(config, "width", options->viewport.width ? options->viewport.width : device->width);
    json_put_int(config, "height", options->viewport.height ? options->viewport.height : device->height);
    json_put_double(config, "pixelRatio", device->pixel_ratio);
    json_put_bool(config, "touch", device->has_touch);
    if (device != devices)
        json_put_text(config, "userAgent", device->user_agent);
    json_put_bool(config, "virtualTime", options->virtual_time);
    json_put_bool(config, "deterministic", options->deterministic);
    if (options->schedule)
        json_put_text(config, "schedule", options->schedule);
    json_put_bool(config, "legacyApis", options->legacy_apis);
    json_put_bool(config, "pageLock", g_str_equal(options->page_lock, "on"));
    ipc_call(tab->channel, IPC_OUT(.method = "Tabloop.configure", .members = config), on_configured, tab);
}

/* A Node script is the user's own, and runs with the user's rights. */
static bool wants_sandbox(const struct options *options)
{
    return !options->no_sandbox && g_str_equal(options->loop, "browser");
}

bool tab_check_sandbox(const struct options *options, GError **error)
{
    if (!wants_sandbox(options) || sandbox_is_available())
        return true;
    g_set_error(error, TABLOOP_ERROR, TABLOOP_ERROR_USAGE,
                "this kernel has no Landlock, so tabs cannot be sandboxed; pass --no-sandbox to run them as they are");
    return false;
}

struct tab *tab_new(struct browser *browser, const struct options *options, const GString *config, GError **error)
{
    int ends[2];
    if (!tab_check_sandbox(options, error))
        return NULL;
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        g_set_error(error, TABLOOP_ERROR, TABLOOP_ERROR_CRASH, "cannot start a tab: %s", g_strerror(errno));
        return NULL;
    }
    struct launch_options launch = {
        .as_threads = g_str_equal(options->model, "thread"),
        .sandboxed = wants_sandbox(options),
        .memory_limit_mib = options->memory_limit,
    };
    struct tab *tab = g_rc_box_new0(struct tab);
    tab->process = launcher_start(browser_launcher(browser), ends[1], &launch, on_process_end, tab, error);
    tab->channel = ipc_channel_new(browser_event_base(browser), ends[0], IPC_BACKLOG_QUEUES, on_channel_close, tab);
    if (!tab->process) {
        tab_free(tab);
        return NULL;
    }
    browser_new_id(tab->target_id);
    ipc_channel_listen(tab->channel, "", on_message, tab);
    configure(tab, options, config);
    return tab;
}

void tab_free(struct tab *tab)
{
    if (!tab)
        return;
    tab->hooks = NULL;
    g_clear_pointer(&tab->process, launched_free);
    ipc_channel_close(tab->channel, IPC_ERROR_FAILED, "Target closed");
    context_leave(tab->member);
    ipc_channel_free(tab->channel);
    g_rc_box_release_full(tab, tab_clear);
}

void tab_adopt(struct tab *tab, struct context *context, const struct tab_hooks *hooks, void *data)
{
    tab->hooks = hooks;
    tab->data = data;
    tab->member = context_join(context, tab->channel);
}

void tab_expect_navigation(struct tab *tab, const char *url, const char *root)
{
    context_expect_navigation(tab->member, url, root);
}

struct ipc_channel *tab_channel(const struct tab *tab)
{
    return tab->channel;
}

const char *tab_target_id(const struct tab *tab)
{
    return tab->target_id;
}

const GError *tab_error(const struct tab *tab)
{
    return tab->error;
}

int tab_pid(const struct tab *tab)
{
    return tab->process ? launched_pid(tab->process) : 0;
}

struct context *tab_context_new(const struct options *options, const struct context_options *extras, GError **error)
{
    g_autofree char *threads = NULL;
    if (options->http_threads)
        threads = options->http_threads == OPTION_PER_REQUEST ? g_strdup("per-request")
                                                              : g_strdup_printf("%d", options->http_threads);
    struct context_options settings = extras ? *extras : (struct context_options){ 0 };
    settings.http_threads = threads;
    settings.headers = (char *const *)options->header->pdata;
    settings.ca_file = options->ca_file;
    settings.network = options->network;
    settings.storage_state = options->storage_state;
    return context_new(&settings, error);
}
