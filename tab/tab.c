#include "tab/tab.h"

#include "base/heap.h"
#include "tab/css/engine.h"
#include "tab/devtools/host.h"
#include "tab/net/net.h"
#include "tab/node/node.h"
#include "tab/text/font.h"
#include "tab/tidy.h"
#include "tab/trace/trace.h"
#include "tab/web/page/page.h"
#include "tab/web/view/display.h"

#include <event2/event.h>
#include <event2/thread.h>
#include <fcntl.h>
#include <malloc.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

struct tab {
    int fd;
    enum tab_tenancy tenancy;
    atomic_int status;
    struct event_base *base;
    struct ipc_channel *channel;
    struct net *net;
    struct devtools *devtools;

    /* From Tabloop.configure on. */
    struct ipc_message *configure;
    struct clock *clock;
    struct trace *trace;
    struct thread *js;
};

void tab_prepare_process(bool warm)
{
    evthread_use_pthreads();
    tzset();
    if (!warm)
        return;
    css_warm_up();
    fonts_warm_up();
    net_warm_up();
    malloc_trim(0);
}

void tab_renew_after_fork(enum tab_tenancy tenancy)
{
    /* A tab's threads mostly take turns, so one arena serves them all, and each reuses what the others free. */
    if (tenancy == TAB_OWNS_PROCESS)
        mallopt(M_ARENA_MAX, 1);
    uint32_t seed;
    if (getrandom(&seed, sizeof seed, 0) == sizeof seed)
        g_random_set_seed(seed);
}

/* The js thread. */

static struct css_media configured_media(struct json config)
{
    struct css_media media = {
        .width = (float)json_as_double(json_get(config, "width"), 0),
        .height = (float)json_as_double(json_get(config, "height"), 0),
        .pixel_ratio = (float)json_as_double(json_get(config, "pixelRatio"), 1),
        .is_touch = json_as_bool(json_get(config, "touch"), false),
    };
    media.screen_width = media.width;
    media.screen_height = media.height;
    return media;
}

static bool make_page(struct tab *tab, struct devtools_host *host, GError **error)
{
    struct page_options options = {
        .loop = { .clock = tab->clock,
                  .chooser = host->chooser,
                  .page_lock_off = !json_as_bool(json_get(host->config, "pageLock"), true) },
        .net = tab->net,
        .media = configured_media(host->config),
        .legacy_apis = json_as_bool(json_get(host->config, "legacyApis"), false),
    };
    host->page = page_new(&options, error);
    host->loop = host->page ? host->page->loop : NULL;
    if (host->page && options.media.is_touch)
        display_set_size(host->page, options.media.width, options.media.height, true);
    return host->page;
}

static void make_node(struct tab *tab, struct devtools_host *host)
{
    host->node = node_env_new(&(struct node_options){
        .clock = tab->clock,
        .chooser = host->chooser,
        .is_node10 = json_equals(json_get(host->config, "loop"), "node10"),
        .has_legacy_apis = json_as_bool(json_get(host->config, "legacyApis"), false),
        .has_scratch_files = json_as_bool(json_get(host->config, "scratchFiles"), false),
        .on_output = devtools_on_node_output,
        .on_exit = devtools_on_node_exit,
        .data = tab->devtools,
    });
    host->loop = node_env_loop(host->node);
}

static bool make_host(struct tab *tab, struct devtools_host *host, GError **error)
{
    g_autofree char *schedule = json_as_text(json_get(host->config, "schedule"));
    if (schedule && !(host->chooser = chooser_new(schedule, error)))
        return false;
    if (json_equals(json_get(host->config, "loop"), "browser"))
        return make_page(tab, host, error);
    make_node(tab, host);
    return true;
}

static void run_js(void *data)
{
    struct tab *tab = data;
    struct devtools_host host = { .channel = tab->channel, .config = tab->configure->body };
    g_autoptr(GError) error = NULL;
    if (make_host(tab, &host, &error)) {
        ipc_reply(tab->channel, tab->configure->id, NULL);
        struct tidier *tidier = host.page ? tidier_new(host.page) : NULL;
        devtools_serve(tab->devtools, &host);
        tidier_free(tidier);
    } else {
        ipc_reply_error(tab->channel, tab->configure->id, error->code, error->message);
    }
    if (host.page)
        page_free(host.page);
    if (host.node)
        node_env_free(host.node);
    chooser_free(host.chooser);
}

