#include "browser/compare/bench.h"

#include <event2/event.h>

bool bench_init(struct bench *bench, const struct options *options, const char *page, GError **error)
{
    *bench = (struct bench){ *options, .visits = g_ptr_array_new_with_free_func((GDestroyNotify)visit_free) };
    bench->browser = browser_new(&bench->options, BROWSER_MANY_TABS, error);
    bench->site = bench->browser ? site_new(browser_event_base(bench->browser), error) : NULL;
    bench->target = bench->site ? target_new(page ? page : site_url(bench->site), &bench->options, error) : NULL;
    return bench->target != NULL;
}

void bench_fini(struct bench *bench)
{
    g_ptr_array_unref(bench->visits);
    g_slist_free_full(bench->roll_calls, g_free);
    target_free(bench->target);
    site_free(bench->site);
    browser_free(bench->browser);
}

struct visit *bench_open_tab(struct bench *bench, GError **error)
{
    struct visit *visit = visit_new(bench->browser, &bench->options, bench->target, &(struct visit_setup){ 0 }, error);
    if (!visit)
        return NULL;
    g_ptr_array_add(bench->visits, visit);
    g_autofree struct ipc_message *loaded = visit_load_wait(visit, error);
    visit_lift_timeout(visit);
    return loaded ? visit : NULL;
}

/* It lasts as long as the bench, since a reply may come after the count was taken. */
struct roll_call {
    unsigned awaited, answered;
    bool is_over;
};

static void on_answer(void *data, const struct ipc_message *reply)
{
    struct roll_call *call = data;
    call->answered += ipc_reply_ok(reply, NULL);
    call->is_over |= --call->awaited == 0;
}

static void on_patience_over(int fd, short what, void *call)
{
    ((struct roll_call *)call)->is_over = true;
}

unsigned bench_ask_all(struct bench *bench, unsigned first, const char *expression, double patience_s)
{
    struct roll_call *call = g_new(struct roll_call, 1);
    *call = (struct roll_call){ bench->visits->len - first, .is_over = bench->visits->len == first };
    bench->roll_calls = g_slist_prepend(bench->roll_calls, call);
    for (guint i = first; i < bench->visits->len; i++)
        visit_eval(bench->visits->pdata[i], expression, on_answer, call);
    struct event *deadline = evtimer_new(browser_event_base(bench->browser), on_patience_over, call);
    struct timeval patience = browser_duration(patience_s);
    evtimer_add(deadline, &patience);
    browser_run_until(bench->browser, &call->is_over);
    event_free(deadline);
    return call->answered;
}

static int compare_numbers(const void *first, const void *second)
{
    double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

double bench_median(GArray *numbers)
{
    g_array_sort(numbers, compare_numbers);
    return g_array_index(numbers, double, numbers->len / 2);
}
