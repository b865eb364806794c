/* https://html.spec.whatwg.org/multipage/input.html#states-of-the-type-attribute */
#include "tab/html/forms/value.h"

#include "tab/dom/utf16.h"
#include "tab/html/forms/dates.h"
#include "tab/html/microsyntax.h"

#include <math.h>

enum {
    FIELD = TRAIT_OWN_VALUE | TRAIT_READONLY | TRAIT_REQUIRED,
    TEXT_FIELD = FIELD | TRAIT_PLACEHOLDER | TRAIT_LENGTH | TRAIT_PATTERN,
    DATE_FIELD = FIELD | TRAIT_NUMERIC | TRAIT_DATE,
};

static const struct control_kind {
    const char *name; /* of an input's type */
    unsigned traits;
    double default_step, step_scale, default_step_base;
} kinds[FORM_CONTROL_METER + 1] = {
    [FORM_CONTROL_TEXT] = { "text", TEXT_FIELD | TRAIT_SELECTION },
    [FORM_CONTROL_SEARCH] = { "search", TEXT_FIELD | TRAIT_SELECTION },
    [FORM_CONTROL_TEL] = { "tel", TEXT_FIELD | TRAIT_SELECTION },
    [FORM_CONTROL_URL] = { "url", TEXT_FIELD | TRAIT_SELECTION },
    [FORM_CONTROL_EMAIL] = { "email", TEXT_FIELD },
    [FORM_CONTROL_PASSWORD] = { "password", TEXT_FIELD | TRAIT_SELECTION },
    [FORM_CONTROL_NUMBER] = { "number", FIELD | TRAIT_PLACEHOLDER | TRAIT_NUMERIC, 1, 1 },
    [FORM_CONTROL_DATE] = { "date", DATE_FIELD, 1, MS_PER_DAY },
    [FORM_CONTROL_MONTH] = { "month", DATE_FIELD, 1, 1 },
    [FORM_CONTROL_WEEK] = { "week", DATE_FIELD, 1, 7.0 * MS_PER_DAY, -3.0 * MS_PER_DAY },
    [FORM_CONTROL_TIME] = { "time", DATE_FIELD, 60, 1000 },
    [FORM_CONTROL_DATETIME_LOCAL] = { "datetime-local", FIELD | TRAIT_NUMERIC, 60, 1000 },
    [FORM_CONTROL_RANGE] = { "range", TRAIT_OWN_VALUE | TRAIT_NUMERIC, 1, 1 },
    [FORM_CONTROL_COLOR] = { "color", TRAIT_OWN_VALUE },
    [FORM_CONTROL_CHECKBOX] = { "checkbox", TRAIT_CHECKABLE | TRAIT_REQUIRED },
    [FORM_CONTROL_RADIO] = { "radio", TRAIT_CHECKABLE | TRAIT_REQUIRED },
    [FORM_CONTROL_FILE] = { "file", TRAIT_REQUIRED },
    [FORM_CONTROL_HIDDEN] = { "hidden" },
    [FORM_CONTROL_IMAGE] = { "image", TRAIT_BUTTON },
    [FORM_CONTROL_SUBMIT] = { "submit", TRAIT_BUTTON },
    [FORM_CONTROL_RESET] = { "reset", TRAIT_BUTTON },
    [FORM_CONTROL_INPUT_BUTTON] = { "button", TRAIT_BUTTON },
    [FORM_CONTROL_BUTTON] = { NULL, TRAIT_BUTTON },
    [FORM_CONTROL_TEXTAREA] = { NULL, FIELD | TRAIT_PLACEHOLDER | TRAIT_LENGTH | TRAIT_SELECTION },
    [FORM_CONTROL_DROP_DOWN] = { NULL, TRAIT_REQUIRED },
    [FORM_CONTROL_LIST_BOX] = { NULL, TRAIT_REQUIRED },
};

unsigned control_traits(const struct element *element)
{
    return kinds[form_control_type(element)].traits;
}

const char *input_type_name(const struct element *input)
{
    return kinds[form_control_type(input)].name;
}

/* Numbers */

double input_parse_number(enum form_control_type type, struct str text)
{
    if (type == FORM_CONTROL_NUMBER || type == FORM_CONTROL_RANGE)
        return html_parse_valid_float(text);
    return kinds[type].traits & TRAIT_NUMERIC ? date_parse(type, text) : NAN;
}

static void append_number(GString *out, enum form_control_type type, double number)
{
    if (isnan(number))
        return;
    if (type == FORM_CONTROL_NUMBER || type == FORM_CONTROL_RANGE)
        html_append_float(out, number);
    else
        date_append(out, type, number);
}

static double or_else(double number, double fallback)
{
    return isnan(number) ? fallback : number;
}

