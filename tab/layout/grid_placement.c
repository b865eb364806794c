/* The explicit grid, its named lines, and where each item goes. https://drafts.csswg.org/css-grid-2/#placement */
#include "tab/layout/grid.h"

enum {
    MAX_LINE = 10000,    /* that a style can name */
    MAX_CELLS = 1 << 26, /* that automatic placement keeps track of; further items pile up at the end */
    REMEMBERED_SHAPES = 32,
    UNPLACED = INT_MIN,
};

static double fixed_size(struct css_track track, double room)
{
    double min = length_px(track.min, room);
    return length_resolves(track.max, room) ? larger(length_px(track.max, room), min) : min;
}

/* https://drafts.csswg.org/css-grid-2/#auto-repeat */
static int count_repetitions(const struct css_tracks *template, double gap, double room, bool is_minimum)
{
    if (!is_definite(room))
        return 1;
    double others = -gap, repeated = 0;
    for (size_t i = 0; i < template->count; i++) {
        double size = fixed_size(template->items[i], room);
        if (i - template->repeat_start < template->repeat_count)
            repeated += larger(size, 1) + gap;
        else
            others += size + gap;
    }
    double count = (room - others) / repeated;
    return (int)clamp_size(is_minimum ? ceil(count) : floor(count), 1,
                           (double)MAX_LINE / (double)template->repeat_count);
}

static int template_track_count(const struct grid_axis *axis)
{
    const struct css_tracks *template = axis->template;
    return template ? (int)template->count + (axis->repetitions - 1) * (int)template->repeat_count : 0;
}

static void start_axis(struct grid_axis *axis, const struct css_grid *style, enum axis_name name, double room,
                       bool is_minimum)
{
    axis->template = name == AXIS_X ? style->template_columns : style->template_rows;
    axis->repetitions = 1;
    if (axis->template && axis->template->repeat_count)
        axis->repetitions = count_repetitions(axis->template, axis->gap, room, is_minimum);
    int areas = style->areas ? (int)(name == AXIS_X ? style->areas->columns : style->areas->rows) : 0;
    axis->explicit_count = axis->inherited ? (int)axis->inherited->len : MAX(template_track_count(axis), areas);
}

struct line_finder {
    const struct grid_axis *axis;
    const struct css_grid_areas *areas;
    enum axis_name name;
};

static bool name_is(const char *name, const char *stem, const char *suffix)
{
    return g_str_has_prefix(name, stem) && strcmp(name + strlen(stem), suffix) == 0;
}

static bool template_names_line(const struct grid_axis *axis, const struct css_line_name *name, int line)
{
    int start = (int)axis->template->repeat_start, period = (int)axis->template->repeat_count, own = (int)name->line;
    if (name->in_repeat && period)
        return line >= own && (line - own) % period == 0 && (line - own) / period < axis->repetitions;
    return line == (own > start ? own + (axis->repetitions - 1) * period : own);
}

static bool line_is_named(const struct line_finder *finder, int line, const char *stem, const char *suffix)
{
    const struct css_tracks *template = finder->axis->template;
    for (size_t i = 0; template && i < template->name_count; i++) {
        if (template_names_line(finder->axis, &template->names[i], line) &&
            name_is(template->names[i].name, stem, suffix))
            return true;
    }
    for (size_t i = 0; finder->areas && i < finder->areas->count; i++) {
        const struct css_grid_area *area = &finder->areas->items[i];
        bool starts = (size_t)line == (finder->name == AXIS_X ? area->column_start : area->row_start);
        bool ends = (size_t)line == (finder->name == AXIS_X ? area->column_end : area->row_end);
        const char *edge = starts ? "-start" : "-end";
        if ((starts || ends) &&
            (*suffix ? strcmp(area->name, stem) == 0 && strcmp(edge, suffix) == 0 : name_is(stem, area->name, edge)))
            return true;
    }
    return false;
}

/* The nth line of that name after `from`, or before it for a negative n. Every implicit line has every name. */
static int nth_line(const struct line_finder *finder, int from, int n, const char *name)
{
    n = CLAMP(n, -MAX_LINE, MAX_LINE);
    if (!name)
        return from + n;
    int step = n > 0 ? 1 : -1, line = from;
    while (n) {
        line += step;
        bool is_beyond = step > 0 ? line > finder->axis->explicit_count : line < 0;
        if (is_beyond || (line >= 0 && line_is_named(finder, line, name, "")))
            n -= step;
    }
    return line;
}

