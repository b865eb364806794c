/* https://drafts.csswg.org/css-grid/ */
#include "tab/css/property.h"

#include <float.h>

enum { MAX_TRACKS = 10000, MAX_LINE_NAMES = 10 * MAX_TRACKS };

struct track_builder {
    struct css_parser *parser;
    struct css_tracks *result;
    GArray *tracks, *names;
    bool in_repeat, in_auto_repeat;
};

static bool parse_breadth(struct css_parser *parser, struct css_tokens *in, bool takes_fraction,
                          struct css_length *breadth)
{
    double fraction;
    if (css_parse_keyword(in, "auto min-content max-content", &breadth->kind) ||
        css_parse_length(parser, in, CSS_ACCEPT_PERCENT, breadth))
        return true;
    if (!takes_fraction || !css_parse_numeric(parser, in, CSS_IS_FLEX, 0, FLT_MAX, &fraction))
        return false;
    *breadth = (struct css_length){ .kind = CSS_FRACTION, .px = (float)fraction };
    return true;
}

static bool parse_track(struct css_parser *parser, struct css_tokens *in, struct css_track *track)
{
    struct css_tokens arguments;
    *track = (struct css_track){ .min.kind = CSS_AUTO };
    if (css_take_function(in, "minmax", &arguments))
        return parse_breadth(parser, &arguments, false, &track->min) && css_take_delim(&arguments, ',') &&
               parse_breadth(parser, &arguments, true, &track->max) && css_at_end(&arguments);
    track->is_fit_content = css_take_function(in, "fit-content", &arguments);
    if (track->is_fit_content)
        return css_parse_length(parser, &arguments, CSS_ACCEPT_PERCENT, &track->max) && css_at_end(&arguments);
    if (!parse_breadth(parser, in, true, &track->max))
        return false;
    if (track->max.kind != CSS_FRACTION)
        track->min = track->max;
    return true;
}

static bool parse_line_names(struct track_builder *builder, struct css_tokens in)
{
    while (!css_at_end(&in)) {
        struct css_line_name name = { css_parse_name(builder->parser, &in, "span auto"), builder->tracks->len,
                                      builder->in_auto_repeat };
        if (!name.name)
            return false;
        g_array_append_val(builder->names, name);
    }
    return true;
}

static bool parse_track_list(struct track_builder *builder, struct css_tokens *in);

static void repeat_from(struct track_builder *builder, size_t first_track, size_t first_name, int32_t times)
{
    size_t track_count = builder->tracks->len - first_track, name_count = builder->names->len - first_name;
    for (size_t round = 1; round < (size_t)times && builder->tracks->len + track_count <= MAX_TRACKS &&
                           builder->names->len < MAX_LINE_NAMES;
         round++) {
        for (size_t i = 0; i < track_count; i++) {
            struct css_track track = g_array_index(builder->tracks, struct css_track, first_track + i);
            g_array_append_val(builder->tracks, track);
        }
        for (size_t i = 0; i < name_count; i++) {
            struct css_line_name name = g_array_index(builder->names, struct css_line_name, first_name + i);
            name.line += round * track_count;
            g_array_append_val(builder->names, name);
        }
    }
}

static bool parse_repeat(struct track_builder *builder, struct css_tokens in)
{
    int32_t times = 1;
    int automatic = css_take_word(&in, "auto-fill auto-fit");
    if (builder->in_repeat ||
        (automatic < 0 ? !css_parse_integer(builder->parser, &in, 1, &times) : builder->result->repeat_count))
        return false;
    size_t first_track = builder->tracks->len, first_name = builder->names->len;
    builder->in_repeat = true;
    builder->in_auto_repeat = automatic >= 0;
    if (!css_take_delim(&in, ',') || !parse_track_list(builder, &in) || !css_at_end(&in) ||
        builder->tracks->len == first_track)
        return false;
    builder->in_repeat = builder->in_auto_repeat = false;
    repeat_from(builder, first_track, first_name, times);
    if (automatic >= 0) {
        builder->result->repeat_start = first_track;
        builder->result->repeat_count = builder->tracks->len - first_track;
        builder->result->is_auto_fit = automatic;
    }
    return true;
}

static bool parse_track_list(struct track_builder *builder, struct css_tokens *in)
{
    while (!css_at_end(in) && css_peek(in)->type != CSS_TOKEN_DELIM) {
        struct css_tokens arguments;
        struct css_track track;
        if (in->next->type == CSS_TOKEN_BRACKETS) {
            if (!parse_line_names(builder, css_inside(css_take(in))))
                return false;
        } else if (css_take_function(in, "repeat", &arguments)) {
            if (!parse_repeat(builder, arguments))
                return false;
        } else if (parse_track(builder->parser, in, &track)) {
            g_array_append_val(builder->tracks, track);
        } else {
            return false;
        }
    }
    return true;
}

