/* browser/daemon/serve.c: `tabloop serve`, and the same daemon when a client launches it. */
#include "browser/daemon/serve.h"

#include "base/error.h"
#include "browser/command.h"
#include "browser/daemon/access.h"
#include "browser/daemon/client.h"
#include "browser/daemon/http.h"
#include "browser/daemon/sockets.h"
#include "browser/launcher.h"
#include "browser/output.h"
#include "tab/sandbox.h"

#include <errno.h>
#include <event2/event.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

enum { PIPE_IN_FD = 3, PIPE_OUT_FD = 4, ACCEPT_RETRY_US = 100 * 1000 };

struct listener {
    struct server *server;
    struct event *acceptable, *retry;
    bool is_starved;
};

struct server {
    struct daemon *daemon;
    struct http_server *http;
    char *socket_path; /* NULL unless it is ours */
    int socket_lock;
    struct listener local, tcp;
    struct event *signals[3];
};

static void on_acceptable(int listening, short what, void *data)
{
    struct listener *listener = data;
    struct server *server = listener->server;
    int fd = accept4(listening, NULL, NULL, SOCK_CLOEXEC);
    if (fd < 0 && (errno == EMFILE || errno == ENFILE)) {
        if (!listener->is_starved)
            output_note("new clients must wait: %s", g_strerror(errno));
        listener->is_starved = true;
        event_del(listener->acceptable);
        event_add(listener->retry, &(struct timeval){ 0, ACCEPT_RETRY_US });
    }
    if (fd < 0)
        return;
    listener->is_starved = false;
    if (listener == &server->tcp)
        http_server_accept(server->http, fd);
    else if (access_is_same_user(fd))
        client_new(server->daemon, fd, fd);
    else
        close(fd);
}

static void on_retry(int fd, short what, void *data)
{
    event_add(((struct listener *)data)->acceptable, NULL);
}

static void listener_init(struct listener *listener, struct server *server, int fd)
{
    struct event_base *base = browser_event_base(server->daemon->browser);
    listener->server = server;
    listener->acceptable = event_new(base, fd, EV_READ | EV_PERSIST, on_acceptable, listener);
    listener->retry = evtimer_new(base, on_retry, listener);
    event_add(listener->acceptable, NULL);
}

static void listener_fini(struct listener *listener)
{
    if (!listener->server)
        return;
    int fd = event_get_fd(listener->acceptable);
    event_free(listener->acceptable);
    event_free(listener->retry);
    close(fd);
}

static void on_signal(int number, short what, void *data)
{
    ((struct daemon *)data)->is_done = true;
}

static bool server_init(struct server *server, const struct daemon_settings *settings, GError **error)
{
    static const int endings[] = { SIGTERM, SIGINT, SIGHUP };
    *server = (struct server){ .daemon = daemon_new(settings, error) };
    for (size_t i = 0; server->daemon && i < G_N_ELEMENTS(endings); i++) {
        struct sigaction inherited;
        sigaction(endings[i], NULL, &inherited);
        if (inherited.sa_handler == SIG_IGN && endings[i] == SIGHUP)
            continue; /* under nohup */
        server->signals[i] =
            evsignal_new(browser_event_base(server->daemon->browser), endings[i], on_signal, server->daemon);
        evsignal_add(server->signals[i], NULL);
    }
    return server->daemon;
}

static void server_fini(struct server *server)
{
    listener_fini(&server->local);
    listener_fini(&server->tcp);
    if (server->socket_path)
        socket_remove(server->socket_path, server->socket_lock);
    g_free(server->socket_path);
    http_server_free(server->http);
    for (size_t i = 0; i < G_N_ELEMENTS(server->signals); i++)
        g_clear_pointer(&server->signals[i], event_free);
    daemon_free(server->daemon);
}

static bool listen_locally(struct server *server, const struct options *options, GError **error)
{
    g_autofree char *path = socket_path_new(options, error);
    int fd = path ? socket_listen(path, &server->socket_lock, error) : -1;
    if (fd < 0)
        return false;
    listener_init(&server->local, server, fd);
    server->socket_path = g_steal_pointer(&path);
    return true;
}

static bool listen_on_port(struct server *server, const struct options *options, const char *token, GError **error)
{
    g_autofree char *authority = NULL;
    int fd = socket_listen_tcp(options->host ? options->host : "127.0.0.1", options->port, &authority, error);
    if (fd < 0)
        return false;
    listener_init(&server->tcp, server, fd);
    server->http = http_server_new(server->daemon, token);
    g_autofree char *endpoint = http_server_endpoint(server->http, str_from(authority));
    g_autofree char *line = g_strconcat("DevTools listening on ", endpoint, NULL);
    output_line(stderr, str_from(line));
    return true;
}

static void run_server(struct server *server, GError **error)
{
    struct daemon *daemon = server->daemon;
    browser_run_until(daemon->browser, &daemon->is_done);
    if (!launcher_is_alive(browser_launcher(daemon->browser)))
        g_set_error(error, TABLOOP_ERROR, TABLOOP_ERROR_CRASH, "stopping, since the launcher of tabs has gone");
}

