#include "browser/page/page.h"

#include "base/assets.h"

static void append_asset(GString *out, const char *stem, const char *extension)
{
    g_autofree char *path = g_strconcat(stem, extension, NULL);
    str_append(out, asset_get(path));
}

void report_page_write(const char *stem, struct str json, GString *out)
{
    append_asset(out, "browser/page/head", ".html");
    append_asset(out, stem, ".html");
    g_string_append(out, "<style>\n");
    append_asset(out, "browser/page/theme", ".css");
    append_asset(out, stem, ".css");
    g_string_append(out, "</style>\n<script type=\"application/json\" id=\"data\">");
    /* With no "<" in it, a page's text can't end the element. */
    for (size_t i = 0; i < json.length; i++) {
        if (json.data[i] == '<')
            g_string_append(out, "\\u003c");
        else
            g_string_append_c(out, json.data[i]);
    }
    g_string_append(out, "</script>\n<script>\n");
    append_asset(out, "browser/page/elements", ".js");
    g_string_append(out, "</script>\n<script type=\"module\">\n");
    append_asset(out, stem, ".js");
    g_string_append(out, "</script>\n");
}

struct json report_as_object(const GString *members, GString *storage)
{
    g_string_assign(storage, "{");
    str_append(storage, str_from_gstring(members));
    return json_check(str_from_gstring(g_string_append_c(storage, '}')));
}
