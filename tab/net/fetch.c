/* The caller's side of a fetch: groups, preloads, the modelled link, and delivery as tasks. */
#include "tab/loop/policy.h"
#include "tab/net/decode.h"
#include "tab/net/digest.h"
#include "tab/net/state.h"
#include "tab/trace/steps.h"

/* Responses that share a modelled link take turns of this size. */
enum { LINK_TURN_BYTES = 16 * 1024 };

/* What a deterministic clock assumes without --network: a server next door. */
static const struct net_link nearby_link = { .latency_us = 1000, .bytes_per_second = 100e6 };

struct fetch_group {
    struct net *net;
    struct loop *loop;
    struct fetch_client client;
    GQueue fetches;       /* holds a reference to each */
    GHashTable *preloads; /* the unclaimed ones */
    void (*on_timing)(void *data, const struct fetch_timing *timing);
    void *timing_data;
    int64_t link_free_us;
    unsigned loading_count;
    int64_t quiet_since_us[FETCH_MAX_QUIET + 1]; /* when that count last fell to each number */
};

const char *fetch_destination_name(enum fetch_destination destination)
{
    static const char *const names[] = {
        [FETCH_FOR_FETCH] = "Fetch",       [FETCH_FOR_XHR] = "XHR",
        [FETCH_FOR_DOCUMENT] = "Document", [FETCH_FOR_IFRAME] = "Document",
        [FETCH_FOR_SCRIPT] = "Script",     [FETCH_FOR_WORKER] = "Script",
        [FETCH_FOR_STYLE] = "Stylesheet",  [FETCH_FOR_IMAGE] = "Image",
        [FETCH_FOR_FONT] = "Font",         [FETCH_FOR_EVENT_SOURCE] = "EventSource",
        [FETCH_FOR_BEACON] = "Ping",       [FETCH_FOR_OTHER] = "Other",
    };
    return names[destination];
}

void fetch_request_set_crossorigin(struct fetch_request *request, struct str crossorigin)
{
    bool is_anonymous = crossorigin.data && !str_is_nocase(crossorigin, "use-credentials");
    request->mode = crossorigin.data ? FETCH_CORS : FETCH_NO_CORS;
    request->credentials = is_anonymous ? FETCH_CREDENTIALS_SAME_ORIGIN : FETCH_CREDENTIALS_INCLUDE;
}

GBytes *fetch_result_text(const struct fetch_result *result, const struct encoding *fallback)
{
    const struct encoding *declared = result->response ? result->response->encoding : NULL;
    return decode_all(result->body ? str_from_bytes(result->body) : STR(""), declared ? declared : fallback,
                      DECODER_BOM_DECIDES);
}

static struct fetch *fetch_new(struct fetch_group *group, const struct fetch_request *request)
{
    struct fetch *fetch = g_atomic_rc_box_new0(struct fetch);
    struct fetch_client *client = &fetch->client;
    client_copy(client, &group->client);
    const char *initiator = request->initiator_url ? request->initiator_url
                            : client->url          ? client->url->href.data
                                                   : NULL;
    fetch->net = net_ref(group->net);
    fetch->request = (struct net_request){
        .serial = ++group->net->last_serial,
        .start_us = g_get_monotonic_time(),

        .client = client,
        .destination = request->destination,
        .url = url_ref(request->url),
        .method = g_strdup(request->method ? request->method : "GET"),
        .body = request->body ? g_bytes_ref(request->body) : NULL,
        .referrer_policy = request->referrer_policy ? request->referrer_policy : client->referrer_policy,
        .initiator_url = g_strdup(initiator),
        .initiator_line = request->initiator_line,
    };
    headers_append_all(&fetch->own_headers, request->headers);
    fetch->referrer = url_ref(request->referrer ? request->referrer : client->url);
    bool is_navigation = request->destination == FETCH_FOR_DOCUMENT || request->destination == FETCH_FOR_IFRAME;
    fetch->mode = is_navigation ? FETCH_NAVIGATE : request->mode;
    fetch->credentials = request->credentials;
    fetch->redirect = request->redirect;
    /* The cache's contents depend on timing, and on earlier runs. */
    fetch->avoids_cache = loop_is_repeatable(group->loop);
    fetch->cache = request->cache;
    fetch->keepalive = request->keepalive;
    fetch->forces_preflight = request->forces_preflight;
    fetch->first_url = url_ref(request->url);
    return fetch;
}