static int definite_line(const struct line_finder *finder, struct css_grid_line line, const char *suffix)
{
    if (line.is_span || (!line.name && !line.number))
        return UNPLACED;
    for (int i = 0; !line.number && i <= finder->axis->explicit_count; i++) {
        if (line_is_named(finder, i, line.name, suffix))
            return i;
    }
    int n = line.number ? line.number : 1;
    return nth_line(finder, n > 0 ? -1 : finder->axis->explicit_count + 1, n, line.name);
}

static int span_of(struct css_grid_line line)
{
    return line.is_span ? CLAMP(line.number, 1, MAX_LINE) : 1;
}

static void lines_of(const struct box *box, enum axis_name name, struct css_grid_line *start, struct css_grid_line *end)
{
    const struct css_grid *style = box->style->grid;
    *start = name == AXIS_X ? style->column_start : style->row_start;
    *end = name == AXIS_X ? style->column_end : style->row_end;
}

/* From the start of the explicit grid. If it is not placed, `end` holds its span. */
static struct grid_range resolve_range(const struct line_finder *finder, const struct box *box)
{
    struct css_grid_line first, last;
    lines_of(box, finder->name, &first, &last);
    int start = definite_line(finder, first, "-start"), end = definite_line(finder, last, "-end");
    if (start == UNPLACED && end == UNPLACED) {
        struct css_grid_line span = first.is_span ? first : last;
        return (struct grid_range){ UNPLACED, span.name ? 1 : span_of(span) };
    }
    if (start == UNPLACED)
        start = nth_line(finder, end, -span_of(first), first.name);
    else if (end == UNPLACED)
        end = nth_line(finder, start, span_of(last), last.name);
    return (struct grid_range){ MIN(start, end), start == end ? end + 1 : MAX(start, end) };
}

struct grid_range grid_absolute_range(const struct box *grid, const struct grid_axis *axis, enum axis_name name,
                                      const struct box *box)
{
    struct grid_axis whole = *axis;
    whole.template = name == AXIS_X ? grid->style->grid->template_columns : grid->style->grid->template_rows;
    struct grid_range range = resolve_range(&(struct line_finder){ &whole, grid->style->grid->areas, name }, box);
    if (range.start == UNPLACED)
        return (struct grid_range){ -1, -1 };
    struct css_grid_line first, last;
    lines_of(box, name, &first, &last);
    range = (struct grid_range){ range.start + axis->offset, range.end + axis->offset };
    if ((!first.name && !first.number) || range.start < 0 || range.start > axis->count)
        range.start = -1;
    if ((!last.name && !last.number) || range.end < 0 || range.end > axis->count)
        range.end = -1;
    return range;
}

/* Automatic placement fills the minor axis, and adds tracks to the major one. */
struct placer {
    struct grid *grid;
    enum axis_name major, minor;
    bool is_dense;
    int width; /* cells in each major track */
    GByteArray *taken;
    struct cursor {
        int major, minor;
    } cursor;
    struct shape {
        int start, minor_span, major_span;
        struct cursor cursor;
    } shapes[REMEMBERED_SHAPES];
};

static bool is_tracked(const struct placer *placer, int major_end)
{
    return (int64_t)major_end * placer->width <= MAX_CELLS;
}

/* The first minor line from `minor` on where the area might be free: `minor` itself if it is. */
static int next_free(const struct placer *placer, int major, int major_span, int minor, int minor_span)
{
    for (int row = major; row < major + major_span && (size_t)row * placer->width < placer->taken->len; row++) {
        for (int column = MIN(minor + minor_span, placer->width); column-- > minor;) {
            if (placer->taken->data[(size_t)row * placer->width + column])
                return column + 1;
        }
    }
    return minor;
}

