#include "tab/css/shorthand.h"

#define CSS_SHORTHAND(id, name, syntax, flags, ...) static const uint16_t id##_longhands[] = { __VA_ARGS__ };
#include "tab/css/shorthands.def"
#undef CSS_SHORTHAND

static const struct css_shorthand shorthands[] = {
#define CSS_SHORTHAND(id, name, syntax, ...) { CSS_SYNTAX_##syntax, G_N_ELEMENTS(id##_longhands), id##_longhands },
#include "tab/css/shorthands.def"
#undef CSS_SHORTHAND
};

const struct css_white_space css_white_spaces[6] = {
    { "normal", "collapse", "wrap" },          { "nowrap", "collapse", "nowrap" },
    { "pre", "preserve", "nowrap" },           { "pre-wrap", "preserve", "wrap" },
    { "pre-line", "preserve-breaks", "wrap" }, { "break-spaces", "break-spaces", "wrap" },
};

static uint16_t all_longhands[CSS_LONGHAND_COUNT - 2];
static uint16_t owners[CSS_FIRST_SHORTHAND][6];

static void add_owner(uint16_t *list, enum css_property_id id, size_t width)
{
    while (*list && css_shorthand_of(*list).count >= width)
        list++;
    for (uint16_t moved = id; moved; list++) {
        uint16_t displaced = *list;
        *list = moved;
        moved = displaced;
    }
}

void css_shorthands_warm_up(void)
{
    size_t count = 0;
    for (int id = 0; id < CSS_LONGHAND_COUNT; id++) {
        if (id != CSS_PROP_DIRECTION && id != CSS_PROP_UNICODE_BIDI)
            all_longhands[count++] = (uint16_t)id;
    }
    for (int id = CSS_FIRST_SHORTHAND; id < CSS_PROPERTY_COUNT; id++) {
        struct css_shorthand shorthand = css_shorthand_of(id);
        for (size_t i = 0; i < shorthand.count; i++)
            add_owner(owners[shorthand.longhands[i]], id, shorthand.count);
    }
}

const uint16_t *css_shorthands_with(enum css_property_id longhand)
{
    return owners[longhand];
}

struct css_shorthand css_shorthand_of(enum css_property_id id)
{
    if (id == CSS_PROP_ALL)
        return (struct css_shorthand){ CSS_SYNTAX_all, G_N_ELEMENTS(all_longhands), all_longhands };
    return shorthands[id - CSS_FIRST_SHORTHAND];
}

struct splitter {
    struct css_parser *parser;
    struct css_tokens in;
    size_t count;
    const uint16_t *longhands;
    struct str *texts;
};

/* Gives a longhand that has no text yet as much as it can parse. */
static bool take(struct splitter *splitter, size_t index)
{
    const struct css_token *start = splitter->in.next;
    union css_value value;
    if (splitter->texts[index].data ||
        !css_parse_item(splitter->parser, splitter->longhands[index], &splitter->in, &value))
        return false;
    splitter->texts[index] = css_source((struct css_tokens){ start, splitter->in.next });
    return true;
}

static bool take_any(struct splitter *splitter, size_t first, size_t end)
{
    for (size_t i = first; i < end; i++) {
        if (take(splitter, i))
            return true;
    }
    return false;
}

static bool take_all(struct splitter *splitter, size_t end)
{
    while (take_any(splitter, 0, end))
        continue;
    return true;
}

static struct str pool_text(struct splitter *splitter, GString *text)
{
    struct str copy = { css_strdup(&splitter->parser->pool, str_from_gstring(text)), text->len };
    g_string_free(text, true);
    return copy;
}

static struct str join_two(struct splitter *splitter, struct str first, struct str second)
{
    GString *text = g_string_new_len(first.data, (gssize)first.length);
    str_append(g_string_append_c(text, ' '), second);
    return pool_text(splitter, text);
}

static void spread_sides(struct str *texts, size_t given)
{
    for (size_t i = given; i < 4; i++)
        texts[i] = texts[i < 2 ? 0 : i - 2];
}

static bool split_sides(struct splitter *splitter)
{
    size_t given = 0;
    while (given < 4 && take(splitter, given))
        given++;
    spread_sides(splitter->texts, given);
    return given;
}

