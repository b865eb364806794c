#include "browser/daemon/upload.h"

#include "base/limits.h"
#include "tab/net/mime.h"

#include <errno.h>
#include <sys/stat.h>

/* As base64, this much fills a message. */
enum { MAX_UPLOAD_MIB = LIMIT_MESSAGE_MIB / 4 * 3 - 1 };

static void put_file(struct request *request, GString *out, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode)) {
        request_fail(request, "cannot upload %s: %s", path,
                     g_file_test(path, G_FILE_TEST_EXISTS) ? "it is not a plain file" : g_strerror(errno));
        return;
    }
    if (out->len / 4 * 3 + (size_t)status.st_size > MAX_UPLOAD_MIB * MIB) {
        request_fail(request, "cannot upload %s: one call's files have a limit of %d MiB", path, MAX_UPLOAD_MIB);
        return;
    }
    g_autofree char *content = NULL, *name = g_path_get_basename(path);
    g_autoptr(GError) error = NULL;
    size_t length;
    if (!g_file_get_contents(path, &content, &length, &error)) {
        request_fail(request, "%s", error->message);
        return;
    }
    const char *type = mime_for_path(str_from(path));
    json_open_object(out, NULL);
    json_put_text(out, "name", name);
    json_put_text(out, "type", g_str_equal(type, "application/octet-stream") ? "" : type);
    json_put_int(out, "lastModified", status.st_mtim.tv_sec * 1000 + status.st_mtim.tv_nsec / 1000000);
    json_put_base64(out, "data", (struct str){ content, length });
    json_close_object(out);
}

void upload_set_files(struct request *request)
{
    struct json paths = json_get(request->params, "files");
    g_autoptr(GString) params = g_string_new("{");
    json_open_array(params, "contents");
    for (struct json item = JSON_ABSENT; !request->error && json_next_item(paths, &item);) {
        g_autofree char *path = json_as_text(item);
        if (request->daemon->settings.is_remote)
            request_fail(request, "a daemon that serves other machines (--host) opens no local files");
        else
            put_file(request, params, path ? path : "");
    }
    if (request->error)
        return;
    json_close_array(params);
    json_put_members(params, request->params);
    json_close_object(params);
    request->params = (struct json){ params->str, params->len };
    request_forward(request);
}
