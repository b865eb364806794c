/* One model's figures. Each comes from the clock, or from the kernel's books on the tabs' processes. */
#include "base/error.h"
#include "browser/compare/bench.h"
#include "browser/process_info.h"

#include <math.h>

enum { ROUND_TRIPS = 2000, JOBS_PER_TAB = 10, PATIENCE_S = 10, JOB_PATIENCE_S = 300 };

/* It allocates much, as pages do, which is where threads of one process can get in each other's way. */
#define JOB                                                                                   \
    "for (let job = 0; job < %d; job++) {"                                                    \
    "  const list = document.createElement('ul');"                                            \
    "  list.innerHTML = Array.from({ length: 500 }, (_, i) => `<li id=i${i}>${i}`).join('');" \
    "  JSON.parse(JSON.stringify(Array.from(list.children, (item) => ({ id: item.id }))));"   \
    "}"

static double elapsed_us(int64_t since_us)
{
    return (double)(g_get_monotonic_time() - since_us);
}

static int64_t status_field(int pid, int thread, const char *name)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/task/%d/status", pid, thread), *text = NULL;
    const char *found = g_file_get_contents(path, &text, NULL, NULL) ? strstr(text, name) : NULL;
    return found ? g_ascii_strtoll(found + strlen(name), NULL, 10) : 0;
}

static int64_t context_switches(int pid)
{
    g_autoptr(GArray) threads = process_threads(pid);
    int64_t count = 0;
    for (guint i = 0; i < threads->len; i++) {
        int thread = g_array_index(threads, struct thread_info, i).id;
        count += status_field(pid, thread, "\nvoluntary_ctxt_switches:") +
                 status_field(pid, thread, "\nnonvoluntary_ctxt_switches:");
    }
    return count;
}

/* Over the tabs' processes and the launcher, with which they share pages. */
static int64_t total(const struct bench *bench, int64_t (*figure)(int pid))
{
    int first = visit_pid(bench->visits->pdata[0]);
    int64_t sum = figure((int)status_field(first, first, "\nPPid:")) + figure(first);
    for (guint i = 1; i < bench->visits->len; i++)
        sum += visit_pid(bench->visits->pdata[i]) == first ? 0 : figure(visit_pid(bench->visits->pdata[i]));
    return sum;
}

/* One tab is opened first and not counted: it pays for what all the others share. */
static bool open_tabs(struct bench *bench, GString *out, GError **error)
{
    if (!bench_open_tab(bench, error))
        return false;
    int64_t before_kib = total(bench, process_anonymous_memory_kib);
    g_autoptr(GArray) times = g_array_new(false, false, sizeof(double));
    for (int i = 0; i < bench->options.tabs; i++) {
        int64_t start_us = g_get_monotonic_time();
        if (!bench_open_tab(bench, error))
            return false;
        g_array_append_vals(times, (double[]){ elapsed_us(start_us) }, 1);
    }
    json_put_double(out, "openMs", round(bench_median(times) / 10) / 100);
    json_put_int(out, "memoryPerTabKiB",
                 (total(bench, process_anonymous_memory_kib) - before_kib) / bench->options.tabs);
    return true;
}

static bool exchange_messages(struct bench *bench, GString *out, GError **error)
{
    g_autoptr(GArray) times = g_array_new(false, false, sizeof(double));
    int64_t before = total(bench, context_switches);
    for (guint i = 0; i < ROUND_TRIPS; i++) {
        int64_t start_us = g_get_monotonic_time();
        g_autofree struct ipc_message *reply =
            visit_call_wait(bench->visits->pdata[1 + i % (bench->visits->len - 1)], "Tabloop.ping", NULL, error);
        if (!reply)
            return false;
        g_array_append_vals(times, (double[]){ elapsed_us(start_us) }, 1);
    }
    json_put_double(out, "roundTripUs", bench_median(times));
    json_put_int(out, "contextSwitches", total(bench, context_switches) - before);
    return true;
}

static bool run_jobs(struct bench *bench, GString *out, GError **error)
{
    g_autofree char *job = g_strdup_printf(JOB, JOBS_PER_TAB);
    int64_t start_us = g_get_monotonic_time();
    unsigned finished = bench_ask_all(bench, 1, job, JOB_PATIENCE_S);
    json_put_double(out, "jobsPerSecond", round(finished * JOBS_PER_TAB * 1e6 / elapsed_us(start_us)));
    if (finished < bench->visits->len - 1)
        g_set_error(error, TABLOOP_ERROR, TABLOOP_ERROR_CRASH, "only %u of the tabs finished their jobs", finished);
    return finished == bench->visits->len - 1;
}

static bool count_survivors(struct bench *bench, GString *out, GError **error)
{
    struct visit *hung = bench->visits->pdata[1];
    visit_eval(hung, "for (;;);", NULL, NULL);
    /* Its io thread answers once it has passed that on. */
    g_autofree struct ipc_message *passed_on = visit_call_wait(hung, "Tabloop.pingIo", NULL, error);
    if (!passed_on)
        return false;
    unsigned after_hang = bench_ask_all(bench, 2, "1", PATIENCE_S);

    g_ptr_array_remove_index(bench->visits, 1);
    struct visit *doomed = bench_open_tab(bench, error);
    if (!doomed)
        return false;
    g_free(visit_call_wait(doomed, "Page.crash", NULL, NULL));
    json_put_int(out, "survivorsAfterCrash", bench_ask_all(bench, 1, "1", PATIENCE_S));
    json_put_int(out, "survivorsAfterHang", after_hang);
    return true;
}

bool measure_model(const struct options *options, GString *out, GError **error)
{
    struct bench bench;
    bool is_measured = bench_init(&bench, options, options->page, error) && open_tabs(&bench, out, error) &&
                       exchange_messages(&bench, out, error) && run_jobs(&bench, out, error) &&
                       count_survivors(&bench, out, error);
    bench_fini(&bench);
    return is_measured;
}
