#include "ipc/frame.h"

#include "base/error.h"
#include "base/limits.h"

enum { MAX_METHOD_BYTES = 256 };

static bool refuse(GError **error, const char *problem)
{
    g_set_error(error, TABLOOP_ERROR, TABLOOP_ERROR_CRASH, "a message between processes %s", problem);
    return false;
}

size_t ipc_frame_size(const struct ipc_header *header, GError **error)
{
    uint64_t content_bytes = (uint64_t)header->body_bytes + header->payload_bytes;
    if (header->kind > IPC_ERROR || header->method_bytes == 0 || header->method_bytes > MAX_METHOD_BYTES)
        return refuse(error, "has a malformed header");
    if (content_bytes > LIMIT_MESSAGE_MIB * MIB) {
        g_set_error(error, TABLOOP_ERROR, TABLOOP_ERROR_CRASH, "a message is larger than the limit of %d MiB",
                    LIMIT_MESSAGE_MIB);
        return 0;
    }
    return sizeof *header + header->method_bytes + (size_t)content_bytes;
}

bool ipc_frame_read(struct str frame, struct ipc_message *message, GError **error)
{
    struct ipc_header header;
    if (frame.length < sizeof header)
        return refuse(error, "was cut short");
    memcpy(&header, frame.data, sizeof header);
    size_t size = ipc_frame_size(&header, error);
    if (!size)
        return false;
    if (size != frame.length)
        return refuse(error, "is not as long as it says");

    struct str method = { frame.data + sizeof header, header.method_bytes - 1 };
    struct str body = { method.data + header.method_bytes, header.body_bytes };
    if (method.data[method.length] != '\0' || json_plain_length(method) != method.length)
        return refuse(error, "has a malformed method name");
    *message = (struct ipc_message){
        .kind = header.kind,
        .id = header.id,
        .session = header.session,
        .method = method.data,
        .body = json_check(body),
        .payload = { body.data + body.length, header.payload_bytes },
    };
    return json_kind(message->body) == JSON_KIND_OBJECT || refuse(error, "has a body that is not a JSON object");
}

static const char *copy_to(char **end, struct str part)
{
    char *start = *end;
    if (part.length)
        memcpy(start, part.data, part.length);
    start[part.length] = '\0';
    *end += part.length + 1;
    return start;
}

struct ipc_message *ipc_message_copy(const struct ipc_message *message)
{
    struct str method = str_from(message->method);
    struct ipc_message *copy =
        g_malloc(sizeof *copy + method.length + message->body.length + message->payload.length + 3);
    char *end = (char *)(copy + 1);
    *copy = *message;
    copy->method = copy_to(&end, method);
    copy->body.data = copy_to(&end, json_source(message->body));
    copy->payload.data = copy_to(&end, message->payload);
    return copy;
}

bool ipc_reply_ok(const struct ipc_message *reply, GError **error)
{
    if (reply->kind != IPC_ERROR)
        return true;
    g_autofree char *text = json_as_text(json_get(reply->body, "message"));
    int64_t code = json_as_int(json_get(reply->body, "code"), 0);
    g_set_error_literal(error, TABLOOP_ERROR, code > 0 && code < 256 ? (int)code : TABLOOP_ERROR_FAILED,
                        text ? text : "the call failed");
    return false;
}

void ipc_deliver_error(ipc_handler *handler, void *data, int code, const char *text)
{
    if (!handler)
        return;
    g_autoptr(GString) body = g_string_new("{");
    json_put_int(body, "code", code);
    json_put_text(body, "message", text);
    json_close_object(body);
    handler(data, &(struct ipc_message){ .kind = IPC_ERROR, .method = "", .body = { body->str, body->len } });
}
