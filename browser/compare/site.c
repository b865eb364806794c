#include "browser/compare/site.h"

#include "base/assets.h"
#include "base/error.h"

#include <errno.h>
#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <event2/listener.h>
#include <netinet/in.h>

struct site {
    struct evconnlistener *listener;
    GPtrArray *connections;
    unsigned connection_count;
    char *url, *response;
};

static void on_readable(struct bufferevent *connection, void *data)
{
    const struct site *site = data;
    for (char *line; (line = evbuffer_readln(bufferevent_get_input(connection), NULL, EVBUFFER_EOL_CRLF)); free(line)) {
        if (!*line)
            bufferevent_write(connection, site->response, strlen(site->response));
    }
}

static void on_closed(struct bufferevent *connection, short what, void *data)
{
    g_ptr_array_remove_fast(((struct site *)data)->connections, connection);
}

static void on_accepted(struct evconnlistener *listener, int fd, struct sockaddr *address, int size, void *data)
{
    struct site *site = data;
    struct bufferevent *connection =
        bufferevent_socket_new(evconnlistener_get_base(listener), fd, BEV_OPT_CLOSE_ON_FREE);
    bufferevent_setcb(connection, on_readable, NULL, on_closed, site);
    bufferevent_enable(connection, EV_READ);
    g_ptr_array_add(site->connections, connection);
    site->connection_count++;
}

struct site *site_new(struct event_base *base, GError **error)
{
    struct site *site = g_new0(struct site, 1);
    struct sockaddr_in address = { AF_INET, 0, { htonl(INADDR_LOOPBACK) } };
    socklen_t size = sizeof address;
    site->listener = evconnlistener_new_bind(base, on_accepted, site, LEV_OPT_CLOSE_ON_FREE | LEV_OPT_CLOSE_ON_EXEC, -1,
                                             (struct sockaddr *)&address, (int)size);
    if (!site->listener) {
        g_set_error(error, TABLOOP_ERROR, TABLOOP_ERROR_CRASH, "cannot listen on loopback: %s", g_strerror(errno));
        g_free(site);
        return NULL;
    }
    getsockname(evconnlistener_get_fd(site->listener), (struct sockaddr *)&address, &size);
    struct str page = asset_get("browser/compare/sample.html");
    site->connections = g_ptr_array_new_with_free_func((GDestroyNotify)bufferevent_free);
    site->url = g_strdup_printf("http://127.0.0.1:%d/", ntohs(address.sin_port));
    site->response =
        g_strdup_printf("HTTP/1.1 200 OK\r\nContent-Type: text/html; charset=utf-8\r\nCache-Control: no-store\r\n"
                        "Content-Length: %zu\r\n\r\n%s",
                        page.length, page.data);
    return site;
}

void site_free(struct site *site)
{
    if (!site)
        return;
    evconnlistener_free(site->listener);
    g_ptr_array_unref(site->connections);
    g_free(site->url);
    g_free(site->response);
    g_free(site);
}

const char *site_url(const struct site *site)
{
    return site->url;
}

unsigned site_connection_count(const struct site *site)
{
    return site->connection_count;
}