static bool is_usual_loopback(const char *host)
{
    return !host || g_str_equal(host, "127.0.0.1") || g_str_equal(host, "::1") || g_str_equal(host, "localhost");
}

static int serve(const struct options *options, GError **error)
{
    const char *token = g_getenv("TABLOOP_TOKEN");
    bool has_port = options->given & OPT(port), has_token = token && *token;
    if (options->host && (!has_port || (!has_token && !is_usual_loopback(options->host)))) {
        g_set_error(error, TABLOOP_ERROR, TABLOOP_ERROR_USAGE, "--host needs %s",
                    has_port ? "a secret in TABLOOP_TOKEN, which clients must then send" : "--port");
        return 0;
    }
    struct daemon_settings settings = { .options = options, .is_remote = options->host && has_token };
    struct server server;
    if (server_init(&server, &settings, error) && listen_locally(&server, options, error) &&
        (!has_port || listen_on_port(&server, options, has_token ? token : NULL, error))) {
        output_note("listening at %s", server.socket_path);
        run_server(&server, error);
    }
    server_fini(&server);
    return 0;
}

const struct command serve_command = {
    .name = "serve",
    .options = OPTS_TAB | OPT(socket) | OPT(port) | OPT(host) | OPT(max_tabs) | OPT(idle_timeout),
    .summary = "run the daemon, for the tab commands, Puppeteer and Playwright",
    .example = "tabloop serve --port 9222",
    .run = serve,
};

/* Launching. Chromium's flags that mean nothing here are ignored, as Chromium ignores those that it doesn't know. */

/* The value of the last `--name=value`, "" for a bare `--name`, or NULL. */
static const char *find_flag(int count, char **words, const char *name)
{
    size_t length = strlen(name);
    for (int i = count; i--;)
        if (g_str_has_prefix(words[i], name) && (!words[i][length] || words[i][length] == '='))
            return words[i] + length + (words[i][length] == '=');
    return NULL;
}

bool serve_is_launch(int count, char **words)
{
    return words[0][0] == '-' &&
           (find_flag(count, words, "--remote-debugging-port") || find_flag(count, words, "--remote-debugging-pipe"));
}

static bool read_launch_options(struct options *options, int count, char **words, GPtrArray *ours, GError **error)
{
    static const char *const translations[][2] = {
        { "--remote-debugging-port", "--port" },
        { "--window-size", "--viewport" },
        { "--memory-limit", "--memory-limit" },
        { "--model", "--model" },
        { "--ca-file", "--ca-file" },
        { "--max-tabs", "--max-tabs" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(translations); i++) {
        const char *value = find_flag(count, words, translations[i][0]);
        if (value)
            g_ptr_array_add(ours, g_strconcat(translations[i][1], "=", value, NULL));
    }
    /* Playwright always passes this, so it counts only where there is no choice. */
    options->no_sandbox = find_flag(count, words, "--no-sandbox") && !sandbox_is_available();
    return options_parse(options, serve_command.options, (int)ours->len, (char **)ours->pdata, error);
}

static bool connect_pipes(struct server *server, bool has_pipes, GError **error)
{
    if (has_pipes)
        client_new(server->daemon, PIPE_IN_FD, PIPE_OUT_FD)->ends_daemon = true;
    else
        g_set_error(error, TABLOOP_ERROR, TABLOOP_ERROR_USAGE, "--remote-debugging-pipe needs descriptors 3 and 4");
    return has_pipes;
}

static bool open_first_tabs(struct daemon *daemon, int count, char **words, GError **error)
{
    for (int i = 0; i < count; i++) {
        if (words[i][0] == '-')
            continue;
        struct daemon_tab *tab = daemon_open_tab(daemon, daemon->default_context, NULL, NULL, error);
        if (!tab)
            return false;
        if (!g_str_equal(words[i], "about:blank"))
            daemon_tab_navigate(tab, words[i]);
    }
    return true;
}

int serve_launch(int count, char **words, GError **error)
{
    bool has_pipes = fcntl(PIPE_IN_FD, F_GETFD) >= 0 && fcntl(PIPE_OUT_FD, F_GETFD) >= 0;
    g_autoptr(GPtrArray) ours = g_ptr_array_new_null_terminated(1, g_free, true);
    struct options options;
    options_init(&options);
    struct daemon_settings settings = {
        .options = &options,
        .is_launched = true,
        .ignores_certificate_errors = find_flag(count, words, "--ignore-certificate-errors"),
        .proxy = find_flag(count, words, "--proxy-server"),
        .proxy_bypass = find_flag(count, words, "--proxy-bypass-list"),
        .user_agent = find_flag(count, words, "--user-agent"),
    };
    struct server server = { 0 };
    if (read_launch_options(&options, count, words, ours, error) && server_init(&server, &settings, error) &&
        open_first_tabs(server.daemon, count, words, error) &&
        (!find_flag(count, words, "--remote-debugging-pipe") || connect_pipes(&server, has_pipes, error)) &&
        (!(options.given & OPT(port)) || listen_on_port(&server, &options, NULL, error)))
        run_server(&server, error);
    server_fini(&server);
    options_fini(&options);
    return 0;
}
