/* tab/css/pool.h: allocations that live and die together, and are counted through any one of them.
 *
 * A parser allocates from one pool and never cleans up: its caller takes a reference to the result, if there is one,
 * and releases the pool. */
#pragma once

#include "base/str.h"

/* A NULL pool is an empty one: these functions create it. */
struct css_pool;

void *css_alloc(struct css_pool **pool, size_t size); /* zeroed */
char *css_strdup(struct css_pool **pool, struct str text);
void css_pool_keep(struct css_pool **pool, const void *object); /* the pool takes a reference; accepts NULL */
void css_pool_release(struct css_pool **pool);

/* These take anything from css_alloc(), or NULL. */
void *css_ref(const void *object);
void css_unref(const void *object);
/* From now on it is never counted or freed, so that threads can share it. */
void css_freeze(const void *object);

#define css_new(pool, type, count) ((type *)css_alloc(pool, sizeof(type) * (count)))
/* For a struct that ends in `items[]`. */
#define css_new_list(pool, type, count) \
    ((type *)css_alloc(pool, sizeof(type) + sizeof(((type *)0)->items[0]) * (count)))