static void clear_fetch(void *data)
{
    struct fetch *fetch = data;
    struct net_request *request = &fetch->request;
    char *texts[] = { request->method, request->initiator_url, fetch->error.message, fetch->integrity,
                      fetch->preload_key };
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
    url_unref(request->url);
    url_unref(fetch->first_url);
    url_unref(fetch->referrer);
    url_unref(fetch->wire_url);
    g_clear_pointer(&request->body, g_bytes_unref);
    headers_fini(&request->headers);
    headers_fini(&fetch->own_headers);
    headers_fini(&fetch->sent_headers);
    client_fini(&fetch->client);
    response_free(fetch->response);
    string_clear(&fetch->unread);
    net_unref(fetch->net);
}

struct fetch *fetch_ref(struct fetch *fetch)
{
    return g_atomic_rc_box_acquire(fetch);
}

void fetch_unref(struct fetch *fetch)
{
    g_atomic_rc_box_release_full(fetch, clear_fetch);
}

uint64_t fetch_serial(const struct fetch *fetch)
{
    return fetch->request.serial;
}

static void trace_request(struct fetch *fetch)
{
    if (fetch->is_traced || !trace_is_on())
        return;
    fetch->is_traced = true;
    g_autofree char *category = g_ascii_strdown(fetch_destination_name(fetch->request.destination), -1);
    const struct url *url = fetch->first_url;
    g_autofree char *address =
        str_dup(str_slice(url->href, 0, url->kind == URL_DATA ? MIN(url->href.length, 100) : url->href.length));
    trace_record(&(struct trace_event){
        .kind = TRACE_REQUEST,
        .start_us = fetch->start_us,
        .id = fetch->request.serial,
        .url = address,
        .initiator = fetch->request.initiator_url,
        .category = category,
        .text = str_from(fetch->error.message),
        .value = fetch->response && !fetch->error.name ? fetch->response->status : 0,
    });
}

/* An event stream may never end, so nothing waits for it. */
static bool is_endless(const struct fetch *fetch)
{
    return fetch->request.destination == FETCH_FOR_EVENT_SOURCE;
}

static enum loop_hold hold_kind(const struct fetch *fetch)
{
    return is_endless(fetch) ? HOLD_CONNECTION : HOLD_WORK;
}

static void release_hold(struct fetch *fetch)
{
    struct fetch_group *group = fetch->group;
    if (!fetch->has_hold)
        return;
    fetch->has_hold = false;
    if (--group->loading_count <= FETCH_MAX_QUIET)
        group->quiet_since_us[group->loading_count] = clock_now_us(loop_clock(group->loop));
    loop_release(group->loop, hold_kind(fetch));
}

/* The caller is done with it. */
static void let_go(struct fetch *fetch, bool may_go_on)
{
    struct fetch_group *group = fetch->group;
    if (!group)
        return;
    release_hold(fetch);
    if (!fetch->callbacks && fetch->preload_key)
        g_hash_table_remove(group->preloads, fetch->preload_key);
    g_queue_unlink(&group->fetches, &fetch->group_link);
    fetch->group = NULL;
    if (!may_go_on)
        load_fail(fetch, "net::ERR_ABORTED", "the request was cancelled");
    trace_request(fetch);
    if (fetch->step_id)
        trace_step(STEP_FINISHED, "request", NULL, fetch->step_id, 0);
    fetch_unref(fetch);
}

void fetch_cancel(struct fetch *fetch)
{
    if (!fetch)
        return;
    static const struct fetch_callbacks silence = { 0 };
    NET_LOCKED(fetch->net);
    /* What is being recorded goes on to its end, or the next schedule would send it again. */
    if (fetch->net->is_recorded && !fetch->has_ended && !is_endless(fetch))
        fetch->callbacks = &silence;
    else
        let_go(fetch, false);
}