/* The io thread. */

/* Any thread, and inside malloc(). */
static void give_up(struct tab *tab, enum tab_exit status)
{
    if (tab->channel)
        ipc_channel_flush(tab->channel);
    if (tab->tenancy == TAB_OWNS_PROCESS)
        _exit(status);
    tab->status = status;
    shutdown(tab->fd, SHUT_RD);
}

static void on_memory_limit(void *data)
{
    give_up(data, TAB_EXIT_MEMORY);
}

static enum clock_mode configured_clock(struct json config)
{
    if (json_as_bool(json_get(config, "deterministic"), false))
        return CLOCK_MODE_DETERMINISTIC;
    bool is_virtual = json_as_bool(json_get(config, "virtualTime"), false) || json_get(config, "schedule").data;
    return is_virtual ? CLOCK_MODE_VIRTUAL : CLOCK_MODE_REAL;
}

static void on_configure(void *data, const struct ipc_message *message)
{
    struct tab *tab = data;
    if (tab->configure) {
        ipc_reply_error(tab->channel, message->id, IPC_ERROR_FAILED, "the tab is configured already");
        return;
    }
    tab->configure = ipc_message_copy(message);
    tab->clock = clock_new(configured_clock(message->body));
    struct json epoch_ms = json_get(message->body, "epochMs");
    if (epoch_ms.data)
        clock_set_epoch_ms(tab->clock, json_as_double(epoch_ms, 0));
    tab->trace = trace_new(tab->clock);
    trace_enter(tab->trace);
    unsigned features = (unsigned)json_as_int(json_get(message->body, "trace"), 0);
    if (features)
        trace_start(tab->trace, features);
    g_autofree char *user_agent = json_as_text(json_get(message->body, "userAgent"));
    if (user_agent)
        net_set_user_agent(tab->net, user_agent, NULL, NULL);
    tab->js = thread_start("js", run_js, tab, NULL);
    if (!tab->js)
        give_up(tab, TAB_EXIT_NO_THREADS);
}

static void on_close(void *data, const GError *error)
{
    struct tab *tab = data;
    if (tab->tenancy == TAB_OWNS_PROCESS && !TABLOOP_DEBUG)
        _exit(0);
    if (tab->tenancy == TAB_OWNS_PROCESS)
        alarm(TAB_WIND_DOWN_SECONDS);
    event_base_loopbreak(tab->base);
}

static void serve(struct tab *tab)
{
    tab->channel = ipc_channel_new(tab->base, tab->fd, IPC_BACKLOG_BLOCKS, on_close, tab);
    tab->net = net_new(tab->channel);
    tab->devtools = devtools_new(tab->channel);
    ipc_channel_listen(tab->channel, "Tabloop.configure", on_configure, tab);
    event_base_dispatch(tab->base);

    ipc_channel_close(tab->channel, IPC_ERROR_FAILED, "the tab is closing");
    devtools_shut_down(tab->devtools);
    thread_join(tab->js);
    net_free(tab->net);
    devtools_free(tab->devtools);
    ipc_channel_free(tab->channel);
    trace_enter(NULL);
    trace_free(tab->trace);
    clock_free(tab->clock);
    g_free(tab->configure);
}

/* libevent ends the process if it can't make its own descriptors, and that process may hold other tabs. */
static bool has_spare_descriptors(int fd)
{
    int spares[8], count = 0;
    while (count < (int)G_N_ELEMENTS(spares) && (spares[count] = fcntl(fd, F_DUPFD_CLOEXEC, 0)) >= 0)
        count++;
    for (int i = 0; i < count; i++)
        close(spares[i]);
    return count == G_N_ELEMENTS(spares);
}

int tab_main(int fd, size_t memory_limit_bytes, enum tab_tenancy tenancy)
{
    if (!has_spare_descriptors(fd)) {
        if (tenancy == TAB_SHARES_PROCESS) /* A process that closes its socket is killed before it can say why. */
            close(fd);
        return TAB_EXIT_NO_DESCRIPTORS;
    }
    struct tab tab = { .fd = fd, .tenancy = tenancy, .base = event_base_new() };
    struct heap *heap = heap_new(memory_limit_bytes, on_memory_limit, &tab);
    heap_enter(heap);
    serve(&tab);
    heap_enter(NULL);
    heap_free(heap);
    event_base_free(tab.base);
    return tab.status;
}
