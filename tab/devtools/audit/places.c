#include "tab/devtools/audit/places.h"

#include "ipc/json.h"
#include "tab/devtools/audit/source_map.h"
#include "tab/web/page/window.h"

/* How far a function's name may be from where the engine says that the function starts. */
enum { NAME_REACH = 24 };

struct script_file {
    GBytes *text;
    char *map_address;
    struct source_map *map;
};

struct places {
    struct page *page;
    GHashTable *files; /* by URL */
};

static void file_free(void *data)
{
    struct script_file *file = data;
    g_clear_pointer(&file->text, g_bytes_unref);
    g_free(file->map_address);
    source_map_free(file->map);
    g_free(file);
}

struct places *places_new(struct page *page)
{
    struct places places = { page, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, file_free) };
    return g_memdup2(&places, sizeof places);
}

void places_free(struct places *places)
{
    g_hash_table_unref(places->files);
    g_free(places);
}

static void on_script(void *data, const struct fetch_result *result)
{
    struct script_file *file = data;
    if (result->error || !fetch_response_ok(result->response))
        return;
    file->text = fetch_result_text(result, NULL);
    const char *header = headers_get(&result->response->headers, "SourceMap");
    file->map_address = str_dup(header ? str_from(header) : source_map_address(str_from_bytes(file->text)));
}

static void on_map(void *file, const struct fetch_result *result)
{
    g_autoptr(GBytes) text = result->error ? NULL : fetch_result_text(result, NULL);
    ((struct script_file *)file)->map = text ? source_map_new(str_from_bytes(text)) : NULL;
}

static const struct script_file *file_at(struct places *places, const char *address)
{
    struct script_file *file = g_hash_table_lookup(places->files, address);
    if (file)
        return file;
    g_hash_table_insert(places->files, g_strdup(address), file = g_new0(struct script_file, 1));
    const struct web_global *global = &places->page->main_frame->window->global;
    g_autoptr(url_auto) url = url_parse(str_from(address), NULL);
    if (!url || !url_is_http(url) || str_equal(url->href, url_without_fragment(global->url)))
        return file;
    fetch_sync(global->fetch, &(struct fetch_request){ url, FETCH_FOR_SCRIPT, .cache = FETCH_CACHE_FORCE }, on_script,
               file);
    g_autoptr(url_auto) map_url = file->map_address ? url_parse(str_from(file->map_address), url) : NULL;
    if (map_url)
        fetch_sync(global->fetch, &(struct fetch_request){ map_url, FETCH_FOR_OTHER }, on_map, file);
    return file;
}

static struct str line_of(const struct script_file *file, int number)
{
    struct str rest = str_from_bytes(file->text), line = STR("");
    while (number-- > 0 && str_split(&rest, '\n', &line))
        continue;
    return line;
}

/* The engine counts a line's bytes, and a map its UTF-16 units. */
static bool find_original(const struct script_file *file, int line_number, struct str line, size_t offset,
                          struct original_place *place)
{
    int column = 0;
    for (size_t i = 0; i < MIN(offset, line.length); i++)
        column += ((line.data[i] & 0xC0) != 0x80) + ((line.data[i] & 0xF8) == 0xF0);
    return source_map_find(file->map, line_number - 1, column, place);
}

static bool is_word_at(struct str line, size_t at, const char *word)
{
    size_t end = at + strlen(word);
    return end <= line.length && str_is(str_slice(line, at, end), word) &&
           (at == 0 || !g_ascii_isalnum(line.data[at - 1])) && (end == line.length || !g_ascii_isalnum(line.data[end]));
}

/* A map names tokens, not functions: look for the short name beside the function's start. */
static const char *original_name(const struct script_file *file, const struct trace_frame *frame, struct str line)
{
    size_t start = (size_t)MAX(frame->column, 1) - 1;
    for (size_t distance = 0; *frame->function && distance < NAME_REACH + strlen(frame->function); distance++) {
        size_t candidates[] = { start + distance, start - MIN(distance, start) };
        for (size_t i = 0; i < G_N_ELEMENTS(candidates); i++) {
            struct original_place place;
            if (is_word_at(line, candidates[i], frame->function))
                return find_original(file, frame->line, line, candidates[i], &place) && place.name ? place.name
                                                                                                   : frame->function;
        }
    }
    return frame->function;
}

static bool look_up(struct places *places, const struct trace_frame *frame, bool wants_name,
                    struct original_place *place)
{
    const struct script_file *file = file_at(places, frame->url);
    struct str line = file->map ? line_of(file, frame->line) : STR_NULL;
    if (!file->map || !find_original(file, frame->line, line, (size_t)MAX(frame->column, 1) - 1, place))
        return false;
    place->name = wants_name ? original_name(file, frame, line) : NULL;
    return true;
}

bool places_is_library(struct places *places, const struct trace_frame *frame)
{
    struct original_place place;
    return strstr(look_up(places, frame, false, &place) ? place.source : frame->url, "node_modules/") != NULL;
}

void places_put_url(const struct places *places, GString *out, const char *key, const char *url)
{
    g_autofree char *shown = net_display_url(places->page->net, url);
    json_put_text(out, key, shown);
}

void places_put(struct places *places, GString *out, const struct trace_frame *frame, bool is_start)
{
    json_put_text(out, "function", frame->function);
    places_put_url(places, out, "url", frame->url);
    json_put_int(out, "line", frame->line);
    json_put_int(out, "column", frame->column);
    struct original_place place;
    if (!look_up(places, frame, is_start, &place))
        return;
    json_open_object(out, "original");
    if (place.name)
        json_put_text(out, "function", place.name);
    json_put_text(out, "source", place.source);
    json_put_int(out, "line", place.line + 1);
    json_put_int(out, "column", place.column + 1);
    json_close_object(out);
}
