#include "tab/loop/family.h"

#include "tab/trace/trace.h"

#include <assert.h>
#include <event2/event.h>
#include <pthread.h>
#include <sys/eventfd.h>
#include <unistd.h>

struct family {
    pthread_mutex_t mutex; /* guards the family and its members */
    GPtrArray *members;
    bool is_repeatable;
    bool is_idle_known; /* the first member has been told, and nothing has run since */
    unsigned busy_count;
    atomic_uint holds[HOLD_CONNECTION + 1];
};

struct member {
    struct family *family;
    struct clock *clock;
    struct task_list mail;
    atomic_bool has_mail;

    bool has_run; /* a task, since it last rested; its own thread's */
    bool is_resting;
    bool is_woken; /* a family_wake() that found it awake */
    bool has_work;
    int64_t until_us;
    enum wake_reason reason;

    pthread_cond_t woken;
    struct event_base *base;
    struct event *wake_event;
};

struct member *family_join(struct member *sibling, struct clock *clock, bool is_repeatable)
{
    struct family *family = sibling ? sibling->family : g_new0(struct family, 1);
    if (!sibling) {
        pthread_mutex_init(&family->mutex, NULL);
        family->members = g_ptr_array_new();
        family->is_repeatable = is_repeatable;
    }
    struct member *member = g_new0(struct member, 1);
    member->family = family;
    member->clock = clock;
    pthread_cond_init(&member->woken, NULL);

    pthread_mutex_lock(&family->mutex);
    g_ptr_array_add(family->members, member);
    family->busy_count++;
    family->is_idle_known = false;
    pthread_mutex_unlock(&family->mutex);
    return member;
}

static void wake(struct member *member, enum wake_reason reason)
{
    if (!member->is_resting)
        return;
    member->is_resting = false;
    member->reason = reason;
    member->family->busy_count++;
    if (member->base)
        eventfd_write(event_get_fd(member->wake_event), 1);
    pthread_cond_signal(&member->woken);
}

/* Once every loop rests and no work is out, decides who goes on. */
static void choose_next(struct family *family)
{
    if (family->busy_count || family->holds[HOLD_WORK] || !family->members->len)
        return;
    struct member *first = family->members->pdata[0];
    struct member *earliest = first;
    bool has_work = false;
    for (unsigned i = 0; i < family->members->len; i++) {
        struct member *member = family->members->pdata[i];
        has_work |= member->has_work;
        if (member->until_us < earliest->until_us)
            earliest = member;
    }
    if (has_work && clock_mode(earliest->clock) != CLOCK_MODE_REAL && earliest->until_us != CLOCK_NEVER) {
        clock_advance_to(earliest->clock, earliest->until_us);
        family->is_idle_known = false;
        wake(earliest, WAKE_TURN);
    } else if (!has_work && !family->holds[HOLD_CONNECTION] && !family->is_idle_known) {
        family->is_idle_known = true;
        wake(first, WAKE_IDLE);
    }
}

static void close_event_base(struct member *member)
{
    int descriptor = event_get_fd(member->wake_event);
    event_free(member->wake_event);
    close(descriptor);
    event_base_free(member->base);
}

bool family_retire(struct member *member)
{
    struct family *family = member->family;
    pthread_mutex_lock(&family->mutex);
    family->busy_count -= g_ptr_array_remove(family->members, member);
    choose_next(family);
    bool was_last = !family->members->len;
    pthread_mutex_unlock(&family->mutex);
    return was_last;
}

void family_leave(struct member *member)
{
    struct family *family = member->family;
    assert(!member->mail.first && !member->is_resting);
    bool was_last = family_retire(member);
    if (member->base)
        close_event_base(member);
    pthread_cond_destroy(&member->woken);
    g_free(member);
    if (was_last) {
        g_ptr_array_unref(family->members);
        pthread_mutex_destroy(&family->mutex);
        g_free(family);
    }
}

static bool needs_turn(const struct member *member, const struct queued_task *queued)
{
    return member->family->is_repeatable && queued->task.source != TASK_CONTROL;
}

/* Mail that needs a turn is work that the member didn't know of when it began to rest. */
static void expect_mail(struct member *member, const struct queued_task *queued)
{
    member->has_work = true;
    member->until_us = MIN(member->until_us, MAX(queued->task.due_us, clock_now_us(member->clock)));
}

void family_send(struct member *to, struct queued_task *queued)
{
    struct family *family = to->family;
    /* Loops that count their own time: nothing arrives before it was sent. */
    if (needs_turn(to, queued) && thread_trace && thread_trace->clock != to->clock)
        queued->task.due_us = MAX(queued->task.due_us, clock_now_us(thread_trace->clock));

    pthread_mutex_lock(&family->mutex);
    task_list_append(&to->mail, queued);
    family->is_idle_known = false;
    if (needs_turn(to, queued)) {
        expect_mail(to, queued);
        choose_next(family);
    } else {
        to->has_mail = true;
        wake(to, WAKE_LOOK);
    }
    pthread_mutex_unlock(&family->mutex);
}

void family_wake(struct member *member)
{
    pthread_mutex_lock(&member->family->mutex);
    member->is_woken = true;
    wake(member, WAKE_LOOK);
    pthread_cond_signal(&member->woken);
    pthread_mutex_unlock(&member->family->mutex);
}

