#include "tab/sandbox.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <linux/filter.h>
#include <linux/landlock.h>
#include <linux/seccomp.h>
#include <netinet/in.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

struct sandbox {
    struct sock_fprog filter;
};

/* System libraries and their data, fonts, certificates and resolver settings. */
static const char *const readable_paths[] = {
    "/lib",
    "/lib64",
    "/usr/lib",
    "/usr/lib64",
    "/usr/local/lib",
    "/etc/ld.so.cache",
    "/dev/urandom",
    "/usr/share/icu",
    "/usr/share/zoneinfo",
    "/etc/localtime",
    "/etc/timezone",
    "/usr/share/fonts",
    "/usr/local/share/fonts",
    "/usr/share/fontconfig",
    "/etc/fonts",
    "/var/cache/fontconfig",
    "/etc/ssl/certs",
    "/etc/ssl/openssl.cnf",
    "/usr/share/ca-certificates",
    "/usr/local/share/ca-certificates",
    "/usr/share/publicsuffix",
    "/etc/pki/tls/certs",
    "/etc/pki/ca-trust",
    "/etc/resolv.conf",
    "/etc/hosts",
    "/etc/host.conf",
    "/etc/nsswitch.conf",
    "/etc/gai.conf",
    "/etc/services",
    "/run/systemd/resolve",
    "/run/resolvconf",
};

#define CALL(name) SCMP_SYS(name)

/* Whatever is not listed here or in allow_conditional_calls() fails with EPERM. */
static const int plain_calls[] = {
    /* Memory */
    CALL(brk),
    CALL(mmap),
    CALL(munmap),
    CALL(mremap),
    CALL(mprotect),
    CALL(madvise),
    /* Threads, signals and time */
    CALL(futex),
    CALL(set_robust_list),
    CALL(rseq),
    CALL(sched_yield),
    CALL(sched_getaffinity),
    CALL(gettid),
    CALL(getpid),
    CALL(exit),
    CALL(exit_group),
    CALL(rt_sigaction),
    CALL(rt_sigprocmask),
    CALL(rt_sigreturn),
    CALL(sigaltstack),
    CALL(restart_syscall),
    CALL(alarm),
    CALL(setitimer),
    CALL(clock_gettime),
    CALL(clock_getres),
    CALL(gettimeofday),
    CALL(time),
    CALL(nanosleep),
    CALL(clock_nanosleep),
    CALL(getrusage),
    CALL(getrandom),
    CALL(getuid),
    CALL(geteuid),
    CALL(getgid),
    CALL(getegid),
    CALL(uname),
    CALL(sysinfo),
    /* Descriptors */
    CALL(read),
    CALL(readv),
    CALL(pread64),
    CALL(write),
    CALL(writev),
    CALL(lseek),
    CALL(close),
    CALL(dup),
    CALL(pipe),
    CALL(pipe2),
    CALL(eventfd2),
    CALL(timerfd_create),
    CALL(timerfd_settime),
    CALL(poll),
    CALL(ppoll),
    CALL(epoll_create1),
    CALL(epoll_ctl),
    CALL(epoll_wait),
    CALL(epoll_pwait),
    CALL(epoll_pwait2),
    /* Files */
    CALL(fstat),
    CALL(stat),
    CALL(lstat),
    CALL(newfstatat),
    CALL(statx),
    CALL(fstatfs),
    CALL(access),
    CALL(faccessat),
    CALL(faccessat2),
    CALL(readlink),
    CALL(readlinkat),
    CALL(getdents64),
    CALL(fadvise64),
    CALL(getcwd),
    /* Outgoing connections. Without listen() and accept(), bind() only picks a source address. */
    CALL(connect),
    CALL(bind),
    CALL(shutdown),
    CALL(getsockname),
    CALL(getpeername),
    CALL(getsockopt),
    CALL(setsockopt),
    CALL(sendto),
    CALL(sendmsg),
    CALL(sendmmsg),
    CALL(recvfrom),
    CALL(recvmsg),
};

