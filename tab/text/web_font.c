#include "tab/text/web_font.h"

#include "tab/text/face.h"
#include "tab/text/installed.h"

bool web_font_load_bytes(struct web_font *font, GBytes *bytes)
{
    if (!font->file)
        font->file = font_file_open(bytes);
    return font->file;
}

bool web_font_load_local(struct web_font *font, const char *name)
{
    struct installed_font *installed = font->file ? NULL : installed_font_named(name);
    if (installed)
        font->file = hb_font_reference(installed_font_open(installed));
    return font->file;
}

void web_font_fini(struct web_font *font)
{
    g_clear_pointer(&font->family, g_free);
    g_clear_pointer(&font->unicode_ranges, g_array_unref);
    g_clear_pointer(&font->file, hb_font_destroy);
}

bool web_font_covers(const struct web_font *font, gunichar character)
{
    if (!font->unicode_ranges)
        return true;
    for (guint i = 0; i < font->unicode_ranges->len; i++) {
        struct unicode_range range = g_array_index(font->unicode_ranges, struct unicode_range, i);
        if (character >= range.first && character <= range.last)
            return true;
    }
    return false;
}
