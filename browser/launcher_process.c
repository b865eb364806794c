#include "browser/launcher_process.h"

#include "base/limits.h"
#include "tab/sandbox.h"
#include "tab/tab.h"
#include "threads/thread.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

struct process {
    int socket, signals;
    struct sandbox *sandbox; /* made for the first tab that wants it */
    GHashTable *ids;         /* of children, by process id */
    GArray *reports;         /* unsent: the launcher never waits for the browser, which may be waiting for it */
    bool saw_sanitizer_report;
};

union descriptor_space {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(sizeof(int))];
};

bool launch_packet_send(int socket, const struct launch_packet *packet, int fd, int flags)
{
    union descriptor_space space = { .bytes = { 0 } };
    struct msghdr message = { .msg_iov = &(struct iovec){ (void *)packet, sizeof *packet }, .msg_iovlen = 1 };
    if (fd >= 0) {
        space.header = (struct cmsghdr){ CMSG_LEN(sizeof fd), SOL_SOCKET, SCM_RIGHTS };
        memcpy(CMSG_DATA(&space.header), &fd, sizeof fd);
        message.msg_control = &space;
        message.msg_controllen = sizeof space;
    }
    return TEMP_FAILURE_RETRY(sendmsg(socket, &message, flags | MSG_NOSIGNAL)) == sizeof *packet;
}

bool launch_packet_receive(int socket, struct launch_packet *packet, int *fd)
{
    union descriptor_space space;
    struct msghdr message = { .msg_iov = &(struct iovec){ packet, sizeof *packet }, .msg_iovlen = 1 };
    if (fd) {
        *fd = -1;
        message.msg_control = &space;
        message.msg_controllen = sizeof space;
    }
    if (TEMP_FAILURE_RETRY(recvmsg(socket, &message, MSG_CMSG_CLOEXEC)) != sizeof *packet)
        return false;
    if (fd && CMSG_FIRSTHDR(&message) && space.header.cmsg_len == CMSG_LEN(sizeof *fd))
        memcpy(fd, CMSG_DATA(&space.header), sizeof *fd);
    return true;
}

[[noreturn]] static void leave(int status)
{
    if (TABLOOP_SANITIZED) {
        prctl(PR_SET_PDEATHSIG, 0); /* A leak check that is killed halfway complains on stderr. */
        exit(status);               /* which looks for leaks */
    }
    _exit(status);
}

static void become_child(const char *name, int parent)
{
    prctl(PR_SET_NAME, name);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent)
        _exit(EXIT_FAILURE);
}

/* The process that hosts tabs as threads. */

struct hosted_tab {
    struct launch_packet request;
    int fd, socket;
    struct thread *io;
    gint has_ended;
};

static void run_hosted_tab(void *data)
{
    struct hosted_tab *tab = data;
    int status = tab_main(tab->fd, (size_t)tab->request.value * MIB, TAB_SHARES_PROCESS);
    launch_packet_send(tab->socket, &(struct launch_packet){ LAUNCH_ENDED, tab->request.id, W_EXITCODE(status, 0) }, -1,
                       0);
    g_atomic_int_set(&tab->has_ended, true);
}

static void join_hosted_tabs(GPtrArray *tabs, bool all)
{
    for (unsigned i = tabs->len; i--;) {
        struct hosted_tab *tab = tabs->pdata[i];
        if (all || g_atomic_int_get(&tab->has_ended)) {
            thread_join(tab->io);
            g_ptr_array_remove_index_fast(tabs, i);
        }
    }
}

[[noreturn]] static void host_tabs(int socket)
{
    GPtrArray *tabs = g_ptr_array_new_with_free_func(g_free);
    struct launch_packet request;
    for (int fd; launch_packet_receive(socket, &request, &fd);) {
        join_hosted_tabs(tabs, false);
        if (request.verb != LAUNCH_TAB)
            continue; /* Threads can't be killed: a tab ends when it sees its socket close. */
        struct hosted_tab *tab = g_memdup2(&(struct hosted_tab){ request, fd, socket }, sizeof *tab);
        tab->io = fd < 0 ? NULL : thread_start("io", run_hosted_tab, tab, NULL);
        if (tab->io) {
            g_ptr_array_add(tabs, tab);
            continue;
        }
        launch_packet_send(socket, &(struct launch_packet){ LAUNCH_FAILED, request.id, fd < 0 ? EMFILE : EAGAIN }, -1,
                           0);
        close(fd);
        g_free(tab);
    }
    join_hosted_tabs(tabs, true);
    g_ptr_array_unref(tabs);
    leave(0);
}

/* A tab's own process. Its first thread only lends the process its name. */

static void run_own_tab(void *data)
{
    struct hosted_tab *tab = data;
    tab->request.value = tab_main(tab->fd, (size_t)tab->request.value * MIB, TAB_OWNS_PROCESS);
}

