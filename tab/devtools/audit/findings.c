#include "tab/devtools/audit/findings.h"

#include "ipc/json.h"
#include "tab/devtools/audit/places.h"
#include "tab/web/page/window.h"

enum { LONG_TASK_US = 50000, FRAME_US = 16667, MAX_LISTED = 20 };

struct findings {
    GString *out;
    struct places *places;
    const struct recorded_event *first, *end; /* those of the measurement */
    unsigned page_thread;
    int64_t origin_us, paint_us, loaded_us; /* the second is -1 if there was none */
    int64_t longest_gap_us;
};

#define EACH_EVENT(each, findings, wanted)                                                      \
    for (const struct recorded_event *each = (findings)->first; each < (findings)->end; each++) \
        if (each->event.kind == (wanted))

/* Time that belongs to one place. */
struct share {
    const struct trace_event *example;
    int64_t total_us;
    unsigned count, order;
};

static int64_t duration_us(const struct recorded_event *span)
{
    return span->end_us - span->event.start_us;
}

static bool is_milestone(const struct recorded_event *kept, const char *label)
{
    return kept->event.kind == TRACE_MILESTONE && g_strcmp0(kept->event.label, label) == 0;
}

static void put_ms(GString *out, const char *key, int64_t time_us)
{
    int64_t tenths = (time_us + 50) / 100;
    json_put_double(out, key, (double)tenths / 10);
}

static GHashTable *shares_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

static void add_share(GHashTable *shares, const struct trace_event *event, int64_t time_us)
{
    if (event->frame_count == 0)
        return;
    const struct trace_frame *top = event->frames;
    char *key = g_strdup_printf("%d:%d:%s:%s", top->line, top->column, top->function, top->url);
    struct share *share = g_hash_table_lookup(shares, key);
    if (share) {
        g_free(key);
    } else {
        share = g_memdup2(&(struct share){ event, .order = g_hash_table_size(shares) }, sizeof *share);
        g_hash_table_insert(shares, key, share);
    }
    share->total_us += time_us;
    share->count++;
}

static int compare_shares(const void *first, const void *second)
{
    const struct share *a = first, *b = second;
    return a->total_us != b->total_us ? (a->total_us < b->total_us) - (a->total_us > b->total_us)
                                      : (int)(a->order - b->order);
}

static GList *largest_first(GHashTable *shares)
{
    return g_list_sort(g_hash_table_get_values(shares), compare_shares);
}

static void put_stack(const struct findings *findings, const struct trace_event *event, bool is_start)
{
    places_put(findings->places, findings->out, event->frames, is_start);
    if (!places_is_library(findings->places, event->frames))
        return;
    for (size_t i = 1; i < event->frame_count; i++) {
        if (!places_is_library(findings->places, &event->frames[i])) {
            json_open_object(findings->out, "nearestOwnFrame");
            places_put(findings->places, findings->out, &event->frames[i], is_start);
            json_close_object(findings->out);
            return;
        }
    }
}

/* What happened inside one task. */
struct contents {
    GHashTable *functions;
    int64_t script_us, forced_us;
    const char *script_url;
    bool has_click;
};

static void look_inside(const struct findings *findings, const struct recorded_event *task, struct contents *contents,
                        GHashTable *all_functions)
{
    for (const struct recorded_event *each = task; each-- > findings->first && each->end_us >= task->event.start_us;) {
        if (each->thread != task->thread)
            continue;
        if (each->event.kind == TRACE_TASK)
            break;
        if (each->event.kind == TRACE_SAMPLE) {
            int64_t time_us = MIN(each->event.value, each->end_us - task->event.start_us);
            add_share(contents->functions, &each->event, time_us);
            add_share(all_functions, &each->event, time_us);
        } else if (each->event.kind == TRACE_SCRIPT || each->event.kind == TRACE_COMPILE) {
            contents->script_us += duration_us(each);
            contents->script_url = each->event.url;
        } else if (each->event.kind == TRACE_FORCED_LAYOUT) {
            contents->forced_us += duration_us(each);
        }
        contents->has_click |= is_milestone(each, "click");
    }
}

static const char *source_of(const struct recorded_event *task, const struct contents *contents)
{
    const char *queue = task->event.category;
    bool is_loading = g_str_equal(queue, "parser") || g_str_equal(queue, "network");
    if (contents->has_click)
        return "input";
    if (is_loading && contents->script_url &&
        (contents->script_us > duration_us(task) / 4 || g_hash_table_size(contents->functions)))
        return "script";
    return g_str_equal(queue, "frame") ? "animation-frame" : queue;
}