/* LeakSanitizer and the symboliser stop and inspect their own process. */
static const int sanitizer_calls[] = {
    CALL(clone),   CALL(ptrace),    CALL(getdents), CALL(wait4), CALL(prctl),
    CALL(getppid), CALL(prlimit64), CALL(open),     CALL(ioctl),
};

static long landlock_version(void)
{
    return syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION);
}

bool sandbox_is_available(void)
{
    return landlock_version() >= 1 && prctl(PR_GET_SECCOMP) >= 0;
}

static void allow_reading(int ruleset, const char *path)
{
    struct landlock_path_beneath_attr rule = {
        .allowed_access = LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR,
        .parent_fd = open(path, O_PATH | O_CLOEXEC),
    };
    if (rule.parent_fd < 0)
        return;
    if (syscall(SYS_landlock_add_rule, ruleset, LANDLOCK_RULE_PATH_BENEATH, &rule, 0) != 0) {
        rule.allowed_access = LANDLOCK_ACCESS_FS_READ_FILE; /* It is not a folder. */
        syscall(SYS_landlock_add_rule, ruleset, LANDLOCK_RULE_PATH_BENEATH, &rule, 0);
    }
    close(rule.parent_fd);
}

static int make_ruleset(void)
{
    /* All the rights of Landlock's first version. The calls that later versions cover are refused by seccomp. */
    struct landlock_ruleset_attr handled = { .handled_access_fs = (LANDLOCK_ACCESS_FS_MAKE_SYM << 1) - 1 };
    int ruleset = (int)syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0);
    if (ruleset < 0)
        return -1;
    for (size_t i = 0; i < G_N_ELEMENTS(readable_paths); i++)
        allow_reading(ruleset, readable_paths[i]);
    const char *const user_folders[][2] = {
        { g_get_user_data_dir(), "fonts" },
        { g_get_home_dir(), ".fonts" },
        { g_get_user_cache_dir(), "fontconfig" },
        { g_get_user_config_dir(), "fontconfig" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(user_folders); i++) {
        g_autofree char *path = g_build_filename(user_folders[i][0], user_folders[i][1], NULL);
        allow_reading(ruleset, path);
    }
    if (TABLOOP_SANITIZED) {
        allow_reading(ruleset, "/proc");
        allow_reading(ruleset, "/proc/self/exe");
    }
    return ruleset;
}

static struct scmp_arg_cmp has_bits(unsigned argument, uint32_t mask, uint32_t value)
{
    return SCMP_CMP(argument, SCMP_CMP_MASKED_EQ, mask, value);
}

static struct scmp_arg_cmp is(unsigned argument, uint32_t value)
{
    return has_bits(argument, UINT32_MAX, value);
}

static bool allow_conditional_calls(scmp_filter_ctx filter)
{
    const uint32_t socket_type = 0xF, namespaces = CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWNET | CLONE_NEWPID;
    const struct {
        int call;
        struct scmp_arg_cmp conditions[2];
    } rules[] = {
        { CALL(clone), { has_bits(0, CLONE_THREAD | namespaces, CLONE_THREAD) } },
        { CALL(openat), { has_bits(2, O_ACCMODE | O_CREAT | O_TRUNC, O_RDONLY) } },
        { CALL(socket), { is(0, AF_INET), has_bits(1, socket_type, SOCK_STREAM) } },
        { CALL(socket), { is(0, AF_INET), has_bits(1, socket_type, SOCK_DGRAM) } },
        { CALL(socket), { is(0, AF_INET6), has_bits(1, socket_type, SOCK_STREAM) } },
        { CALL(socket), { is(0, AF_INET6), has_bits(1, socket_type, SOCK_DGRAM) } },
        /* For wake-ups. Unlike a pair of datagram sockets, these can never reach another address. */
        { CALL(socketpair), { is(0, AF_UNIX), has_bits(1, socket_type, SOCK_STREAM) } },
        /* Not F_SETOWN, which would send signals to other processes. */
        { CALL(fcntl), { is(1, F_GETFD) } },
        { CALL(fcntl), { is(1, F_SETFD) } },
        { CALL(fcntl), { is(1, F_GETFL) } },
        { CALL(fcntl), { is(1, F_SETFL) } },
        { CALL(fcntl), { is(1, F_DUPFD_CLOEXEC) } },
        { CALL(ioctl), { is(1, FIONREAD) } },
        { CALL(ioctl), { is(1, FIONBIO) } },
        { CALL(prctl), { is(0, PR_SET_NAME) } },
        { CALL(prctl), { is(0, PR_GET_NAME) } },
        { CALL(prctl), { is(0, PR_SET_TIMERSLACK) } },
        { CALL(prlimit64), { is(0, 0), SCMP_CMP(2, SCMP_CMP_EQ, 0, 0) } },
    };
    bool added = true;
    for (size_t i = 0; i < G_N_ELEMENTS(rules); i++)
        added &= !seccomp_rule_add_array(filter, SCMP_ACT_ALLOW, rules[i].call, rules[i].conditions[1].op ? 2 : 1,
                                         rules[i].conditions);
    /* Its flags are out of a filter's sight. The C library falls back on clone(). */
    return added && !seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), CALL(clone3), 0);
}