static bool split_pair(struct splitter *splitter)
{
    if (!take(splitter, 0))
        return false;
    if (!take(splitter, 1)) {
        bool lacks_baseline =
            splitter->longhands[1] == CSS_PROP_JUSTIFY_CONTENT && str_has_suffix(splitter->texts[0], "baseline");
        splitter->texts[1] = lacks_baseline ? STR("start") : splitter->texts[0];
    }
    return true;
}

static bool repeat_first(struct splitter *splitter, size_t period)
{
    take_all(splitter, period);
    for (size_t i = period; i < splitter->count; i++)
        splitter->texts[i] = splitter->texts[i - period];
    return true;
}

static bool take_radii(struct splitter *splitter, struct str *texts)
{
    size_t given = 0;
    struct css_length radius;
    for (const struct css_token *token = splitter->in.next;
         given < 4 && css_parse_length(splitter->parser, &splitter->in, CSS_ACCEPT_PERCENT, &radius);
         token = splitter->in.next)
        texts[given++] = token->source;
    spread_sides(texts, given);
    return given;
}

static bool split_radius(struct splitter *splitter)
{
    struct str vertical[4] = { 0 };
    if (!take_radii(splitter, splitter->texts))
        return false;
    if (!css_take_delim(&splitter->in, '/'))
        return true;
    if (!take_radii(splitter, vertical))
        return false;
    for (size_t i = 0; i < 4; i++)
        splitter->texts[i] = join_two(splitter, splitter->texts[i], vertical[i]);
    return true;
}

static bool split_border_image(struct splitter *splitter)
{
    enum { SOURCE, SLICE, WIDTH, OUTSET, REPEAT };
    do {
        if (take(splitter, SLICE) && css_take_delim(&splitter->in, '/')) {
            bool has_width = take(splitter, WIDTH);
            if (css_take_delim(&splitter->in, '/') ? !take(splitter, OUTSET) : !has_width)
                return false;
        }
    } while (take(splitter, SOURCE) || take(splitter, REPEAT));
    return true;
}

static bool take_position(struct splitter *splitter, size_t index)
{
    struct css_tokens axes[2];
    if (splitter->texts[index].data || !css_split_position(splitter->parser, &splitter->in, &axes[0], &axes[1]))
        return false;
    for (size_t i = 0; i < 2; i++)
        splitter->texts[index + i] = css_at_end(&axes[i]) ? STR("center") : css_source(axes[i]);
    return true;
}

static bool split_one_position(struct splitter *splitter)
{
    return take_position(splitter, 0);
}

static bool split_one_layer(struct splitter *splitter)
{
    enum { IMAGE, X, Y, SIZE, REPEAT, ORIGIN, CLIP, ATTACHMENT, COLOR };
    for (;;) {
        if (take_position(splitter, X)) {
            if (css_take_delim(&splitter->in, '/') && !take(splitter, SIZE))
                return false;
        } else if (!take(splitter, IMAGE) && !take_any(splitter, REPEAT, splitter->count)) {
            break;
        }
    }
    if (!splitter->texts[CLIP].data)
        splitter->texts[CLIP] = splitter->texts[ORIGIN];
    return splitter->count <= COLOR || !splitter->texts[COLOR].data || css_at_end(&splitter->in);
}

static bool split_one_motion(struct splitter *splitter)
{
    return take_all(splitter, splitter->count);
}

static void append_layer(const struct splitter *splitter, GString **lists)
{
    for (size_t i = 0; i < splitter->count; i++) {
        const struct css_property *property = &css_properties[splitter->longhands[i]];
        if (!lists[i])
            lists[i] = g_string_new(NULL);
        else if (property->flags & CSS_COMMA_LIST)
            g_string_append(lists[i], ", ");
        else
            g_string_truncate(lists[i], 0);
        str_append(lists[i], splitter->texts[i].data ? splitter->texts[i] : str_from(property->initial));
    }
}