/* Delivery. A fetch has one task out at a time, which takes one step and posts the next. */

enum step { STEP_NONE, STEP_PAY, STEP_RESPONSE, STEP_DATA, STEP_END };

static size_t released_bytes(const struct fetch *fetch)
{
    return fetch->is_paced ? fetch->paid_bytes : fetch->received_bytes;
}

static enum step next_step(const struct fetch *fetch)
{
    bool waits_for_all = fetch->integrity || (loop_is_repeatable(fetch->group->loop) && !is_endless(fetch));
    if (!fetch->has_ended && (waits_for_all || !fetch->response))
        return STEP_NONE;
    if (fetch->is_paced && !fetch->has_paid_latency)
        return STEP_PAY;
    const struct fetch_callbacks *callbacks = fetch->callbacks;
    if (callbacks && callbacks->on_response && fetch->response && !fetch->has_told_response)
        return STEP_RESPONSE;
    if (callbacks && callbacks->on_data && fetch->told_bytes < released_bytes(fetch))
        return STEP_DATA;
    if (released_bytes(fetch) < fetch->received_bytes)
        return STEP_PAY;
    return callbacks && fetch->has_ended ? STEP_END : STEP_NONE;
}

/* Books the link for the next piece, and gives the time at which that has arrived. */
static int64_t pay(struct fetch *fetch)
{
    if (!fetch->has_paid_latency) {
        fetch->has_paid_latency = true;
        int64_t due_us = fetch->start_us + fetch->link.latency_us * (1 + fetch->request.redirect_count);
        return fetch->paid_until_us = fetch->response_us = MAX(fetch->response_us, due_us);
    }
    double wire_share = MIN((double)fetch->request.wire_bytes / (double)fetch->received_bytes, 1);
    size_t bytes = fetch->received_bytes - fetch->paid_bytes;
    double wire_bytes = MIN((double)bytes * wire_share, LINK_TURN_BYTES);
    fetch->paid_bytes += wire_bytes < LINK_TURN_BYTES ? bytes : MIN(bytes, (size_t)(wire_bytes / wire_share));
    if (wire_bytes == 0 || fetch->link.bytes_per_second == 0)
        return fetch->paid_until_us;
    int64_t start_us = MAX(fetch->paid_until_us, fetch->group->link_free_us);
    int64_t duration_us = (int64_t)(wire_bytes / fetch->link.bytes_per_second * G_USEC_PER_SEC);
    return fetch->paid_until_us = fetch->group->link_free_us = start_us + duration_us;
}

static void take_step(void *data);

/* Where people will choose between responses, each says whose it is. */
static const char *label_of(const struct fetch *fetch, enum step step)
{
    enum { MAX_NAME_BYTES = 60 };
    static const char *const labels[] = { [STEP_PAY] = "network link",
                                          [STEP_RESPONSE] = "response",
                                          [STEP_DATA] = "response data",
                                          [STEP_END] = "response end" };
    const struct url *url = fetch->first_url;
    if (!loop_is_repeatable(fetch->group->loop) || !url_is_special(url) || step == STEP_PAY)
        return labels[step];
    g_autofree char *label = g_strdup_printf("%s for %.*s", labels[step], MAX_NAME_BYTES, url->path.data);
    return g_intern_string(label);
}

static struct task new_task(struct fetch *fetch, enum step step)
{
    fetch->is_posted = true;
    return (struct task){ .source = TASK_NETWORK,
                          .label = label_of(fetch, step),
                          .run = take_step,
                          .drop = (GDestroyNotify)fetch_unref,
                          .data = fetch_ref(fetch),
                          .stream = fetch->stream };
}

static void post_next_step(struct fetch *fetch)
{
    enum step step = fetch->group && !fetch->is_posted ? next_step(fetch) : STEP_NONE;
    if (step == STEP_NONE)
        return;
    struct task task = new_task(fetch, step);
    loop_post_remote(fetch->group->loop, &task);
}

