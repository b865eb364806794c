/* base/arena.h: many small allocations that are freed together. One thread at a time. */
#pragma once

#include "base/str.h"

/* A zeroed arena is an empty one. */
struct arena {
    struct arena_chunk *chunks;
    char *next;
    size_t left;
};

void *arena_alloc(struct arena *arena, size_t size); /* zeroed, and aligned for pointers and doubles */
void *arena_copy(struct arena *arena, const void *data, size_t size);
struct str arena_str(struct arena *arena, struct str text); /* the copy ends in a NUL */
void arena_fini(struct arena *arena);                       /* leaves it empty and usable */

#define arena_new(arena, type, count) ((type *)arena_alloc(arena, sizeof(type) * (count)))