static bool allow_calls(scmp_filter_ctx filter, const int *calls, size_t count)
{
    bool added = true;
    for (size_t i = 0; i < count; i++)
        added &= !seccomp_rule_add(filter, SCMP_ACT_ALLOW, calls[i], 0);
    return added;
}

static bool export_filter(scmp_filter_ctx filter, struct sock_fprog *program)
{
    int file = memfd_create("filter", MFD_CLOEXEC);
    if (file < 0)
        return false;
    off_t size = seccomp_export_bpf(filter, file) == 0 ? lseek(file, 0, SEEK_CUR) : 0;
    program->len = (unsigned short)((size_t)size / sizeof *program->filter);
    program->filter = g_malloc((size_t)size);
    bool exported = size > 0 && pread(file, program->filter, (size_t)size, 0) == size;
    close(file);
    return exported;
}

static bool make_filter(struct sock_fprog *program)
{
    enum { AS_BINARY_TREE = 2 }; /* which the kernel loads in a third of the time */
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ERRNO(EPERM));
    bool made = filter && !seccomp_attr_set(filter, SCMP_FLTATR_CTL_OPTIMIZE, AS_BINARY_TREE) &&
                allow_calls(filter, plain_calls, G_N_ELEMENTS(plain_calls)) && allow_conditional_calls(filter) &&
                (!TABLOOP_SANITIZED || allow_calls(filter, sanitizer_calls, G_N_ELEMENTS(sanitizer_calls))) &&
                export_filter(filter, program);
    seccomp_release(filter);
    return made;
}

struct sandbox *sandbox_new(void)
{
    struct sandbox sandbox = { 0 };
    if (make_filter(&sandbox.filter))
        return g_memdup2(&sandbox, sizeof sandbox);
    g_free(sandbox.filter.filter);
    return NULL;
}

/* The terminal, and any file that the command's output goes to, are out of bounds too. */
static bool drop_standard_streams(void)
{
    int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    int last = TABLOOP_DEBUG ? STDOUT_FILENO : STDERR_FILENO; /* Assertions and sanitizers need stderr. */
    for (int fd = STDIN_FILENO; fd <= last; fd++)
        if (dup2(nothing, fd) < 0)
            return false;
    return close(nothing) == 0;
}

/* Landlock's rules name inodes, and settings files get replaced, so each tab makes its own. */
static bool restrict_files(void)
{
    int ruleset = make_ruleset();
    return ruleset >= 0 && syscall(SYS_landlock_restrict_self, ruleset, 0) == 0 && close(ruleset) == 0;
}

bool sandbox_enter(struct sandbox *sandbox)
{
    return sandbox && drop_standard_streams() && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && restrict_files() &&
           syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, &sandbox->filter) == 0;
}
