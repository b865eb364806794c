/* What two more of the design's choices cost: the pool of HTTP threads, and the page lock. */
#include "browser/compare/bench.h"
#include "threads/page_lock.h"

#include <math.h>

enum { REQUESTS = 300, LOCK_ROUNDS = 1000000, LONG_TASK_US = 200000 };

#define FETCHES                                                           \
    "Promise.all(Array.from({ length: 6 }, async () => {"                 \
    "  for (let i = 0; i < %d / 6; i++) await (await fetch('/')).text();" \
    "}))"

#define FRAMES_THEN_LONG_TASK                                                                          \
    "(async (title) => {"                                                                              \
    "  for (let i = 0; i < 20; i++) title.textContent = await new Promise(requestAnimationFrame);"     \
    "  await new Promise((resolve) => setTimeout(resolve));"                                           \
    "  for (const end = performance.now() + %d / 1000; performance.now() < end;) title.textContent++;" \
    "})(document.querySelector('h1'))"

/* Runs the expression in a new tab, under the recorder, and gives the reply that carries the trace. */
static struct ipc_message *record(struct bench *bench, const char *expression, double *took_ms, GError **error)
{
    struct visit *visit = bench_open_tab(bench, error);
    if (!visit)
        return NULL;
    g_autoptr(GString) members = g_string_new(NULL);
    json_put_text(members, "expression", expression);
    visit_call(visit, "Recorder.start", NULL, NULL, NULL);
    int64_t start_us = g_get_monotonic_time();
    g_autofree struct ipc_message *result = visit_call_wait(visit, "Tabloop.evaluate", members, error);
    *took_ms = (double)(g_get_monotonic_time() - start_us) / 1000;
    /* A task is recorded as it ends, which is after it has replied. */
    g_autofree struct ipc_message *later = result ? visit_call_wait(visit, "Tabloop.ping", NULL, error) : NULL;
    return later ? visit_call_wait(visit, "Recorder.trace", NULL, error) : NULL;
}

static struct json events_of(const struct ipc_message *reply)
{
    return json_get(json_check(reply->payload), "traceEvents");
}

bool measure_http_threads(const struct options *options, GString *out, GError **error)
{
    struct bench bench;
    double took_ms;
    g_autofree char *script = g_strdup_printf(FETCHES, REQUESTS);
    g_autofree struct ipc_message *trace =
        bench_init(&bench, options, NULL, error) ? record(&bench, script, &took_ms, error) : NULL;
    if (trace) {
        json_put_double(out, "requestUs", round(took_ms * 1000 / REQUESTS));
        json_put_int(out, "connections", site_connection_count(bench.site));
    }
    bench_fini(&bench);
    return trace != NULL;
}

static bool is_named(struct json event, const char *name)
{
    return json_equals(json_get(event, "name"), name);
}

static void put_frames(struct json events, GString *out)
{
    struct json task = JSON_ABSENT;
    for (struct json event = JSON_ABSENT; json_next_item(events, &event);) {
        if (is_named(event, "Task") && json_get_number(event, "dur") > json_get_number(task, "dur"))
            task = event;
    }
    g_autoptr(GArray) waits = g_array_new(false, false, sizeof(double));
    int frames = 0;
    for (struct json event = JSON_ABSENT; json_next_item(events, &event);) {
        double since_task_us = json_get_number(event, "ts") - json_get_number(task, "ts");
        frames += is_named(event, "LockHold") && since_task_us > 0 && since_task_us < json_get_number(task, "dur");
        if (is_named(event, "LockWait") && json_get_number(event, "tid") == json_get_number(task, "tid"))
            g_array_append_vals(waits, (double[]){ json_get_number(event, "dur") }, 1);
    }
    json_put_int(out, "framesDuringLongTask", frames);
    json_put_double(out, "scriptWaitPerFrameUs", waits->len > 0 ? bench_median(waits) : 0);
}

double measure_lock_ns(void)
{
    struct page_lock *lock = page_lock_new();
    int64_t start_us = g_get_monotonic_time();
    for (int i = 0; i < LOCK_ROUNDS; i++) {
        page_lock_acquire(lock);
        page_lock_release(lock);
    }
    double took_us = (double)(g_get_monotonic_time() - start_us);
    page_lock_free(lock);
    return round(took_us * 10000 / LOCK_ROUNDS) / 10;
}

bool measure_page_lock(const struct options *options, GString *out, GError **error)
{
    struct bench bench;
    double took_ms;
    g_autofree char *script = g_strdup_printf(FRAMES_THEN_LONG_TASK, LONG_TASK_US);
    g_autofree struct ipc_message *trace =
        bench_init(&bench, options, NULL, error) ? record(&bench, script, &took_ms, error) : NULL;
    if (trace)
        put_frames(events_of(trace), out);
    bench_fini(&bench);
    return trace != NULL;
}