static void put_long_task(const struct findings *findings, const struct recorded_event *task, GHashTable *all_functions)
{
    GString *out = findings->out;
    g_autoptr(GHashTable) functions = shares_new();
    struct contents contents = { functions };
    look_inside(findings, task, &contents, all_functions);
    g_autoptr(GList) guilty = largest_first(functions);
    json_open_object(out, NULL);
    put_ms(out, "startMs", task->event.start_us - findings->origin_us);
    put_ms(out, "durationMs", duration_us(task));
    json_put_text(out, "source", source_of(task, &contents));
    if (guilty)
        put_stack(findings, ((struct share *)guilty->data)->example, true);
    else
        places_put(findings->places, out, &(struct trace_frame){ "", contents.script_url ? contents.script_url : "" },
                   false);
    put_ms(out, "selfMs", guilty ? ((struct share *)guilty->data)->total_us : 0);
    put_ms(out, "forcedLayoutMs", contents.forced_us);
    json_close_object(out);
}

static void put_shares(const struct findings *findings, const char *key, GHashTable *shares, bool are_samples)
{
    g_autoptr(GList) sorted = largest_first(shares);
    json_open_array(findings->out, key);
    unsigned listed = 0;
    for (GList *link = sorted; link && listed++ < MAX_LISTED; link = link->next) {
        const struct share *share = link->data;
        json_open_object(findings->out, NULL);
        put_stack(findings, share->example, are_samples);
        if (!are_samples)
            json_put_int(findings->out, "count", share->count);
        put_ms(findings->out, are_samples ? "selfMs" : "durationMs", share->total_us);
        json_close_object(findings->out);
    }
    json_close_array(findings->out);
}

/* How much of a span comes after the first paint. */
static int64_t after_paint_us(const struct findings *findings, int64_t start_us, int64_t end_us)
{
    return findings->paint_us < 0 ? 0 : MAX(end_us - MAX(start_us, findings->paint_us), 0);
}

static void put_long_tasks(struct findings *findings)
{
    g_autoptr(GHashTable) functions = shares_new();
    int64_t blocking_us = 0, longest_us = 0;
    json_open_array(findings->out, "longTasks");
    EACH_EVENT (task, findings, TRACE_TASK) {
        if (task->thread != findings->page_thread)
            continue;
        longest_us = MAX(longest_us, duration_us(task));
        if (duration_us(task) <= LONG_TASK_US)
            continue;
        put_long_task(findings, task, functions);
        int64_t counted_us = after_paint_us(findings, task->event.start_us, task->end_us);
        if (task->end_us <= findings->loaded_us)
            blocking_us += MAX(counted_us - LONG_TASK_US, 0);
        findings->longest_gap_us = MAX(findings->longest_gap_us, counted_us);
    }
    json_close_array(findings->out);
    put_ms(findings->out, "totalBlockingTimeMs", blocking_us);
    put_ms(findings->out, "longestTaskMs", longest_us);
    put_shares(findings, "functions", functions, true);
}

static void put_frames(struct findings *findings)
{
    int64_t lock_wait_us = 0;
    EACH_EVENT (wait, findings, TRACE_LOCK_WAIT)
        lock_wait_us += wait->thread != findings->page_thread ? duration_us(wait) : 0;
    EACH_EVENT (frame, findings, TRACE_FRAME) {
        int64_t due_us = frame->event.start_us - frame->event.value;
        findings->longest_gap_us = MAX(findings->longest_gap_us, after_paint_us(findings, due_us, frame->end_us));
    }
    put_ms(findings->out, "longestFrameGapMs", findings->longest_gap_us);
    put_ms(findings->out, "renderLockWaitMs", lock_wait_us);
}

static void put_forced_layouts(const struct findings *findings)
{
    g_autoptr(GHashTable) sites = shares_new();
    int64_t count = 0;
    EACH_EVENT (layout, findings, TRACE_FORCED_LAYOUT) {
        add_share(sites, &layout->event, duration_us(layout));
        count++;
    }
    json_put_int(findings->out, "forcedLayouts", count);
    put_shares(findings, "forcedLayoutSites", sites, false);
}

static void put_chain(const struct findings *findings, GHashTable *requests, const char *url)
{
    g_autoptr(GPtrArray) chain = g_ptr_array_new();
    while (url && !g_ptr_array_find_with_equal_func(chain, url, g_str_equal, NULL)) {
        g_ptr_array_add(chain, (char *)url);
        const struct recorded_event *request = g_hash_table_lookup(requests, url);
        url = request && !g_str_equal(request->event.category, "document") ? request->event.initiator : NULL;
    }
    json_open_array(findings->out, "chain");
    for (guint i = chain->len; i-- > 0;)
        places_put_url(findings->places, findings->out, NULL, chain->pdata[i]);
    json_close_array(findings->out);
}