static void *copy_array(struct css_pool **pool, GArray *array)
{
    size_t bytes = (size_t)array->len * g_array_get_element_size(array);
    return bytes ? memcpy(css_alloc(pool, bytes), array->data, bytes) : NULL;
}

/* An automatic repeat() needs sizes that it can count with. */
static bool can_count_repeats(const struct css_tracks *list)
{
    for (size_t i = 0; list->repeat_count && i < list->count; i++) {
        const struct css_track *track = &list->items[i];
        if (track->is_fit_content || (!css_length_is_numeric(track->min) && !css_length_is_numeric(track->max)))
            return false;
    }
    return true;
}

static bool parse_tracks(struct css_parser *parser, struct css_tokens *in, union css_value *value)
{
    if (css_take_ident(in, "none"))
        return true;
    struct css_tracks *list = css_new(&parser->pool, struct css_tracks, 1);
    value->object = list;
    list->is_subgrid = css_take_ident(in, "subgrid");
    g_autoptr(GArray) tracks = g_array_new(false, false, sizeof(struct css_track));
    g_autoptr(GArray) names = g_array_new(false, false, sizeof(struct css_line_name));
    if (!parse_track_list(&(struct track_builder){ parser, list, tracks, names }, in))
        return false;
    list->count = tracks->len;
    list->items = copy_array(&parser->pool, tracks);
    list->name_count = names->len;
    list->names = copy_array(&parser->pool, names);
    return list->is_subgrid ? !list->count : list->count && can_count_repeats(list);
}

static bool parse_auto_tracks(struct css_parser *parser, struct css_tokens *in, union css_value *value)
{
    if (!parse_tracks(parser, in, value) || !value->object)
        return false;
    const struct css_tracks *list = value->object;
    return list->count && !list->name_count && !list->repeat_count;
}

static void write_track(GString *out, const struct css_track *track)
{
    bool is_plain =
        track->max.kind == CSS_FRACTION ? css_length_is_auto(track->min) : css_same_length(track->min, track->max);
    if (track->is_fit_content) {
        g_string_append(out, "fit-content(");
    } else if (!is_plain) {
        css_write_length(g_string_append(out, "minmax("), track->min);
        g_string_append(out, ", ");
    }
    css_write_length(out, track->max);
    g_string_append(out, is_plain && !track->is_fit_content ? " " : ") ");
}

static void write_line_names(GString *out, const struct css_tracks *list, size_t *next, size_t line, bool in_repeat)
{
    size_t first = *next;
    for (; *next < list->name_count && list->names[*next].line == line && list->names[*next].in_repeat == in_repeat;
         ++*next)
        css_write_ident(g_string_append_c(out, *next == first ? '[' : ' '), str_from(list->names[*next].name));
    g_string_append(out, *next == first ? "" : "] ");
}

static void write_tracks(const struct css_writer *writer, const union css_value *value)
{
    const struct css_tracks *list = value->object;
    GString *out = writer->out;
    g_string_append(out, !list ? "none " : list->is_subgrid ? "subgrid " : "");
    for (size_t line = 0, name = 0; list && line <= list->count; line++) {
        if (list->repeat_count && line == list->repeat_start + list->repeat_count) {
            write_line_names(out, list, &name, line, true);
            g_string_insert_c(out, (gssize)out->len - 1, ')');
        }
        write_line_names(out, list, &name, line, false);
        if (list->repeat_count && line == list->repeat_start)
            g_string_append(out, list->is_auto_fit ? "repeat(auto-fit, " : "repeat(auto-fill, ");
        write_line_names(out, list, &name, line, true);
        if (line < list->count)
            write_track(out, &list->items[line]);
    }
    g_string_truncate(out, out->len - 1);
}

static bool mix_tracks(struct css_mixer *mixer, const union css_value *from, const union css_value *to,
                       union css_value *value)
{
    const struct css_tracks *a = from->object, *b = to->object;
    if (!a || !b || a->count != b->count || a->repeat_count || b->repeat_count || a->name_count || b->name_count ||
        !a->count)
        return false;
    struct css_tracks *list = css_new(&mixer->pool, struct css_tracks, 1);
    struct css_track *tracks = css_new(&mixer->pool, struct css_track, a->count);
    *list = (struct css_tracks){ a->count, tracks };
    value->object = list;
    for (size_t i = 0; i < a->count; i++) {
        tracks[i].is_fit_content = a->items[i].is_fit_content;
        if (!css_mix_length(mixer, a->items[i].min, b->items[i].min, &tracks[i].min) ||
            !css_mix_length(mixer, a->items[i].max, b->items[i].max, &tracks[i].max))
            return false;
    }
    return true;
}

const struct css_type css_type_tracks = { CSS_OBJECT, parse_tracks, write_tracks, mix_tracks, .has_names = true };
const struct css_type css_type_auto_tracks = { CSS_OBJECT, parse_auto_tracks, write_tracks };

