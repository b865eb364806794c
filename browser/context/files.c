/* Reads local files for a tab: those in and below a folder that its user named, without dot-files or links that lead
 * outside. A folder behaves as a static web server's does. */
#include "base/limits.h"
#include "browser/context/state.h"
#include "tab/net/local.h"
#include "tab/net/mime.h"
#include "tab/net/response.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

struct grant {
    char *host;   /* "" for file: URLs */
    char *folder; /* as URLs spell it; ends in a slash */
    char *root;   /* the same with its links resolved */
    char *target; /* the file that the user named, which no rule hides */
};

static void free_grant(void *data)
{
    struct grant *grant = data;
    g_free(grant->host);
    g_free(grant->folder);
    g_free(grant->root);
    g_free(grant->target);
    g_free(grant);
}

char *context_local_url(const char *root, const char *path)
{
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, root, -1);
    GString *url = g_string_new(NULL);
    g_string_printf(url, "http://" LOCAL_HOST_PREFIX "%.*s" LOCAL_HOST_SUFFIX, LOCAL_HOST_DIGITS, digest);
    for (struct str rest = str_from(path + strlen(root)), name; str_split(&rest, '/', &name);) {
        if (name.length == 0)
            continue;
        g_autofree char *raw = str_dup(name), *escaped = g_uri_escape_string(raw, "!$&'()*+,;=:@[]", false);
        g_string_append_printf(url, "/%s", escaped);
    }
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        g_string_append_c(url, '/');
    return g_string_free(url, false);
}

static char *with_slash(const char *path)
{
    return g_strconcat(path, g_str_has_suffix(path, "/") ? "" : "/", NULL);
}

/* NULL if the URL's path could be no file's. */
static char *path_of(const struct url *url, const char *folder)
{
    g_autoptr(GString) path = g_string_new(NULL);
    url_percent_decode(path, url->path);
    if (strlen(path->str) < path->len)
        return NULL;
    return g_strconcat(url->kind == URL_FILE ? "/" : folder, path->str + (path->len > 0), NULL);
}

static gboolean is_same_grant(const void *first, const void *second)
{
    const struct grant *a = first, *b = second;
    return g_str_equal(a->host, b->host) && g_str_equal(a->folder, b->folder) && g_strcmp0(a->target, b->target) == 0;
}

void files_grant(struct context_member *member, const struct url *url, const char *root)
{
    g_autofree char *path = url->kind == URL_FILE ? path_of(url, NULL) : NULL;
    g_autofree char *folder = path ? g_path_get_dirname(path) : g_strdup(root);
    g_autofree char *resolved = folder ? realpath(folder, NULL) : NULL;
    if (!folder)
        return;
    struct grant *grant = g_new(struct grant, 1);
    *grant = (struct grant){ str_dup(url->host), with_slash(folder), with_slash(resolved ? resolved : folder) };
    grant->target = path_of(url, grant->folder);
    if (!member->grants)
        member->grants = g_ptr_array_new_with_free_func(free_grant);
    if (g_ptr_array_find_with_equal_func(member->grants, grant, is_same_grant, NULL))
        free_grant(grant);
    else
        g_ptr_array_add(member->grants, grant);
}

static bool is_visible_below(const char *folder, const char *path)
{
    return g_str_has_prefix(path, folder) && !strstr(path + strlen(folder) - 1, "/.");
}

static bool is_target(const struct grant *grant, const char *path)
{
    return g_strcmp0(path, grant->target) == 0;
}

/* Gives the path that the URL stands for. */
static const struct grant *find_grant(const struct context_member *member, const struct url *url, char **path)
{
    for (unsigned i = member->grants ? member->grants->len : 0; i-- > 0;) {
        const struct grant *grant = member->grants->pdata[i];
        *path = str_is(url->host, grant->host) ? path_of(url, grant->folder) : NULL;
        if (*path && (is_target(grant, *path) || is_visible_below(grant->folder, *path)))
            return grant;
        g_clear_pointer(path, g_free);
    }
    return NULL;
}

struct answer {
    GString *members;
    char *body;
    size_t length;
};

