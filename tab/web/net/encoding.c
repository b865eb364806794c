/* TextEncoder and TextDecoder (https://encoding.spec.whatwg.org/#api), and zlib for the compression streams. */
#include "tab/net/decode.h"
#include "tab/web/net/private.h"

#define ZLIB_CONST
#include <zlib.h>

static JSValue new_bytes(JSContext *ctx, struct str bytes)
{
    return JS_NewUint8ArrayCopy(ctx, (const uint8_t *)(bytes.data ? bytes.data : ""), bytes.length);
}

static JSValue encoder_get_encoding(struct js_call *call)
{
    return js_from_text(call->ctx, "utf-8");
}

static JSValue encoder_encode(struct js_call *call)
{
    return new_bytes(call->ctx, call->args[0].text);
}

static JSValue encoder_encode_into(struct js_call *call)
{
    JSContext *ctx = call->ctx;
    struct str text = call->args[0].text, room;
    if (JS_GetTypedArrayType(call->args[1].value) != JS_TYPED_ARRAY_UINT8 ||
        !js_peek_bytes(ctx, call->args[1].value, &room))
        return JS_ThrowTypeError(ctx, "TextEncoder.encodeInto: the destination is not a Uint8Array");
    size_t written = 0, read = 0;
    for (size_t size;
         written < text.length && written + (size = (guchar)g_utf8_skip[(guchar)text.data[written]]) <= room.length;
         written += size)
        read += size == 4 ? 2 : 1;
    if (written)
        memcpy((char *)room.data, text.data, written);
    JSValue result = JS_NewObject(ctx);
    js_put(ctx, result, "read", JS_NewInt64(ctx, (int64_t)read));
    js_put(ctx, result, "written", JS_NewInt64(ctx, (int64_t)written));
    return result;
}

static const struct js_member encoder_members[] = {
    { "encoding", .get = encoder_get_encoding },
    { "encode", .call = encoder_encode, .args = "|u" },
    { "encodeInto", .call = encoder_encode_into, .args = "uv" },
    { 0 },
};

const struct js_interface text_encoder_interface = {
    "TextEncoder",
    .members = encoder_members,
    .size = sizeof(struct js_object),
    .construct = construct_plain,
};

struct text_decoder {
    struct js_object object;
    const struct encoding *encoding;
    bool is_fatal, ignores_bom;
    struct decoder *decoder; /* in the middle of a stream */
};

static JSValue decoder_construct(struct js_call *call)
{
    JSContext *ctx = call->ctx;
    struct str label = call->args[0].text;
    const struct encoding *encoding = label.data ? encoding_for_label(label) : encoding_utf8;
    if (!encoding || encoding == encoding_replacement)
        return JS_ThrowRangeError(ctx, "new TextDecoder: the encoding '%s' is not supported", label.data);
    struct text_decoder *self = js_construct(call);
    if (!self)
        return JS_EXCEPTION;
    self->encoding = encoding;
    return return_if(ctx, self,
                     js_dict_bool(ctx, call->args[1].value, "fatal", &self->is_fatal) &&
                         js_dict_bool(ctx, call->args[1].value, "ignoreBOM", &self->ignores_bom));
}

static JSValue decoder_get_encoding(struct js_call *call)
{
    return js_take_text(call->ctx, g_ascii_strdown(encoding_name(((struct text_decoder *)call->self)->encoding), -1));
}

static JSValue decoder_decode(struct js_call *call)
{
    JSContext *ctx = call->ctx;
    struct text_decoder *self = call->self;
    struct str bytes = STR("");
    bool goes_on = false;
    if (!js_dict_bool(ctx, call->args[1].value, "stream", &goes_on))
        return JS_EXCEPTION;
    if (!JS_IsUndefined(call->args[0].value) && !js_peek_bytes(ctx, call->args[0].value, &bytes))
        return JS_ThrowTypeError(ctx, "TextDecoder.decode: the input is not an ArrayBuffer or a view of one");
    if (!self->decoder)
        self->decoder = decoder_new(self->encoding, self->ignores_bom ? DECODER_BOM_KEEP : DECODER_BOM_DROP);
    g_autoptr(GString) text = g_string_sized_new(bytes.length);
    bool is_refused = !decoder_write(self->decoder, bytes, !goes_on, text) && self->is_fatal;
    if (!goes_on || is_refused)
        g_clear_pointer(&self->decoder, decoder_free);
    return is_refused ? JS_ThrowTypeError(ctx, "The encoded data is not valid %s.", encoding_name(self->encoding))
                      : js_from_str(ctx, str_from_gstring(text));
}

