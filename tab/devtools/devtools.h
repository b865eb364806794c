/* tab/devtools/devtools.h: the methods that a tab answers, as a table for each domain. Tab process; the js thread,
 * where a method runs as a task, under the page lock. A domain is listed in domains.def. */
#pragma once

#include "ipc/channel.h"

struct chooser;
struct devtools;
struct frame;
struct loop;
struct page;

/* One client's attachment to the tab. Several may be open at once, each with its own state for each domain. */
struct devtools_session {
    struct devtools *devtools;
    struct ipc_channel *channel;
    uint32_t id;
    struct loop *loop;
    struct page *page;       /* NULL under a Node loop */
    struct chooser *chooser; /* NULL without a schedule */
    struct json config;      /* what the tab was opened with: see tab/tab.h */
};

/* A method writes members to `result` and returns, and the reply is sent; or it fails or defers the call. */
struct devtools_call {
    struct devtools_session *session;
    struct page *page;
    void *state;        /* the session's state for the method's domain */
    struct json params; /* lasts as long as the call */
    GString *result;
    GBytes *payload; /* raw bytes for one of our own commands; the call takes the reference */
};

enum devtools_flags {
    DEVTOOLS_ANY_LOOP = 1 << 0, /* needs no page */
    /* Runs on the `io` thread, so it gets through while `js` is busy or blocked, and may overtake earlier calls.
     * It must keep to what is thread-safe. Its `state` is NULL until a method of its domain has run on `js`. */
    DEVTOOLS_ON_IO = 1 << 1,
};

struct devtools_method {
    const char *name; /* "getBoxModel", without the domain */
    void (*run)(struct devtools_call *call);
    unsigned flags;
};

/* Several of these may share a name, so that a domain can be split over files. */
struct devtools_domain {
    const char *name;                      /* "DOM" */
    const struct devtools_method *methods; /* ends with an empty row */
    size_t state_size;                     /* zeroed, and made when a session first uses the domain */
    void (*init)(void *state, struct devtools_session *session);
    /* The session ends: remove observers, and finish deferred calls (their replies go nowhere). */
    void (*fini)(void *state, struct devtools_session *session);
    /* The io thread, ahead of `fini`: the client has gone, so let go of a js thread that is waiting for its answer. */
    void (*unblock)(void *state);
};

#define DEVTOOLS_DOMAIN(name) extern const struct devtools_domain devtools_##name##_domain;
#include "tab/devtools/domains.def"
#undef DEVTOOLS_DOMAIN

void *devtools_state(struct devtools_session *session, const struct devtools_domain *domain); /* makes it if need be */

/* Makes the reply an error; the first one counts. Return afterwards, or finish the call if it is deferred. */
void devtools_fail(struct devtools_call *call, const char *format, ...) G_GNUC_PRINTF(2, 3);
void devtools_fail_with(struct devtools_call *call, const GError *error); /* keeps its exit status */

/* Keeps the call open after its method returns. devtools_finish() then replies and frees it, on any thread, even
 * before the method has returned. */
void devtools_defer(struct devtools_call *call);
void devtools_finish(struct devtools_call *call);

/* Replies before the method returns. For one that is about to wake a thread whose messages must come after. */
void devtools_reply_now(struct devtools_call *call);

/* A parameter that must be there. Otherwise this fails the call and gives JSON_ABSENT. */
struct json devtools_require(struct devtools_call *call, const char *name, enum json_kind kind);

/* Sends an event. `members` (see ipc/json.h) is borrowed and may be NULL. Any thread. */
void devtools_emit(struct devtools_session *session, const char *method, const GString *members);

/* A method for settings that are already true of every tab. */
void devtools_accept(struct devtools_call *call);

/* The main frame's id is the target's. A NULL `frame` writes nothing. */
void devtools_put_frame_id(GString *out, const char *key, struct devtools_session *session, const struct frame *frame);
/* Absent gives the main frame. An unknown id fails the call and gives NULL. */
struct frame *devtools_find_frame(struct devtools_call *call, struct json id);
/* A navigation's number as a `loaderId`, which is also the `requestId` of its document. */
void devtools_put_loader_id(GString *out, const char *key, struct devtools_session *session, uint64_t navigation);

/* The protocol's monotonic `timestamp`. Any thread. */
static inline double devtools_timestamp(void)
{
    return (double)g_get_monotonic_time() / G_USEC_PER_SEC;
}
