/* tab/web/events/activation.h: what the dispatch of a click asks of elements. tab/web/input answers. */
#pragma once

#include "tab/web/events/event.h"

/* What activation_prepare() keeps until the listeners have run, such as a checkbox's old state. */
struct activation_memo {
    struct node *node;
    unsigned bits;
};

bool activation_applies(const struct node *node);
void activation_prepare(struct node *node, struct activation_memo *memo);
/* Follows every activation_prepare(): runs the behaviour, or undoes the preparation if the event is EVENT_CANCELED. */
void activation_finish(struct node *node, struct js_event *event, struct activation_memo *memo);
