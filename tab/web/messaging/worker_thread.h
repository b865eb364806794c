/* tab/web/messaging/worker_thread.h: a worker from the inside: its thread, its global and its script. */
#pragma once

#include "tab/loop/loop.h"
#include "tab/web/messaging/port.h"
#include "tab/web/page/global.h"

/* Made and freed by the thread that starts it. Nothing here changes while the worker's own thread runs. */
struct worker_thread {
    struct page *page;
    struct url *url;
    struct origin *origin, *top_origin;
    char *name;
    bool is_module;
    uint32_t frame_id;
    struct port_end *end; /* the worker's thread takes it */

    /* Posts a task to the starter, in order with the worker's messages. */
    struct loop *starter_loop;
    struct task news;
    void (*on_unloadable)(void *data), (*on_ended)(void *data);

    struct loop *loop;
    struct js_engine *engine;
    struct worker_global *global;
    struct thread *thread;
};

bool worker_thread_start(struct worker_thread *worker, GError **error);
void worker_thread_terminate(struct worker_thread *worker);
void worker_thread_fini(struct worker_thread *worker); /* terminates it, and waits */

struct worker_thread *worker_thread_of(const struct js_scope *scope);
void worker_thread_post(const struct worker_thread *worker, const char *label, void (*run)(void *data),
                        void (*drop)(void *data), void *data);
