/* threads/page_lock.h: the mutex that keeps a page's script and its rendering apart.
 *
 * Two threads use it: `js` and `render`. A plain mutex is unfair, and a busy `js` would take it back before `render`
 * woke, so `render` gets it only when `js` hands it over. tab/loop does all of this; other code only asserts. */
#pragma once

enum page_lock_holder { PAGE_LOCK_FREE, PAGE_LOCK_JS, PAGE_LOCK_RENDER };

struct page_lock;

struct page_lock *page_lock_new(void);
void page_lock_free(struct page_lock *lock);                          /* accepts NULL */
enum page_lock_holder page_lock_holder(const struct page_lock *lock); /* any thread */

/* `js` thread. */
void page_lock_acquire(struct page_lock *lock);
void page_lock_release(struct page_lock *lock);
void page_lock_hand_over(struct page_lock *lock); /* held before and after; returns once `render` has had its turn */
void page_lock_close(struct page_lock *lock);     /* not held; there will be no more turns */

/* `render` thread. Waits for its turn and gives true with the lock held, or false once the lock is closed. */
bool page_lock_await_turn(struct page_lock *lock);
void page_lock_end_turn(struct page_lock *lock);
