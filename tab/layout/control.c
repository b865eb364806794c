/* The sizes of form controls, in Chromium's proportions. */
#include "tab/html/form_control.h"
#include "tab/layout/internal.h"

enum { SCROLLBAR_WIDTH = 15, ARROW_WIDTH = 16, FILE_NAME_COLUMNS = 34, OPTION_PADDING = 4 };

bool control_is_replaced(unsigned control)
{
    return control == FORM_CONTROL_CHECKBOX || control == FORM_CONTROL_RADIO || control == FORM_CONTROL_RANGE ||
           control == FORM_CONTROL_COLOR || control == FORM_CONTROL_PROGRESS || control == FORM_CONTROL_METER;
}

bool control_has_inner_text(unsigned control)
{
    return form_control_is_text_field(control) || control == FORM_CONTROL_FILE || control == FORM_CONTROL_TEXTAREA ||
           control == FORM_CONTROL_DROP_DOWN ||
           (control >= FORM_CONTROL_SUBMIT && control <= FORM_CONTROL_INPUT_BUTTON);
}

struct natural_size control_natural_size(const struct box *box)
{
    double em = box->style->font->size, mark = box->style->box->appearance == CSS_NONE ? 0 : 13;
    switch (box->control) {
    case FORM_CONTROL_RANGE:
        return (struct natural_size){ 129, 16 };
    case FORM_CONTROL_COLOR:
        return (struct natural_size){ 44, 23 };
    case FORM_CONTROL_PROGRESS:
        return (struct natural_size){ 10 * em, em };
    case FORM_CONTROL_METER:
        return (struct natural_size){ 5 * em, em };
    default:
        return (struct natural_size){ mark, mark };
    }
}

static bool has_arrow(const struct box *box)
{
    return box->style->box->appearance != CSS_NONE;
}

void control_inset_area(const struct box *box, struct area *area)
{
    if (!has_arrow(box))
        return;
    area->left += box_is_rtl(box) ? ARROW_WIDTH : OPTION_PADDING;
    area->width = larger(area->width - ARROW_WIDTH - OPTION_PADDING, 0);
}

static double widest_option(struct box *select)
{
    const struct css_text *style = select->style->text;
    struct text_options options = { style->letter_spacing, style->word_spacing };
    g_autoptr(GString) label = g_string_new(NULL);
    struct element *element = box_element(select);
    double widest = 0;
    for (struct element *option = NULL; (option = select_next_option(element, option));) {
        g_string_assign(label, node_is_html(option->node.parent, ATOM_optgroup) ? "    " : "");
        option_label(option, label);
        widest = larger(widest, text_width(box_font(select), str_from_gstring(label), &options));
    }
    return ceil(widest);
}

/* What the fields of a date or a time look like when they are empty. */
static const char *date_pattern(enum form_control_type type)
{
    switch (type) {
    case FORM_CONTROL_DATE:
        return "mm/dd/yyyy";
    case FORM_CONTROL_MONTH:
        return "September yyyy";
    case FORM_CONTROL_WEEK:
        return "Week --, yyyy";
    case FORM_CONTROL_TIME:
        return "--:-- --";
    case FORM_CONTROL_DATETIME_LOCAL:
        return "mm/dd/yyyy, --:-- --";
    default:
        return NULL;
    }
}

/* Chromium distrusts the average character width of these, and goes by the digit zero. */
static bool has_unreliable_average(const struct box *box)
{
    static const char *const families[] = { "Courier",       "Geneva", "Gill Sans", "Helvetica",
                                            "Lucida Grande", "Monaco", "Times",     NULL };
    const struct css_font_families *wanted = box->style->font->families;
    return wanted->count && g_strv_contains(families, wanted->items[0].name);
}

double control_content_width(struct box *box)
{

    const struct font_metrics *metrics = font_metrics(box_font(box));
    bool goes_by_zero = has_unreliable_average(box);
    double average = goes_by_zero ? metrics->zero_width : metrics->average_width;
    double character = average + box->style->text->letter_spacing;
    if (box->style->rare->field_sizing == CSS_CONTENT)
        return AUTO;
    if (box->control == FORM_CONTROL_DROP_DOWN)
        return widest_option(box) + (has_arrow(box) ? ARROW_WIDTH + OPTION_PADDING : 0);
    if (box->control == FORM_CONTROL_FILE)
        return ceilf(metrics->zero_width * FILE_NAME_COLUMNS);
    if (date_pattern(box->control))
        return ceilf(text_width(box_font(box), str_from(date_pattern(box->control)), NULL)) +
               snap(metrics->size * (box->control == FORM_CONTROL_TIME ? 2.25 : 3));
    if (box->control == FORM_CONTROL_TEXTAREA)
        return snap(ceil(character * form_control_columns(box_element(box)))) +
               (box->style->box->overflow_y == CSS_HIDDEN ? 0 : SCROLLBAR_WIDTH);
    if (!form_control_is_text_field(box->control))
        return AUTO;
    double overhang = goes_by_zero ? 0 : larger(metrics->max_width - average, 0);
    return snap(ceil(character * form_control_columns(box_element(box)) + overhang));
}

static double option_height(const struct box *list)
{
    const struct box *option = list->first_child;
    while (option && !box_is_html(option, ATOM_option))
        option = option->first_child && box_is_html(option, ATOM_optgroup) ? option->last_child : option->next;
    return option ? option->rect.height : font_metrics(box_font(list))->line_height;
}

double control_content_height(struct box *box, double children_height)
{
    if (box->style->rare->field_sizing == CSS_CONTENT)
        return children_height;
    if (box->control == FORM_CONTROL_TEXTAREA)
        return snap(box_line_height(box) * form_control_rows(box_element(box)));
    if (box->control == FORM_CONTROL_LIST_BOX)
        return snap(option_height(box) * form_control_rows(box_element(box)));
    if (box->control == FORM_CONTROL_DROP_DOWN && has_arrow(box))
        return children_height + 2;
    if (date_pattern(box->control)) /* the button of its picker */
        return larger(children_height, snap(box->style->font->size * (box->control == FORM_CONTROL_TIME ? 1.5 : 1.3)));
    return box->control == FORM_CONTROL_FILE ? children_height + 6 : children_height;
}
