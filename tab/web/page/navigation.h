/* tab/web/page/navigation.h: loading a new document into a frame, and the session's history. JS thread. */
#pragma once

#include "tab/web/page/window.h"

struct fetch_response;

/* All is copied. Only `url` is needed. */
struct navigation_request {
    const struct url *url;
    struct window *source; /* the document that asks; NULL for the user, who may open any URL */
    const char *reason;    /* DevTools' word for a page's own: "anchorClick", "formSubmissionPost"... */
    bool replaces;         /* the current history entry */
    bool reloads;
    GBytes *body; /* makes it a POST */
    const char *content_type;
    const struct url *referrer; /* NULL means the source's URL */
    enum referrer_policy referrer_policy;
    /* UTF-8 markup to show at `url`, in place of fetching it. */
    GBytes *markup;
};

/* Gives the navigation's number, or 0 if it stays in the document (a fragment, javascript:) or was refused.
 * Observers hear that it started before this returns, and of its end in a later task. */
uint64_t frame_navigate(struct frame *frame, const struct navigation_request *request);
uint64_t frame_reload(struct frame *frame, struct window *source);
void frame_stop(struct frame *frame);

/* Any thread. False for an empty response and for a download, which leave the frame as it is. */
bool response_has_document(const struct fetch_response *response);

/* Where a link or form with this `target` goes. NULL if it asks for a new window, which a tab can't open. */
struct frame *window_choose_frame(struct window *window, struct str target);

/* Shows an empty page at `url` whose one script is `source`, as a script target needs. Gives the navigation's number.
 */
uint64_t page_open_script(struct page *page, const struct url *url, struct str source, bool is_module);

/* Departs: only the main frame's navigations are kept, and going back loads the document again. */
struct history_entry {
    uint32_t id;
    struct url *url;
    char *title; /* as of when it was left; may be NULL */

    uint64_t document; /* entries made by one document share this */
    struct clone *state;
    bool manual_scroll;
};

const GPtrArray *page_history(const struct page *page, unsigned *current);
void page_traverse_history(struct page *page, int delta); /* in a later task; past either end does nothing */