/* Splits each item of a comma-separated list, and gives each longhand a list of its own. */
static bool split_list(struct splitter *splitter, bool (*split_one)(struct splitter *splitter))
{
    GString *lists[CSS_MAX_LONGHANDS] = { 0 };
    bool is_list = css_count_pieces(splitter->in) > 1, is_valid;
    do {
        const struct css_token *start = splitter->in.next;
        memset(splitter->texts, 0, splitter->count * sizeof *splitter->texts);
        is_valid = split_one(splitter) && splitter->in.next > start;
        if (is_list)
            append_layer(splitter, lists);
    } while (is_valid && css_take_delim(&splitter->in, ','));
    for (size_t i = 0; is_list && i < splitter->count; i++)
        splitter->texts[i] = pool_text(splitter, lists[i]);
    return is_valid;
}

static bool split_flex(struct splitter *splitter)
{
    enum { GROW, SHRINK, BASIS };
    struct str *texts = splitter->texts;
    if (css_take_ident(&splitter->in, "none")) {
        texts[GROW] = texts[SHRINK] = STR("0");
        texts[BASIS] = STR("auto");
        return true;
    }
    do {
        if (take(splitter, GROW))
            take(splitter, SHRINK);
    } while (take(splitter, BASIS));
    for (size_t i = GROW; i <= BASIS; i++)
        texts[i] = texts[i].data ? texts[i] : i == BASIS ? STR("0%") : STR("1");
    return true;
}

static bool split_grid_lines(struct splitter *splitter)
{
    bool is_name[4];
    size_t given = 0, half = splitter->count / 2;
    do {
        const struct css_token *start = splitter->in.next;
        if (given == splitter->count || !take(splitter, given))
            return false;
        is_name[given++] = splitter->in.next == start + 1 && start->type == CSS_TOKEN_IDENT;
    } while (css_take_delim(&splitter->in, '/'));
    for (size_t i = given; i < splitter->count; i++) {
        size_t source = i < half ? 0 : i - half;
        is_name[i] = is_name[source];
        splitter->texts[i] = is_name[i] ? splitter->texts[source] : STR("auto");
    }
    return true;
}

enum { GRID_ROWS, GRID_COLUMNS, GRID_AREAS, GRID_AUTO_ROWS, GRID_AUTO_COLUMNS, GRID_FLOW };

/* "a b" 10px [name] "c d" / columns */
static bool split_grid_picture(struct splitter *splitter)
{
    GString *rows = g_string_new(NULL), *areas = g_string_new(NULL);
    struct css_tokens in = css_take_until(&splitter->in, '/');
    while (!css_at_end(&in)) {
        const struct css_token *token = css_take(&in);
        GString *part = token->type == CSS_TOKEN_STRING ? areas : rows;
        css_write_separator(part, part->len, " ");
        str_append(part, token->source);
        enum css_token_type next = css_peek(&in)->type;
        if (part == areas && (next == CSS_TOKEN_STRING || next == CSS_TOKEN_BRACKETS || next == CSS_TOKEN_END))
            g_string_append(rows, rows->len ? " auto" : "auto");
    }
    splitter->texts[GRID_ROWS] = pool_text(splitter, rows);
    splitter->texts[GRID_AREAS] = pool_text(splitter, areas);
    return !css_take_delim(&splitter->in, '/') || take(splitter, GRID_COLUMNS);
}

static bool take_auto_flow(struct splitter *splitter, bool is_column)
{
    struct css_tokens in = splitter->in;
    bool is_dense = css_take_ident(&in, "dense");
    if (splitter->count <= GRID_FLOW || splitter->texts[GRID_FLOW].data || !css_take_ident(&in, "auto-flow"))
        return false;
    is_dense = is_dense || css_take_ident(&in, "dense");
    splitter->texts[GRID_FLOW] = str_from(is_column  ? is_dense ? "column dense" : "column"
                                          : is_dense ? "row dense"
                                                     : "row");
    splitter->in = in;
    take(splitter, is_column ? GRID_AUTO_COLUMNS : GRID_AUTO_ROWS);
    return true;
}

static bool split_grid(struct splitter *splitter)
{
    struct css_tokens ahead = splitter->in;
    if (ahead.end - ahead.next == 1 && css_take_ident(&splitter->in, "none"))
        return true;
    css_take_type(&ahead, CSS_TOKEN_BRACKETS);
    if (css_peek(&ahead)->type == CSS_TOKEN_STRING)
        return split_grid_picture(splitter);
    return (take_auto_flow(splitter, false) || take(splitter, GRID_ROWS)) && css_take_delim(&splitter->in, '/') &&
           (take_auto_flow(splitter, true) || take(splitter, GRID_COLUMNS));
}

