#include "tab/devtools/audit/source_map.h"

#include "ipc/json.h"

struct mapping {
    int line, column;
    int source, original_line, original_column, name; /* the two indices are -1 for none */
};

struct source_map {
    GArray *mappings; /* in order */
    GPtrArray *sources, *names;
};

void source_map_free(struct source_map *map)
{
    if (!map)
        return;
    g_array_unref(map->mappings);
    g_ptr_array_unref(map->sources);
    g_ptr_array_unref(map->names);
    g_free(map);
}

/* Base64 digits of five bits each, the lowest first, whose very lowest bit is the sign. */
static bool read_number(const char **next, int *number)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    uint64_t bits = 0;
    for (int shift = 0; shift < 35; shift += 5) {
        const char *found = **next ? strchr(digits, **next) : NULL;
        if (!found)
            return false;
        ++*next;
        bits |= (uint64_t)((found - digits) & 31) << shift;
        if (found - digits < 32) {
            *number = (int)(bits >> 1 & INT32_MAX) * (bits & 1 ? -1 : 1);
            return true;
        }
    }
    return false;
}

static int append_texts(GPtrArray *texts, struct json array, const char *prefix)
{
    int first = (int)texts->len;
    for (struct json item = JSON_ABSENT; json_next_item(array, &item);) {
        g_autofree char *text = json_as_text(item);
        g_ptr_array_add(texts, g_strconcat(prefix, *prefix && !g_str_has_suffix(prefix, "/") ? "/" : "", text, NULL));
    }
    return first;
}

static int bounded(int64_t number)
{
    return (int)CLAMP(number, -1, INT32_MAX / 2);
}

static void add_section(struct source_map *map, struct json section, struct json offset)
{
    g_autofree char *root = json_as_text(json_get(section, "sourceRoot"));
    g_autofree char *text = json_as_text(json_get(section, "mappings"));
    /* Each field of a segment is the difference from the last one's. */
    int64_t totals[5] = { json_as_int(json_get(offset, "column"), 0) & INT32_MAX,
                          append_texts(map->sources, json_get(section, "sources"), root ? root : ""), 0, 0,
                          append_texts(map->names, json_get(section, "names"), "") };
    int line = bounded(json_as_int(json_get(offset, "line"), 0));
    for (const char *next = text; next && *next;) {
        int count = 0;
        for (int step; count < 5 && read_number(&next, &step); count++)
            totals[count] += step;
        if (count > 0)
            g_array_append_val(
                map->mappings,
                ((struct mapping){ line, bounded(totals[0]), count >= 4 ? bounded(totals[1]) : -1, bounded(totals[2]),
                                   bounded(totals[3]), count == 5 ? bounded(totals[4]) : -1 }));
        if (*next == ';') {
            line++;
            totals[0] = 0;
        }
        next += *next != '\0';
    }
}

static int compare_mappings(const void *first, const void *second)
{
    const struct mapping *a = first, *b = second;
    return a->line != b->line ? a->line - b->line : a->column - b->column;
}

struct source_map *source_map_new(struct str json)
{
    struct json whole = json_check(str_trim(json));
    if (json_as_int(json_get(whole, "version"), 0) != 3)
        return NULL;
    struct source_map *map = g_new(struct source_map, 1);
    *map = (struct source_map){ g_array_new(false, false, sizeof(struct mapping)),
                                g_ptr_array_new_with_free_func(g_free), g_ptr_array_new_with_free_func(g_free) };
    add_section(map, whole, JSON_ABSENT);
    struct json sections = json_get(whole, "sections");
    for (struct json section = JSON_ABSENT; json_next_item(sections, &section);)
        add_section(map, json_get(section, "map"), json_get(section, "offset"));
    g_array_sort(map->mappings, compare_mappings);
    return map;
}

bool source_map_find(const struct source_map *map, int line, int column, struct original_place *place)
{
    const struct mapping wanted = { line, column }, *mappings = (const struct mapping *)map->mappings->data;
    guint low = 0, high = map->mappings->len;
    while (low < high) {
        guint middle = low + (high - low) / 2;
        if (compare_mappings(&mappings[middle], &wanted) <= 0)
            low = middle + 1;
        else
            high = middle;
    }
    /* A line's indentation is not mapped. */
    if ((low == 0 || mappings[low - 1].line != line) && low < map->mappings->len && mappings[low].line == line)
        low++;
    const struct mapping *found = low > 0 ? &mappings[low - 1] : NULL;
    if (!found || found->line != line || (guint)found->source >= map->sources->len)
        return false;
    bool is_named = found->column == column && (guint)found->name < map->names->len;
    *place =
        (struct original_place){ map->sources->pdata[found->source], is_named ? map->names->pdata[found->name] : NULL,
                                 found->original_line, found->original_column };
    return true;
}

struct str source_map_address(struct str script)
{
    static const char marker[] = "# sourceMappingURL=";
    struct str address = STR_NULL;
    for (const char *found; script.data && (found = memmem(script.data, script.length, marker, strlen(marker)));) {
        script = str_slice(script, (size_t)(found - script.data) + strlen(marker), script.length);
        struct str rest = script;
        str_next_token(&rest, &address);
    }
    return address;
}
