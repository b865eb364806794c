/* tests/fuzz/fuzz.h: what the libFuzzer targets share. No target opens a connection or reads a file of the input's. */
#pragma once

#include "base/str.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Decoders hand the parsers valid UTF-8, which may hold NULs. */
static inline GString *fuzz_text(const uint8_t *data, size_t size)
{
    GString *text = g_string_sized_new(size);
    for (const char *at = (const char *)data, *end = at + size, *stop; at < end; at = stop + (stop < end)) {
        g_utf8_validate_len(at, (size_t)(end - at), &stop);
        g_string_append_len(text, at, stop - at);
        if (stop < end)
            g_string_append_unichar(text, *stop ? 0xfffd : 0);
    }
    return text;
}

/* With no terminator and no slack, so that a read past the end is seen. */
static inline GBytes *fuzz_exact_text(const uint8_t *data, size_t size)
{
    g_autoptr(GString) text = fuzz_text(data, size);
    return text->len ? g_bytes_new(text->str, text->len) : g_bytes_new_static("", 0);
}

static inline struct str fuzz_str(GBytes *bytes)
{
    return (struct str){ g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes) };
}
