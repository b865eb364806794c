/* browser/context/state.h: what the files of browser/context share. */
#pragma once

#include "browser/context/context.h"
#include "tab/net/cookies.h"

struct context {
    unsigned references;
    GQueue members;
    GString *settings; /* the members of "Context.settings" */
    GBytes *certificates;
    bool forbids_local_files;
    struct recording *recording;
    struct cookie_jar *cookies;
    GHashTable *storage; /* each origin's storage_area */
    struct http_cache *cache;
};

struct context_member {
    struct context *context;
    struct ipc_channel *channel;
    GList link;
    GPtrArray *grants;
    unsigned write_count;        /* of cookies and storage items: see net_tell_write() */
    GHashTable *storage_origins; /* those that the tab has a copy of */
};

typedef void member_handler(struct context_member *member, const struct ipc_message *message);

/* context.c. `origin`, if not NULL, leaves out the tabs without a copy of its storage. */
void context_broadcast(struct context *context, const struct context_member *except, const char *origin,
                       const char *method, const GString *members);
struct storage_area *context_storage(struct context *context, const char *origin);

/* settings.c */
bool context_apply_options(struct context *context, const struct context_options *options, GError **error);

/* files.c */
void files_grant(struct context_member *member, const struct url *url, const char *root);
member_handler files_read;

/* responses.c */
struct http_cache *http_cache_new(void);
void http_cache_free(struct http_cache *cache);
void http_cache_clear(struct http_cache *cache);
void http_cache_introduce(struct context_member *member);
void recording_forget(struct recording *recording, struct context_member *member);
member_handler http_cache_read, http_cache_write, recording_read, recording_write;