void fetch_wake(struct fetch *fetch)
{
    if (fetch->has_ended && !fetch->is_paced && !(fetch->group && loop_is_repeatable(fetch->group->loop)))
        trace_request(fetch);
    if (!fetch->group)
        return;
    /* When a thread happens to finish must not show in a repeatable run. */
    fetch->end_us =
        loop_is_repeatable(fetch->group->loop) ? fetch->start_us : clock_now_us(loop_clock(fetch->group->loop));
    fetch->response_us = fetch->response_us ? fetch->response_us : fetch->end_us;
    if (!fetch->is_synchronous)
        post_next_step(fetch);
    if (!fetch->has_ended)
        return;
    release_hold(fetch);
    if (fetch->is_synchronous) {
        fetch->is_done = true;
        loop_wake(fetch->group->loop);
    }
}

static void check_integrity(struct fetch *fetch)
{
    g_autofree char *integrity = g_steal_pointer(&fetch->integrity);
    struct str body = fetch->unread ? str_from_gstring(fetch->unread) : STR("");
    if (fetch->error.name || (fetch->response->type < FETCH_OPAQUE && integrity_matches(integrity, body)))
        return;
    fetch->error =
        (struct fetch_error){ "net::ERR_FAILED", g_strdup("the body does not match its integrity attribute") };
    g_clear_pointer(&fetch->response, response_free);
    fetch->received_bytes = fetch->paid_bytes = 0;
}

static GBytes *take_bytes(struct fetch *fetch)
{
    size_t length = released_bytes(fetch) - fetch->told_bytes;
    fetch->told_bytes += length;
    if (!fetch->unread)
        return g_bytes_new_static("", 0);
    if (length == fetch->unread->len)
        return g_string_free_to_bytes(g_steal_pointer(&fetch->unread));
    GBytes *bytes = g_bytes_new(fetch->unread->str + fetch->read_offset, length);
    fetch->read_offset += length;
    if (fetch->read_offset == fetch->unread->len)
        g_string_truncate(fetch->unread, fetch->read_offset = 0);
    return bytes;
}

static struct fetch_timing timing_of(const struct fetch *fetch)
{
    const struct fetch_response *response = fetch->error.name ? NULL : fetch->response;
    return (struct fetch_timing){
        .url = fetch->first_url,
        .destination = fetch->request.destination,
        .start_us = fetch->start_us,
        .response_us = fetch->response_us,
        .end_us = MAX(fetch->end_us, fetch->paid_until_us),
        .wire_bytes = fetch->request.wire_bytes,
        .body_bytes = fetch->received_bytes,
        .status = response ? response->status : 0,
        .protocol = response ? response->protocol : "",
        .is_from_cache = response && response->is_from_cache,
        .is_opaque = response && response->type >= FETCH_OPAQUE,
    };
}

/* Called with the lock, which it lets go of around the callback. */
static void tell(struct fetch *fetch, enum step step)
{
    const struct fetch_callbacks *callbacks = fetch->callbacks;
    bool has_bytes = step == STEP_DATA || (step == STEP_END && !callbacks->on_data && !fetch->error.name);
    g_autoptr(GBytes) bytes = has_bytes ? take_bytes(fetch) : NULL;
    struct fetch_timing timing = timing_of(fetch);
    const struct fetch_group *group = fetch->group;
    fetch->has_told_response = true;
    if (step == STEP_END)
        let_go(fetch, true);
    net_unlock(fetch->net);
    if (step == STEP_END && group->on_timing)
        group->on_timing(group->timing_data, &timing);
    if (step == STEP_RESPONSE)
        callbacks->on_response(fetch->data, fetch->response);
    else if (step == STEP_DATA)
        callbacks->on_data(fetch->data, bytes);
    else if (callbacks->on_end)
        callbacks->on_end(fetch->data,
                          &(struct fetch_result){ fetch->error.name ? &fetch->error : NULL, fetch->response, bytes,
                                                  fetch->request.serial, &timing });
    net_lock(fetch->net);
}

/* Steps that script could not tell apart share a task, which leaves `races` fewer orders to try. Reading what fetch()
 * has brought is a task of its own. */
