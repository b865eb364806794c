/* tab/devtools/audit/places.h: a place in a script as its author knows it, through any source map. JS thread. */
#pragma once

#include "tab/trace/trace.h"

struct page;
struct places;

struct places *places_new(struct page *page);
void places_free(struct places *places);

/* These may block on fetching the script and its map. `is_start`: the frame is where its function starts. */

/* Writes "function", "url", "line" and "column", and if there is a map, "original" with the same but "source". */
void places_put(struct places *places, GString *out, const struct trace_frame *frame, bool is_start);
bool places_is_library(struct places *places, const struct trace_frame *frame);

/* Writes a URL, or for a local page its file's path. */
void places_put_url(const struct places *places, GString *out, const char *key, const char *url);