struct numeric_range input_range(const struct element *input)
{
    enum form_control_type type = form_control_type(input);
    const struct control_kind *kind = &kinds[type];
    struct numeric_range range = {
        .minimum = input_parse_number(type, element_attr(input, ATOM_min)),
        .maximum = input_parse_number(type, element_attr(input, ATOM_max)),
    };
    double step = html_parse_valid_float(element_attr(input, ATOM_step));
    bool is_any = str_is_nocase(element_attr(input, ATOM_step), "any");
    range.step = is_any ? NAN : (step > 0 ? step : kind->default_step) * kind->step_scale;
    double default_value = input_parse_number(type, element_attr(input, ATOM_value));
    range.step_base = or_else(range.minimum, or_else(default_value, kind->default_step_base));
    if (type == FORM_CONTROL_RANGE) {
        range.minimum = or_else(range.minimum, 0);
        range.maximum = fmax(or_else(range.maximum, 100), range.minimum);
    }
    return range;
}

/* How many steps `value` is from the base: a whole number if it is one but for rounding errors. */
static double steps_to(const struct numeric_range *range, double value)
{
    double steps = (value - range->step_base) / range->step;
    return fabs(steps - round(steps)) < 1e-7 ? round(steps) : steps;
}

bool range_has_step(const struct numeric_range *range, double value)
{
    double steps = steps_to(range, value);
    return !isfinite(steps) || steps == round(steps);
}

static double value_at_step(const struct numeric_range *range, double steps)
{
    steps = fmax(steps, ceil(steps_to(range, range->minimum)));
    steps = fmin(steps, floor(steps_to(range, range->maximum)));
    double offset = steps * range->step, value = range->step_base + offset;
    return fabs(value) < fabs(offset) * 1e-14 ? 0 : value;
}

static double nearest_in_range(const struct element *input, double value)
{
    struct numeric_range range = input_range(input);
    value = CLAMP(or_else(value, (range.minimum + range.maximum) / 2), range.minimum, range.maximum);
    double stepped = value_at_step(&range, floor(steps_to(&range, value) + 0.5));
    return stepped >= range.minimum && stepped <= range.maximum ? stepped : value;
}

double input_number(struct element *input)
{
    return input_parse_number(form_control_type(input), form_control_value(input));
}

void input_set_number(struct element *input, double number)
{
    g_autoptr(GString) text = g_string_new(NULL);
    append_number(text, form_control_type(input), number);
    control_set_value(input, str_from_gstring(text));
}

/* https://html.spec.whatwg.org/multipage/input.html#dom-input-stepup */
bool input_step(struct element *input, int32_t count)
{
    struct numeric_range range = input_range(input);
    if (!(control_traits(input) & TRAIT_NUMERIC) || isnan(range.step))
        return false;
    double before = input_number(input), steps = steps_to(&range, or_else(before, 0));
    double value = value_at_step(&range, (count > 0 ? floor(steps) : ceil(steps)) + count);
    if (!(range.minimum > range.maximum) && count && !(count > 0 ? value < before : value > before))
        input_set_number(input, value);
    return true;
}

/* Sanitising */

static void append_without_newlines(GString *out, struct str text)
{
    for (size_t i = 0; i < text.length; i++) {
        if (text.data[i] != '\n' && text.data[i] != '\r')
            g_string_append_c(out, text.data[i]);
    }
}

static void append_with_line_feeds(GString *out, struct str text)
{
    struct str piece;
    for (bool first = true; str_split(&text, '\r', &piece); first = false) {
        if (!first && !str_has_prefix(piece, "\n"))
            g_string_append_c(out, '\n');
        str_append(out, piece);
    }
}

static void append_addresses(GString *out, struct str text)
{
    for (struct str address; str_split(&text, ',', &address);) {
        append_without_newlines(out, str_trim(address));
        if (text.data)
            g_string_append_c(out, ',');
    }
}

static void append_color(GString *out, struct str text)
{
    bool is_valid = (text.length == 7 || text.length == 4) && text.data[0] == '#';
    for (size_t i = 1; is_valid && i < text.length; i++)
        is_valid = g_ascii_isxdigit(text.data[i]);
    g_string_append_c(out, '#');
    for (size_t i = 0; i < 6; i++)
        g_string_append_c(out, is_valid ? g_ascii_tolower(text.data[1 + (text.length == 4 ? i / 2 : i)]) : '0');
}

static void append_sanitized(GString *out, const struct element *element, struct str text)
{
    enum form_control_type type = form_control_type(element);
    double number = input_parse_number(type, text);
    if (type == FORM_CONTROL_TEXTAREA)
        append_with_line_feeds(out, text);
    else if (type == FORM_CONTROL_COLOR)
        append_color(out, text);
    else if (type == FORM_CONTROL_RANGE)
        append_number(out, type, nearest_in_range(element, number));
    else if (type == FORM_CONTROL_DATETIME_LOCAL)
        append_number(out, type, number);
    else if (kinds[type].traits & TRAIT_NUMERIC)
        str_append(out, isnan(number) ? STR_NULL : text);
    else if (type == FORM_CONTROL_EMAIL && element_has_attr(element, ATOM_multiple))
        append_addresses(out, text);
    else
        append_without_newlines(out, type == FORM_CONTROL_EMAIL || type == FORM_CONTROL_URL ? str_trim(text) : text);
}

