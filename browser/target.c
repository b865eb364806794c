#include "browser/target.h"

#include "base/error.h"
#include "base/limits.h"
#include "browser/context/context.h"
#include "tab/net/decode.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static bool refuse(const struct target *target, const char *cause, GError **error)
{
    g_set_error(error, TABLOOP_ERROR, TABLOOP_ERROR_LOAD, "cannot load %s: %s", target->name, cause);
    return false;
}

static bool has_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(path, '.');
    return dot && g_ascii_strcasecmp(dot, extension) == 0;
}

static size_t run_length(struct str text, char c)
{
    size_t length = 0;
    while (length < text.length && text.data[length] == c)
        length++;
    return length;
}

/* Keeps the code of every fenced block, if the text starts with a fence, which no script can. */
static GString *unfence(struct str text)
{
    GString *code = g_string_sized_new(text.length);
    struct str start = str_trim(text), line;
    if (!str_has_prefix(start, "```") && !str_has_prefix(start, "~~~")) {
        str_append(code, text);
        return code;
    }
    size_t open_length = 0;
    while (str_split(&text, '\n', &line)) {
        struct str bare = str_trim(line);
        size_t length = run_length(bare, start.data[0]);
        if (!open_length && length >= 3)
            open_length = length;
        else if (open_length && length >= open_length && length == bare.length)
            open_length = 0;
        else if (open_length)
            str_append(code, line);
        if (text.length)
            g_string_append_c(code, '\n');
    }
    return code;
}

static bool read_script(struct target *target, int fd, GError **error)
{
    g_autoptr(GString) bytes = g_string_new(NULL);
    char block[65536];
    for (ssize_t got; (got = read(fd, block, sizeof block));) {
        if (got < 0)
            return refuse(target, g_strerror(errno), error);
        if (g_string_append_len(bytes, block, got)->len > LIMIT_BODY_MIB * MIB) {
            g_set_error(error, TABLOOP_ERROR, TABLOOP_ERROR_CRASH, "%s is larger than the limit of %d MiB",
                        target->name, LIMIT_BODY_MIB);
            return false;
        }
    }
    g_autoptr(GBytes) text = decode_all(str_from_gstring(bytes), NULL, DECODER_BOM_DECIDES);
    target->source = unfence(str_from_bytes(text));
    return true;
}

static bool read_script_file(struct target *target, const char *path, GError **error)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return refuse(target, g_strerror(errno), error);
    bool was_read = read_script(target, fd, error);
    close(fd);
    return was_read;
}

static bool choose_root(struct target *target, const char *wanted, GError **error)
{
    if (!wanted) {
        target->root = target->kind == TARGET_FOLDER ? g_strdup(target->path) : g_path_get_dirname(target->path);
        return true;
    }
    target->root = realpath(wanted, NULL);
    if (!target->root || !g_file_test(target->root, G_FILE_TEST_IS_DIR)) {
        g_set_error(error, TABLOOP_ERROR, TABLOOP_ERROR_USAGE, "--root %s is not a folder", wanted);
        return false;
    }
    size_t length = g_str_equal(target->root, "/") ? 0 : strlen(target->root);
    if (strncmp(target->path, target->root, length) == 0 && (target->path[length] == '/' || !target->path[length]))
        return true;
    g_set_error(error, TABLOOP_ERROR, TABLOOP_ERROR_USAGE, "%s is not inside --root %s", target->name, wanted);
    return false;
}

static bool is_node_loop(const struct options *options)
{
    return g_str_has_prefix(options->loop, "node");
}

/* A script that has no file of its own is taken to stand in the current folder. */
static void place_piped_script(struct target *target, const struct options *options)
{
    g_autofree char *folder = realpath(options->root ? options->root : ".", NULL);
    target->kind = TARGET_SCRIPT;
    target->path = g_build_filename(folder ? folder : "/", "stdin.js", NULL);
}

static bool is_script_path(const char *path, const struct options *options)
{
    if (is_node_loop(options))
        return !has_extension(path, ".html") && !has_extension(path, ".htm");
    return has_extension(path, ".js") || has_extension(path, ".mjs") || has_extension(path, ".cjs");
}

