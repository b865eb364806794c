/* tab/html/input_stream.h: the text that a tokenizer has yet to read, kept contiguous, with line ends made LF and with
 * document.write()'s insertion points. One thread. */
#pragma once

#include "base/str.h"

struct text_position {
    unsigned line, column; /* from 0; the column is in UTF-16 units */
};

/* A zeroed stream is an empty one. The bytes before `position` are free, and written text moves into them, so a write
 * never moves the rest of the document. */
struct input_stream {
    char *data;
    size_t position, length, capacity;
    GArray *insertion_points; /* offsets, innermost last */
    size_t counted;           /* `source` is the position of this offset; written text always lies before it */
    struct text_position source;
    bool appended_cr, wrote_cr;
    bool has_ended;
};

void input_stream_fini(struct input_stream *stream);
void input_stream_append(struct input_stream *stream, struct str text);
void input_stream_write(struct input_stream *stream, struct str text);

void input_stream_push_insertion_point(struct input_stream *stream);
void input_stream_pop_insertion_point(struct input_stream *stream);

static inline bool input_stream_has_insertion_point(const struct input_stream *stream)
{
    return stream->insertion_points && stream->insertion_points->len;
}

/* What may be read now. Say how much was used by adding to `position`. */
struct str input_stream_readable(const struct input_stream *stream);

struct text_position input_stream_source_position(struct input_stream *stream);
