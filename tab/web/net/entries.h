/* tab/web/net/entries.h: the ordered list of names and values that URLSearchParams and FormData both are. */
#pragma once

#include "tab/web/net/form_data.h"

/* Both interfaces' objects are, or start with, a struct form_data. These are their shared members. */
js_function entries_get, entries_get_all, entries_has, entries_delete;
bool entries_pair_at(struct js_call *call, uint32_t index, JSValue pair[2]);
void entries_mark(JSRuntime *runtime, void *self, JS_MarkFunc *mark);
void entries_finalize(JSRuntime *runtime, void *self);

void *entries_init(struct form_data *list); /* accepts NULL; gives `list` */
void entries_clear(JSRuntime *runtime, struct form_data *list);
/* After an append: the new entry takes the place of the first of its name, and the others go. */
void entries_replace_namesakes(JSRuntime *runtime, struct form_data *list);
void entries_parse_query(struct form_data *list, struct str query);

static inline struct form_data_entry *entry_at(const struct form_data *list, unsigned index)
{
    return &g_array_index(list->entries, struct form_data_entry, index);
}