static bool open_path(struct target *target, const char *path, const struct options *options, GError **error)
{
    struct stat status;
    if (stat(path, &status) != 0 || access(path, R_OK) != 0)
        return refuse(target, g_strerror(errno), error);
    if (!S_ISDIR(status.st_mode) && !S_ISREG(status.st_mode)) {
        place_piped_script(target, options);
        return read_script_file(target, path, error);
    }
    target->path = realpath(path, NULL);
    if (!target->path)
        return refuse(target, g_strerror(errno), error);
    if (S_ISDIR(status.st_mode)) {
        g_autofree char *index = g_build_filename(target->path, "index.html", NULL);
        target->kind = TARGET_FOLDER;
        return g_file_test(index, G_FILE_TEST_IS_REGULAR) || refuse(target, "the folder has no index.html", error);
    }
    target->kind = is_script_path(path, options) ? TARGET_SCRIPT : TARGET_PAGE;
    target->is_module = has_extension(path, ".mjs");
    return target->kind == TARGET_PAGE || read_script_file(target, path, error);
}

static bool open_local(struct target *target, const char *path, const struct options *options, GError **error)
{
    bool opened;
    if (path) {
        opened = open_path(target, path, options, error);
    } else {
        place_piped_script(target, options);
        opened = read_script(target, STDIN_FILENO, error);
    }
    if (!opened || !choose_root(target, options->root, error))
        return false;
    target->url = context_local_url(target->root, target->path);
    return true;
}

/* A file: URL stands for its path, with the query and fragment kept. */
static bool open_file_url(struct target *target, const struct url *url, const struct options *options, GError **error)
{
    g_autoptr(GString) path = g_string_new(NULL);
    url_percent_decode(path, url->path);
    if (!open_local(target, path->str, options, error))
        return false;
    g_autofree char *bare = target->url;
    target->url = g_strconcat(bare, url->path.data + url->path.length, NULL);
    return true;
}

/* Such as localhost:3000/app, which would parse as a URL with the scheme "localhost". */
static bool lacks_scheme(const char *argument)
{
    size_t host_length = strcspn(argument, ":/");
    if (!host_length || argument[host_length] != ':')
        return false;
    const char *port = argument + host_length + 1;
    size_t digits = strspn(port, "0123456789");
    return digits && (!port[digits] || strchr("/?#", port[digits]));
}

static bool open_target(struct target *target, const char *argument, const struct options *options, GError **error)
{
    if (g_str_equal(argument, "-"))
        return open_local(target, NULL, options, error);
    if (g_file_test(argument, G_FILE_TEST_EXISTS))
        return open_local(target, argument, options, error);
    g_autofree char *text = g_strconcat(lacks_scheme(argument) ? "http://" : "", argument, NULL);
    g_autoptr(url_auto) url = url_parse(str_from(text), NULL);
    if (!url)
        return strstr(text, "://") ? refuse(target, "it is not a valid URL", error)
                                   : open_local(target, argument, options, error);
    if (url->kind == URL_FILE)
        return open_file_url(target, url, options, error);
    target->kind = TARGET_URL;
    target->url = str_dup(url->href);
    return url_is_http(url) || url->kind == URL_DATA || url->kind == URL_ABOUT ||
           refuse(target, "only http, https, file, data and about URLs can be loaded", error);
}

static bool check_loop(const struct target *target, const struct options *options, GError **error)
{
    if (target->kind == TARGET_SCRIPT || !is_node_loop(options))
        return true;
    g_set_error(error, TABLOOP_ERROR, TABLOOP_ERROR_USAGE, "--loop %s runs only a local script, and %s is not one",
                options->loop, target->name);
    return false;
}

struct target *target_new(const char *argument, const struct options *options, GError **error)
{
    struct target *target = g_new0(struct target, 1);
    target->name = g_strdup(g_str_equal(argument, "-") ? "stdin" : argument);
    if (!open_target(target, argument, options, error) || !check_loop(target, options, error))
        g_clear_pointer(&target, target_free);
    return target;
}

void target_free(struct target *target)
{
    if (!target)
        return;
    g_free(target->name);
    g_free(target->url);
    g_free(target->path);
    g_free(target->root);
    if (target->source)
        g_string_free(target->source, true);
    g_free(target);
}

void target_put(GString *members, const struct target *target)
{
    json_put_text(members, "url", target->url);
    json_put_text(members, "name", target->name);
    if (target->kind != TARGET_SCRIPT)
        return;
    json_put_text(members, "path", target->path);
    json_put_bool(members, "isModule", target->is_module);
    json_put_str(members, "source", str_from_gstring(target->source));
}
