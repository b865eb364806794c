/* The one thing to fix first. */
#include "browser/blocking/report.h"

static struct json largest(struct json list, const char *key)
{
    struct json best = JSON_ABSENT;
    for (struct json item = JSON_ABSENT; json_next_item(list, &item);) {
        if (!best.data || json_get_number(item, key) > json_get_number(best, key))
            best = item;
    }
    return best;
}

static void blame_task(GString *out, struct json task)
{
    struct json source = json_get(task, "source"), own = json_get(task, "nearestOwnFrame");
    g_autofree char *place = report_describe_place(task), *caller = own.data ? report_describe_place(own) : NULL;
    g_autofree char *kind = json_as_text(source);
    json_put_format(out, "text", "A %.0f ms task (%s) kept the page from painting. Most of it was %s%s%s.",
                    json_get_number(task, "durationMs"), kind, place, caller ? ", called from " : "",
                    caller ? caller : "");
    json_put_text(
        out, "advice",
        json_equals(source, "input")
            ? "Show the result of the click first, and do the rest after `await scheduler.yield()`."
        : json_equals(source, "script")
            ? "Do less as the script starts: put off what the first view doesn't need, or load it with import()."
        : json_equals(source, "parser") ? "Send less markup at first."
        : json_equals(source, "animation-frame")
            ? "Keep a frame's callbacks under 16 ms: work out what to draw in other tasks, or in a Worker."
            : "Split the work with `await scheduler.yield()`, or move it to a Worker. Awaiting a settled promise "
              "doesn't end a task.");
}

static void blame_resource(GString *out, struct json resource)
{
    g_autofree char *name = report_short_url(json_get(resource, "url"));
    bool is_script = json_equals(json_get(resource, "kind"), "script");
    int links = 0;
    struct json chain = json_get(resource, "chain");
    for (struct json link = JSON_ABSENT; json_next_item(chain, &link);)
        links++;
    json_put_format(out, "text", "The %s %s blocked %s for %.0f ms.", is_script ? "script" : "style sheet", name,
                    json_equals(json_get(resource, "blocks"), "render") ? "rendering" : "the parser",
                    json_get_number(resource, "durationMs"));
    json_put_text(
        out, "advice",
        is_script ? "Give it `defer` or `async`, or make it a module."
        : links > 2
            ? "Link it from the page in place of @import, so that it loads beside the sheet that imports it."
            : "Put the rules that the first view needs in a <style>, and give the rest a `media` or load them later.");
}

static void blame_layouts(GString *out, struct json site)
{
    g_autofree char *place = report_describe_place(site);
    json_put_format(out, "text", "%s forced %.0f layout%s, which took %.0f ms.", place, json_get_number(site, "count"),
                    json_get_number(site, "count") == 1 ? "" : "s", json_get_number(site, "durationMs"));
    json_put_text(
        out, "advice",
        "Read every size first, and only then make the changes: a read after a change lays the page out again.");
}

void report_put_worst_cause(GString *out, struct json report)
{
    struct json task = largest(json_get(report, "longTasks"), "durationMs");
    struct json resource = largest(json_get(report, "blockingResources"), "durationMs");
    struct json site = largest(json_get(report, "forcedLayoutSites"), "durationMs");
    double task_ms = json_get_number(task, "durationMs"), resource_ms = json_get_number(resource, "durationMs"),
           site_ms = json_get_number(site, "durationMs");
    if (MAX(MAX(task_ms, resource_ms), site_ms) < LONG_TASK_MS)
        return;
    json_open_object(out, "worstCause");
    if (resource_ms > task_ms && resource_ms > site_ms)
        blame_resource(out, resource);
    else if (site_ms > task_ms || json_get_number(task, "forcedLayoutMs") > task_ms / 2)
        blame_layouts(out, site);
    else
        blame_task(out, task);
    json_close_object(out);
}
