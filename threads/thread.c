#include "threads/thread.h"

#include "base/error.h"
#include "base/heap.h"

#include <pthread.h>
#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

thread_local struct trace *thread_trace;

struct thread {
    pthread_t handle;
    char name[16];
    struct heap *heap;
    struct trace *trace;
    void (*run)(void *data);
    void *data;
};

static void *thread_main(void *data)
{
    struct thread *thread = data;
    prctl(PR_SET_NAME, thread->name);
    heap_enter(thread->heap);
    thread_trace = thread->trace;
    thread->run(thread->data);
    heap_enter(NULL);
    return NULL;
}

static int create(struct thread *thread)
{
    static const int crash_signals[] = { SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGSYS, SIGTRAP };
    sigset_t blocked;
    sigset_t previous;
    sigfillset(&blocked);
    for (size_t i = 0; i < G_N_ELEMENTS(crash_signals); i++)
        sigdelset(&blocked, crash_signals[i]);

    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, THREAD_STACK_BYTES);
    pthread_sigmask(SIG_SETMASK, &blocked, &previous);
    int failure = pthread_create(&thread->handle, &attributes, thread_main, thread);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    pthread_attr_destroy(&attributes);
    return failure;
}

struct thread *thread_start(const char *name, void (*run)(void *data), void *data, GError **error)
{
    struct thread *thread = g_new(struct thread, 1);
    *thread = (struct thread){ .heap = heap_current(), .trace = thread_trace, .run = run, .data = data };
    g_strlcpy(thread->name, name, sizeof thread->name);
    int failure = create(thread);
    if (!failure)
        return thread;
    g_set_error(error, TABLOOP_ERROR, TABLOOP_ERROR_CRASH, "cannot start the %s thread: %s", name, g_strerror(failure));
    g_free(thread);
    return NULL;
}

void thread_join(struct thread *thread)
{
    if (!thread)
        return;
    pthread_join(thread->handle, NULL);
    g_free(thread);
}

int thread_id(void)
{
    static thread_local int id;
    if (!id)
        id = gettid();
    return id;
}
