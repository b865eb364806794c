#include "tab/loop/queue.h"

static void insert_after(struct task_list *list, struct queued_task *previous, struct queued_task *queued)
{
    queued->list = list;
    queued->previous = previous;
    queued->next = previous ? previous->next : list->first;
    *(previous ? &previous->next : &list->first) = queued;
    *(queued->next ? &queued->next->previous : &list->last) = queued;
}

void task_list_append(struct task_list *list, struct queued_task *queued)
{
    insert_after(list, list->last, queued);
}

void task_list_insert_by_id(struct task_list *list, struct queued_task *queued)
{
    struct queued_task *previous = list->last;
    while (previous && previous->id > queued->id)
        previous = previous->previous;
    insert_after(list, previous, queued);
}

void task_list_remove(struct queued_task *queued)
{
    struct task_list *list = g_steal_pointer(&queued->list);
    *(queued->previous ? &queued->previous->next : &list->first) = queued->next;
    *(queued->next ? &queued->next->previous : &list->last) = queued->previous;
}

bool task_is_earlier(const struct queued_task *a, const struct queued_task *b)
{
    return a->task.due_us != b->task.due_us ? a->task.due_us < b->task.due_us : a->id < b->id;
}

static void place(struct task_heap *heap, size_t index, struct queued_task *queued)
{
    heap->items[index] = queued;
    queued->heap_index = index;
}

/* Fills the hole at `index` with `queued`, moving it up or down as far as it must go. */
static void sift(struct task_heap *heap, size_t index, struct queued_task *queued)
{
    while (index > 0 && task_is_earlier(queued, heap->items[(index - 1) / 2])) {
        place(heap, index, heap->items[(index - 1) / 2]);
        index = (index - 1) / 2;
    }
    for (size_t child; (child = 2 * index + 1) < heap->count; index = child) {
        if (child + 1 < heap->count && task_is_earlier(heap->items[child + 1], heap->items[child]))
            child++;
        if (!task_is_earlier(heap->items[child], queued))
            break;
        place(heap, index, heap->items[child]);
    }
    place(heap, index, queued);
}

void task_heap_insert(struct task_heap *heap, struct queued_task *queued)
{
    if (heap->count == heap->capacity) {
        heap->capacity = MAX(8, 2 * heap->capacity);
        heap->items = g_renew(struct queued_task *, heap->items, heap->capacity);
    }
    sift(heap, heap->count++, queued);
}

void task_heap_remove(struct task_heap *heap, struct queued_task *queued)
{
    struct queued_task *last = heap->items[--heap->count];
    if (last != queued)
        sift(heap, queued->heap_index, last);
}

void task_heap_fini(struct task_heap *heap)
{
    g_free(heap->items);
    *heap = (struct task_heap){ 0 };
}