static void tell_in_one_task(struct fetch *fetch, enum step step)
{
    do {
        tell(fetch, step);
        if (!fetch->group || !fetch->has_ended ||
            (step == STEP_RESPONSE && fetch->request.destination != FETCH_FOR_FETCH))
            return;
    } while ((step = next_step(fetch)) >= STEP_DATA);
}

static void take_step(void *data)
{
    struct fetch *fetch = data;
    net_lock(fetch->net);
    fetch->is_posted = false;
    if (fetch->group && fetch->integrity && fetch->has_ended)
        check_integrity(fetch);
    enum step step = fetch->group ? next_step(fetch) : STEP_NONE;
    if (fetch->has_ended &&
        (!fetch->is_paced || (fetch->has_paid_latency && fetch->paid_bytes == fetch->received_bytes)))
        trace_request(fetch);
    if (step == STEP_PAY) {
        int64_t due_us = pay(fetch);
        struct task task = new_task(fetch, step);
        task.due_us = due_us;
        loop_post(fetch->group->loop, &task);
    } else if (step != STEP_NONE) {
        tell_in_one_task(fetch, step);
        post_next_step(fetch);
    }
    net_unlock(fetch->net);
    fetch_unref(fetch);
}

/* Starting. */

static void choose_link(struct fetch *fetch, const struct clock *clock)
{
    fetch->link = fetch->net->link;
    bool is_modelled = fetch->link.latency_us > 0 || fetch->link.bytes_per_second > 0;
    if (!is_modelled && clock_mode(clock) == CLOCK_MODE_DETERMINISTIC) {
        fetch->link = nearby_link;
        is_modelled = true;
    }
    fetch->is_paced = is_modelled && url_is_http(fetch->request.url);
}

static void begin(struct fetch_group *group, struct fetch *fetch)
{
    fetch->group = group;
    fetch->group_link.data = fetch;
    g_queue_push_tail_link(&group->fetches, &fetch->group_link);
    fetch->stream = loop_new_stream(group->loop);
    fetch->start_us = clock_now_us(loop_clock(group->loop));
    choose_link(fetch, loop_clock(group->loop));
    fetch->has_hold = !fetch->is_synchronous;
    group->loading_count += fetch->has_hold;
    if (fetch->has_hold)
        loop_hold(group->loop, hold_kind(fetch));
    g_hash_table_insert(fetch->net->loading, &fetch->request.serial, fetch_ref(fetch));
    load_begin(fetch);
}

/* NULL if no preload could stand for the request. */
static char *preload_key(const struct fetch_request *request)
{
    if ((request->method && !g_str_equal(request->method, "GET")) || !url_is_special(request->url) ||
        (request->headers && request->headers->count))
        return NULL;
    return g_strdup_printf("%d %d %d %.*s", request->destination, request->mode, request->credentials,
                           STR_ARG(url_without_fragment(request->url)));
}

static struct fetch *claim_preload(struct fetch_group *group, const struct fetch_request *request)
{
    g_autofree char *key = g_hash_table_size(group->preloads) ? preload_key(request) : NULL;
    void *fetch = NULL;
    if (key)
        g_hash_table_steal_extended(group->preloads, key, NULL, &fetch);
    return fetch;
}

struct fetch *fetch_start(struct fetch_group *group, const struct fetch_request *request,
                          const struct fetch_callbacks *callbacks, void *data)
{
    NET_LOCKED(group->net);
    struct fetch *preload = claim_preload(group, request), *fetch = preload ? preload : fetch_new(group, request);
    fetch->callbacks = callbacks;
    fetch->data = data;
    fetch->integrity = request->integrity.length ? str_dup(request->integrity) : NULL;
    if (trace_wants(TRACE_STEPS) && !fetch_is_top_level(fetch)) {
        fetch->step_id = loop_new_id(group->loop);
        trace_step(STEP_QUEUED, "request", request->url->href.data, fetch->step_id, 0);
    }
    if (preload)
        post_next_step(fetch);
    else
        begin(group, fetch);
    return fetch;
}

void fetch_preload(struct fetch_group *group, const struct fetch_request *request)
{
    g_autofree char *key = preload_key(request);
    if (!key || g_hash_table_contains(group->preloads, key))
        return;
    NET_LOCKED(group->net);
    struct fetch *fetch = fetch_new(group, request);
    fetch->preload_key = g_steal_pointer(&key);
    g_hash_table_insert(group->preloads, fetch->preload_key, fetch);
    begin(group, fetch);
}

