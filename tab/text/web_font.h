/* tab/text/web_font.h: the faces that a page brings, by @font-face or FontFace. Whoever holds the page lock. */
#pragma once

#include "tab/text/match.h"

struct unicode_range {
    gunichar first, last;
};

/* Its owner fills in all but `file`, and keeps it alive while it is in a set. */
struct web_font {
    char *family;
    struct face_range range;
    GArray *unicode_ranges; /* of struct unicode_range; NULL for every character */
    /* Called when text needs the face and it has no file, possibly again and again, and in the middle of a layout. */
    void (*on_wanted)(struct web_font *font);
    struct hb_font_t *file;
};

/* Each returns whether the font now has a file. Tell the sets that hold it with font_set_invalidate(). */
bool web_font_load_bytes(struct web_font *font, GBytes *bytes);
bool web_font_load_local(struct web_font *font, const char *name);
void web_font_fini(struct web_font *font); /* frees what its fields point to */

bool web_font_covers(const struct web_font *font, gunichar character);

/* Of two that match equally well, the one added last is tried first. */
void font_set_add(struct font_set *set, struct web_font *font);
void font_set_remove(struct font_set *set, struct web_font *font);
void font_set_invalidate(struct font_set *set);

/* Appends the web fonts that showing `text` would use. */
void font_set_find_web_fonts(struct font_set *set, const struct font_description *description, struct str text,
                             GPtrArray *fonts);
