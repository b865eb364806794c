/* tab/css/engine.h: keeps the styles of one document's elements up to date. Use it under the page lock.
 *
 * The engine observes the DOM itself. After css_engine_update(), an element's `style` is set if it is in the flat tree
 * and has no `display: none` ancestor, and NULL otherwise. */
#pragma once

#include "tab/css/computed.h"
#include "tab/css/media.h"

struct document;
struct element;
struct node;
struct css_sheet;

struct css_font_units {
    float x_height, zero_width, cap_height, line_height; /* for ex, ch, cap, and lh under `line-height: normal` */
};

/* Each may be NULL. None may change the DOM. */
struct css_hooks {
    /* `element->style` is already the new style, or NULL. Called for parents first, and for every new style object,
     * even with CSS_CHANGE_NONE. Not called for removed elements, nor for those below one that became display: none. */
    void (*style_changed)(void *data, struct element *element, enum css_change change);
    /* A clean engine has got work to do: the page wants a frame. */
    void (*needs_update)(void *data);
    struct css_font_units (*font_units)(void *data, const struct css_font *font);
    /* The content box of a query container at its last layout; false if it has no box. */
    bool (*container_size)(void *data, struct element *element, float *width, float *height);
};

struct css_font_face {
    const char *family;
    float weight_min, weight_max, stretch_min, stretch_max;
    css_keyword style;   /* NORMAL ITALIC OBLIQUE */
    bool blocks_display; /* font-display is auto or block */
    size_t source_count;
    const struct css_font_source {
        const char *text; /* an absolute URL, or a local font's name */
        bool is_local;
    } *sources;         /* without those of formats that we can't read */
    size_t range_count; /* 0 for all of Unicode */
    const struct css_unicode_range {
        uint32_t first, last;
    } *ranges;
};

/* Parses the user-agent sheet and builds the read-only tables. Call it once in each process, before any thread uses
 * anything in tab/css; the launcher does so before it forks. Later calls do nothing. */
void css_warm_up(void);

struct css_engine;

/* Borrows the document and the hooks, and puts itself in `document->style`. */
struct css_engine *css_engine_new(struct document *document, const struct css_media *media,
                                  const struct css_hooks *hooks, void *data);
void css_engine_free(struct css_engine *engine); /* accepts NULL; drops every element's style */

const struct css_media *css_engine_media(const struct css_engine *engine);
void css_engine_set_media(struct css_engine *engine, const struct css_media *media);

/* A web font arrived, so ex and ch may have changed. */
void css_engine_fonts_changed(struct css_engine *engine);

/* Sets the sheets of the document or a connected shadow root, in cascade order, and takes a reference to each. A shadow
 * root loses them when it leaves the document. */
void css_engine_set_sheets(struct css_engine *engine, struct node *scope, struct css_sheet *const *sheets,
                           size_t count);

/* Call it after any edit of a sheet, or when an import arrives. */
void css_engine_sheets_changed(struct css_engine *engine);

void css_forget_shared_styles(struct css_engine *engine); /* frees the cache of them; no style changes */

bool css_engine_needs_update(const struct css_engine *engine);

/* Returns how many elements it styled. */
size_t css_engine_update(struct css_engine *engine);

bool css_engine_has_containers(const struct css_engine *engine); /* so that styles depend on layout */

/* Call after layout. True if a query container changed its size, so that style and layout must run again. */
bool css_engine_check_containers(struct css_engine *engine);

/* The style of any connected element, even under display: none, from an engine that is up to date. NULL if it is not
 * in the flat tree. The caller owns the reference. */
const struct css_style *css_engine_style_for(struct css_engine *engine, struct element *element,
                                             enum css_pseudo pseudo);

/* The style that the element would have as a child of `parent`, as for SVG's <use>. The caller owns the reference. */
const struct css_style *css_engine_style_under(struct css_engine *engine, struct element *element,
                                               const struct css_style *parent);

/* The `const struct css_font_face *` of all active @font-face rules, as of the last update and valid until the next.
 * `*version` changes whenever the list does. */
const GPtrArray *css_engine_font_faces(struct css_engine *engine, unsigned *version);

/* Parses a colour outside any style sheet, as for a canvas or an SVG attribute. */
bool css_parse_color(struct str text, struct css_color *color);
