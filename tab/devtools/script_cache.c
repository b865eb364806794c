#include "tab/devtools/script_cache.h"

#include "base/str.h"

enum { MIN_SOURCE_BYTES = 512, MAX_SOURCE_BYTES = 1 << 20, MAX_ENTRIES = 32, MAX_BYTES = 8 << 20 };

/* A script is only noted the first time, so one that never comes again costs no memory. */
struct entry {
    uint32_t hash;
    size_t length;
    char *source;
    GBytes *bytecode;
};

static void drop_oldest(struct script_cache *cache)
{
    struct entry *entry = g_queue_pop_tail(&cache->entries);
    if (entry->bytecode) {
        cache->bytes -= entry->length + g_bytes_get_size(entry->bytecode);
        g_bytes_unref(entry->bytecode);
    }
    g_free(entry->source);
    g_free(entry);
}

void script_cache_fini(struct script_cache *cache)
{
    while (cache->entries.length)
        drop_oldest(cache);
}

static struct entry *take_entry(struct script_cache *cache, const GString *source, uint32_t hash)
{
    for (GList *link = cache->entries.head; link; link = link->next) {
        struct entry *entry = link->data;
        if (entry->hash == hash && entry->length == source->len &&
            (!entry->source || memcmp(entry->source, source->str, source->len) == 0)) {
            g_queue_delete_link(&cache->entries, link);
            return entry;
        }
    }
    return NULL;
}

static JSValue compile(JSContext *ctx, const GString *source, const char *url)
{
    return JS_Eval(ctx, source->str, source->len, url, JS_EVAL_TYPE_GLOBAL | JS_EVAL_FLAG_COMPILE_ONLY);
}

static JSValue compile_and_keep(struct script_cache *cache, struct entry *entry, JSContext *ctx, const GString *source,
                                const char *url)
{
    JSValue script = compile(ctx, source, url);
    size_t size;
    uint8_t *bytecode = JS_IsException(script) ? NULL : JS_WriteObject(ctx, &size, script, JS_WRITE_OBJ_BYTECODE);
    if (bytecode) {
        entry->source = g_memdup2(source->str, source->len);
        entry->bytecode = g_bytes_new(bytecode, size);
        cache->bytes += source->len + size;
        js_free(ctx, bytecode);
    }
    return script;
}

JSValue script_cache_compile(struct script_cache *cache, JSContext *ctx, const GString *source, const char *url)
{
    if (source->len < MIN_SOURCE_BYTES || source->len > MAX_SOURCE_BYTES)
        return compile(ctx, source, url);
    uint32_t hash = str_hash(str_from_gstring(source));
    struct entry *entry = take_entry(cache, source, hash);
    JSValue script;
    if (!entry) {
        entry = g_memdup2(&(struct entry){ hash, source->len }, sizeof *entry);
        script = compile(ctx, source, url);
    } else if (!entry->bytecode) {
        script = compile_and_keep(cache, entry, ctx, source, url);
    } else {
        struct str bytecode = str_from_bytes(entry->bytecode);
        script = JS_ReadObject(ctx, (const uint8_t *)bytecode.data, bytecode.length, JS_READ_OBJ_BYTECODE);
    }
    g_queue_push_head(&cache->entries, entry);
    while (cache->entries.length > MAX_ENTRIES || cache->bytes > MAX_BYTES)
        drop_oldest(cache);
    return script;
}
