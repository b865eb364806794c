#include "browser/screenshot.h"

#include "base/error.h"
#include "browser/output.h"

void screenshot_put_params(GString *members, const char *path, bool full_page)
{
    g_autofree char *name = g_ascii_strdown(path, -1);
    bool is_jpeg = g_str_has_suffix(name, ".jpg") || g_str_has_suffix(name, ".jpeg");
    json_put_text(members, "format", is_jpeg ? "jpeg" : g_str_has_suffix(name, ".webp") ? "webp" : "png");
    json_put_bool(members, "captureBeyondViewport", full_page);
}

bool screenshot_save(const char *path, struct json result, GError **error)
{
    g_autoptr(GBytes) picture = json_as_base64(json_get(result, "data"));
    if (picture)
        return output_save(path, str_from_bytes(picture), error);
    g_set_error(error, TABLOOP_ERROR, TABLOOP_ERROR_CRASH, "the tab sent no picture");
    return false;
}
