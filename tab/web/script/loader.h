/* tab/web/script/loader.h: takes a document from its bytes to its load event, stopping for scripts. JS thread. */
#pragma once

#include "tab/web/page/window.h"

struct document_loader *loader_new(struct window *window);
void loader_free(struct document_loader *loader);

bool loader_can_show(const char *mime_type);

/* `release` is called with `source` when the loader wants no more bytes, at the latest when it is freed. */
void loader_begin(struct document_loader *loader, const struct fetch_response *response, void *source,
                  void (*release)(void *source));
void loader_write(struct document_loader *loader, struct str bytes);
void loader_end(struct document_loader *loader);

void loader_show_markup(struct document_loader *loader, struct str text);
void loader_replace_content(struct document_loader *loader, struct str markup); /* as open(), write() and close() do */
void loader_fill_blank(struct document_loader *loader); /* a frame's first document: loaded, with no events */

/* Something that it may be waiting for has arrived. The first runs script, so it is for a task of that arrival. */
void loader_continue(struct document_loader *loader);
void loader_continue_later(struct document_loader *loader);

void loader_stop(struct document_loader *loader);  /* window.stop() */
void loader_abort(struct document_loader *loader); /* the window has closed */

bool loader_blocks_rendering(const struct document_loader *loader);

/* document.open(), write() and close(). */
extern const struct js_member document_write_members[];
