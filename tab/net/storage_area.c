#include "tab/net/storage_area.h"

#include "base/limits.h"

/* The text follows it in the same block. */
struct item {
    struct str key, value;
    size_t characters;
    unsigned index;
};

struct storage_area {
    GHashTable *by_key;
    GPtrArray *items;
    size_t characters;
};

static guint hash_key(const void *key)
{
    return str_hash(*(const struct str *)key);
}

static gboolean equal_keys(const void *a, const void *b)
{
    return str_equal(*(const struct str *)a, *(const struct str *)b);
}

struct storage_area *storage_area_new(void)
{
    struct storage_area *area = g_new0(struct storage_area, 1);
    area->by_key = g_hash_table_new_full(hash_key, equal_keys, g_free, NULL);
    area->items = g_ptr_array_new();
    return area;
}

void storage_area_free(struct storage_area *area)
{
    if (!area)
        return;
    g_hash_table_destroy(area->by_key);
    g_ptr_array_unref(area->items);
    g_free(area);
}

size_t storage_area_count(const struct storage_area *area)
{
    return area->items->len;
}

struct str storage_area_key(const struct storage_area *area, size_t index)
{
    return index < area->items->len ? ((struct item *)area->items->pdata[index])->key : STR_NULL;
}

struct str storage_area_get(const struct storage_area *area, struct str key)
{
    const struct item *item = g_hash_table_lookup(area->by_key, &key);
    return item ? item->value : STR_NULL;
}

static size_t count_characters(struct str text)
{
    size_t count = 0;
    for (size_t i = 0; i < text.length; i++)
        count += (text.data[i] & 0xC0) != 0x80;
    return count;
}

static void remove_item(struct storage_area *area, struct item *item)
{
    area->characters -= item->characters;
    ((struct item *)area->items->pdata[area->items->len - 1])->index = item->index;
    g_ptr_array_remove_index_fast(area->items, item->index);
    g_hash_table_remove(area->by_key, item);
}

static bool put_item(struct storage_area *area, const struct item *old, struct str key, struct str value)
{
    size_t characters = count_characters(key) + count_characters(value);
    size_t total = area->characters - (old ? old->characters : 0) + characters;
    if (total > STORAGE_QUOTA_MIB * MIB)
        return false;
    struct item *item = g_malloc(sizeof *item + key.length + value.length);
    char *text = (char *)(item + 1);
    memcpy(mempcpy(text, key.data, key.length), value.data, value.length);
    *item = (struct item){
        { text, key.length }, { text + key.length, value.length }, characters, old ? old->index : area->items->len
    };
    if (old)
        area->items->pdata[item->index] = item;
    else
        g_ptr_array_add(area->items, item);
    g_hash_table_add(area->by_key, item);
    area->characters = total;
    return true;
}

bool storage_area_set(struct storage_area *area, struct str key, struct str value)
{
    if (!key.data) {
        g_hash_table_remove_all(area->by_key);
        g_ptr_array_set_size(area->items, 0);
        area->characters = 0;
        return true;
    }
    struct item *old = g_hash_table_lookup(area->by_key, &key);
    if (value.data)
        return put_item(area, old, key, value);
    if (old)
        remove_item(area, old);
    return true;
}

void storage_item_write_json(GString *out, struct str key, struct str value)
{
    if (key.data)
        json_put_str(out, "name", key);
    if (value.data)
        json_put_str(out, "value", value);
}

bool storage_area_set_json(struct storage_area *area, struct json item)
{
    g_autoptr(GString) key = json_as_gstring(json_get(item, "name")), value = json_as_gstring(json_get(item, "value"));
    return storage_area_set(area, key ? str_from_gstring(key) : STR_NULL, value ? str_from_gstring(value) : STR_NULL);
}

void storage_area_write_json(const struct storage_area *area, const char *key, GString *out)
{
    json_open_array(out, key);
    for (unsigned i = 0; i < area->items->len; i++) {
        const struct item *item = area->items->pdata[i];
        json_open_object(out, NULL);
        storage_item_write_json(out, item->key, item->value);
        json_close_object(out);
    }
    json_close_array(out);
}
