/* threads/thread.h: named threads that share their starter's heap and trace. */
#pragma once

#include <glib.h>

/* Address space only: pages are touched as they are needed. Sanitizers make frames several times larger. */
#define THREAD_STACK_BYTES ((size_t)(TABLOOP_SANITIZED ? 64 : 16) << 20)

struct thread;

/* Where this thread records; tab/trace sets and reads it. */
extern thread_local struct trace *thread_trace;

/* The new thread has all signals blocked but those of a crash. */
struct thread *thread_start(const char *name, void (*run)(void *data), void *data, GError **error);
void thread_join(struct thread *thread); /* frees it; accepts NULL */

/* The calling thread's id, as the kernel and `top` know it. Not for a process that will fork. */
int thread_id(void);