static void occupy(struct placer *placer, const struct grid_item *item)
{
    struct grid_range major = item->range[placer->major], minor = item->range[placer->minor];
    struct grid_axis *axes = placer->grid->axes;
    axes[placer->major].count = MAX(axes[placer->major].count, major.end);
    axes[placer->minor].count = MAX(axes[placer->minor].count, minor.end);
    if (!is_tracked(placer, major.end))
        return;
    unsigned old = placer->taken->len, needed = (unsigned)major.end * placer->width;
    if (needed > old)
        memset(g_byte_array_set_size(placer->taken, needed)->data + old, 0, needed - old);
    for (int row = major.start; row < major.end && minor.start < placer->width; row++)
        memset(placer->taken->data + (size_t)row * placer->width + minor.start, 1,
               MIN(minor.end, placer->width) - minor.start);
}

static void place_in_major_track(struct placer *placer, struct grid_item *item, int *cursors)
{
    struct grid_range major = item->range[placer->major], *minor = &item->range[placer->minor];
    int span = minor->end, start = placer->is_dense ? 0 : cursors[major.start];
    for (int next; (next = next_free(placer, major.start, major.end - major.start, start, span)) != start;)
        start = next;
    start = MIN(start, placer->width - span);
    *minor = (struct grid_range){ start, cursors[major.start] = start + span };
    occupy(placer, item);
}

/* No item fits before the last one of the same shape. */
static struct cursor *dense_cursor(struct placer *placer, struct shape wanted)
{
    unsigned hash = (unsigned)wanted.start * 11 + (unsigned)wanted.minor_span + (unsigned)wanted.major_span * 5;
    struct shape *shape = &placer->shapes[hash % REMEMBERED_SHAPES];
    if (shape->start != wanted.start || shape->minor_span != wanted.minor_span ||
        shape->major_span != wanted.major_span)
        *shape = wanted;
    return &shape->cursor;
}

static void place_freely(struct placer *placer, struct grid_item *item)
{
    struct grid_range *major = &item->range[placer->major], *minor = &item->range[placer->minor];
    bool is_locked = minor->start != UNPLACED;
    int major_span = major->end, minor_span = is_locked ? minor->end - minor->start : minor->end;
    int count = placer->grid->axes[placer->minor].count;
    struct cursor *cursor = placer->is_dense
                                ? dense_cursor(placer, (struct shape){ minor->start, minor_span, major_span })
                                : &placer->cursor;
    if (is_locked)
        *cursor = (struct cursor){ cursor->major + (minor->start < cursor->minor), minor->start };
    while (is_tracked(placer, cursor->major + major_span)) {
        bool fits = cursor->minor + minor_span <= count;
        int next = fits ? next_free(placer, cursor->major, major_span, cursor->minor, minor_span) : -1;
        if (next == cursor->minor)
            break;
        if (is_locked || !fits)
            *cursor = (struct cursor){ cursor->major + 1, is_locked ? cursor->minor : 0 };
        else
            cursor->minor = next;
    }
    *major = (struct grid_range){ cursor->major, cursor->major + major_span };
    *minor = (struct grid_range){ cursor->minor, cursor->minor + minor_span };
    occupy(placer, item);
}

/* Items that are locked to a major track may lengthen it. */
static int widest_possible(const struct grid *grid, enum axis_name major)
{
    g_autofree int *ends = g_new0(int, grid->axes[major].count + 1);
    int widest = 0;
    for (const struct grid_item *item = grid->items; item < grid->items + grid->item_count; item++) {
        struct grid_range range = item->range[major];
        if (range.start == UNPLACED || item->range[!major].start != UNPLACED)
            continue;
        int end = 0;
        for (int i = range.start; i < range.end; i++)
            end = MAX(end, ends[i]);
        end = MIN(end + item->range[!major].end, 4 * MAX_LINE);
        for (int i = range.start; i < range.end; i++)
            ends[i] = end;
        widest = MAX(widest, end);
    }
    return grid->axes[!major].count + widest;
}

