/* tab/net/site_data.h: what script keeps in a tab's network state: cookies, object URLs and web storage. */
#pragma once

#include "tab/net/net.h"
#include "tab/net/storage_area.h"

/* Any thread. NULL without any cookie. */
char *net_script_cookies(struct net *net, const struct fetch_client *client, const struct url *url);
void net_set_script_cookie(struct net *net, const struct fetch_client *client, const struct url *url, struct str line);

/* Any thread. Only `origin` may fetch the URL. */
void net_add_blob(struct net *net, const char *url, const struct origin *origin, GBytes *bytes, const char *type);
void net_remove_blob(struct net *net, const char *url, const struct origin *origin);

struct blob_entry;
void blob_entry_free(struct blob_entry *entry);

/* The rest is for the `js` thread. */

enum storage_kind { STORAGE_LOCAL, STORAGE_SESSION };

/* `key` is STR_NULL for a clear, and a value is where there was or is no item. */
struct storage_change {
    enum storage_kind kind;
    const char *origin, *url;
    struct str key, old_value, new_value;
};

/* The area lasts as long as `net`. The first use of an origin's localStorage waits for the browser process. */
const struct storage_area *net_storage(struct net *net, enum storage_kind kind, const char *origin);

/* Fills in `old_value` and tells the other watchers and tabs. False if the quota would be passed. */
bool net_change_storage(struct net *net, const struct storage_change *change, const void *source);

/* Hears of the changes that it is not the `source` of. Other tabs' changes arrive only while something watches. */
typedef void storage_watcher(void *data, const struct storage_change *change);
void net_watch_storage(struct net *net, struct loop *loop, const char *origin, storage_watcher *watcher, void *data);
void net_unwatch_storage(struct net *net, void *data);
