/* The sizes of a grid's tracks. https://drafts.csswg.org/css-grid-2/#algo-track-sizing */
#include "tab/layout/grid.h"

struct sizer {
    struct grid_item *items;
    size_t item_count;
    struct grid_axis *axis;
    enum axis_name name;
    const struct track_space *space;
};

/* The passes over items that span several tracks. The first three raise base sizes, and the others growth limits. */
enum pass { INTRINSIC_MINIMUMS, CONTENT_MINIMUMS, MAX_CONTENT_MINIMUMS, INTRINSIC_MAXIMUMS, MAX_CONTENT_MAXIMUMS };

static bool is_flexible(const struct track *track)
{
    return track->size.max.kind == CSS_FRACTION;
}

static bool is_intrinsic(struct css_length length)
{
    return length.kind == CSS_AUTO || length.kind == CSS_MIN_CONTENT || length.kind == CSS_MAX_CONTENT;
}

static bool has_max_content_maximum(const struct track *track)
{
    return track->size.is_fit_content || track->size.max.kind == CSS_AUTO || track->size.max.kind == CSS_MAX_CONTENT;
}

static bool has_intrinsic_maximum(const struct track *track)
{
    return track->size.is_fit_content || is_intrinsic(track->size.max);
}

static double fit_content_limit(const struct track *track)
{
    return track->size.is_fit_content && track->size.max.kind == CSS_LENGTH ? track->size.max.px : INFINITY;
}

/* To a plain length, or to `auto` for a percentage of what is not known. */
static struct css_length settle(struct css_length length, double basis)
{
    if (!css_length_is_numeric(length))
        return length;
    if (!length_resolves(length, basis))
        return (struct css_length){ CSS_AUTO };
    return (struct css_length){ CSS_LENGTH, .px = (float)larger(length_px(length, basis), 0) };
}

void grid_reset_tracks(struct grid_axis *axis, double percent_basis)
{
    for (struct track *track = axis->tracks; track < axis->tracks + axis->count; track++) {
        track->size = track->is_collapsed ? (struct css_track){ 0 } : track->given;
        track->size.min = settle(track->size.min, percent_basis);
        track->size.max = settle(track->size.max, percent_basis);
        track->base = track->size.min.kind == CSS_LENGTH ? track->size.min.px : 0;
        bool is_fixed = track->size.max.kind == CSS_LENGTH && !track->size.is_fit_content;
        track->limit = is_fixed ? larger(track->size.max.px, track->base) : INFINITY;
    }
}

bool grid_range_is_intrinsic(const struct grid_axis *axis, struct grid_range range, bool space_is_definite)
{
    for (const struct track *track = axis->tracks + range.start; track < axis->tracks + range.end; track++) {
        if (is_intrinsic(track->size.min) || has_intrinsic_maximum(track) || (is_flexible(track) && !space_is_definite))
            return true;
    }
    return false;
}

static double gaps_within(const struct grid_axis *axis, struct grid_range range)
{
    return axis->gap * (range.end - range.start - 1);
}

static bool crosses_flexible(const struct grid_axis *axis, struct grid_range range)
{
    for (int i = range.start; i < range.end; i++) {
        if (is_flexible(&axis->tracks[i]))
            return true;
    }
    return false;
}

/* https://drafts.csswg.org/css-grid-2/#min-size-auto */
double grid_automatic_minimum(const struct grid_axis *axis, struct grid_range range, double min_content)
{
    bool has_auto = false;
    double fixed = gaps_within(axis, range);
    for (const struct track *track = axis->tracks + range.start; track < axis->tracks + range.end; track++) {
        has_auto |= track->size.min.kind == CSS_AUTO;
        fixed += track->size.max.kind == CSS_LENGTH && !track->size.is_fit_content ? track->size.max.px : INFINITY;
    }
    bool applies = has_auto && (range.end - range.start == 1 || !crosses_flexible(axis, range));
    return applies ? smaller(min_content, fixed) : 0;
}

