#include "browser/launcher.h"

#include "base/error.h"
#include "browser/browser.h"
#include "browser/launcher_process.h"
#include "tab/tab.h"

#include <errno.h>
#include <event2/event.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* A process that takes requests: the launcher, or the host of tabs that are threads. */
struct starter {
    struct launcher *launcher;
    int socket;
    struct event *readable;
    GHashTable *running;      /* struct launched, by id */
    struct launched *process; /* a host's own; NULL for the launcher */
};

struct launcher {
    struct event_base *base;
    int pid;
    uint32_t last_id;
    struct starter *forker;   /* NULL once the launcher has gone */
    struct starter *hosts[2]; /* by whether they are sandboxed */
};

struct launched {
    struct starter *starter; /* NULL once it has ended */
    uint32_t id;
    int pid, memory_limit_mib;
    void (*on_end)(void *data, const char *why);
    void *data;
};

static bool fail(GError **error, const char *what)
{
    g_set_error(error, TABLOOP_ERROR, TABLOOP_ERROR_CRASH, "cannot start %s: %s", what, g_strerror(errno));
    return false;
}

static char *describe_end(const struct launched *launched, const struct launch_packet *report)
{
    int status = report->value;
    if (report->verb == LAUNCH_FAILED)
        return g_strdup_printf("cannot start a tab: %s", g_strerror(status));
    if (WIFSIGNALED(status)) {
        bool killed = WTERMSIG(status) == SIGKILL || WTERMSIG(status) == SIGTERM;
        return g_strdup_printf("the tab crashed: %s (%s)", killed ? "it was killed" : "its process ended",
                               g_strsignal(WTERMSIG(status)));
    }
    switch (WEXITSTATUS(status)) {
    case TAB_EXIT_MEMORY:
        return g_strdup_printf("the tab passed its memory limit of %d MiB (--memory-limit)",
                               launched->memory_limit_mib);
    case TAB_EXIT_NO_THREADS:
        return g_strdup("cannot start a tab: no threads are left");
    case TAB_EXIT_NO_DESCRIPTORS:
        return g_strdup("cannot start a tab: too many open files");
    case TAB_EXIT_NO_SANDBOX:
        return g_strdup("cannot start a tab: its sandbox could not be set up (--no-sandbox runs without one)");
    default:
        return g_strdup_printf("the tab crashed: it exited with status %d", WEXITSTATUS(status));
    }
}

static void detach(struct launched *launched)
{
    if (launched->starter)
        g_hash_table_remove(launched->starter->running, GUINT_TO_POINTER(launched->id));
    launched->starter = NULL;
}

static void end(struct launched *launched, const char *why)
{
    detach(launched);
    launched->on_end(launched->data, why);
}

/* Ends what it has started, with `why`. A callback may free any of those, so each is looked up afresh. */
static void starter_free(struct starter *starter, const char *why)
{
    if (!starter)
        return;
    event_free(starter->readable);
    close(starter->socket);
    starter->socket = -1;
    g_autoptr(GList) ids = g_hash_table_get_keys(starter->running);
    for (GList *id = ids; id; id = id->next) {
        struct launched *launched = g_hash_table_lookup(starter->running, id->data);
        if (launched)
            end(launched, why);
    }
    g_hash_table_unref(starter->running);
    launched_free(starter->process);
    g_free(starter);
}

static void on_report(int socket, short what, void *data)
{
    struct starter *starter = data;
    struct launch_packet report;
    if (!launch_packet_receive(socket, &report, NULL)) {
        if (starter->process) {
            event_del(starter->readable);
            launched_kill(starter->process); /* The launcher will say why it ended. */
        } else {
            starter_free(g_steal_pointer(&starter->launcher->forker), "the tab crashed: its launcher has gone");
        }
        return;
    }
    struct launched *launched = g_hash_table_lookup(starter->running, GUINT_TO_POINTER(report.id));
    if (launched && report.verb == LAUNCH_STARTED) {
        launched->pid = report.value;
    } else if (launched) {
        g_autofree char *why = describe_end(launched, &report);
        end(launched, why);
    }
}

