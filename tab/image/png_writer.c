/* https://www.w3.org/TR/png-3/ and, for the blocks, https://www.rfc-editor.org/rfc/rfc1951 */
#include "tab/image/png_writer.h"

#include <zlib.h>

enum {
    END_OF_BLOCK = 256,
    SYMBOL_COUNT = 286,
    SYMBOL_BITS = 9, /* a token is a symbol, and above it the extra bits of a length */
    MAX_CODE_BITS = 15,
    MAX_MATCH = 258,
    BLOCK_TOKENS = 1 << 15,
    ADLER_MODULUS = 65521,
    FILTER_UP = 2,
};

struct png_writer {
    GString *file;
    size_t chunk_start;
    int width, channels;
    uint32_t *above;
    uint64_t adler_low, adler_high;
    uint16_t *tokens;
    size_t token_count;
    uint64_t bits;
    unsigned bit_count;
};

struct code {
    uint16_t bits;
    uint8_t length;
};

static void put_uint32(GString *file, uint32_t value)
{
    value = GUINT32_TO_BE(value);
    g_string_append_len(file, (const char *)&value, sizeof value);
}

static void begin_chunk(struct png_writer *writer, const char *type)
{
    put_uint32(writer->file, 0);
    writer->chunk_start = writer->file->len;
    g_string_append(writer->file, type);
}

static void end_chunk(struct png_writer *writer)
{
    char *start = writer->file->str + writer->chunk_start;
    size_t length = writer->file->len - writer->chunk_start;
    memcpy(start - 4, &(uint32_t){ GUINT32_TO_BE(length - 4) }, 4);
    put_uint32(writer->file, crc32_z(0, (const Bytef *)start, length));
}

struct png_writer *png_writer_new(int width, int height, bool has_alpha)
{
    struct png_writer *writer = g_new(struct png_writer, 1);
    *writer = (struct png_writer){
        .file = g_string_new("\x89PNG\r\n\x1a\n"),
        .width = width,
        .channels = has_alpha ? 4 : 3,
        .above = g_new0(uint32_t, width),
        .adler_low = 1,
        .tokens = g_new(uint16_t, BLOCK_TOKENS + (size_t)width * 4 + 2),
    };
    begin_chunk(writer, "IHDR");
    put_uint32(writer->file, width);
    put_uint32(writer->file, height);
    g_string_append_len(writer->file, has_alpha ? "\x08\x06\0\0\0" : "\x08\x02\0\0\0", 5);
    end_chunk(writer);
    begin_chunk(writer, "IDAT");
    g_string_append(writer->file, "\x78\x01");
    return writer;
}

/* Gives each symbol the whole bits that its share calls for, then shortens codes until none is left unused. */
static void choose_lengths(const uint32_t *counts, size_t total, struct code *codes)
{
    /* Counting every symbol as a little commoner bounds the lengths and leaves room for all. */
    size_t bonus = (total >> (MAX_CODE_BITS - 1)) + 1;
    total += bonus * SYMBOL_COUNT;
    int unused = 1 << MAX_CODE_BITS;
    for (int i = 0; i < SYMBOL_COUNT; i++) {
        codes[i].length = 1;
        while ((counts[i] + bonus) << codes[i].length < total)
            codes[i].length++;
        unused -= 1 << (MAX_CODE_BITS - codes[i].length);
    }
    while (unused > 0) {
        int best = -1;
        for (int i = 0; i < SYMBOL_COUNT; i++) {
            bool fits = codes[i].length > 1 && 1 << (MAX_CODE_BITS - codes[i].length) <= unused;
            if (fits && (best < 0 || (size_t)counts[i] << codes[i].length > (size_t)counts[best] << codes[best].length))
                best = i;
        }
        unused -= 1 << (MAX_CODE_BITS - codes[best].length--);
    }
}

static unsigned reversed(unsigned bits, unsigned length)
{
    unsigned result = 0;
    for (; length > 0; length--, bits >>= 1)
        result = result << 1 | (bits & 1);
    return result;
}

static void assign_codes(struct code *codes)
{
    for (unsigned length = 1, next = 0; length <= MAX_CODE_BITS; length++, next <<= 1) {
        for (int i = 0; i < SYMBOL_COUNT; i++) {
            if (codes[i].length == length)
                codes[i].bits = reversed(next++, length);
        }
    }
}

struct bit_stream {
    char *out; /* with eight bytes to spare */
    uint64_t bits;
    unsigned count;
};

static inline void put_bits(struct bit_stream *stream, uint32_t bits, unsigned count)
{
    stream->bits |= (uint64_t)bits << stream->count;
    stream->count += count;
    memcpy(stream->out, &(uint64_t){ GUINT64_TO_LE(stream->bits) }, 8);
    stream->out += stream->count / 8;
    stream->bits >>= stream->count & ~7U;
    stream->count &= 7;
}

