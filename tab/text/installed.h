/* tab/text/installed.h: the fonts on this machine. One list for the process, made on first use. Any thread. */
#pragma once

#include "tab/text/match.h"

#include <hb.h>

struct installed_font;

/* `family` may be a generic one, or a well-known name that an installed family matches in its metrics.
 * NULL if there is no such family. */
struct installed_font *installed_font_find(struct str family, bool is_generic, const struct font_description *wanted);

/* By its full or PostScript name, for local(). */
struct installed_font *installed_font_named(const char *name);

/* A fallback that has the character, or NULL. `emoji` says whether to look at colour fonts first or last.
 * It is always a regular face: Chromium fakes a fallback's bold and italic, and widths must agree. */
struct installed_font *installed_font_for(gunichar character, bool emoji);

struct face_range installed_font_range(const struct installed_font *font);
hb_font_t *installed_font_open(struct installed_font *font); /* borrowed; empty if the file can't be read */
