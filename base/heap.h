/* base/heap.h: counts what a tab allocates, whichever library asks for it.
 *
 * The program's malloc() charges the heap that the calling thread has entered, so tab code allocates as usual. */
#pragma once

#include <stddef.h>

struct heap;

/* `on_limit` is called once, inside the allocation that passes the limit, and so must not allocate.
 * If it returns, the allocation goes ahead: the tab is then expected to wind down. */
struct heap *heap_new(size_t limit_bytes, void (*on_limit)(void *data), void *data);
void heap_free(struct heap *heap); /* once every thread has left it */

void heap_enter(struct heap *heap); /* for this thread; NULL stops counting */
struct heap *heap_current(void);

/* Calls `on_growth` each time that this thread has allocated a few kilobytes more. It must not allocate either.
 * A thread has one watcher. */
void heap_watch(void (*on_growth)(void *data), void *data);
void heap_unwatch(const void *data); /* if it is this thread's */

/* Lags by a few kilobytes for each thread. NULL gives 0. */
size_t heap_used_bytes(const struct heap *heap);
size_t heap_limit_bytes(const struct heap *heap); /* NULL has the largest */
