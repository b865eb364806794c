#include "tab/css/pool.h"

enum { FIRST_CHUNK_BYTES = 160, LARGEST_CHUNK_BYTES = 4096 };

struct link {
    struct link *next;
    const void *object;
};

struct css_pool {
    uint32_t refs; /* 0 if frozen */
    uint32_t chunk_bytes;
    char *next, *end;
    void **chunks; /* each starts with a pointer to the one before */
    struct link *kept;
};

static struct css_pool *pool_of(const void *object)
{
    return ((struct css_pool *const *)object)[-1];
}

static struct css_pool *pool_new(size_t needed)
{
    size_t bytes = MAX(needed, FIRST_CHUNK_BYTES);
    struct css_pool *pool = g_malloc(sizeof *pool + bytes);
    char *start = (char *)(pool + 1);
    *pool = (struct css_pool){ .refs = 1, .chunk_bytes = FIRST_CHUNK_BYTES, .next = start, .end = start + bytes };
    return pool;
}

static void add_chunk(struct css_pool *pool, size_t needed)
{
    pool->chunk_bytes = MIN(pool->chunk_bytes * 2, LARGEST_CHUNK_BYTES);
    size_t bytes = MAX(needed, pool->chunk_bytes);
    void **chunk = g_malloc(sizeof *chunk + bytes);
    *chunk = pool->chunks;
    pool->chunks = chunk;
    pool->next = (char *)(chunk + 1);
    pool->end = pool->next + bytes;
}

void *css_alloc(struct css_pool **pool, size_t size)
{
    size_t needed = sizeof(void *) + ((size + 7) & ~(size_t)7);
    if (!*pool)
        *pool = pool_new(needed);
    else if ((size_t)((*pool)->end - (*pool)->next) < needed)
        add_chunk(*pool, needed);
    struct css_pool **header = (struct css_pool **)(*pool)->next;
    (*pool)->next += needed;
    *header = *pool;
    return memset(header + 1, 0, size);
}

char *css_strdup(struct css_pool **pool, struct str text)
{
    char *copy = css_alloc(pool, text.length + 1);
    return text.length ? memcpy(copy, text.data, text.length) : copy;
}

void css_pool_keep(struct css_pool **pool, const void *object)
{
    if (!object || pool_of(object) == *pool)
        return;
    struct link *link = css_new(pool, struct link, 1);
    *link = (struct link){ (*pool)->kept, css_ref(object) };
    (*pool)->kept = link;
}

static void pool_unref(struct css_pool *pool)
{
    if (!pool || !pool->refs || --pool->refs)
        return;
    for (const struct link *link = pool->kept; link; link = link->next)
        css_unref(link->object);
    for (void **chunk = pool->chunks, **before; chunk; chunk = before) {
        before = *chunk;
        g_free(chunk);
    }
    g_free(pool);
}

void css_pool_release(struct css_pool **pool)
{
    pool_unref(g_steal_pointer(pool));
}

void *css_ref(const void *object)
{
    if (object && pool_of(object)->refs)
        pool_of(object)->refs++;
    return (void *)object;
}

void css_unref(const void *object)
{
    if (object)
        pool_unref(pool_of(object));
}

void css_freeze(const void *object)
{
    if (object)
        pool_of(object)->refs = 0;
}
