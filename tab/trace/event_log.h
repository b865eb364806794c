/* tab/trace/event_log.h: the events that a trace has kept. Private to tab/trace. */
#pragma once

#include "base/arena.h"
#include "tab/trace/steps.h"

#include <pthread.h>

struct recorded_thread {
    int id;
    char name[16];
};

struct event_log {
    pthread_mutex_t mutex;
    GArray *events;  /* of struct recorded_event */
    GArray *threads; /* of struct recorded_thread */
    GStringChunk *texts;
    struct arena arena;
    _Atomic uint64_t dropped_count;

    atomic_int step_thread;
    step_observer *step_observer;
    void *step_data;
};
