/* tab/web/view/image_cache.h: a document's images by URL, each fetched once. Private to tab/web/view. */
#pragma once

#include "tab/image/image.h"
#include "tab/net/fetch.h"
#include "tab/web/view/state.h"

struct image_resource {
    struct view *view;
    char *key;
    struct url *url;
    bool is_done;
    struct image *image; /* NULL unless it is done and good */

    /* Private to image_cache.c. */
    unsigned users;
    struct fetch *fetch;
    GQueue waiters;
    bool is_for_styles;
    GHashTable *sized_elements; /* counted: those whose `content` or marker shows it, until it is done */
};

struct image_waiter {
    GList link;
    void (*on_done)(struct image_waiter *waiter); /* may run script */
};

/* Starts the fetch unless the document has it. The request needs no destination. */
struct image_resource *image_cache_get(struct view *view, struct fetch_request request);
struct image_resource *image_cache_get_ready(struct view *view, struct fetch_request request); /* or NULL */
void image_resource_release(struct image_resource *resource);                                  /* accepts NULL */

void image_resource_wait(struct image_resource *resource, struct image_waiter *waiter); /* unless it is done */
void image_resource_stop_waiting(struct image_resource *resource, struct image_waiter *waiter);

struct image *image_cache_peek(const struct view *view, const char *url); /* for styles; either thread */
void image_cache_fini(struct view *view);
