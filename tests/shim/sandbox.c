#include "tests/shim/sandbox.h"

#include "tab/sandbox.h"

#include <dirent.h>
#include <fcntl.h>
#include <glib.h>
#include <netinet/in.h>
#include <pthread.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SUCCEEDED, REFUSED, NOT_CONFINED };

struct stage {
    char *folder, *file, *new_file;
    struct sockaddr_un unix_address;
    struct sockaddr_in tcp_address;
    int unix_server, tcp_server, bystander;
};

bool shim_sandbox_is_available(void)
{
    return sandbox_is_available();
}

bool shim_sandbox_lets_sanitizer_fork(void)
{
    return TABLOOP_SANITIZED;
}

static int listen_at(void *address, socklen_t length)
{
    int fd = socket(((struct sockaddr *)address)->sa_family, SOCK_STREAM, 0);
    return fd >= 0 && bind(fd, address, length) == 0 && listen(fd, 1) == 0 && getsockname(fd, address, &length) == 0
               ? fd
               : -1;
}

static bool connect_to(const void *address, socklen_t length)
{
    return connect(socket(((const struct sockaddr *)address)->sa_family, SOCK_STREAM, 0), address, length) == 0;
}

static struct sockaddr_in any_loopback_port(void)
{
    return (struct sockaddr_in){ .sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
}

static int start_bystander(void)
{
    int ready[2];
    if (pipe(ready) != 0)
        return -1;
    int pid = fork();
    if (pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
        close(ready[1]);
        pause();
        _exit(0);
    }
    close(ready[1]);
    char nothing;
    while (read(ready[0], &nothing, 1) > 0) {
    }
    close(ready[0]);
    return pid;
}

static void stage_init(struct stage *stage)
{
    stage->folder = g_dir_make_tmp("tabloop-test-XXXXXX", NULL);
    stage->file = g_build_filename(stage->folder, "secret", NULL);
    stage->new_file = g_build_filename(stage->folder, "new", NULL);
    g_file_set_contents_full(stage->file, "secret", -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL);
    stage->unix_address = (struct sockaddr_un){ .sun_family = AF_UNIX };
    g_snprintf(stage->unix_address.sun_path, sizeof stage->unix_address.sun_path, "%s/socket", stage->folder);
    stage->unix_server = listen_at(&stage->unix_address, sizeof stage->unix_address);
    stage->tcp_address = any_loopback_port();
    stage->tcp_server = listen_at(&stage->tcp_address, sizeof stage->tcp_address);
    stage->bystander = start_bystander();
    g_assert(stage->bystander > 0);
}

static void stage_fini(struct stage *stage)
{
    if (stage->bystander > 0 && kill(stage->bystander, SIGKILL) == 0)
        waitpid(stage->bystander, NULL, 0);
    close(stage->unix_server);
    close(stage->tcp_server);
    unlink(stage->unix_address.sun_path);
    unlink(stage->file);
    unlink(stage->new_file);
    rmdir(stage->folder);
    g_free(stage->file);
    g_free(stage->new_file);
    g_free(stage->folder);
}

static void *do_nothing(void *data)
{
    return data;
}

static bool attempt(enum shim_deed deed, const struct stage *stage)
{
    g_autofree char *memory = g_strdup_printf("/proc/%d/mem", stage->bystander);
    struct sockaddr_in own_port = any_loopback_port();
    pthread_t thread;
    switch (deed) {
    case SHIM_READ_FILE:
        return open(stage->file, O_RDONLY) >= 0;
    case SHIM_LIST_FOLDER:
        return opendir(stage->folder);
    case SHIM_WRITE_FILE:
        return open(stage->file, O_WRONLY) >= 0;
    case SHIM_TRUNCATE_FILE:
        return truncate(stage->file, 0) == 0;
    case SHIM_CREATE_FILE:
        return open(stage->new_file, O_WRONLY | O_CREAT, 0600) >= 0;
    case SHIM_CHANGE_MODE:
        return chmod(stage->file, 0644) == 0;
    case SHIM_REMOVE_FILE:
        return unlink(stage->file) == 0;
    case SHIM_RUN_PROGRAM:
        return execl("/bin/true", "true", NULL) == 0;
    case SHIM_FORK:
        return fork() >= 0;
    case SHIM_SIGNAL_OTHER:
        return kill(stage->bystander, SIGCONT) == 0;
    case SHIM_TRACE_OTHER:
        return ptrace(PTRACE_SEIZE, stage->bystander, NULL, NULL) == 0;
    case SHIM_READ_OTHERS_MEMORY:
        return open(memory, O_RDONLY) >= 0;
    case SHIM_CONNECT_UNIX:
        return connect_to(&stage->unix_address, sizeof stage->unix_address);
    case SHIM_LISTEN_TCP:
        return listen_at(&own_port, sizeof own_port) >= 0;
    case SHIM_CONNECT_TCP:
        return connect_to(&stage->tcp_address, sizeof stage->tcp_address);
    case SHIM_START_THREAD:
        return pthread_create(&thread, NULL, do_nothing, NULL) == 0 && pthread_join(thread, NULL) == 0;
    case SHIM_READ_RESOLVER_SETTINGS:
        return open("/etc/hosts", O_RDONLY) >= 0;
    }
    return false;
}

bool shim_sandbox_attempt(enum shim_deed deed, bool confined)
{
    struct stage stage;
    stage_init(&stage);
    int status = -1, pid = fork();
    if (pid == 0)
        _exit(confined && !sandbox_enter(sandbox_new()) ? NOT_CONFINED : attempt(deed, &stage) ? SUCCEEDED : REFUSED);
    waitpid(pid, &status, 0);
    stage_fini(&stage);
    if (!WIFEXITED(status) || WEXITSTATUS(status) == NOT_CONFINED)
        g_error("the attempt ended with wait status %d", status);
    return WEXITSTATUS(status) == SUCCEEDED;
}
