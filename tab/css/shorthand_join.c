/* https://drafts.csswg.org/cssom/#serialize-a-css-value, with Chromium's choices of what to leave out. */
#include "tab/css/shorthand.h"

struct joiner {
    GString *out;
    size_t start; /* where the current item began in `out` */
    size_t count;
    const uint16_t *longhands;
    const struct str *texts;
    bool is_computed;
};

static struct str initial_of(const struct joiner *joiner, size_t index)
{
    return str_from(css_properties[css_property_physical(joiner->longhands[index], false)].initial);
}

static struct str text_of(const struct joiner *joiner, size_t index)
{
    return joiner->texts[index].data ? joiner->texts[index] : initial_of(joiner, index);
}

static bool is_initial(const struct joiner *joiner, size_t index)
{
    return str_equal(text_of(joiner, index), initial_of(joiner, index));
}

static bool are_alike(const struct joiner *joiner, size_t a, size_t b)
{
    return str_equal(text_of(joiner, a), text_of(joiner, b));
}

static void add_text(struct joiner *joiner, struct str text)
{
    css_write_separator(joiner->out, joiner->out->len - joiner->start, " ");
    str_append(joiner->out, text);
}

static void add(struct joiner *joiner, size_t index)
{
    add_text(joiner, text_of(joiner, index));
}

static void add_unless_initial(struct joiner *joiner, size_t index)
{
    if (!is_initial(joiner, index))
        add(joiner, index);
}

static void add_if_empty(struct joiner *joiner, size_t index)
{
    if (joiner->out->len == joiner->start)
        add(joiner, index);
}

static void add_after_slash(struct joiner *joiner, size_t index)
{
    add_text(joiner, STR("/"));
    add(joiner, index);
}

static void join_sides(struct joiner *joiner)
{
    size_t count = joiner->count;
    while (count > 1 && are_alike(joiner, count - 1, count > 2 ? count - 3 : 0))
        count--;
    for (size_t i = 0; i < count; i++)
        add(joiner, i);
}

/* Computed lines spell out all three of their parts. */
static void join_any_order(struct joiner *joiner, size_t count)
{
    bool is_line = count == 3 && joiner->longhands[0] != CSS_PROP_FONT_VARIANT_LIGATURES;
    for (size_t i = 0; i < count; i++) {
        bool is_plain_color = joiner->longhands[i] == CSS_PROP_TEXT_DECORATION_COLOR && !joiner->texts[i].data;
        if (joiner->is_computed ? is_line || (!is_initial(joiner, i) && !is_plain_color) : !is_initial(joiner, i))
            add(joiner, i);
    }
    for (size_t i = 0; i < count; i++) {
        if (joiner->texts[i].data)
            add_if_empty(joiner, i);
    }
    add_if_empty(joiner, 0);
}

static void join_repeated(struct joiner *joiner, size_t period)
{
    for (size_t i = period; i < joiner->count; i++) {
        if (!are_alike(joiner, i, i - period))
            return;
    }
    join_any_order(joiner, period);
}

static void join_radius(struct joiner *joiner)
{
    struct str axes[2][4];
    bool is_oval = false;
    for (size_t i = 0; i < 4; i++) {
        CSS_TOKENIZE(in, text_of(joiner, i));
        axes[0][i] = css_take(&in)->source;
        axes[1][i] = css_at_end(&in) ? axes[0][i] : css_take(&in)->source;
        is_oval |= !str_equal(axes[0][i], axes[1][i]);
    }
    for (int axis = 0; axis <= is_oval; axis++) {
        if (axis)
            add_text(joiner, STR("/"));
        joiner->texts = axes[axis];
        join_sides(joiner);
    }
    joiner->texts = NULL;
}

static void join_all(struct joiner *joiner)
{
    for (size_t i = 0; i < joiner->count; i++)
        add(joiner, i);
}