static void fit_single_item(struct track *track, const struct grid_item *item)
{
    css_keyword min = track->size.min.kind;
    if (min != CSS_LENGTH)
        track->base = larger(track->base, min == CSS_MAX_CONTENT   ? item->max_content
                                          : min == CSS_MIN_CONTENT ? item->min_content
                                                                   : item->minimum);
    if (!has_intrinsic_maximum(track))
        return;
    double wanted =
        has_max_content_maximum(track) ? smaller(item->max_content, fit_content_limit(track)) : item->min_content;
    track->limit = larger(isinf(track->limit) ? 0 : track->limit, larger(wanted, track->base));
}

static bool is_affected(const struct track *track, enum pass pass, bool only_flexible)
{
    css_keyword min = track->size.min.kind;
    if (only_flexible && !is_flexible(track))
        return false;
    switch (pass) {
    case INTRINSIC_MINIMUMS:
        return min != CSS_LENGTH;
    case CONTENT_MINIMUMS:
        return min == CSS_MIN_CONTENT || min == CSS_MAX_CONTENT;
    case MAX_CONTENT_MINIMUMS:
        return min == CSS_MAX_CONTENT;
    case INTRINSIC_MAXIMUMS:
        return has_intrinsic_maximum(track);
    default:
        return has_max_content_maximum(track);
    }
}

static double affected_size(const struct track *track, enum pass pass)
{
    return pass < INTRINSIC_MAXIMUMS || isinf(track->limit) ? track->base : track->limit;
}

/* Shares `space` among the tracks by their weights, each up to its headroom. Returns what is left. */
static double share_out(struct track *first, struct track *end, double space)
{
    for (bool some_filled = true; some_filled && space > 0;) {
        double weights = 0, offered = space;
        for (struct track *track = first; track < end; track++)
            weights += track->incurred < track->headroom ? track->weight : 0;
        some_filled = false;
        for (struct track *track = first; weights > 0 && track < end; track++) {
            if (track->incurred >= track->headroom)
                continue;
            double share = offered * track->weight / weights;
            bool fills = share >= track->headroom - track->incurred;
            space -= fills ? track->headroom - track->incurred : share;
            track->incurred = fills ? track->headroom : track->incurred + share;
            some_filled |= fills;
        }
        if (weights > 0 && !some_filled)
            return 0;
    }
    return space;
}

static bool grows_beyond_limit(const struct track *track, enum pass pass)
{
    return pass == MAX_CONTENT_MINIMUMS ? has_max_content_maximum(track) : has_intrinsic_maximum(track);
}

/* https://drafts.csswg.org/css-grid-2/#extra-space */
static void plan_for_item(const struct sizer *sizer, const struct grid_item *item, enum pass pass, bool only_flexible)
{
    struct grid_range range = item->range[sizer->name];
    struct track *first = sizer->axis->tracks + range.start, *end = sizer->axis->tracks + range.end;
    bool wants_max = pass == MAX_CONTENT_MINIMUMS || pass == MAX_CONTENT_MAXIMUMS, some_grow_beyond = false;
    double space = pass == INTRINSIC_MINIMUMS ? item->minimum : wants_max ? item->max_content : item->min_content;
    space -= gaps_within(sizer->axis, range);
    for (struct track *track = first; track < end; track++) {
        double size = affected_size(track, pass), ceiling = track->limit;
        if (pass >= INTRINSIC_MAXIMUMS && track->is_infinitely_growable)
            ceiling = INFINITY;
        space -= size;
        track->incurred = 0;
        track->weight = !is_affected(track, pass, only_flexible) ? 0
                        : only_flexible                          ? larger(track->size.max.px, 1e-9)
                                                                 : 1;
        track->headroom = track->weight ? smaller(ceiling, fit_content_limit(track)) - size : 0;
        some_grow_beyond |= track->weight && grows_beyond_limit(track, pass);
    }
    space = share_out(first, end, space);
    for (struct track *track = first; space > 0 && track < end; track++) {
        if (track->weight && (!some_grow_beyond || grows_beyond_limit(track, pass)))
            track->headroom =
                pass < INTRINSIC_MAXIMUMS ? INFINITY : fit_content_limit(track) - affected_size(track, pass);
    }
    share_out(first, end, space);
    for (struct track *track = first; track < end; track++) {
        if (track->weight)
            track->planned = larger(track->planned, track->incurred);
    }
}

