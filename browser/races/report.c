/* What a search found: as JSON, as a list for one loop, or as columns for several. */
#include "browser/races/search.h"

#include "browser/output.h"

enum { MAX_LISTED_OUTCOMES = 20, CONTEXT_LINES = 3, MAX_SHARED_LINES = 12, MAX_COLUMN_WIDTH = 36 };

static const struct outcome *outcome_at(const struct findings *findings, unsigned index)
{
    return findings->outcomes->pdata[index];
}

/* The index of the first line in which it differs from the usual outcome. */
static unsigned parting_line(const struct findings *findings, const struct outcome *outcome)
{
    const GPtrArray *usual = outcome_at(findings, 0)->lines;
    unsigned line = 0;
    while (line < usual->len && line < outcome->lines->len &&
           g_string_equal(usual->pdata[line], outcome->lines->pdata[line]))
        line++;
    return line;
}

static void put_lines(GString *out, const char *key, const GPtrArray *lines)
{
    json_open_array(out, key);
    for (unsigned i = 0; i < lines->len; i++)
        json_put_str(out, NULL, str_from_gstring(lines->pdata[i]));
    json_close_array(out);
}

static void put_outcome(GString *out, const struct findings *findings, unsigned index)
{
    const struct outcome *outcome = outcome_at(findings, index);
    json_open_object(out, NULL);
    put_lines(out, "lines", outcome->lines);
    put_lines(out, "errors", outcome->errors);
    json_put_int(out, "status", outcome->status);
    json_put_text(out, "schedule", outcome->schedule);
    json_put_int(out, "runs", outcome->run_count);
    if (index)
        json_put_int(out, "partsAtLine", parting_line(findings, outcome) + 1);
    json_open_array(out, "departures");
    for (unsigned i = 0; i < outcome->departures->len; i++)
        json_put_text(out, NULL, outcome->departures->pdata[i]);
    json_close_array(out);
    json_close_object(out);
}

static void put_findings(GString *out, const struct findings *findings)
{
    json_open_array(out, "outcomes");
    for (unsigned i = 0; i < findings->outcomes->len; i++)
        put_outcome(out, findings, i);
    json_close_array(out);
    json_put_int(out, "explored", findings->explored_count);
    json_put_bool(out, "complete", !findings->cut_by);
}

void findings_write_json(const struct findings *findings, size_t count, GString *out)
{
    json_open_object(out, NULL);
    json_put_int(out, "version", 1);
    if (count == 1) {
        put_findings(out, findings);
    } else {
        json_open_object(out, "loops");
        for (size_t i = 0; i < count; i++) {
            json_open_object(out, findings[i].loop);
            put_findings(out, &findings[i]);
            json_close_object(out);
        }
        json_close_object(out);
    }
    json_close_object(out);
    g_string_append_c(out, '\n');
}

static const char *plural(unsigned count)
{
    return count == 1 ? "" : "s";
}

static void append_summary(GString *out, const struct findings *findings)
{
    unsigned count = findings->outcomes->len;
    g_string_append_printf(out, "%u outcome%s in %u schedule%s. ", count, plural(count), findings->explored_count,
                           plural(findings->explored_count));
    if (findings->cut_by)
        g_string_append_printf(out, "The search is not complete: it was cut by %s.\n", findings->cut_by);
    else
        g_string_append(out, "The search is complete.\n");
}

static void append_line(GString *out, const char *margin, const char *colour, struct str text)
{
    g_string_append_printf(out, "%s%s", colour ? colour : "", margin);
    output_append_safe(out, text);
    g_string_append_printf(out, "%s\n", colour ? "\033[0m" : "");
}

