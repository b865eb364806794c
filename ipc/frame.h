/* ipc/frame.h: the messages between processes, and the one reader that checks them. Any thread.
 *
 * A frame is a fixed header, a method name, a JSON object and any raw bytes. */
#pragma once

#include "ipc/json.h"

enum ipc_kind { IPC_CALL, IPC_EVENT, IPC_REPLY, IPC_ERROR };

/* The DevTools protocol's codes. A `code` above 0 is an enum tabloop_error. */
enum ipc_error_code {
    IPC_ERROR_PARSE = -32700,
    IPC_ERROR_INVALID_REQUEST = -32600,
    IPC_ERROR_NO_METHOD = -32601,
    IPC_ERROR_INVALID_PARAMS = -32602,
    IPC_ERROR_FAILED = -32000,
    IPC_ERROR_NO_SESSION = -32001,
};

/* Borrows its frame. */
struct ipc_message {
    enum ipc_kind kind;
    uint32_t id;        /* ties a reply to its call */
    uint32_t session;   /* a DevTools session, or 0 */
    const char *method; /* "" in a reply */
    struct json body;   /* always an object: the params, the result, or an error's { code, message } */
    struct str payload;
};

struct ipc_header {
    uint32_t kind, id, session;
    uint32_t method_bytes; /* with its NUL */
    uint32_t body_bytes;
    uint32_t payload_bytes;
};

/* The size of the whole frame that starts with `header`, or 0 with an error. */
size_t ipc_frame_size(const struct ipc_header *header, GError **error);
bool ipc_frame_read(struct str frame, struct ipc_message *message, GError **error);

/* One block, for g_free(). */
struct ipc_message *ipc_message_copy(const struct ipc_message *message);

/* False, with its message as the error, if `reply` is an IPC_ERROR. */
bool ipc_reply_ok(const struct ipc_message *reply, GError **error);

typedef void ipc_handler(void *data, const struct ipc_message *message);

/* Calls `handler` (may be NULL) with an IPC_ERROR made on the spot. */
void ipc_deliver_error(ipc_handler *handler, void *data, int code, const char *text);