static void join_border_image(struct joiner *joiner)
{
    enum { SOURCE, SLICE, WIDTH, OUTSET, REPEAT };
    size_t last = OUTSET;
    while (last > SOURCE && is_initial(joiner, last))
        last--;
    for (size_t i = SOURCE; i <= last; i++)
        (i > SLICE ? add_after_slash : add)(joiner, i);
    add_unless_initial(joiner, REPEAT);
}

static void join_layer(struct joiner *joiner)
{
    enum { IMAGE, X, Y, SIZE, REPEAT, ORIGIN, CLIP, ATTACHMENT, COLOR };
    bool is_background = joiner->count > COLOR;
    if (joiner->is_computed && is_background) {
        static const uint8_t order[] = { COLOR, IMAGE, REPEAT, ATTACHMENT, X, Y, SIZE, ORIGIN, CLIP };
        for (size_t i = !joiner->texts[COLOR].data; i < G_N_ELEMENTS(order); i++)
            (order[i] == SIZE ? add_after_slash : add)(joiner, order[i]);
        return;
    }
    add_unless_initial(joiner, IMAGE);
    if (!is_initial(joiner, X) || !is_initial(joiner, Y) || !is_initial(joiner, SIZE)) {
        add(joiner, X);
        add(joiner, Y);
    }
    if (!is_initial(joiner, SIZE))
        add_after_slash(joiner, SIZE);
    add_unless_initial(joiner, REPEAT);
    add_unless_initial(joiner, ATTACHMENT); /* or a mask's composite */
    if (!is_initial(joiner, ORIGIN) || !is_initial(joiner, CLIP)) {
        add(joiner, ORIGIN);
        if (!are_alike(joiner, ORIGIN, CLIP))
            add(joiner, CLIP);
    }
    if (is_background && joiner->texts[COLOR].data)
        add(joiner, COLOR);
    add_if_empty(joiner, IMAGE);
}

static void join_motion(struct joiner *joiner)
{
    enum { DURATION, EASING, DELAY };
    size_t name = joiner->count - 1;
    bool is_transition = joiner->longhands[name] == CSS_PROP_TRANSITION_PROPERTY;
    if (is_transition)
        add_unless_initial(joiner, name);
    for (size_t i = 0; i < name; i++) {
        if (!is_initial(joiner, i) || (i == DURATION && !is_initial(joiner, DELAY)) ||
            (!is_transition && !joiner->is_computed))
            add(joiner, i);
    }
    (is_transition ? add_if_empty : add)(joiner, name);
}

/* Joins the first items of the longhands' lists, then the second, and so on. `leader` says how many there are. */
static void join_list(struct joiner *joiner, size_t leader, void (*join_one)(struct joiner *joiner))
{
    css_token_list lists[CSS_MAX_LONGHANDS];
    struct css_tokens whole[CSS_MAX_LONGHANDS], rest[CSS_MAX_LONGHANDS];
    struct str items[CSS_MAX_LONGHANDS];
    for (size_t i = 0; i < joiner->count; i++)
        rest[i] = whole[i] = css_tokenize(&lists[i], joiner->texts[i]);
    size_t count = css_count_pieces(whole[leader]);
    joiner->texts = items;
    for (size_t item = 0; item < count; item++) {
        for (size_t i = 0; i < joiner->count; i++) {
            bool is_present = !css_at_end(&whole[i]) &&
                              (css_properties[joiner->longhands[i]].flags & CSS_COMMA_LIST || item + 1 == count);
            items[i] = is_present ? css_source(css_take_until(&rest[i], ',')) : STR_NULL;
            if (!css_take_delim(&rest[i], ','))
                rest[i] = whole[i];
        }
        css_write_separator(joiner->out, item, ", ");
        joiner->start = joiner->out->len;
        join_one(joiner);
    }
    joiner->texts = NULL;
    for (size_t i = 0; i < joiner->count; i++)
        css_token_list_fini(&lists[i]);
}

