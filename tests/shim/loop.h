#pragma once

#include <stdint.h>

/* A loop that logs what it runs, and stops when it is idle. A NULL schedule means no chooser. */
struct shim_loop;

struct shim_task {
    const char *name;
    int due_ms;
    int priority;    /* 0 is normal */
    bool is_message; /* otherwise a timer */
    bool is_idle;
    bool is_weak;
    int owner;
};

struct shim_loop *shim_loop_new(bool is_virtual, const char *schedule);
void shim_loop_free(struct shim_loop *shim);
bool shim_schedule_is_valid(const char *schedule);

void *shim_loop_post(struct shim_loop *shim, struct shim_task task);
void shim_loop_cancel(struct shim_loop *shim, void *handle);
void shim_loop_drop_owner(struct shim_loop *shim, int owner);
/* Holds the loop while another thread sleeps and then posts. */
void shim_loop_post_from_thread(struct shim_loop *shim, const char *name, int sleep_ms);
/* A worker whose timer, at `due_ms`, posts to its parent. */
void shim_loop_add_worker(struct shim_loop *shim, const char *name, int due_ms);

void shim_loop_post_when_idle(struct shim_loop *shim, const char *name); /* once, instead of stopping */

/* The names of what ran, and of what was dropped with a "-" before them, each followed by a space. */
const char *shim_loop_run(struct shim_loop *shim);
int64_t shim_loop_now_ms(const struct shim_loop *shim);

struct shim_rendering {
    bool is_virtual;
    bool is_lock_off;
    int task_us;    /* how long each task keeps the thread, passing safe points */
    int task_count; /* each posts the next, and asks for a frame */
};

struct shim_frames {
    int count;
    int overlap_count;       /* times that a task and a render ran at once */
    int mid_task_count;      /* frames rendered at a safe point */
    int foreign_count;       /* frames rendered by another thread than the loop's */
    int64_t longest_wait_us; /* for the lock, as the trace has it */
};

struct shim_frames shim_render_while_busy(struct shim_rendering setup);
