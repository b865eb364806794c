/* tab/web/view/font_loader.h: a document's web fonts, from @font-face and from script. Private to tab/web/view. */
#pragma once

#include "tab/text/web_font.h"
#include "tab/web/view/state.h"

enum font_status { FONT_UNLOADED, FONT_LOADING, FONT_LOADED, FONT_ERROR };

struct font_source {
    char *text; /* an absolute URL, or a local font's name */
    bool is_local;
};

struct font_face {
    struct web_font font;
    struct view *view; /* NULL once the window has closed */
    uint32_t id;
    enum font_status status;
    GArray *sources;
    bool is_from_css, is_in_set;

    /* Private to font_loader.c. */
    unsigned references;
    guint next_source;
    struct fetch *fetch;
    bool delays_load;
};

struct font_face *font_face_new(struct view *view); /* the caller describes it, and adds its sources */
struct font_face *font_face_ref(struct font_face *face);
void font_face_unref(struct font_face *face);
void font_face_add_source(struct font_face *face, const char *text, bool is_local);
void font_face_load(struct font_face *face);
void font_face_load_bytes(struct font_face *face, GBytes *bytes);
void font_face_set_in_set(struct font_face *face, bool is_in_set);

/* Each `struct font_face` that lives, whether or not it is in the set. Those of @font-face are in their order. */
const GPtrArray *font_loader_faces(struct view *view);

/* A promise of the next change to any face's status. */
JSValue font_loader_next_change(struct view *view, JSContext *ctx);
