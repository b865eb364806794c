/* https://w3c.github.io/webcrypto/: random values and digests. Missing: keys, and all that uses them. */
#include "tab/net/digest.h"
#include "tab/web/net/private.h"

enum { MAX_RANDOM_BYTES = 65536 };

char *random_uuid(struct js_scope *scope)
{
    uint16_t parts[8];
    random_bytes(scope, parts, sizeof parts);
    return g_strdup_printf("%04x%04x-%04x-4%03x-%04x-%04x%04x%04x", parts[0], parts[1], parts[2], parts[3] >> 4,
                           parts[4] >> 2 | 0x8000, parts[5], parts[6], parts[7]);
}

static JSValue crypto_get_random_values(struct js_call *call)
{
    JSContext *ctx = call->ctx;
    int type = JS_GetTypedArrayType(call->args[0].value);
    struct str bytes;
    if (!js_peek_bytes(ctx, call->args[0].value, &bytes) || JS_IsArrayBuffer(call->args[0].value))
        return JS_ThrowTypeError(ctx, "Crypto.getRandomValues: the argument is not a typed array");
    if (type < 0 || type > JS_TYPED_ARRAY_BIG_UINT64)
        return js_throw_dom(ctx, DOM_TYPE_MISMATCH_ERROR, "The array is not of integers.");
    if (bytes.length > MAX_RANDOM_BYTES)
        return js_throw_dom(ctx, DOM_QUOTA_EXCEEDED_ERROR, "The array is longer than %d bytes.", MAX_RANDOM_BYTES);
    random_bytes(call->scope, (char *)bytes.data, bytes.length);
    return JS_DupValue(ctx, call->args[0].value);
}

static JSValue crypto_random_uuid(struct js_call *call)
{
    return js_take_text(call->ctx, random_uuid(call->scope));
}

static JSValue subtle_digest(struct js_call *call)
{
    static const struct {
        const char *name;
        GChecksumType type;
    } algorithms[] = { { "SHA-1", G_CHECKSUM_SHA1 },
                       { "SHA-256", G_CHECKSUM_SHA256 },
                       { "SHA-384", G_CHECKSUM_SHA384 },
                       { "SHA-512", G_CHECKSUM_SHA512 } };
    JSContext *ctx = call->ctx;
    JSValueConst algorithm = call->args[0].value;
    g_auto(js_local)
        named = { ctx, JS_IsObject(algorithm) ? js_dict_get(ctx, algorithm, "name") : JS_DupValue(ctx, algorithm) };
    g_auto(js_text) name = JS_IsException(named.value) ? (js_text){ 0 } : js_to_text(ctx, named.value);
    struct str input;
    if (!name.text.data)
        return JS_EXCEPTION;
    if (!js_peek_bytes(ctx, call->args[1].value, &input))
        return JS_ThrowTypeError(ctx, "SubtleCrypto.digest: the data is not an ArrayBuffer or a view of one");
    for (size_t i = 0; i < G_N_ELEMENTS(algorithms); i++) {
        if (!str_is_nocase(name.text, algorithms[i].name))
            continue;
        g_autoptr(GBytes) digest = digest_bytes(algorithms[i].type, input);
        struct body *body = body_new_complete(ctx, digest);
        g_auto(js_local) owner = { ctx, js_return(ctx, body) };
        return body_read(ctx, body, BODY_ARRAY_BUFFER, NULL);
    }
    return js_throw_dom(ctx, DOM_NOT_SUPPORTED_ERROR, "The algorithm '%s' is not supported.", name.text.data);
}

static JSValue new_instance(struct js_call *call)
{
    return js_return(call->ctx, js_object_new(call->ctx, call->member->type));
}

static const struct js_member subtle_members[] = {
    { "digest", .call = subtle_digest, .args = "vv", .flags = JS_PROMISED },
    { 0 },
};

const struct js_interface subtle_crypto_interface = { "SubtleCrypto", .members = subtle_members,
                                                      .size = sizeof(struct js_object) };

static const struct js_member crypto_members[] = {
    { "subtle", .get = new_instance, .type = &subtle_crypto_interface, .flags = JS_CACHED },
    { "getRandomValues", .call = crypto_get_random_values, .args = "v" },
    { "randomUUID", .call = crypto_random_uuid },
    { 0 },
};

const struct js_interface crypto_interface = { "Crypto", .members = crypto_members, .size = sizeof(struct js_object) };

const struct js_member crypto_global_members[] = {
    { "crypto", .get = new_instance, .type = &crypto_interface, .flags = JS_CACHED },
    { 0 },
};
