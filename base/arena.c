#include "base/arena.h"

enum { ALIGNMENT = 8, FIRST_CHUNK_BYTES = 256, LARGEST_CHUNK_BYTES = 64 * 1024 };

struct arena_chunk {
    struct arena_chunk *previous;
    size_t size;
    char data[];
};

static void grow(struct arena *arena, size_t needed)
{
    size_t usual = arena->chunks ? MIN(arena->chunks->size * 2, LARGEST_CHUNK_BYTES) : FIRST_CHUNK_BYTES;
    size_t size = MAX(usual, needed);
    struct arena_chunk *chunk = g_malloc(sizeof *chunk + size);
    chunk->previous = arena->chunks;
    chunk->size = size;
    *arena = (struct arena){ chunk, chunk->data, size };
}

void *arena_alloc(struct arena *arena, size_t size)
{
    size = (size + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    if (size > arena->left || !arena->chunks)
        grow(arena, size);
    void *block = arena->next;
    arena->next += size;
    arena->left -= size;
    return memset(block, 0, size);
}

void *arena_copy(struct arena *arena, const void *data, size_t size)
{
    void *copy = arena_alloc(arena, size);
    return size ? memcpy(copy, data, size) : copy;
}

struct str arena_str(struct arena *arena, struct str text)
{
    if (!text.data)
        return text;
    return (struct str){ memcpy(arena_alloc(arena, text.length + 1), text.data, text.length), text.length };
}

void arena_fini(struct arena *arena)
{
    for (struct arena_chunk *chunk = arena->chunks, *previous; chunk; chunk = previous) {
        previous = chunk->previous;
        g_free(chunk);
    }
    *arena = (struct arena){ 0 };
}