static void join_with_slashes(struct joiner *joiner)
{
    size_t count = joiner->count, half = count / 2;
    for (; count > 1; count--) {
        size_t source = count - 1 < half ? 0 : count - 1 - half;
        struct str text = text_of(joiner, source);
        bool is_name = joiner->longhands[0] != CSS_PROP_CONTAINER_NAME && g_ascii_isalpha(text.data[0]) &&
                       !memchr(text.data, ' ', text.length);
        if (is_name ? !are_alike(joiner, source, count - 1) : !is_initial(joiner, count - 1))
            break;
    }
    for (size_t i = 0; i < count; i++)
        (i ? add_after_slash : add)(joiner, i);
}

/* Missing: areas and automatic tracks, for which it says nothing. */
static void join_grid(struct joiner *joiner)
{
    for (size_t i = 2; i < joiner->count; i++) {
        if (!is_initial(joiner, i))
            return;
    }
    add(joiner, 0);
    if (!is_initial(joiner, 0) || !is_initial(joiner, 1))
        add_after_slash(joiner, 1);
}

static void join_font(struct joiner *joiner)
{
    enum { SIZE = 4, LINE_HEIGHT, FAMILY };
    for (size_t i = FAMILY + 1; i < joiner->count; i++) {
        if (!is_initial(joiner, i))
            return;
    }
    for (size_t i = 0; i < SIZE; i++) {
        if (!joiner->is_computed || css_word_index(text_of(joiner, i), "400 100%") < 0)
            add_unless_initial(joiner, i);
    }
    add(joiner, SIZE);
    if (!is_initial(joiner, LINE_HEIGHT))
        add_after_slash(joiner, LINE_HEIGHT);
    add(joiner, FAMILY);
}

static void join_white_space(struct joiner *joiner)
{
    for (size_t i = 0; i < G_N_ELEMENTS(css_white_spaces); i++) {
        if (str_is(text_of(joiner, 0), css_white_spaces[i].collapse) &&
            str_is(text_of(joiner, 1), css_white_spaces[i].wrap)) {
            add_text(joiner, str_from(css_white_spaces[i].name));
            return;
        }
    }
    join_all(joiner);
}

void css_shorthand_join(GString *out, enum css_property_id id, struct str parts, const size_t *ends, bool is_computed)
{
    struct css_shorthand shorthand = css_shorthand_of(id);
    struct str texts[CSS_MAX_LONGHANDS] = { 0 };
    for (size_t i = 0; i < shorthand.count; i++)
        texts[i] = ends[i] < ends[i + 1] ? str_slice(parts, ends[i], ends[i + 1]) : STR_NULL;
    struct joiner joiner = { out, out->len, shorthand.count, shorthand.longhands, texts, is_computed };
    switch (shorthand.syntax) {
    case CSS_SYNTAX_sides:
    case CSS_SYNTAX_pair:
        join_sides(&joiner);
        break;
    case CSS_SYNTAX_same:
        join_repeated(&joiner, 1);
        break;
    case CSS_SYNTAX_border:
        join_repeated(&joiner, 3);
        break;
    case CSS_SYNTAX_any_order:
    case CSS_SYNTAX_list_style:
        join_any_order(&joiner, joiner.count);
        break;
    case CSS_SYNTAX_border_image:
        join_border_image(&joiner);
        break;
    case CSS_SYNTAX_radius:
        join_radius(&joiner);
        break;
    case CSS_SYNTAX_position:
        join_list(&joiner, 0, join_all);
        break;
    case CSS_SYNTAX_layers:
        join_list(&joiner, 0, join_layer);
        break;
    case CSS_SYNTAX_motion:
        join_list(&joiner, joiner.count - 1, join_motion);
        break;
    case CSS_SYNTAX_flex:
        join_all(&joiner);
        break;
    case CSS_SYNTAX_grid_lines:
    case CSS_SYNTAX_container:
        join_with_slashes(&joiner);
        break;
    case CSS_SYNTAX_grid:
        join_grid(&joiner);
        break;
    case CSS_SYNTAX_font:
        join_font(&joiner);
        break;
    case CSS_SYNTAX_white_space:
        join_white_space(&joiner);
        break;
    case CSS_SYNTAX_all:
        break;
    }
}