static void apply_plan(struct track *track, enum pass pass)
{
    if (track->planned >= 0 && pass < INTRINSIC_MAXIMUMS) {
        track->base += track->planned;
        track->limit = larger(track->limit, track->base);
    } else if (track->planned >= 0) {
        track->is_infinitely_growable = isinf(track->limit);
        track->limit = affected_size(track, pass) + track->planned;
    }
    track->is_infinitely_growable &= pass != MAX_CONTENT_MAXIMUMS;
    track->planned = -1;
}

static void fit_group(const struct sizer *sizer, struct grid_item *const *items, size_t count, bool only_flexible)
{
    for (enum pass pass = INTRINSIC_MINIMUMS; pass <= MAX_CONTENT_MAXIMUMS; pass++) {
        for (size_t i = 0; i < count; i++)
            plan_for_item(sizer, items[i], pass, only_flexible);
        for (size_t i = 0; i < count; i++) {
            for (int track = items[i]->range[sizer->name].start; track < items[i]->range[sizer->name].end; track++)
                apply_plan(&sizer->axis->tracks[track], pass);
        }
    }
}

/* Items that cross a flexible track come last, all together. */
static int group_of(const struct sizer *sizer, const struct grid_item *item)
{
    struct grid_range range = item->range[sizer->name];
    return crosses_flexible(sizer->axis, range) ? INT_MAX : range.end - range.start;
}

static int compare_groups(const void *a, const void *b, void *sizer)
{
    return group_of(sizer, *(struct grid_item *const *)a) - group_of(sizer, *(struct grid_item *const *)b);
}

static void fit_items(const struct sizer *sizer)
{
    struct grid_axis *axis = sizer->axis;
    g_autofree struct grid_item **spanning = g_new(struct grid_item *, sizer->item_count);
    size_t count = 0;
    for (struct grid_item *item = sizer->items; item < sizer->items + sizer->item_count; item++) {
        struct grid_range range = item->range[sizer->name];
        if (range.end - range.start == 1)
            fit_single_item(&axis->tracks[range.start], item);
        else
            spanning[count++] = item;
    }
    for (int i = 0; i < axis->count; i++) {
        axis->tracks[i].limit = larger(axis->tracks[i].limit, axis->tracks[i].base);
        axis->tracks[i].planned = -1;
    }
    g_qsort_with_data(spanning, (int)count, sizeof *spanning, compare_groups, (void *)sizer);
    for (size_t first = 0, end = 0; first < count; first = end) {
        int group = group_of(sizer, spanning[first]);
        while (end < count && group_of(sizer, spanning[end]) == group)
            end++;
        fit_group(sizer, spanning + first, end - first, group == INT_MAX);
    }
    for (int i = 0; i < axis->count; i++) {
        if (isinf(axis->tracks[i].limit))
            axis->tracks[i].limit = axis->tracks[i].base;
    }
}

static double total_size(const struct grid_axis *axis)
{
    double total = 0;
    for (int i = 0; i < axis->count; i++)
        total += axis->tracks[i].is_collapsed ? 0 : axis->tracks[i].base + axis->gap;
    return larger(total - axis->gap, 0);
}

