#include "tab/web/net/entries.h"

#include "tab/net/decode.h"

void *entries_init(struct form_data *list)
{
    if (list)
        list->entries = g_array_new(false, false, sizeof(struct form_data_entry));
    return list;
}

static GString *scalar_string(struct str text)
{
    GString *string = g_string_sized_new(text.length);
    append_scalar_values(string, text);
    return string;
}

void form_data_append(struct form_data *data, struct str name, struct str value)
{
    g_array_append_val(data->entries, ((struct form_data_entry){ scalar_string(name), scalar_string(value) }));
}

void form_data_append_file(struct form_data *data, struct str name, struct blob *file)
{
    g_array_append_val(data->entries, ((struct form_data_entry){ scalar_string(name), NULL, js_ref(file) }));
}

void entries_parse_query(struct form_data *list, struct str query)
{
    g_autoptr(GString) name = g_string_new(NULL), value = g_string_new(NULL);
    while (url_form_next(&query, name, value)) {
        g_autoptr(GBytes) name_text = decode_all(str_from_gstring(name), encoding_utf8, DECODER_BOM_KEEP);
        g_autoptr(GBytes) value_text = decode_all(str_from_gstring(value), encoding_utf8, DECODER_BOM_KEEP);
        form_data_append(list, str_from_bytes(name_text), str_from_bytes(value_text));
    }
}

static void free_entry(JSRuntime *runtime, struct form_data_entry entry)
{
    g_string_free(entry.name, true);
    if (entry.value)
        g_string_free(entry.value, true);
    js_unref(runtime, entry.file);
}

void entries_clear(JSRuntime *runtime, struct form_data *list)
{
    for (unsigned i = 0; i < list->entries->len; i++)
        free_entry(runtime, *entry_at(list, i));
    g_array_set_size(list->entries, 0);
}

void entries_mark(JSRuntime *runtime, void *self, JS_MarkFunc *mark)
{
    const struct form_data *list = self;
    for (unsigned i = 0; list->entries && i < list->entries->len; i++)
        js_mark(runtime, entry_at(list, i)->file, mark);
}

void entries_finalize(JSRuntime *runtime, void *self)
{
    entries_clear(runtime, self);
    g_array_unref(((struct form_data *)self)->entries);
}

/* A STR_NULL value matches any. */
static bool matches(const struct form_data_entry *entry, struct str name, struct str value)
{
    return str_equal(str_from_gstring(entry->name), name) &&
           (!value.data || str_equal(str_from_gstring(entry->value), value));
}

/* The length of the list if there is none. */
static unsigned find(const struct form_data *list, unsigned from, struct str name, struct str value)
{
    while (from < list->entries->len && !matches(entry_at(list, from), name, value))
        from++;
    return from;
}

static void remove_from(JSRuntime *runtime, struct form_data *list, unsigned from, struct str name, struct str value)
{
    g_autoptr(GArray) removed = g_array_new(false, false, sizeof(struct form_data_entry));
    unsigned kept = from;
    for (unsigned i = from; i < list->entries->len; i++) {
        if (matches(entry_at(list, i), name, value))
            g_array_append_val(removed, *entry_at(list, i));
        else
            *entry_at(list, kept++) = *entry_at(list, i);
    }
    g_array_set_size(list->entries, kept);
    entries_clear(runtime, &(struct form_data){ .entries = removed });
}

void entries_replace_namesakes(JSRuntime *runtime, struct form_data *list)
{
    struct form_data_entry *last = entry_at(list, list->entries->len - 1), added = *last;
    unsigned first = find(list, 0, str_from_gstring(added.name), STR_NULL);
    *last = *entry_at(list, first);
    *entry_at(list, first) = added;
    remove_from(runtime, list, first + 1, str_from_gstring(added.name), STR_NULL);
}

static JSValue value_of(JSContext *ctx, const struct form_data_entry *entry)
{
    return entry->file ? js_wrap(ctx, entry->file) : js_from_str(ctx, str_from_gstring(entry->value));
}

/* URLSearchParams may also name a value. */
static struct str value_argument(const struct js_call *call)
{
    return call->member->args[1] ? call->args[1].text : STR_NULL;
}

JSValue entries_get(struct js_call *call)
{
    const struct form_data *list = call->self;
    unsigned index = find(list, 0, call->args[0].text, STR_NULL);
    return index < list->entries->len ? value_of(call->ctx, entry_at(list, index)) : JS_NULL;
}

JSValue entries_get_all(struct js_call *call)
{
    const struct form_data *list = call->self;
    JSValue values = JS_NewArray(call->ctx);
    for (unsigned i = 0; (i = find(list, i, call->args[0].text, STR_NULL)) < list->entries->len; i++)
        js_push(call->ctx, values, value_of(call->ctx, entry_at(list, i)));
    return values;
}

JSValue entries_has(struct js_call *call)
{
    const struct form_data *list = call->self;
    return JS_NewBool(call->ctx, find(list, 0, call->args[0].text, value_argument(call)) < list->entries->len);
}

JSValue entries_delete(struct js_call *call)
{
    remove_from(JS_GetRuntime(call->ctx), call->self, 0, call->args[0].text, value_argument(call));
    return JS_UNDEFINED;
}

bool entries_pair_at(struct js_call *call, uint32_t index, JSValue pair[2])
{
    const struct form_data *list = call->self;
    if (index >= list->entries->len)
        return false;
    pair[0] = js_from_str(call->ctx, str_from_gstring(entry_at(list, index)->name));
    pair[1] = value_of(call->ctx, entry_at(list, index));
    return true;
}