/* Code lengths are sent as plain four-bit numbers, and the only distance is one pixel. */
static void put_block_header(struct bit_stream *stream, const struct code *codes, int channels, bool is_last)
{
    enum { DYNAMIC = 2, LENGTH_CODES = 19, REPEAT_CODES = 3 };
    put_bits(stream, is_last | DYNAMIC << 1, 3);
    put_bits(stream, SYMBOL_COUNT - 257, 5);
    put_bits(stream, channels - 1, 5);
    put_bits(stream, LENGTH_CODES - 4, 4);
    for (int i = 0; i < LENGTH_CODES; i++)
        put_bits(stream, i < REPEAT_CODES ? 0 : 4, 3);
    for (int i = 0; i < SYMBOL_COUNT; i++)
        put_bits(stream, reversed(codes[i].length, 4), 4);
    for (int distance = 1; distance <= channels; distance++)
        put_bits(stream, reversed(distance == channels, 4), 4);
}

static void flush_block(struct png_writer *writer, bool is_last)
{
    writer->tokens[writer->token_count++] = END_OF_BLOCK;
    uint32_t counts[SYMBOL_COUNT] = { 0 };
    for (size_t i = 0; i < writer->token_count; i++)
        counts[writer->tokens[i] % (1 << SYMBOL_BITS)]++;
    struct code codes[SYMBOL_COUNT];
    choose_lengths(counts, writer->token_count, codes);
    assign_codes(codes);

    size_t start = writer->file->len;
    g_string_set_size(writer->file, start + writer->token_count * 3 + SYMBOL_COUNT);
    struct bit_stream stream = { writer->file->str + start, writer->bits, writer->bit_count };
    put_block_header(&stream, codes, writer->channels, is_last);
    for (size_t i = 0; i < writer->token_count; i++) {
        unsigned symbol = writer->tokens[i] % (1 << SYMBOL_BITS), extra = writer->tokens[i] >> SYMBOL_BITS;
        unsigned length = codes[symbol].length;
        if (symbol > END_OF_BLOCK) /* the extra bits, and the distance's one */
            length += (symbol < 265 || symbol == 285 ? 0 : (symbol - 261) / 4) + 1;
        put_bits(&stream, codes[symbol].bits | extra << codes[symbol].length, length);
    }
    if (is_last)
        put_bits(&stream, 0, 7);
    g_string_truncate(writer->file, stream.out - writer->file->str);
    writer->bits = stream.bits;
    writer->bit_count = stream.count;
    writer->token_count = 0;
}

static uint16_t match_token(unsigned length)
{
    if (length == MAX_MATCH)
        return SYMBOL_COUNT - 1;
    unsigned beyond = length - 3, extra_bits = beyond < 8 ? 0 : g_bit_storage(beyond) - 3;
    return (257 + extra_bits * 4 + (beyond >> extra_bits)) | beyond % (1 << extra_bits) << SYMBOL_BITS;
}

static inline void add_run(struct png_writer *writer, uint32_t pixel, size_t count)
{
    const uint8_t bytes[] = { pixel >> 16, pixel >> 8, pixel, pixel >> 24 };
    size_t channels = writer->channels, sum = 0, weighted = 0;
    uint16_t *token = writer->tokens + writer->token_count;
    for (size_t i = 0; i < channels; i++) {
        *token++ = bytes[i];
        sum += bytes[i];
        weighted += sum;
    }
    /* The checksum of `count` equal pixels, in closed form. */
    writer->adler_high +=
        count * (channels * writer->adler_low + weighted) + channels * sum * (count * (count - 1) / 2);
    writer->adler_low += count * sum;

    size_t longest = channels == 3 ? MAX_MATCH : 256;
    for (size_t left = (count - 1) * channels; left > 0; left -= MIN(left, longest))
        *token++ = match_token(MIN(left, longest));
    writer->token_count = token - writer->tokens;
}

/* Each byte of `a` minus that of `b`, without borrowing. */
static inline uint32_t subtract_bytes(uint32_t a, uint32_t b)
{
    const uint32_t top = 0x80808080U;
    return ((a | top) - (b & ~top)) ^ ((a ^ ~b) & top);
}

void png_writer_add_row(struct png_writer *writer, const uint32_t *pixels)
{
    enum { STRIDE = 8 };
    const uint32_t *above = writer->above;
    size_t width = writer->width;
    writer->tokens[writer->token_count++] = FILTER_UP;
    writer->adler_low += FILTER_UP;
    writer->adler_high += writer->adler_low;
    for (size_t x = 0; x < width;) {
        uint32_t difference = subtract_bytes(pixels[x], above[x]);
        size_t start = x++;
        while (difference == 0 && x + STRIDE <= width && memcmp(pixels + x, above + x, STRIDE * sizeof *pixels) == 0)
            x += STRIDE;
        while (x < width && subtract_bytes(pixels[x], above[x]) == difference)
            x++;
        add_run(writer, difference, x - start);
    }
    writer->adler_low %= ADLER_MODULUS;
    writer->adler_high %= ADLER_MODULUS;
    memcpy(writer->above, pixels, width * sizeof *pixels);
    if (writer->token_count >= BLOCK_TOKENS)
        flush_block(writer, false);
}

GBytes *png_writer_finish(struct png_writer *writer)
{
    flush_block(writer, true);
    put_uint32(writer->file, writer->adler_high << 16 | writer->adler_low);
    end_chunk(writer);
    begin_chunk(writer, "IEND");
    end_chunk(writer);
    GBytes *file = g_string_free_to_bytes(writer->file);
    g_free(writer->above);
    g_free(writer->tokens);
    g_free(writer);
    return file;
}
