#include "browser/process_info.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

G_GNUC_PRINTF(1, 2) static char *read_proc(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *path = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    char *content = NULL;
    g_file_get_contents(path, &content, NULL, NULL);
    return content;
}

static int64_t memory_total_kib(int pid, const char *label)
{
    g_autofree char *totals = read_proc("/proc/%d/smaps_rollup", pid);
    const char *line = totals ? strstr(totals, label) : NULL;
    return line ? g_ascii_strtoll(line + strlen(label), NULL, 10) : 0;
}

int64_t process_memory_kib(int pid)
{
    return memory_total_kib(pid, "\nPss:");
}

int64_t process_anonymous_memory_kib(int pid)
{
    return memory_total_kib(pid, "\nPss_Anon:");
}

static void add_thread(GArray *threads, int pid, const char *id)
{
    enum { USER_TICKS_FIELD = 11, SYSTEM_TICKS_FIELD };
    g_autofree char *status = read_proc("/proc/%d/task/%s/stat", pid, id);
    char *name = status ? strchr(status, '(') : NULL, *name_end = status ? strrchr(status, ')') : NULL;
    if (!name || !name_end)
        return;
    g_auto(GStrv) fields = g_strsplit(g_strchug(name_end + 1), " ", -1);
    if (g_strv_length(fields) <= SYSTEM_TICKS_FIELD)
        return;
    double ticks = g_ascii_strtod(fields[USER_TICKS_FIELD], NULL) + g_ascii_strtod(fields[SYSTEM_TICKS_FIELD], NULL);
    struct thread_info thread = { (int)g_ascii_strtoll(id, NULL, 10),
                                  .cpu_ms = ticks * 1000 / (double)sysconf(_SC_CLK_TCK) };
    /* Most kernels also count in nanoseconds. */
    g_autofree char *schedule = read_proc("/proc/%d/task/%s/schedstat", pid, id);
    if (schedule && schedule[0] != '0')
        thread.cpu_ms = round(g_ascii_strtod(schedule, NULL) / 1000) / 1000;
    *name_end = '\0';
    g_strlcpy(thread.name, name + 1, sizeof thread.name);
    g_array_append_val(threads, thread);
}

GArray *process_threads(int pid)
{
    GArray *threads = g_array_new(false, false, sizeof(struct thread_info));
    g_autofree char *path = g_strdup_printf("/proc/%d/task", pid);
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    for (const char *id; folder && (id = g_dir_read_name(folder));)
        add_thread(threads, pid, id);
    return threads;
}
