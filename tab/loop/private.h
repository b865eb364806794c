/* tab/loop/private.h: a loop's state, shared by its queues and the browser's policy. Private to tab/loop. */
#pragma once

#include "tab/loop/family.h"
#include "tab/loop/frames.h"
#include "tab/loop/policy.h"

/* The lists of ready tasks, most urgent first. */
enum {
    READY_COMMANDS, /* only in a repeatable loop: elsewhere, commands queue up like any task */
    READY_HIGHEST,
    READY_LOWEST = READY_HIGHEST + PRIORITY_BLOCKING_CONTINUATION - PRIORITY_BACKGROUND,
    READY_IDLE,
    READY_LIST_COUNT
};

struct loop {
    struct task_list ready[READY_LIST_COUNT];
    struct task_heap waiting;
    size_t strong_waiting_count;
    struct queued_task *spare; /* linked through `next` */
    unsigned spare_count;
    uint64_t last_id;
    uint32_t last_stream;
    const struct task *current;
    GSList *epilogues;

    struct clock *clock;
    struct trace *own_trace; /* of a worker that counts its own time */
    struct chooser *chooser;
    struct member *member;
    struct frames frames;
    struct loop_hooks hooks;
    void *data;
    bool is_worker;
    bool is_repeatable;
    bool is_page_lock_off;
    atomic_bool is_stopped;
};

void loop_take_mail(struct loop *loop, bool is_my_turn);
void loop_make_ready(struct loop *loop, struct queued_task *waiting);
void loop_make_due_tasks_ready(struct loop *loop, int64_t now_us);

/* Asks the chooser what comes next, and moves the clock to it. NULL means the frame, also in `usual`. */
struct queued_task *loop_choose(struct loop *loop, struct queued_task *usual);
