/* tab/loop/queue.h: the containers that every loop's policy is built from. One thread at a time. */
#pragma once

#include "tab/loop/loop.h"

/* A zeroed list is an empty one. */
struct task_list {
    struct queued_task *first;
    struct queued_task *last;
};

struct queued_task {
    struct task task;
    uint64_t id; /* counts up, and so gives the order of posting */
    bool is_remote;
    struct task_list *list; /* NULL while it is in a heap, or nowhere */
    struct queued_task *previous;
    struct queued_task *next;
    size_t heap_index;
};

void task_list_append(struct task_list *list, struct queued_task *queued);
void task_list_insert_by_id(struct task_list *list, struct queued_task *queued);
void task_list_remove(struct queued_task *queued);

bool task_is_earlier(const struct queued_task *a, const struct queued_task *b); /* by `due_us`, then by `id` */

/* The earliest comes first. A zeroed heap is an empty one. */
struct task_heap {
    struct queued_task **items;
    size_t count;
    size_t capacity;
};

void task_heap_insert(struct task_heap *heap, struct queued_task *queued);
void task_heap_remove(struct task_heap *heap, struct queued_task *queued);
void task_heap_fini(struct task_heap *heap); /* the tasks stay the caller's */

static inline struct queued_task *task_heap_first(const struct task_heap *heap)
{
    return heap->count ? heap->items[0] : NULL;
}

static inline int64_t task_heap_due_us(const struct task_heap *heap)
{
    return heap->count ? heap->items[0]->task.due_us : CLOCK_NEVER;
}
