#include "threads/page_lock.h"

#include <assert.h>
#include <glib.h>
#include <pthread.h>
#include <stdatomic.h>

struct page_lock {
    pthread_mutex_t mutex;
    pthread_cond_t turn_changed;
    bool is_renders_turn;
    bool is_closed;
    _Atomic enum page_lock_holder holder;
};

struct page_lock *page_lock_new(void)
{
    struct page_lock *lock = g_new0(struct page_lock, 1);
    pthread_mutex_init(&lock->mutex, NULL);
    pthread_cond_init(&lock->turn_changed, NULL);
    return lock;
}

void page_lock_free(struct page_lock *lock)
{
    if (!lock)
        return;
    pthread_cond_destroy(&lock->turn_changed);
    pthread_mutex_destroy(&lock->mutex);
    g_free(lock);
}

enum page_lock_holder page_lock_holder(const struct page_lock *lock)
{
    return atomic_load_explicit(&lock->holder, memory_order_relaxed);
}

static void pass(struct page_lock *lock, enum page_lock_holder from, enum page_lock_holder to)
{
    assert(page_lock_holder(lock) == from);
    atomic_store_explicit(&lock->holder, to, memory_order_relaxed);
}

void page_lock_acquire(struct page_lock *lock)
{
    pthread_mutex_lock(&lock->mutex);
    pass(lock, PAGE_LOCK_FREE, PAGE_LOCK_JS);
}

void page_lock_release(struct page_lock *lock)
{
    pass(lock, PAGE_LOCK_JS, PAGE_LOCK_FREE);
    pthread_mutex_unlock(&lock->mutex);
}

void page_lock_hand_over(struct page_lock *lock)
{
    pass(lock, PAGE_LOCK_JS, PAGE_LOCK_FREE);
    lock->is_renders_turn = true;
    pthread_cond_signal(&lock->turn_changed);
    while (lock->is_renders_turn)
        pthread_cond_wait(&lock->turn_changed, &lock->mutex);
    pass(lock, PAGE_LOCK_FREE, PAGE_LOCK_JS);
}

void page_lock_close(struct page_lock *lock)
{
    pthread_mutex_lock(&lock->mutex);
    lock->is_closed = true;
    pthread_cond_signal(&lock->turn_changed);
    pthread_mutex_unlock(&lock->mutex);
}

bool page_lock_await_turn(struct page_lock *lock)
{
    pthread_mutex_lock(&lock->mutex);
    while (!lock->is_renders_turn && !lock->is_closed)
        pthread_cond_wait(&lock->turn_changed, &lock->mutex);
    if (lock->is_closed) {
        pthread_mutex_unlock(&lock->mutex);
        return false;
    }
    pass(lock, PAGE_LOCK_FREE, PAGE_LOCK_RENDER);
    return true;
}

void page_lock_end_turn(struct page_lock *lock)
{
    pass(lock, PAGE_LOCK_RENDER, PAGE_LOCK_FREE);
    lock->is_renders_turn = false;
    pthread_mutex_unlock(&lock->mutex);
    pthread_cond_signal(&lock->turn_changed);
}
