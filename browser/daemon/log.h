/* browser/daemon/log.h: a tab's latest console lines, for `tab logs`. Browser process. */
#pragma once

#include "base/str.h"

struct log;

/* `line` is one line's members, as log_put() writes each. */
typedef void log_follower(void *data, const GString *line);

struct log *log_new(void);
void log_free(struct log *log); /* accepts NULL */

void log_add(struct log *log, struct str text, bool is_error);
/* Writes "lines": [ { "stream", "text" } ] and "dropped". */
void log_put(const struct log *log, GString *out);

void log_follow(struct log *log, log_follower *follower, void *data);
void log_unfollow(struct log *log, void *data);
