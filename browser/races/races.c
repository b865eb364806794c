/* tabloop races: every output that the loop's rules allow. */
#include "base/error.h"
#include "browser/command.h"
#include "browser/output.h"
#include "browser/races/search.h"

static const char *const all_loops[] = { "browser", "node", "node10" };

static int report(const struct options *options, const struct findings *findings, size_t count)
{
    g_autoptr(GString) text = g_string_new(NULL);
    if (options->json)
        findings_write_json(findings, count, text);
    else
        findings_write_text(findings, count, output_has_colour(stdout), text);
    output_write(stdout, str_from_gstring(text));
    /* With all three loops, naming another is no help. */
    if (findings->hint && (count == 1 || strstr(findings->hint, "--legacy-apis")))
        output_note("%s", findings->hint);
    for (size_t i = 0; i < count; i++) {
        if (findings[i].outcomes->len > 1 || (count == 1 && ((struct outcome *)findings->outcomes->pdata[0])->status))
            return TABLOOP_ERROR_FAILED;
    }
    return 0;
}

static int races(const struct options *given, GError **error)
{
    bool is_all = g_str_equal(given->loop, "all");
    size_t count = is_all ? G_N_ELEMENTS(all_loops) : 1;
    /* Node's loops take the fewest kinds of target. */
    struct options options = *given;
    options.loop = is_all ? "node" : given->loop;
    struct target *target = target_new(options.arguments[0], &options, error);
    struct browser *browser = target ? browser_new(&options, BROWSER_MANY_TABS, error) : NULL;
    struct findings findings[G_N_ELEMENTS(all_loops)] = { 0 };
    bool has_succeeded = browser != NULL;
    for (size_t i = 0; i < count && has_succeeded; i++) {
        options.loop = is_all ? all_loops[i] : given->loop;
        has_succeeded = search_schedules(browser, &options, target, &findings[i], error);
    }
    int status = has_succeeded ? report(given, findings, count) : 0;
    for (size_t i = 0; i < count; i++)
        findings_fini(&findings[i]);
    browser_free(browser);
    target_free(target);
    return status;
}

const struct command races_command = {
    .name = "races",
    .arguments = "TARGET",
    .min_arguments = 1,
    .max_arguments = 1,
    .options = OPTS_VISIT | OPT(loop) | OPT(eval) | OPT(dump_dom) | OPT(max_schedules) | OPT(json),
    .summary = "list every output that the loop's rules allow",
    .example = "tabloop races --loop node examples/loop/timeout-or-immediate.js",
    .run = races,
};