static bool split_font(struct splitter *splitter)
{
    enum { STYLE, CAPS, WEIGHT, STRETCH, SIZE, LINE_HEIGHT, FAMILY };
    struct css_tokens *in = &splitter->in;
    if (css_take_word(in, "caption icon menu message-box small-caption status-bar") >= 0) {
        splitter->texts[SIZE] = STR("16px");
        splitter->texts[FAMILY] = STR("Arial");
        return true;
    }
    for (int i = STYLE; i < SIZE && css_peek(in)->type != CSS_TOKEN_PERCENTAGE; i++) {
        if (!css_take_ident(in, "normal") &&
            !take_any(splitter, STYLE, css_peek(in)->type == CSS_TOKEN_IDENT ? SIZE : STRETCH))
            break;
    }
    return take(splitter, SIZE) && (!css_take_delim(in, '/') || take(splitter, LINE_HEIGHT)) && take(splitter, FAMILY);
}

static bool split_white_space(struct splitter *splitter)
{
    for (size_t i = 0; splitter->in.end - splitter->in.next == 1 && i < G_N_ELEMENTS(css_white_spaces); i++) {
        if (css_take_ident(&splitter->in, css_white_spaces[i].name)) {
            splitter->texts[0] = str_from(css_white_spaces[i].collapse);
            splitter->texts[1] = str_from(css_white_spaces[i].wrap);
        }
    }
    return take_all(splitter, splitter->count);
}

/* `none` goes to whichever of the type and the image is left without a value. */
static bool split_list_style(struct splitter *splitter)
{
    size_t nones = 0;
    do {
        while (css_take_ident(&splitter->in, "none"))
            nones++;
    } while (take_any(splitter, 0, splitter->count));
    for (size_t i = splitter->count - 1; i > 0 && nones; i--) {
        if (!splitter->texts[i].data) {
            splitter->texts[i] = STR("none");
            nones--;
        }
    }
    return !nones;
}

static bool split(struct splitter *splitter, enum css_syntax syntax)
{
    switch (syntax) {
    case CSS_SYNTAX_sides:
        return split_sides(splitter);
    case CSS_SYNTAX_pair:
        return split_pair(splitter);
    case CSS_SYNTAX_same:
        return repeat_first(splitter, 1);
    case CSS_SYNTAX_any_order:
        return take_all(splitter, splitter->count);
    case CSS_SYNTAX_border:
        return repeat_first(splitter, 3);
    case CSS_SYNTAX_border_image:
        return split_border_image(splitter);
    case CSS_SYNTAX_radius:
        return split_radius(splitter);
    case CSS_SYNTAX_position:
        return split_list(splitter, split_one_position);
    case CSS_SYNTAX_layers:
        return split_list(splitter, split_one_layer);
    case CSS_SYNTAX_motion:
        return split_list(splitter, split_one_motion);
    case CSS_SYNTAX_flex:
        return split_flex(splitter);
    case CSS_SYNTAX_grid_lines:
        return split_grid_lines(splitter);
    case CSS_SYNTAX_grid:
        return split_grid(splitter);
    case CSS_SYNTAX_font:
        return split_font(splitter);
    case CSS_SYNTAX_white_space:
        return split_white_space(splitter);
    case CSS_SYNTAX_list_style:
        return split_list_style(splitter);
    case CSS_SYNTAX_container:
        return take(splitter, 0) && (!css_take_delim(&splitter->in, '/') || take(splitter, 1));
    default:
        return false;
    }
}

bool css_shorthand_split(struct css_parser *parser, enum css_property_id id, struct css_tokens in, struct str *texts)
{
    struct css_shorthand shorthand = css_shorthand_of(id);
    struct splitter splitter = { parser, in, shorthand.count, shorthand.longhands, texts };
    memset(texts, 0, CSS_MAX_LONGHANDS * sizeof *texts);
    return !css_at_end(&in) && split(&splitter, shorthand.syntax) && css_at_end(&splitter.in);
}
