#include "threads/pool.h"

#include "threads/thread.h"

#include <pthread.h>
#include <time.h>

enum { LINGER_SECONDS = 1 };

struct job {
    void (*run)(void *data);
    void *data;
};

struct member {
    struct pool *pool;
    struct thread *thread;
    char name[16];
};

struct pool {
    char *name;
    unsigned max_threads;
    pthread_mutex_t mutex;
    pthread_cond_t has_work, has_retired;
    GQueue jobs;
    unsigned thread_count, resting_count, last_number;
    struct member *retired; /* the last to end; whoever ends next joins it */
    bool is_closing;
};

static thread_local const struct member *self;

const char *pool_thread_name(void)
{
    return self ? self->name : NULL;
}

struct pool *pool_new(const char *name, unsigned max_threads)
{
    struct pool *pool = g_new0(struct pool, 1);
    pool->name = g_strdup(name);
    pool->max_threads = max_threads;
    pthread_mutex_init(&pool->mutex, NULL);
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&pool->has_work, &monotonic);
    pthread_cond_init(&pool->has_retired, NULL);
    return pool;
}

static void join_member(struct member *member)
{
    if (member)
        thread_join(member->thread);
    g_free(member);
}

void pool_free(struct pool *pool)
{
    if (!pool)
        return;
    pthread_mutex_lock(&pool->mutex);
    pool->is_closing = true;
    pthread_cond_broadcast(&pool->has_work);
    while (pool->thread_count)
        pthread_cond_wait(&pool->has_retired, &pool->mutex);
    pthread_mutex_unlock(&pool->mutex);
    join_member(pool->retired);
    pthread_cond_destroy(&pool->has_work);
    pthread_cond_destroy(&pool->has_retired);
    pthread_mutex_destroy(&pool->mutex);
    g_free(pool->name);
    g_free(pool);
}

/* NULL when it is time to retire. */
static struct job *wait_for_job(struct pool *pool)
{
    struct timespec deadline;
    clock_gettime(CLOCK_MONOTONIC, &deadline);
    deadline.tv_sec += LINGER_SECONDS;
    pool->resting_count++;
    while (pool->jobs.length == 0 && !pool->is_closing &&
           pthread_cond_timedwait(&pool->has_work, &pool->mutex, &deadline) == 0)
        continue;
    pool->resting_count--;
    return g_queue_pop_head(&pool->jobs);
}

static void work(void *data)
{
    struct member *member = data;
    struct pool *pool = member->pool;
    self = member;
    pthread_mutex_lock(&pool->mutex);
    for (struct job *job; (job = wait_for_job(pool));) {
        pthread_mutex_unlock(&pool->mutex);
        job->run(job->data);
        g_free(job);
        pthread_mutex_lock(&pool->mutex);
        if (pool->max_threads == 0)
            break;
    }
    struct member *previous = pool->retired;
    pool->retired = member;
    if (--pool->thread_count == 0 && pool->max_threads)
        pool->last_number = 0;
    pthread_cond_signal(&pool->has_retired);
    pthread_mutex_unlock(&pool->mutex);
    join_member(previous);
}

static bool start_member(struct pool *pool, GError **error)
{
    struct member *member = g_new0(struct member, 1);
    member->pool = pool;
    g_snprintf(member->name, sizeof member->name, "%s-%u", pool->name, pool->last_number + 1);
    member->thread = thread_start(member->name, work, member, error);
    if (!member->thread) {
        g_free(member);
        return false;
    }
    pool->last_number++;
    pool->thread_count++;
    return true;
}

bool pool_run(struct pool *pool, void (*run)(void *data), void *data, GError **error)
{
    pthread_mutex_lock(&pool->mutex);
    bool will_run = true;
    if (pool->max_threads == 0 || pool->thread_count == 0)
        will_run = start_member(pool, error);
    else if (pool->jobs.length >= pool->resting_count && pool->thread_count < pool->max_threads)
        start_member(pool, NULL);
    if (will_run) {
        g_queue_push_tail(&pool->jobs, g_memdup2(&(struct job){ run, data }, sizeof(struct job)));
        pthread_cond_signal(&pool->has_work);
    }
    pthread_mutex_unlock(&pool->mutex);
    return will_run;
}
