#include "tab/tidy.h"

#include "base/heap.h"
#include "tab/css/engine.h"
#include "tab/text/font.h"
#include "tab/web/page/window.h"

#include <malloc.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

/* Long enough that a page which a client is driving is left alone. */
enum { REST_US = 250 * 1000, MIN_GROWTH_BYTES = 128 * 1024 };

struct tidier {
    struct page *page;
    struct queued_task *timer;
    size_t tidy_bytes; /* in use after the last time */
};

/* Pages that deep recursion once touched would stay for good. */
static void trim_stack(void)
{
    pthread_attr_t attributes;
    void *bottom;
    size_t size, page_bytes = (size_t)sysconf(_SC_PAGESIZE);
    if (TABLOOP_SANITIZED || pthread_getattr_np(pthread_self(), &attributes) != 0)
        return;
    pthread_attr_getstack(&attributes, &bottom, &size);
    size_t unused_pages = ((uintptr_t)__builtin_frame_address(0) - (uintptr_t)bottom) / page_bytes - 1;
    madvise(bottom, unused_pages * page_bytes, MADV_DONTNEED);
    pthread_attr_destroy(&attributes);
}

static void drop_caches(struct page *page)
{
    for (struct frame *frame = page->main_frame; frame; frame = frame_following(frame)) {
        if (!frame->window || !frame->window->fonts)
            continue;
        font_set_forget_words(frame->window->fonts);
        css_forget_shared_styles(frame->window->style);
    }
}

static void tidy(void *data)
{
    struct tidier *tidier = data;
    tidier->timer = NULL;
    js_engine_collect(tidier->page->engine);
    drop_caches(tidier->page);
    malloc_trim(0);
    trim_stack();
    tidier->tidy_bytes = heap_used_bytes(heap_current());
}

/* Tidying takes time in proportion to the heap, so it waits for growth in proportion too. */
static void on_idle(void *data)
{
    struct tidier *tidier = data;
    struct loop *loop = tidier->page->loop;
    if (tidier->timer)
        loop_cancel(loop, g_steal_pointer(&tidier->timer));
    if (heap_used_bytes(heap_current()) < tidier->tidy_bytes + MAX(tidier->tidy_bytes / 4, MIN_GROWTH_BYTES))
        return;
    struct task task = { TASK_CONTROL,   .label = "tidy", .run = tidy,
                         .data = tidier, .weak = true,    .due_us = clock_now_us(loop_clock(loop)) + REST_US };
    tidier->timer = loop_post(loop, &task);
}

static const struct page_observer observer = { .idle = on_idle };

struct tidier *tidier_new(struct page *page)
{
    if (clock_mode(loop_clock(page->loop)) != CLOCK_MODE_REAL)
        return NULL;
    struct tidier *tidier = g_new0(struct tidier, 1);
    tidier->page = page;
    page_add_observer(page, &observer, tidier);
    return tidier;
}

void tidier_free(struct tidier *tidier)
{
    if (!tidier)
        return;
    if (tidier->timer)
        loop_cancel(tidier->page->loop, tidier->timer);
    page_remove_observer(tidier->page, &observer, tidier);
    g_free(tidier);
}