static void put_resources(const struct findings *findings)
{
    GString *out = findings->out;
    g_autoptr(GHashTable) requests = g_hash_table_new(g_str_hash, g_str_equal);
    EACH_EVENT (request, findings, TRACE_REQUEST) {
        if (!g_hash_table_contains(requests, request->event.url))
            g_hash_table_insert(requests, (char *)request->event.url, (void *)request);
    }
    json_open_array(out, "blockingResources");
    EACH_EVENT (block, findings, TRACE_BLOCKING) {
        const struct recorded_event *request = g_hash_table_lookup(requests, block->event.url);
        json_open_object(out, NULL);
        places_put_url(findings->places, out, "url", block->event.url);
        json_put_text(out, "kind", block->event.category);
        json_put_text(out, "blocks", block->event.label);
        put_ms(out, "startMs", (request ? request : block)->event.start_us - findings->origin_us);
        put_ms(out, "durationMs", duration_us(request ? request : block));
        put_chain(findings, requests, block->event.url);
        json_close_object(out);
    }
    json_close_array(out);
}

/* The frame that the click's task asked for, or the end of that task if it changed nothing. */
static int64_t answered_us(const struct findings *findings, const struct recorded_event *click)
{
    const struct recorded_event *each = click;
    while (each + 1 < findings->end && !(each->event.kind == TRACE_TASK && each->thread == findings->page_thread))
        each++;
    int64_t task_end_us = each->end_us;
    while (each < findings->end && each->event.kind != TRACE_FRAME)
        each++;
    return each < findings->end && each->event.start_us - each->event.value <= task_end_us + FRAME_US ? each->end_us
                                                                                                      : task_end_us;
}

static void put_interactions(const struct findings *findings)
{
    json_open_array(findings->out, "interactions");
    EACH_EVENT (click, findings, TRACE_MILESTONE) {
        if (!is_milestone(click, "click"))
            continue;
        json_open_object(findings->out, NULL);
        json_put_str(findings->out, "selector", click->event.text);
        put_ms(findings->out, "startMs", click->end_us - findings->origin_us);
        put_ms(findings->out, "inputToPaintMs", answered_us(findings, click) - click->end_us);
        json_close_object(findings->out);
    }
    json_close_array(findings->out);
}

static void put_problems(const struct findings *findings, const struct window *window)
{
    GString *out = findings->out;
    json_open_array(out, "problems");
    if (window->status >= 400)
        json_put_format(out, NULL, "the page came with the status %d", window->status);
    for (const struct recorded_event *each = findings->first; each < findings->end; each++) {
        const struct trace_event *event = &each->event;
        if (is_milestone(each, "loadFailed"))
            json_put_format(out, NULL, "could not load the %s %.*s", event->category, STR_ARG(event->text));
    }
    if (findings->paint_us < 0)
        json_put_text(out, NULL, "nothing was painted");
    json_close_array(out);
}

static void find_bounds(struct findings *findings, const GArray *events)
{
    const struct recorded_event *all = (const struct recorded_event *)events->data, *last_rest = NULL;
    findings->end = all + events->len;
    for (const struct recorded_event *each = all; each < findings->end; each++) {
        if (!findings->first && is_milestone(each, "navigationStart"))
            findings->first = each;
        if (findings->paint_us < 0 && is_milestone(each, "firstContentfulPaint"))
            findings->paint_us = each->end_us;
        if (is_milestone(each, "rest"))
            last_rest = each;
        if (last_rest && findings->loaded_us == INT64_MAX)
            findings->loaded_us = each->end_us;
    }
    findings->first = findings->first ? findings->first : all;
    findings->end = last_rest ? last_rest + 1 : findings->end;
    if (findings->first < findings->end) {
        findings->origin_us = findings->first->end_us;
        findings->page_thread = findings->first->thread;
    }
    if (last_rest && findings->paint_us > last_rest->end_us)
        findings->paint_us = -1;
}

gint64 findings_write(GString *out, const GArray *events, struct page *page)
{
    struct findings findings = { out, places_new(page), .paint_us = -1, .loaded_us = INT64_MAX };
    find_bounds(&findings, events);
    const struct window *window = page->main_frame->window;
    places_put_url(findings.places, out, "url", window->global.url->href.data);
    json_put_int(out, "httpStatus", window->status);
    if (findings.paint_us < 0)
        json_put_null(out, "firstContentfulPaintMs");
    else
        put_ms(out, "firstContentfulPaintMs", findings.paint_us - findings.origin_us);
    put_long_tasks(&findings);
    put_frames(&findings);
    put_forced_layouts(&findings);
    put_resources(&findings);
    put_interactions(&findings);
    put_problems(&findings, window);
    places_free(findings.places);
    return findings.first < findings.end ? findings.end[-1].end_us : 0;
}