void family_count_hold(struct member *member, enum loop_hold hold, int change)
{
    struct family *family = member->family;
    pthread_mutex_lock(&family->mutex);
    assert(change > 0 || family->holds[hold] > 0);
    family->holds[hold] += (unsigned)change;
    family->is_idle_known = false;
    choose_next(family);
    pthread_mutex_unlock(&family->mutex);
}

void family_note_task(struct member *member)
{
    member->has_run = true;
}

bool family_has_holds(const struct member *member)
{
    return member->family->holds[HOLD_WORK] || member->family->holds[HOLD_CONNECTION];
}

bool family_has_mail(const struct member *member)
{
    return atomic_load_explicit(&member->has_mail, memory_order_relaxed);
}

static void move_task(struct queued_task *queued, struct task_list *into)
{
    task_list_remove(queued);
    task_list_append(into, queued);
}

void family_take_mail(struct member *member, bool is_my_turn, struct task_list *into)
{
    pthread_mutex_lock(&member->family->mutex);
    for (struct queued_task *queued = member->mail.first, *next; queued; queued = next) {
        next = queued->next;
        if (is_my_turn || !needs_turn(member, queued))
            move_task(queued, into);
    }
    member->has_mail = false;
    pthread_mutex_unlock(&member->family->mutex);
}

void family_drop_mail(struct member *member, const void *owner, struct task_list *into)
{
    pthread_mutex_lock(&member->family->mutex);
    for (struct queued_task *queued = member->mail.first, *next; queued; queued = next) {
        next = queued->next;
        if (queued->task.owner == owner)
            move_task(queued, into);
    }
    pthread_mutex_unlock(&member->family->mutex);
}

static void sleep_in_event_base(struct member *member, int64_t duration_us)
{
    struct timeval timeout = { duration_us / G_USEC_PER_SEC, duration_us % G_USEC_PER_SEC };
    pthread_mutex_unlock(&member->family->mutex);
    event_add(member->wake_event, duration_us == CLOCK_NEVER ? NULL : &timeout);
    event_base_loop(member->base, EVLOOP_ONCE);
    event_del(member->wake_event);
    pthread_mutex_lock(&member->family->mutex);
}

static void sleep_on_condition(struct member *member, int64_t duration_us)
{
    if (duration_us == CLOCK_NEVER) {
        while (member->is_resting)
            pthread_cond_wait(&member->woken, &member->family->mutex);
        return;
    }
    int64_t end_us = g_get_monotonic_time() + duration_us;
    struct timespec end = { end_us / G_USEC_PER_SEC, end_us % G_USEC_PER_SEC * 1000 };
    while (member->is_resting && !pthread_cond_clockwait(&member->woken, &member->family->mutex, CLOCK_MONOTONIC, &end))
        continue;
}

/* Virtual time that may not skip flows at the real pace. A repeatable family's time stands still instead. */
static void sleep_until_woken(struct member *member)
{
    bool flows = !member->family->is_repeatable;
    int64_t start_us = clock_now_us(member->clock);
    int64_t real_start_us = g_get_monotonic_time();
    int64_t duration_us = flows && member->until_us != CLOCK_NEVER ? MAX(member->until_us - start_us, 0) : CLOCK_NEVER;
    if (member->base)
        sleep_in_event_base(member, duration_us);
    else
        sleep_on_condition(member, duration_us);
    if (flows)
        clock_advance_to(member->clock, start_us + MIN(g_get_monotonic_time() - real_start_us, duration_us));
}

enum wake_reason family_rest(struct member *member, int64_t until_us, bool has_work)
{
    struct family *family = member->family;
    pthread_mutex_lock(&family->mutex);
    member->reason = WAKE_LOOK;
    if (!member->has_mail && !member->is_woken) {
        member->is_resting = true;
        member->has_work = has_work;
        member->until_us = until_us;
        for (const struct queued_task *queued = member->mail.first; queued; queued = queued->next)
            expect_mail(member, queued);
        family->busy_count--;
        family->is_idle_known &= !member->has_work && !member->has_run;
        member->has_run = false;
        choose_next(family);
        if (member->is_resting)
            sleep_until_woken(member);
        family->busy_count += member->is_resting;
        member->is_resting = false;
    }
    member->is_woken = false;
    enum wake_reason reason = member->reason;
    pthread_mutex_unlock(&family->mutex);
    return reason;
}

void family_pause(struct member *member)
{
    pthread_mutex_lock(&member->family->mutex);
    while (!member->is_woken)
        pthread_cond_wait(&member->woken, &member->family->mutex);
    member->is_woken = false;
    pthread_mutex_unlock(&member->family->mutex);
}

static void on_wake_event(evutil_socket_t descriptor, short what, void *data)
{
    eventfd_t count;
    if (what & EV_READ)
        eventfd_read(descriptor, &count);
}

struct event_base *family_event_base(struct member *member)
{
    if (member->base)
        return member->base;
    struct event_config *config = event_config_new();
    event_config_set_flag(config, EVENT_BASE_FLAG_NOLOCK | EVENT_BASE_FLAG_PRECISE_TIMER);
    int descriptor = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    struct event_base *base = descriptor < 0 ? NULL : event_base_new_with_config(config);
    event_config_free(config);
    if (!base) {
        if (descriptor >= 0)
            close(descriptor);
        return NULL;
    }
    pthread_mutex_lock(&member->family->mutex);
    member->wake_event = event_new(base, descriptor, EV_READ, on_wake_event, NULL);
    member->base = base;
    pthread_mutex_unlock(&member->family->mutex);
    return base;
}
