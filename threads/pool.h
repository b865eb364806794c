/* threads/pool.h: named threads that start when there is work and retire when there is none. Any thread. */
#pragma once

#include <glib.h>

struct pool;

/* Threads are named NAME-1, NAME-2 and so on. `max_threads` 0 starts and ends a thread for each job. */
struct pool *pool_new(const char *name, unsigned max_threads);
void pool_free(struct pool *pool); /* runs the jobs that wait, and joins the threads; accepts NULL */

/* Jobs start in order. Fails only if no thread is there and none can be started. */
bool pool_run(struct pool *pool, void (*run)(void *data), void *data, GError **error);

const char *pool_thread_name(void); /* of the calling thread; NULL outside a pool */
