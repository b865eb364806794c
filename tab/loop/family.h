/* tab/loop/family.h: how a page's loop and its workers' loops sleep, wake and post to each other. Private to tab/loop.
 *
 * Only the family as a whole can tell that it is idle, or that virtual time may skip. When it is repeatable, its
 * loops also take turns: whichever has the earliest work runs one task, while the others rest. */
#pragma once

#include "tab/loop/queue.h"

struct member;

enum wake_reason {
    WAKE_LOOK, /* something may have changed */
    WAKE_TURN, /* in a repeatable family: this loop may run one task */
    WAKE_IDLE, /* only the first member is told */
};

/* A new member counts as busy until it rests. `sibling` is NULL to found a family. */
struct member *family_join(struct member *sibling, struct clock *clock, bool is_repeatable);
void family_leave(struct member *member);
/* It will never rest again, so the others must not wait for that. True if none is left. */
bool family_retire(struct member *member);

/* Any thread. */
void family_send(struct member *to, struct queued_task *queued);
void family_wake(struct member *member);
void family_count_hold(struct member *member, enum loop_hold hold, int change);

/* The member's own thread. In a repeatable family, only commands arrive out of turn. */
bool family_has_mail(const struct member *member);
void family_take_mail(struct member *member, bool is_my_turn, struct task_list *into);
void family_drop_mail(struct member *member, const void *owner, struct task_list *into);
void family_note_task(struct member *member); /* one has run, so being idle would be news again */
bool family_has_holds(const struct member *member);

/* Sleeps until there is mail, or the clock shows `until_us`. `has_work` keeps the family from being idle. */
enum wake_reason family_rest(struct member *member, int64_t until_us, bool has_work);
/* Sleeps in the middle of a task, until family_wake() is or has been called. */
void family_pause(struct member *member);

/* Made on first use: a loop without sockets of its own needs no descriptors. From then on the member sleeps in it. */
struct event_base *family_event_base(struct member *member);
