#include "tab/html/input_stream.h"

void input_stream_fini(struct input_stream *stream)
{
    g_free(stream->data);
    if (stream->insertion_points)
        g_array_unref(stream->insertion_points);
    *stream = (struct input_stream){ 0 };
}

struct text_position input_stream_source_position(struct input_stream *stream)
{
    if (stream->counted >= stream->position)
        return stream->source;
    const char *at = stream->data + stream->counted, *end = stream->data + stream->position;
    for (const char *newline; (newline = memchr(at, '\n', (size_t)(end - at))); at = newline + 1)
        stream->source = (struct text_position){ stream->source.line + 1, 0 };
    for (; at < end; at++)
        stream->source.column += ((*at & 0xC0) != 0x80) + ((uint8_t)*at >= 0xF0);
    stream->counted = stream->position;
    return stream->source;
}

/* Makes room for `before` bytes ahead of the unread text and `after` behind it, dropping what has been read. */
static void reserve(struct input_stream *stream, size_t before, size_t after)
{
    if (before <= stream->position && after <= stream->capacity - stream->length)
        return;
    input_stream_source_position(stream);
    size_t unread = stream->length - stream->position;
    size_t position = before ? before + unread / 2 : 0;
    stream->capacity = position + unread + after + unread / 2;
    char *data = g_malloc(stream->capacity);
    if (unread)
        memcpy(data + position, stream->data + stream->position, unread);
    g_free(stream->data);
    stream->data = data;

    for (guint i = 0; stream->insertion_points && i < stream->insertion_points->len; i++) {
        size_t *point = &g_array_index(stream->insertion_points, size_t, i);
        *point = *point - stream->position + position;
    }
    stream->counted = stream->counted - stream->position + position;
    stream->position = position;
    stream->length = position + unread;
}

/* Returns how much it wrote to `out`. `after_cr` carries a CR LF pair across two pieces of text. */
static size_t normalize_newlines(char *out, struct str text, bool *after_cr)
{
    size_t length = 0;
    struct str piece;
    bool ends_in_cr = str_has_suffix(text, "\r");
    for (bool first = true; str_split(&text, '\r', &piece); first = false) {
        if (!first)
            out[length++] = '\n';
        size_t skipped = (!first || *after_cr) && str_has_prefix(piece, "\n");
        memcpy(out + length, piece.data + skipped, piece.length - skipped);
        length += piece.length - skipped;
    }
    *after_cr = ends_in_cr;
    return length;
}

void input_stream_append(struct input_stream *stream, struct str text)
{
    if (!text.length)
        return;
    reserve(stream, 0, text.length);
    stream->length += normalize_newlines(stream->data + stream->length, text, &stream->appended_cr);
}

static size_t readable_end(const struct input_stream *stream)
{
    if (!input_stream_has_insertion_point(stream))
        return stream->length;
    return g_array_index(stream->insertion_points, size_t, stream->insertion_points->len - 1);
}

void input_stream_write(struct input_stream *stream, struct str text)
{
    if (!text.length)
        return;
    g_autofree char *normalized = g_malloc(text.length);
    size_t length = normalize_newlines(normalized, text, &stream->wrote_cr);
    input_stream_source_position(stream);
    reserve(stream, length, 0);
    char *unread = stream->data + stream->position;
    size_t waiting = readable_end(stream) - stream->position;
    memmove(unread - length, unread, waiting);
    memcpy(unread - length + waiting, normalized, length);
    stream->position -= length;
}

void input_stream_push_insertion_point(struct input_stream *stream)
{
    if (!stream->insertion_points)
        stream->insertion_points = g_array_new(false, false, sizeof(size_t));
    g_array_append_val(stream->insertion_points, stream->position);
}

void input_stream_pop_insertion_point(struct input_stream *stream)
{
    if (input_stream_has_insertion_point(stream))
        g_array_set_size(stream->insertion_points, stream->insertion_points->len - 1);
}

struct str input_stream_readable(const struct input_stream *stream)
{
    if (!stream->data)
        return STR("");
    return (struct str){ stream->data + stream->position, readable_end(stream) - stream->position };
}