static void refuse(struct answer *answer, const char *failure, const char *message)
{
    json_put_text(answer->members, "failure", failure);
    json_put_text(answer->members, "message", message);
}

static void respond(struct answer *answer, int status, const char *text, const char *name, const char *value)
{
    struct fetch_response *response = response_new(status, str_from(text), "http/1.1");
    g_autofree char *length = g_strdup_printf("%zu", answer->length);
    headers_set(&response->headers, name, value);
    headers_set(&response->headers, "Content-Length", length);
    response_write_json(response, answer->members);
    response_free(response);
}

static void read_open_file(struct answer *answer, int fd, const char *type)
{
    struct stat status;
    if (fstat(fd, &status) != 0 || !S_ISREG(status.st_mode)) {
        refuse(answer, "denied", "it is not a regular file");
        return;
    }
    /* The reply's JSON shares the message with it. */
    size_t size = (size_t)status.st_size;
    if (size > LIMIT_BODY_MIB * MIB - 4096) {
        g_autofree char *message = g_strdup_printf("the file passes the limit of %d MiB", LIMIT_BODY_MIB);
        refuse(answer, "limit", message);
        return;
    }
    answer->body = g_malloc(size);
    ssize_t count = 0;
    while (answer->length < size && (count = read(fd, answer->body + answer->length, size - answer->length)) > 0)
        answer->length += (size_t)count;
    if (count < 0)
        refuse(answer, "denied", g_strerror(errno));
    else
        respond(answer, 200, "OK", "Content-Type", type);
}

/* False if there is no such file. */
static bool read_file(struct answer *answer, const struct grant *grant, const char *path)
{
    g_autofree char *resolved = realpath(path, NULL);
    if (!resolved && (errno == ENOENT || errno == ENOTDIR))
        return false;
    if (resolved && !is_target(grant, path) && !is_visible_below(grant->root, resolved)) {
        refuse(answer, "denied", "it is a link to a dot-file, or out of the page's folder (see --root)");
        return true;
    }
    int fd = resolved ? open(resolved, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK) : -1;
    if (fd < 0) {
        refuse(answer, "denied", g_strerror(errno));
        return true;
    }
    const char *type = mime_for_path(str_from(path));
    bool is_unknown_page = is_target(grant, path) && g_str_equal(type, mime_for_path(STR("")));
    read_open_file(answer, fd, is_unknown_page ? "text/html" : type);
    close(fd);
    return true;
}

static void answer_url(struct answer *answer, const struct context_member *member, const struct url *url)
{
    g_autofree char *path = NULL;
    const struct grant *grant = url ? find_grant(member, url, &path) : NULL;
    if (!grant) {
        refuse(answer, "denied",
               member->context->forbids_local_files
                   ? "this daemon reads no local files"
                   : "a page may read only its own folder and below, without dot-files");
        return;
    }
    bool is_folder_url = g_str_has_suffix(path, "/"), is_folder = g_file_test(path, G_FILE_TEST_IS_DIR);
    g_autofree char *page = g_strconcat(path, is_folder_url ? "index.html" : ".html", NULL);
    if ((!is_folder && read_file(answer, grant, path)) || read_file(answer, grant, page))
        return;
    if (is_folder && !is_folder_url) {
        g_autofree char *location =
            g_strdup_printf("%.*s/%s%.*s", STR_ARG(url->path), url->query.data ? "?" : "", STR_ARG(url->query));
        respond(answer, 302, "Found", "Location", location);
    } else if (url->kind == URL_FILE) {
        refuse(answer, "missing", g_strerror(ENOENT));
    } else {
        respond(answer, 404, "Not Found", "Content-Type", "text/plain");
    }
}

void files_read(struct context_member *member, const struct ipc_message *message)
{
    g_autofree char *text = json_as_text(json_get(message->body, "url"));
    g_autoptr(url_auto) url = url_parse(str_from(text), NULL);
    struct answer answer = { g_string_new(NULL) };
    answer_url(&answer, member, url);
    ipc_reply(member->channel, message->id,
              IPC_OUT(.members = answer.members, .payload = { answer.body, answer.length }));
    g_string_free(answer.members, true);
    g_free(answer.body);
}