static void place_automatically(struct grid *grid)
{
    unsigned flow = grid->box->style->grid->auto_flow;
    enum axis_name major = flow & CSS_FLOW_COLUMN ? AXIS_X : AXIS_Y, minor = !major;
    g_autoptr(GByteArray) taken = g_byte_array_new();
    struct placer placer = { grid, major, minor, flow & CSS_FLOW_DENSE, widest_possible(grid, major), taken };
    struct grid_item *end = grid->items + grid->item_count;

    for (struct grid_item *item = grid->items; item < end; item++) {
        if (item->range[major].start != UNPLACED && item->range[minor].start != UNPLACED)
            occupy(&placer, item);
    }
    g_autofree int *cursors = g_new0(int, grid->axes[major].count + 1);
    for (struct grid_item *item = grid->items; item < end; item++) {
        if (item->range[major].start != UNPLACED && item->range[minor].start == UNPLACED)
            place_in_major_track(&placer, item, cursors);
    }
    for (struct grid_item *item = grid->items; item < end; item++) {
        if (item->range[major].start == UNPLACED)
            place_freely(&placer, item);
    }
}

static void resolve_axis(struct grid *grid, enum axis_name name)
{
    struct grid_axis *axis = &grid->axes[name];
    struct line_finder finder = { axis, grid->box->style->grid->areas, name };
    for (size_t i = 0; i < grid->item_count; i++) {
        struct grid_range range = grid->items[i].range[name] = resolve_range(&finder, grid->items[i].box);
        if (range.start != UNPLACED)
            axis->offset = MAX(axis->offset, -range.start);
    }
    axis->count = axis->offset + axis->explicit_count;
    for (size_t i = 0; i < grid->item_count; i++) {
        struct grid_range *range = &grid->items[i].range[name];
        if (range->start != UNPLACED)
            *range = (struct grid_range){ range->start + axis->offset, range->end + axis->offset };
        axis->count = MAX(axis->count, range->end);
    }
}

static void make_tracks(struct grid *grid, enum axis_name name)
{
    struct grid_axis *axis = &grid->axes[name];
    const struct css_grid *style = grid->box->style->grid;
    const struct css_tracks *template = axis->template,
                            *implicit = name == AXIS_X ? style->auto_columns : style->auto_rows;
    int given = template_track_count(axis), cycle = (int)implicit->count;
    axis->tracks = g_new0(struct track, axis->count);
    for (int i = 0; i < axis->count; i++) {
        int index = i - axis->offset;
        if (index < 0 || index >= given) {
            axis->tracks[i].given = implicit->items[((index < 0 ? index : index - given) % cycle + cycle) % cycle];
            continue;
        }
        int start = (int)template->repeat_start, period = (int)template->repeat_count;
        bool is_repeated = index >= start && index < start + period * axis->repetitions;
        if (index >= start)
            index = is_repeated ? start + (index - start) % period : index - period * (axis->repetitions - 1);
        axis->tracks[i].given = template->items[index];
        axis->tracks[i].is_collapsed = is_repeated && template->is_auto_fit;
    }
    for (size_t i = 0; template && template->is_auto_fit && i < grid->item_count; i++) {
        for (int track = grid->items[i].range[name].start; track < grid->items[i].range[name].end; track++)
            axis->tracks[track].is_collapsed = false;
    }
}

/* A subgrid has no implicit tracks. */
static void confine_to_parent(struct grid *grid, enum axis_name name)
{
    struct grid_axis *axis = &grid->axes[name];
    if (!axis->inherited)
        return;
    for (size_t i = 0; i < grid->item_count; i++) {
        struct grid_range *range = &grid->items[i].range[name];
        range->start = CLAMP(range->start - axis->offset, 0, axis->explicit_count - 1);
        range->end = CLAMP(range->end - axis->offset, range->start + 1, axis->explicit_count);
    }
    axis->count = axis->explicit_count;
    axis->offset = 0;
}

void grid_place_items(struct grid *grid, const double room[2], const bool room_is_minimum[2])
{
    for (enum axis_name name = AXIS_X; name <= AXIS_Y; name++) {
        start_axis(&grid->axes[name], grid->box->style->grid, name, room[name], room_is_minimum[name]);
        resolve_axis(grid, name);
    }
    place_automatically(grid);
    confine_to_parent(grid, AXIS_X);
    confine_to_parent(grid, AXIS_Y);
    make_tracks(grid, AXIS_X);
    make_tracks(grid, AXIS_Y);
    for (size_t i = 0; i < grid->item_count; i++) {
        subgrid_take_span(&grid->items[i], AXIS_X);
        subgrid_take_span(&grid->items[i], AXIS_Y);
    }
}