/* Up to their limits, or without end for the `auto` ones alone. */
static void grow_tracks(struct grid_axis *axis, double space, bool stretches)
{
    struct track *end = axis->tracks + axis->count;
    for (struct track *track = axis->tracks; track < end; track++) {
        bool is_auto = track->size.max.kind == CSS_AUTO && !track->size.is_fit_content;
        track->incurred = 0;
        track->weight = 1;
        track->headroom = !stretches ? track->limit - track->base : is_auto ? INFINITY : 0;
    }
    if (!isinf(space))
        share_out(axis->tracks, end, space);
    for (struct track *track = axis->tracks; track < end; track++)
        track->base += isinf(space) ? track->headroom : track->incurred;
}

/* https://drafts.csswg.org/css-grid-2/#algo-find-fr-size */
static double fraction_size(const struct grid_axis *axis, struct grid_range range, double space)
{
    for (double size = INFINITY;;) {
        double leftover = space + axis->gap, factors = 0;
        for (const struct track *track = axis->tracks + range.start; track < axis->tracks + range.end; track++) {
            bool flexes = is_flexible(track) && track->size.max.px > 0 && size * track->size.max.px >= track->base;
            factors += flexes ? track->size.max.px : 0;
            leftover -= track->is_collapsed ? 0 : axis->gap + (flexes ? 0 : track->base);
        }
        double next = leftover / larger(factors, 1);
        if (next >= size)
            return size;
        size = next;
    }
}

static double fraction_for_content(const struct sizer *sizer)
{
    const struct grid_axis *axis = sizer->axis;
    double size = 0;
    for (int i = 0; i < axis->count; i++) {
        if (is_flexible(&axis->tracks[i]))
            size = larger(size, axis->tracks[i].base / larger(axis->tracks[i].size.max.px, 1));
    }
    for (size_t i = 0; i < sizer->item_count; i++) {
        const struct grid_item *item = &sizer->items[i];
        if (crosses_flexible(axis, item->range[sizer->name]))
            size = larger(size, fraction_size(axis, item->range[sizer->name], item->max_content));
    }
    double total = total_size(axis);
    for (int i = 0; i < axis->count; i++) {
        if (is_flexible(&axis->tracks[i]))
            total += larger(size * axis->tracks[i].size.max.px - axis->tracks[i].base, 0);
    }
    double allowed = clamp_size(total, sizer->space->min, sizer->space->max);
    return allowed == total ? size : fraction_size(axis, (struct grid_range){ 0, axis->count }, allowed);
}

static void expand_flexible_tracks(const struct sizer *sizer)
{
    struct grid_axis *axis = sizer->axis;
    struct grid_range all = { 0, axis->count };
    if (!crosses_flexible(axis, all))
        return;
    double size =
        is_definite(sizer->space->size) ? fraction_size(axis, all, sizer->space->size) : fraction_for_content(sizer);
    for (int i = 0; i < axis->count; i++) {
        if (is_flexible(&axis->tracks[i]))
            axis->tracks[i].base = larger(axis->tracks[i].base, size * axis->tracks[i].size.max.px);
    }
}

/* So that the rounding errors do not add up. */
static void snap_tracks(struct grid_axis *axis)
{
    double exact = 0, snapped = 0;
    for (int i = 0; i < axis->count; i++) {
        exact += axis->tracks[i].base;
        axis->tracks[i].base = larger(snap(exact + 1e-6) - snapped, 0);
        snapped += axis->tracks[i].base;
    }
}

double grid_size_tracks(struct grid_axis *axis, enum axis_name name, GArray *items, const struct track_space *space)
{
    struct sizer sizer = { (struct grid_item *)items->data, items->len, axis, name, space };
    fit_items(&sizer);
    if (!space->is_min_content) {
        grow_tracks(axis, is_definite(space->size) ? space->size - total_size(axis) : INFINITY, false);
        expand_flexible_tracks(&sizer);
    }
    if (space->stretches)
        grow_tracks(axis, (is_definite(space->size) ? space->size : space->min) - total_size(axis), true);
    snap_tracks(axis);
    return total_size(axis);
}