/* True if the value changed. `text` may point into the old one. */
static bool store_value(struct element *element, struct str text)
{
    struct control *control = control_of(element);
    g_autoptr(GString) old = control->value;
    control->value = g_string_sized_new(text.length);
    append_sanitized(control->value, element, text);
    g_clear_pointer(&control->typed, g_free);
    return !g_string_equal(old, control->value);
}

/* The value */

struct str form_control_value(struct element *element)
{
    unsigned traits = control_traits(element);
    if (traits & TRAIT_OWN_VALUE || form_control_type(element) == FORM_CONTROL_FILE)
        return str_from_gstring(control_of(element)->value);
    struct str value = element_attr(element, ATOM_value);
    return value.data ? value : traits & TRAIT_CHECKABLE ? STR("on") : STR("");
}

struct str control_edited_text(struct element *element)
{
    const char *typed = control_of(element)->typed;
    return typed ? str_from(typed) : form_control_value(element);
}

bool control_set_selection(struct element *element, struct text_selection selection)
{
    struct text_selection *current = &control_of(element)->selection, old = *current;
    uint32_t length = selection.end ? utf16_length(control_edited_text(element)) : 0;
    selection.end = MIN(selection.end, length);
    selection.start = MIN(selection.start, selection.end);
    *current = selection;
    return old.start != selection.start || old.end != selection.end || old.direction != selection.direction;
}

void input_set_files(struct element *input, struct str first_name, unsigned count)
{
    struct control *control = control_of(input);
    control->file_count = count;
    g_string_assign(control->value, count ? FAKE_PATH : "");
    str_append(control->value, first_name);
    control_changed(input);
}

bool control_set_value(struct element *element, struct str value)
{
    struct control *control = control_of(element);
    if (control->type == FORM_CONTROL_FILE) {
        if (!value.length)
            input_set_files(element, STR_NULL, 0);
        return !value.length;
    }
    if (!(control_traits(element) & TRAIT_OWN_VALUE)) {
        element_set_attr(element, ATOM_value, value);
        return true;
    }
    control->has_dirty_value = true;
    control->is_edited = false;
    if (store_value(element, value))
        control_set_selection(element, (struct text_selection){ UINT32_MAX, UINT32_MAX, SELECTION_NONE });
    control_changed(element);
    return true;
}

void control_set_edited_text(struct element *element, struct str text)
{
    struct control *control = control_of(element);
    control->has_dirty_value = control->is_edited = true;
    store_value(element, text);
    if (!control->value->len && kinds[control->type].traits & TRAIT_DATE)
        append_number(control->value, control->type, date_parse_typed(control->type, text));
    if (!str_equal(text, str_from_gstring(control->value)) && form_control_is_text_field(control->type))
        control->typed = str_dup(text);
    control_changed(element);
}

void control_update_value(struct element *element)
{
    struct control *control = control_of(element);
    /* Frameworks mirror the value into the attribute on every key, which must not undo half-typed text. */
    if (!(control_traits(element) & TRAIT_OWN_VALUE) || control->typed)
        return;
    g_autoptr(GString) children = NULL;
    struct str text = control->has_dirty_value ? str_from_gstring(control->value) : element_attr(element, ATOM_value);
    if (control->type == FORM_CONTROL_TEXTAREA && !control->has_dirty_value) {
        node_append_child_text(&element->node, children = g_string_new(NULL));
        text = str_from_gstring(children);
    }
    if (store_value(element, text)) {
        control_set_selection(element, control->selection);
        control_changed(element);
    }
}

void control_reset_value(struct element *element)
{
    struct control *control = control_of(element);
    control->has_dirty_value = control->is_edited = false;
    control->file_count = 0;
    g_string_truncate(control->value, 0);
    g_clear_pointer(&control->typed, g_free);
    control_update_value(element);
    control_set_selection(element, control->selection);
    control_changed(element);
}

/* Departs: where a typed value outlives a change to a type that keeps none, the standard copies it to the attribute.
 * That is not possible from an observer, so it is dropped. */
void input_update_type(struct element *input)
{
    struct control *control = control_of(input);
    struct str name = element_attr(input, ATOM_type);
    enum form_control_type type = FORM_CONTROL_INPUT_BUTTON;
    while (type > FORM_CONTROL_TEXT && !str_is_nocase(name, kinds[type].name))
        type--;
    if (type == control->type)
        return;
    bool keeps_value = kinds[type].traits & kinds[control->type].traits & TRAIT_OWN_VALUE;
    control->type = type;
    g_clear_pointer(&control->typed, g_free);
    if (keeps_value)
        control_update_value(input);
    else
        control_reset_value(input);
}
