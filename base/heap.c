#include "base/heap.h"

#include <errno.h>
#include <glib.h>
#include <malloc.h>
#include <stdatomic.h>
#include <stdint.h>
#include <string.h>

/* Threads settle up in batches, which keeps the atomic add off the path of most allocations. */
enum { BATCH_BYTES = 32 * 1024 };

struct heap {
    atomic_ptrdiff_t used_bytes;
    atomic_bool passed_limit;
    ptrdiff_t limit_bytes;
    void (*on_limit)(void *data);
    void *data;
};

static thread_local struct heap *current;
static thread_local ptrdiff_t unsettled_bytes;
static thread_local void (*watcher)(void *data);
static thread_local void *watcher_data;

static void settle(void)
{
    struct heap *heap = current;
    ptrdiff_t change = unsettled_bytes;
    unsettled_bytes = 0;
    if (!heap)
        return;
    ptrdiff_t used = atomic_fetch_add_explicit(&heap->used_bytes, change, memory_order_relaxed) + change;
    if (used > heap->limit_bytes && !atomic_exchange(&heap->passed_limit, true))
        heap->on_limit(heap->data);
    if (watcher && change > 0)
        watcher(watcher_data);
}

static inline void charge(ptrdiff_t bytes)
{
    unsettled_bytes += bytes;
    if (G_UNLIKELY(unsettled_bytes > BATCH_BYTES || unsettled_bytes < -BATCH_BYTES))
        settle();
}

struct heap *heap_new(size_t limit_bytes, void (*on_limit)(void *data), void *data)
{
    struct heap *heap = g_new0(struct heap, 1);
    heap->limit_bytes = (ptrdiff_t)MIN(limit_bytes, PTRDIFF_MAX);
    heap->on_limit = on_limit;
    heap->data = data;
    return heap;
}

void heap_free(struct heap *heap)
{
    g_free(heap);
}

void heap_enter(struct heap *heap)
{
    settle();
    current = heap;
}

struct heap *heap_current(void)
{
    return current;
}

void heap_watch(void (*on_growth)(void *data), void *data)
{
    watcher = on_growth;
    watcher_data = data;
}

void heap_unwatch(const void *data)
{
    if (watcher_data == data)
        heap_watch(NULL, NULL);
}

size_t heap_used_bytes(const struct heap *heap)
{
    ptrdiff_t used = heap ? atomic_load_explicit(&heap->used_bytes, memory_order_relaxed) : 0;
    return (size_t)MAX(used, 0);
}

size_t heap_limit_bytes(const struct heap *heap)
{
    return heap ? (size_t)heap->limit_bytes : PTRDIFF_MAX;
}

/* NOLINTBEGIN(bugprone-reserved-identifier): these names belong to the C library and the sanitizers. */
#if TABLOOP_SANITIZED

/* A sanitizer owns malloc(), and reports to hooks instead. */
int __sanitizer_install_malloc_and_free_hooks(void (*on_malloc)(const volatile void *, size_t),
                                              void (*on_free)(const volatile void *));
size_t __sanitizer_get_allocated_size(const volatile void *block);
int __sanitizer_get_ownership(const volatile void *block);

static void on_malloc(const volatile void *block, size_t size)
{
    if (current)
        charge((ptrdiff_t)size);
}

static void on_free(const volatile void *block)
{
    if (current && __sanitizer_get_ownership(block))
        charge(-(ptrdiff_t)__sanitizer_get_allocated_size(block));
}

__attribute__((constructor)) static void install_hooks(void)
{
    __sanitizer_install_malloc_and_free_hooks(on_malloc, on_free);
}

#else

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *block, size_t size);
void *__libc_memalign(size_t alignment, size_t size);
void __libc_free(void *block);

static inline void *charged(void *block)
{
    charge((ptrdiff_t)malloc_usable_size(block));
    return block;
}

void *malloc(size_t size)
{
    return charged(__libc_malloc(size));
}

void *calloc(size_t count, size_t size)
{
    /* glibc's own calloc() passes over the thread's cache, and takes the arena's lock. */
    enum { CACHED_BYTES = 1024 };
    if (count > CACHED_BYTES || size > CACHED_BYTES || count * size > CACHED_BYTES)
        return charged(__libc_calloc(count, size));
    void *block = charged(__libc_malloc(count * size));
    return block ? memset(block, 0, count * size) : NULL;
}

void *realloc(void *block, size_t size)
{
    ptrdiff_t before = (ptrdiff_t)malloc_usable_size(block);
    void *moved = __libc_realloc(block, size);
    if (moved || size == 0)
        charge((ptrdiff_t)malloc_usable_size(moved) - before);
    return moved;
}

void *memalign(size_t alignment, size_t size)
{
    return charged(__libc_memalign(alignment, size));
}

void *aligned_alloc(size_t alignment, size_t size)
{
    return memalign(alignment, size);
}

int posix_memalign(void **block, size_t alignment, size_t size)
{
    *block = memalign(alignment, size);
    return *block ? 0 : ENOMEM;
}

void free(void *block)
{
    charge(-(ptrdiff_t)malloc_usable_size(block));
    __libc_free(block);
}

#endif
/* NOLINTEND(bugprone-reserved-identifier) */