static void append_outcome(GString *out, const struct findings *findings, unsigned index, bool has_colour)
{
    const struct outcome *outcome = outcome_at(findings, index);
    g_autofree char *heading = g_strdup_printf("Outcome %u: --schedule %s", index + 1, outcome->schedule);
    append_line(out, "", has_colour ? "\033[1m" : NULL, str_from(heading));
    for (unsigned i = 0; i < outcome->departures->len; i++)
        append_line(out, "  ", has_colour ? "\033[2m" : NULL, str_from(outcome->departures->pdata[i]));

    unsigned parting = index ? parting_line(findings, outcome) : G_MAXUINT;
    unsigned first = index && parting > MAX_SHARED_LINES ? parting - CONTEXT_LINES : 0;
    if (first)
        g_string_append_printf(out, "    (%u lines as in outcome 1)\n", first);
    for (unsigned i = first; i < outcome->lines->len; i++)
        append_line(out, i == parting ? "  > " : "    ", has_colour && i == parting ? "\033[33m" : NULL,
                    str_from_gstring(outcome->lines->pdata[i]));
    if (parting == outcome->lines->len && parting < outcome_at(findings, 0)->lines->len)
        g_string_append(out, "  > (the output ends here)\n");
    for (unsigned i = 0; i < outcome->errors->len; i++)
        append_line(out, "  ! ", has_colour ? "\033[31m" : NULL, str_from_gstring(outcome->errors->pdata[i]));
    if (outcome->status)
        g_string_append_printf(out, "  ! exit status %d\n", outcome->status);
    g_string_append_c(out, '\n');
}

static void append_list(GString *out, const struct findings *findings, bool has_colour)
{
    unsigned count = findings->outcomes->len;
    for (unsigned i = 0; i < MIN(count, MAX_LISTED_OUTCOMES); i++)
        append_outcome(out, findings, i, has_colour);
    if (count > MAX_LISTED_OUTCOMES)
        g_string_append_printf(out, "And %u more, which --json lists.\n", count - MAX_LISTED_OUTCOMES);
    if (count > 1)
        g_string_append(out, "A > marks where an outcome parts from the first. Replay one with `run` or `explain` and "
                             "its --schedule.\n");
    append_summary(out, findings);
}

/* One loop's outcomes as the cells of a column. */
static GPtrArray *column_of(const struct findings *findings)
{
    GPtrArray *cells = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(cells, g_strdup(findings->loop));
    for (unsigned i = 0; i < MIN(findings->outcomes->len, MAX_LISTED_OUTCOMES); i++) {
        const struct outcome *outcome = outcome_at(findings, i);
        g_ptr_array_add(cells, g_strdup(""));
        g_ptr_array_add(cells, g_strdup_printf("--schedule %s", outcome->schedule));
        for (unsigned line = 0; line < outcome->lines->len; line++)
            g_ptr_array_add(cells, g_strdup_printf("  %s", ((GString *)outcome->lines->pdata[line])->str));
        for (unsigned line = 0; line < outcome->errors->len; line++)
            g_ptr_array_add(cells, g_strdup_printf("! %s", ((GString *)outcome->errors->pdata[line])->str));
    }
    return cells;
}

static void append_columns(GString *out, const struct findings *findings, size_t count)
{
    g_autoptr(GPtrArray) columns = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    unsigned height = 0;
    for (size_t i = 0; i < count; i++) {
        GPtrArray *cells = column_of(&findings[i]);
        g_ptr_array_add(columns, cells);
        height = MAX(height, cells->len);
    }
    for (unsigned row = 0; row < height; row++) {
        size_t padding = 0;
        for (size_t i = 0; i < count; i++) {
            const GPtrArray *cells = columns->pdata[i];
            const char *cell = row < cells->len ? cells->pdata[row] : "";
            if (*cell) {
                g_string_append_printf(out, "%*s", (int)padding, "");
                padding = 0;
            }
            padding += MAX_COLUMN_WIDTH + 2 - output_append_cell(out, str_from(cell), MAX_COLUMN_WIDTH);
        }
        g_string_append_c(out, '\n');
    }
    g_string_append_c(out, '\n');
    for (size_t i = 0; i < count; i++) {
        g_string_append_printf(out, "%s: ", findings[i].loop);
        append_summary(out, &findings[i]);
    }
}

void findings_write_text(const struct findings *findings, size_t count, bool has_colour, GString *out)
{
    if (count == 1)
        append_list(out, findings, has_colour);
    else
        append_columns(out, findings, count);
}
