/* tab/net/storage_area.h: one origin's localStorage or sessionStorage, in a tab or in the browser process.
 * One thread at a time. */
#pragma once

#include "ipc/json.h"

enum { STORAGE_QUOTA_MIB = 5 }; /* of characters */

struct storage_area *storage_area_new(void);
void storage_area_free(struct storage_area *area); /* accepts NULL */

size_t storage_area_count(const struct storage_area *area);
struct str storage_area_key(const struct storage_area *area, size_t index); /* these two give STR_NULL if absent */
struct str storage_area_get(const struct storage_area *area, struct str key);

/* A STR_NULL value removes the item, and a STR_NULL key all of them. False if the quota would be passed. */
bool storage_area_set(struct storage_area *area, struct str key, struct str value);

/* An item is { name, value }, as in Playwright's storage state; what is absent is STR_NULL. */
void storage_item_write_json(GString *out, struct str key, struct str value);
bool storage_area_set_json(struct storage_area *area, struct json item);
void storage_area_write_json(const struct storage_area *area, const char *key, GString *out); /* an array */