/* A run of dots, which is an empty cell, or a name. */
static bool next_cell(struct str *row, struct str *cell)
{
    *row = str_trim(*row);
    size_t length = 0;
    while (length < row->length && !is_ascii_space(row->data[length]) &&
           (row->data[length] == '.') == (row->data[0] == '.'))
        length++;
    *cell = str_slice(*row, 0, length);
    *row = str_slice(*row, length, row->length);
    return length;
}

/* Grows the cell's area to cover it. */
static void add_cell(struct css_parser *parser, struct css_grid_areas *areas, GHashTable *by_name, struct str cell,
                     size_t column)
{
    char *name = css_strdup(&parser->pool, cell);
    struct css_grid_area *area = g_hash_table_lookup(by_name, name);
    if (!area) {
        area = &areas->items[areas->count++];
        *area = (struct css_grid_area){ name, .row_start = areas->rows, .column_start = column };
        g_hash_table_insert(by_name, name, area);
    }
    area->row_end = areas->rows + 1;
    area->column_start = MIN(area->column_start, column);
    area->column_end = MAX(area->column_end, column + 1);
}

static size_t area_size(const struct css_grid_area *area)
{
    return (area->row_end - area->row_start) * (area->column_end - area->column_start);
}

static bool read_rows(struct css_parser *parser, struct css_tokens *in, struct css_grid_areas *areas,
                      size_t *named_cells)
{
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    for (const struct css_token *token; (token = css_take_type(in, CSS_TOKEN_STRING)); areas->rows++) {
        size_t column = 0;
        for (struct str row = token->text, cell; next_cell(&row, &cell); column++) {
            if (cell.data[0] != '.') {
                add_cell(parser, areas, by_name, cell, column);
                ++*named_cells;
            }
        }
        if (!column || (areas->rows && column != areas->columns))
            return false;
        areas->columns = column;
    }
    return areas->rows;
}

static bool parse_areas(struct css_parser *parser, struct css_tokens *in, union css_value *value)
{
    if (css_take_ident(in, "none"))
        return true;
    size_t most = 0, named_cells = 0, covered_cells = 0;
    for (const struct css_token *token = in->next; token < in->end && token->type == CSS_TOKEN_STRING; token++) {
        for (struct str row = token->text, cell; next_cell(&row, &cell);)
            most++;
    }
    struct css_grid_areas *areas = css_new_list(&parser->pool, struct css_grid_areas, most);
    value->object = areas;
    if (!read_rows(parser, in, areas, &named_cells))
        return false;
    /* Only rectangles cover no more cells than have their name. */
    for (size_t i = 0; i < areas->count; i++)
        covered_cells += area_size(&areas->items[i]);
    return covered_cells == named_cells;
}

static void write_areas(const struct css_writer *writer, const union css_value *value)
{
    const struct css_grid_areas *areas = value->object;
    if (!areas) {
        g_string_append(writer->out, "none");
        return;
    }
    g_autofree const char **cells = g_new0(const char *, areas->rows * areas->columns);
    for (const struct css_grid_area *area = areas->items; area < areas->items + areas->count; area++) {
        for (size_t row = area->row_start; row < area->row_end; row++) {
            for (size_t column = area->column_start; column < area->column_end; column++)
                cells[row * areas->columns + column] = area->name;
        }
    }
    for (size_t i = 0; i < areas->rows * areas->columns; i++)
        g_string_append_printf(writer->out, "%s%s",
                               !i                   ? "\""
                               : i % areas->columns ? " "
                                                    : "\" \"",
                               cells[i] ? cells[i] : ".");
    g_string_append_c(writer->out, '"');
}

const struct css_type css_type_grid_areas = { CSS_OBJECT, parse_areas, write_areas };

static bool parse_line(struct css_parser *parser, struct css_tokens *in, union css_value *value)
{
    struct css_grid_line *line = &value->grid_line;
    if (css_take_ident(in, "auto"))
        return true;
    for (;;) {
        if (!line->is_span && css_take_ident(in, "span")) {
            line->is_span = true;
        } else if (!line->number && css_parse_integer(parser, in, INT32_MIN, &line->number)) {
            if (!line->number)
                return false;
        } else if (line->name || !(line->name = css_parse_name(parser, in, "span auto"))) {
            break;
        }
    }
    if (line->is_span && line->name && !line->number)
        line->number = 1;
    line->number = CLAMP(line->number, -MAX_TRACKS, MAX_TRACKS);
    return line->is_span ? line->number > 0 : line->number || line->name;
}

static void write_line(const struct css_writer *writer, const union css_value *value)
{
    const struct css_grid_line *line = &value->grid_line;
    g_string_append(writer->out, line->is_span ? "span " : line->number || line->name ? "" : "auto");
    if (line->number)
        g_string_append_printf(writer->out, line->name ? "%d " : "%d", line->number);
    css_write_ident(writer->out, str_from(line->name));
}

const struct css_type css_type_grid_line = { sizeof(struct css_grid_line), CSS_STORES_OBJECT, parse_line, write_line,
                                             .has_names = true };