static struct starter *starter_new(struct launcher *launcher, int socket)
{
    struct starter *starter = g_new0(struct starter, 1);
    starter->launcher = launcher;
    starter->socket = socket;
    starter->running = g_hash_table_new(NULL, NULL);
    starter->readable = event_new(launcher->base, socket, EV_READ | EV_PERSIST, on_report, starter);
    event_priority_set(starter->readable, BROWSER_PRIORITY_LAUNCHER);
    event_add(starter->readable, NULL);
    return starter;
}

struct launcher *launcher_new(struct event_base *base, bool warm, GError **error)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0) {
        fail(error, "the launcher");
        return NULL;
    }
    int self = getpid(), pid = fork();
    if (pid == 0)
        launcher_process_main(ends[1], self, warm);
    if (pid < 0)
        fail(error, "the launcher");
    close(ends[1]);
    if (pid < 0) {
        close(ends[0]);
        return NULL;
    }
    struct launcher *launcher = g_new0(struct launcher, 1);
    launcher->base = base;
    launcher->pid = pid;
    launcher->forker = starter_new(launcher, ends[0]);
    return launcher;
}

void launcher_free(struct launcher *launcher)
{
    if (!launcher)
        return;
    starter_free(g_steal_pointer(&launcher->forker), "the browser is closing");
    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(launcher->pid, &status, 0));
    g_free(launcher);
    if (TABLOOP_SANITIZED && WIFEXITED(status) && WEXITSTATUS(status))
        _exit(TABLOOP_ERROR_CRASH); /* A sanitizer's report on a tab must fail whatever test is running. */
}

bool launcher_is_alive(const struct launcher *launcher)
{
    return launcher->forker;
}

static struct launched *request(struct starter *starter, enum launch_verb verb, int fd,
                                const struct launch_options *options, GError **error)
{
    struct launch_packet packet = { verb, ++starter->launcher->last_id, options->memory_limit_mib, options->sandboxed };
    if (!launch_packet_send(starter->socket, &packet, fd, 0)) {
        fail(error, "a tab");
        return NULL;
    }
    struct launched *launched = g_new0(struct launched, 1);
    *launched = (struct launched){ .starter = starter, .id = packet.id, .memory_limit_mib = options->memory_limit_mib };
    g_hash_table_insert(starter->running, GUINT_TO_POINTER(packet.id), launched);
    return launched;
}

static void on_host_end(void *data, const char *why)
{
    struct starter **host = data;
    starter_free(g_steal_pointer(host), why);
}

static struct starter *find_host(struct launcher *launcher, const struct launch_options *options, GError **error)
{
    struct starter **host = &launcher->hosts[options->sandboxed];
    int ends[2];
    if (*host)
        return *host;
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0) {
        fail(error, "a tab");
        return NULL;
    }
    struct launched *process = request(launcher->forker, LAUNCH_HOST, ends[1], options, error);
    close(ends[1]);
    if (!process) {
        close(ends[0]);
        return NULL;
    }
    process->on_end = on_host_end;
    process->data = host;
    *host = starter_new(launcher, ends[0]);
    (*host)->process = process;
    return *host;
}

struct launched *launcher_start(struct launcher *launcher, int fd, const struct launch_options *options,
                                void (*on_end)(void *data, const char *why), void *data, GError **error)
{
    struct starter *starter = launcher->forker;
    if (!starter)
        g_set_error(error, TABLOOP_ERROR, TABLOOP_ERROR_CRASH, "cannot start a tab: the launcher has gone");
    else if (options->as_threads)
        starter = find_host(launcher, options, error);
    struct launched *launched = starter ? request(starter, LAUNCH_TAB, fd, options, error) : NULL;
    close(fd);
    if (launched) {
        launched->on_end = on_end;
        launched->data = data;
    }
    return launched;
}

int launched_pid(const struct launched *launched)
{
    if (!launched->starter)
        return 0;
    return launched->starter->process ? launched->starter->process->pid : launched->pid;
}

void launched_kill(struct launched *launched)
{
    if (launched->starter)
        launch_packet_send(launched->starter->socket, &(struct launch_packet){ LAUNCH_KILL, launched->id }, -1, 0);
}

void launched_free(struct launched *launched)
{
    if (!launched)
        return;
    if (!TABLOOP_DEBUG) /* A debug build's tab winds down by itself, so that leaks show. */
        launched_kill(launched);
    detach(launched);
    g_free(launched);
}