static void decoder_finalize(JSRuntime *runtime, void *self)
{
    decoder_free(((struct text_decoder *)self)->decoder);
}

static const struct js_member decoder_members[] = {
    { "encoding", .get = decoder_get_encoding },
    FIELD("fatal", bool, struct text_decoder, is_fatal),
    FIELD("ignoreBOM", bool, struct text_decoder, ignores_bom),
    { "decode", .call = decoder_decode, .args = "|vD" },
    { 0 },
};

const struct js_interface text_decoder_interface = {
    "TextDecoder",
    .members = decoder_members,
    .size = sizeof(struct text_decoder),
    .construct = decoder_construct,
    .construct_args = "|sD",
    .finalize = decoder_finalize,
};

struct codec {
    struct js_object object;
    z_stream stream;
    bool compresses, has_ended;
};

static JSValue codec_construct(struct js_call *call)
{
    static const char *const formats[] = { "deflate", "deflate-raw", "gzip", NULL };
    static const int window_bits[] = { MAX_WBITS, -MAX_WBITS, MAX_WBITS + 16 };
    enum { MEMORY_LEVEL = 8 };
    int format = js_to_enum(call->ctx, call->args[0].value, formats);
    struct codec *codec = format < 0 ? NULL : js_construct(call);
    if (!codec)
        return JS_EXCEPTION;
    codec->compresses = call->args[1].boolean;
    if (codec->compresses)
        deflateInit2(&codec->stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, window_bits[format], MEMORY_LEVEL,
                     Z_DEFAULT_STRATEGY);
    else
        inflateInit2(&codec->stream, window_bits[format]);
    return js_return(call->ctx, codec);
}

static JSValue codec_write(struct js_call *call)
{
    struct codec *codec = call->self;
    z_stream *stream = &codec->stream;
    bool is_last = call->magic;
    struct str input = STR("");
    if (!is_last && !js_peek_bytes(call->ctx, call->args[0].value, &input))
        return JS_ThrowTypeError(call->ctx, "a chunk must be an ArrayBuffer or a view of one");
    stream->next_in = (const Bytef *)input.data;
    stream->avail_in = (uInt)input.length;
    g_autoptr(GString) output = g_string_new(NULL);
    int status = Z_OK;
    for (Bytef block[16384]; status == Z_OK && !codec->has_ended; codec->has_ended = status == Z_STREAM_END) {
        stream->next_out = block;
        stream->avail_out = sizeof block;
        status = codec->compresses ? deflate(stream, is_last ? Z_FINISH : Z_NO_FLUSH) : inflate(stream, Z_NO_FLUSH);
        g_string_append_len(output, (const char *)block, stream->next_out - block);
    }
    if (stream->avail_in || (!codec->has_ended && (is_last || status != Z_BUF_ERROR)))
        return JS_ThrowTypeError(call->ctx, "the compressed data is not valid: %s",
                                 stream->msg ? stream->msg : "wrong length");
    return new_bytes(call->ctx, str_from_gstring(output));
}

static void codec_finalize(JSRuntime *runtime, void *self)
{
    struct codec *codec = self;
    (codec->compresses ? deflateEnd : inflateEnd)(&codec->stream);
}

static const struct js_member codec_members[] = {
    { "write", .call = codec_write, .args = "v" },
    { "end", .call = codec_write, .magic = true },
    { 0 },
};

const struct js_interface codec_interface = {
    "ZlibCodec",
    .members = codec_members,
    .size = sizeof(struct codec),
    .construct = codec_construct,
    .construct_args = "vb",
    .finalize = codec_finalize,
    .flags = JS_HIDDEN,
};
