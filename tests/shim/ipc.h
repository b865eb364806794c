/* tests/shim/ipc.h: JSON, frames and channels, in plain values. Strings that are returned are for free(). */
#pragma once

#include <stddef.h>

bool shim_json_is_valid(const char *text, size_t length);
/* The source text of a member, or NULL. */
char *shim_json_member(const char *object, const char *key);
/* Reads any value and writes it again, piece by piece. */
char *shim_json_rewrite(const char *text);
char *shim_json_quote(const char *bytes, size_t length);
char *shim_json_unquote(const char *string, size_t *length);

/* Two ends of a channel on one event loop. The far one answers "Echo.say" with its body and payload, and never answers
 * "Echo.ignore". */
struct shim_link;
struct shim_link *shim_link_new(void);
void shim_link_free(struct shim_link *link);

void shim_link_call(struct shim_link *link, const char *method, const char *body, size_t payload_bytes);
/* Runs the loop until the next reply, and gives "reply BODY PAYLOAD-BYTES" or "error MESSAGE". */
char *shim_link_next_reply(struct shim_link *link);

/* Writes a frame behind the near end's back, with these sizes in its header, then only `sent_bytes` of `content`. */
void shim_link_write_raw(struct shim_link *link, unsigned kind, unsigned method_bytes, unsigned body_bytes,
                         const char *content, size_t sent_bytes);
void shim_link_hang_up(struct shim_link *link);
/* Runs the loop until the far end closes, and gives the reason: "" for a plain end of the stream. */
char *shim_link_await_close(struct shim_link *link);
int shim_link_delivered(const struct shim_link *link);