[[noreturn]] static void become_tab(struct process *process, const struct launch_packet *request, int fd, int parent)
{
    become_child("tabloop-tab", parent);
    /* It says so itself, so that the browser process knows it before anything that it does. */
    launch_packet_send(process->socket, &(struct launch_packet){ LAUNCH_STARTED, request->id, getpid() }, -1, 0);
    close(process->socket);
    close(process->signals);
    signal(SIGTERM, SIG_DFL);
    if (request->sandboxed && !sandbox_enter(process->sandbox))
        _exit(errno == EMFILE ? TAB_EXIT_NO_DESCRIPTORS : TAB_EXIT_NO_SANDBOX);
    tab_renew_after_fork(request->verb == LAUNCH_HOST ? TAB_SHARES_PROCESS : TAB_OWNS_PROCESS);
    if (request->verb == LAUNCH_HOST)
        host_tabs(fd);
    struct hosted_tab tab = { *request, fd };
    tab.io = thread_start("io", run_own_tab, &tab, NULL);
    if (!tab.io)
        _exit(TAB_EXIT_NO_THREADS);
    thread_join(tab.io);
    leave(tab.request.value);
}

/* The launcher. */

static void report(struct process *process, enum launch_verb verb, uint32_t id, int value)
{
    g_array_append_vals(process->reports, &(struct launch_packet){ verb, id, value }, 1);
}

static void send_reports(struct process *process)
{
    unsigned sent = 0;
    while (sent < process->reports->len &&
           launch_packet_send(process->socket, &g_array_index(process->reports, struct launch_packet, sent), -1,
                              MSG_DONTWAIT))
        sent++;
    g_array_remove_range(process->reports, 0, sent);
}

static void launch(struct process *process, const struct launch_packet *request, int fd)
{
    if (fd < 0) {
        report(process, LAUNCH_FAILED, request->id, EMFILE);
        return;
    }
    if (request->sandboxed && !process->sandbox)
        process->sandbox = sandbox_new();
    int self = getpid(), pid = fork();
    if (pid == 0)
        become_tab(process, request, fd, self);
    if (pid < 0)
        report(process, LAUNCH_FAILED, request->id, errno);
    else
        g_hash_table_insert(process->ids, GINT_TO_POINTER(pid), GUINT_TO_POINTER(request->id));
    close(fd);
}

/* An `id` of 0 kills all. */
static void kill_children(struct process *process, uint32_t id)
{
    GHashTableIter children;
    void *pid, *child_id;
    g_hash_table_iter_init(&children, process->ids);
    while (g_hash_table_iter_next(&children, &pid, &child_id))
        if (!id || GPOINTER_TO_UINT(child_id) == id)
            kill(GPOINTER_TO_INT(pid), SIGKILL);
}

static void reap(struct process *process, int flags)
{
    void *id;
    for (int pid, status; (pid = waitpid(-1, &status, flags)) > 0;) {
        if (g_hash_table_steal_extended(process->ids, GINT_TO_POINTER(pid), NULL, &id))
            report(process, LAUNCH_ENDED, GPOINTER_TO_UINT(id), status);
        if (TABLOOP_SANITIZED && WIFEXITED(status) && WEXITSTATUS(status) && WEXITSTATUS(status) < TAB_EXIT_MEMORY)
            process->saw_sanitizer_report = true;
    }
}

static bool serve_once(struct process *process)
{
    struct pollfd waits[] = {
        { .fd = process->socket, .events = process->reports->len ? POLLIN | POLLOUT : POLLIN },
        { .fd = process->signals, .events = POLLIN },
    };
    poll(waits, G_N_ELEMENTS(waits), -1);
    struct signalfd_siginfo signal_info;
    if (waits[1].revents && read(process->signals, &signal_info, sizeof signal_info) > 0)
        reap(process, WNOHANG);
    if (waits[0].revents & ~POLLOUT) {
        struct launch_packet request;
        int fd;
        if (!launch_packet_receive(process->socket, &request, &fd))
            return false;
        if (request.verb == LAUNCH_KILL)
            kill_children(process, request.id);
        else
            launch(process, &request, fd);
    }
    send_reports(process);
    return true;
}

[[noreturn]] void launcher_process_main(int socket, int parent, bool warm)
{
    enum { SOCKET_FD = STDERR_FILENO + 1 };
    become_child("tabloop-launch", parent);
    dup2(socket, SOCKET_FD);
    closefrom(SOCKET_FD + 1);
    char *token = getenv("TABLOOP_TOKEN");
    if (token)
        explicit_bzero(token, strlen(token));
    /* A terminal or a service manager signals the whole group, and the browser process decides what follows. */
    signal(SIGINT, SIG_IGN);
    signal(SIGTERM, SIG_IGN);
    signal(SIGHUP, SIG_IGN);
    sigset_t child_signal;
    sigemptyset(&child_signal);
    sigaddset(&child_signal, SIGCHLD);
    sigprocmask(SIG_SETMASK, &child_signal, NULL);

    struct process process = {
        .socket = SOCKET_FD,
        .signals = signalfd(-1, &child_signal, SFD_CLOEXEC),
        .ids = g_hash_table_new(NULL, NULL),
        .reports = g_array_new(false, false, sizeof(struct launch_packet)),
    };
    tab_prepare_process(warm);
    while (process.signals >= 0 && serve_once(&process)) {
    }
    if (TABLOOP_DEBUG)
        alarm(TAB_WIND_DOWN_SECONDS); /* Tabs get that long to free everything. */
    else
        kill_children(&process, 0);
    reap(&process, 0);
    _exit(process.saw_sanitizer_report);
}