static void wait_for_link(struct fetch *fetch, struct clock *clock)
{
    while (next_step(fetch) == STEP_PAY)
        pay(fetch);
    net_unlock(fetch->net);
    clock_advance_to(clock, fetch->paid_until_us);
    int64_t left_us = fetch->paid_until_us - clock_now_us(clock);
    if (left_us > 0)
        g_usleep((gulong)left_us);
    net_lock(fetch->net);
}

void fetch_sync(struct fetch_group *group, const struct fetch_request *request,
                void (*on_end)(void *data, const struct fetch_result *result), void *data)
{
    struct loop *loop = group->loop;
    NET_LOCKED(group->net);
    struct fetch *fetch = fetch_ref(fetch_new(group, request));
    const struct fetch_callbacks callbacks = { .on_end = on_end };
    fetch->callbacks = &callbacks;
    fetch->data = data;
    fetch->is_synchronous = true;
    begin(group, fetch);
    net_unlock(fetch->net);
    loop_pause(loop, &fetch->is_done, "synchronous request");
    net_lock(fetch->net);
    load_fail(fetch, "net::ERR_ABORTED", "the request was cancelled");
    if (fetch->is_paced)
        wait_for_link(fetch, loop_clock(loop));
    tell(fetch, STEP_END);
    fetch_unref(fetch);
}

struct fetch_group *fetch_group_new(struct net *net, struct loop *loop, const struct fetch_client *client)
{
    struct fetch_group *group = g_new(struct fetch_group, 1);
    *group = (struct fetch_group){ net, loop, .preloads = g_hash_table_new(g_str_hash, g_str_equal) };
    client_copy(&group->client, client);
    for (size_t i = 0; i <= FETCH_MAX_QUIET; i++)
        group->quiet_since_us[i] = clock_now_us(loop_clock(loop));
    return group;
}

void fetch_group_free(struct fetch_group *group)
{
    if (!group)
        return;
    NET_LOCKED(group->net);
    /* From the newest, or each would make room for the next to be sent. */
    for (struct fetch *fetch; (fetch = g_queue_peek_tail(&group->fetches));)
        let_go(fetch, fetch->keepalive);
    g_hash_table_destroy(group->preloads);
    client_fini(&group->client);
    g_free(group);
}

void fetch_group_set_client(struct fetch_group *group, const struct fetch_client *client)
{
    struct fetch_client old = group->client, copy;
    client_copy(&copy, client);
    group->client = copy;
    client_fini(&old);
}

void fetch_group_on_timing(struct fetch_group *group, void (*on_timing)(void *data, const struct fetch_timing *timing),
                           void *data)
{
    group->on_timing = on_timing;
    group->timing_data = data;
}

const struct fetch_client *fetch_group_client(const struct fetch_group *group)
{
    return &group->client;
}

struct net *fetch_group_net(const struct fetch_group *group)
{
    return group->net;
}

void fetch_group_abort(struct fetch_group *group)
{
    NET_LOCKED(group->net);
    for (GList *link = group->fetches.head; link; link = link->next)
        if (!((struct fetch *)link->data)->keepalive)
            load_fail(link->data, "net::ERR_ABORTED", "the request was cancelled");
}

unsigned fetch_group_pending(const struct fetch_group *group)
{
    NET_LOCKED(group->net);
    unsigned count = group->fetches.length - g_hash_table_size(group->preloads);
    GHashTableIter preloads;
    g_hash_table_iter_init(&preloads, group->preloads);
    for (void *fetch; g_hash_table_iter_next(&preloads, NULL, &fetch);)
        count += !((struct fetch *)fetch)->has_ended;
    return count;
}

int64_t fetch_group_quiet_us(const struct fetch_group *group, unsigned allowed)
{
    NET_LOCKED(group->net);
    return group->loading_count > allowed ? -1 : clock_now_us(loop_clock(group->loop)) - group->quiet_since_us[allowed];
}
