#include "browser/daemon/sockets.h"

#include "base/error.h"
#include "browser/daemon/access.h"

#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

/* Closes `fd` unless it is -1, and gives -1. */
G_GNUC_PRINTF(3, 4) static int fail(GError **error, int fd, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(TABLOOP_ERROR, TABLOOP_ERROR_FAILED, format, arguments));
    va_end(arguments);
    if (fd >= 0)
        close(fd);
    return -1;
}

static char *default_path(GError **error)
{
    const char *runtime = g_getenv("XDG_RUNTIME_DIR");
    if (runtime && g_path_is_absolute(runtime) && access(runtime, W_OK) == 0)
        return g_build_filename(runtime, "tabloop.sock", NULL);
    g_autofree char *folder = g_strdup_printf("%s/tabloop-%u", g_get_tmp_dir(), geteuid());
    struct stat status;
    mkdir(folder, 0700);
    if (lstat(folder, &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid() && !(status.st_mode & 077))
        return g_build_filename(folder, "tabloop.sock", NULL);
    fail(error, -1, "%s is not a private folder of yours; name a socket with --socket", folder);
    return NULL;
}

char *socket_path_new(const struct options *options, GError **error)
{
    const char *named = options->socket ? options->socket : g_getenv("TABLOOP_SOCKET");
    char *path = named && *named ? g_strdup(named) : default_path(error);
    size_t longest = sizeof(((struct sockaddr_un *)NULL)->sun_path) - 1;
    if (path && strlen(path) > longest) {
        g_set_error(error, TABLOOP_ERROR, TABLOOP_ERROR_USAGE, "a socket's path can be at most %zu bytes long: %s",
                    longest, path);
        g_clear_pointer(&path, g_free);
    }
    return path;
}

static struct sockaddr_un address_of(const char *path)
{
    struct sockaddr_un address = { .sun_family = AF_UNIX };
    g_strlcpy(address.sun_path, path, sizeof address.sun_path);
    return address;
}

int socket_connect(const char *path, GError **error)
{
    struct sockaddr_un address = address_of(path);
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd >= 0 && connect(fd, (struct sockaddr *)&address, sizeof address) == 0)
        return access_is_same_user(fd) ? fd : fail(error, fd, "the daemon at %s is another user's", path);
    if (errno == ENOENT || errno == ECONNREFUSED)
        return fail(error, fd, "no daemon is listening at %s; start one with `tabloop serve`", path);
    return fail(error, fd, "cannot connect to %s: %s", path, g_strerror(errno));
}

static int take_lock(const char *path, GError **error)
{
    g_autofree char *lock_path = g_strconcat(path, ".lock", NULL);
    for (;;) {
        int lock = open(lock_path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
        struct stat status;
        if (lock < 0)
            return fail(error, -1, "cannot listen at %s: %s", path, g_strerror(errno));
        if (flock(lock, LOCK_EX | LOCK_NB) != 0)
            return fail(error, lock, "a daemon is already running at %s", path);
        if (fstat(lock, &status) != 0 || status.st_nlink)
            return lock;
        close(lock); /* A daemon that was ending has removed it. */
    }
}

static int bind_socket(const char *path, GError **error)
{
    struct stat status;
    if (lstat(path, &status) == 0) {
        int live = socket_connect(path, NULL);
        if (live >= 0 || !S_ISSOCK(status.st_mode))
            return fail(error, live,
                        live >= 0 ? "a program is already listening at %s" : "%s exists and is not a socket", path);
        unlink(path);
    }
    struct sockaddr_un address = address_of(path);
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    mode_t mask = umask(0177);
    bool listens = fd >= 0 && bind(fd, (struct sockaddr *)&address, sizeof address) == 0 && listen(fd, SOMAXCONN) == 0;
    umask(mask);
    return listens ? fd : fail(error, fd, "cannot listen at %s: %s", path, g_strerror(errno));
}

static void drop_lock(const char *path, int lock)
{
    g_autofree char *lock_path = g_strconcat(path, ".lock", NULL);
    unlink(lock_path);
    close(lock);
}

int socket_listen(const char *path, int *lock, GError **error)
{
    *lock = take_lock(path, error);
    int fd = *lock < 0 ? -1 : bind_socket(path, error);
    if (fd < 0 && *lock >= 0)
        drop_lock(path, *lock);
    return fd;
}

void socket_remove(const char *path, int lock)
{
    unlink(path);
    drop_lock(path, lock);
}

static char *authority_of(int fd)
{
    struct sockaddr_storage address = { 0 };
    socklen_t length = sizeof address;
    char host[NI_MAXHOST] = "", port[NI_MAXSERV] = "";
    getsockname(fd, (struct sockaddr *)&address, &length);
    getnameinfo((struct sockaddr *)&address, length, host, sizeof host, port, sizeof port,
                NI_NUMERICHOST | NI_NUMERICSERV);
    return g_strdup_printf(address.ss_family == AF_INET6 ? "[%s]:%s" : "%s:%s", host, port);
}

int socket_listen_tcp(const char *host, int port, char **authority, GError **error)
{
    g_autofree char *service = g_strdup_printf("%d", port);
    struct addrinfo *found;
    int problem = getaddrinfo(host, service, &(struct addrinfo){ .ai_socktype = SOCK_STREAM }, &found);
    if (problem)
        return fail(error, -1, "cannot listen on %s: %s", host, gai_strerror(problem));
    int fd = socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd >= 0 && setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int)) == 0 &&
        bind(fd, found->ai_addr, found->ai_addrlen) == 0 && listen(fd, SOMAXCONN) == 0)
        *authority = authority_of(fd);
    else
        fd = fail(error, fd, "cannot listen on %s port %d: %s", host, port, g_strerror(errno));
    freeaddrinfo(found);
    return fd;
}
