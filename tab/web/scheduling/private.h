/* tab/web/scheduling/private.h: the parts that modules.c puts together. Private to this folder. */
#pragma once

#include "tab/loop/loop.h"
#include "tab/web/scheduling/scheduling.h"

extern const struct js_member timer_members[], immediate_members[], callback_members[];
extern const struct js_member performance_global_members[], scheduler_global_members[];
extern const struct js_interface idle_deadline_interface, scheduler_interface, task_controller_interface,
    task_signal_interface, task_priority_change_event_interface;

/* The state of scheduling_module. */
struct timers {
    GHashTable *by_id;
    int32_t last_id;
    unsigned nesting; /* of the running timer */
};

void timers_init(struct js_scope *scope, void *state);
void timers_fini(struct js_scope *scope, void *state);

/* The state of scheduling_window_module. */
struct callbacks {
    GHashTable *frames_by_id, *idles_by_id;
    GQueue frames; /* in order of request */
    uint32_t last_frame_id, last_idle_id;
    int64_t idle_period_end_us; /* 0 outside an idle callback */
};

void callbacks_init(struct js_scope *scope, void *state);
void callbacks_fini(struct js_scope *scope, void *state);

void time_install(JSContext *ctx);
