/* Roles by https://www.w3.org/TR/html-aam-1.0/ and names by https://www.w3.org/TR/accname-1.2/
 * Missing: generated content in names, and aria-owns. */
#include "tab/devtools/semantics.h"

#include "tab/css/computed.h"
#include "tab/html/forms/form.h"
#include "tab/web/dom/custom.h"

static const char *const roles_by_tag[ATOM_KNOWN_COUNT] = {
    [ATOM_address] = "group",
    [ATOM_article] = "article",
    [ATOM_aside] = "complementary",
    [ATOM_blockquote] = "blockquote",
    [ATOM_br] = "LineBreak",
    [ATOM_caption] = "caption",
    [ATOM_code] = "code",
    [ATOM_datalist] = "listbox",
    [ATOM_dd] = "definition",
    [ATOM_del] = "deletion",
    [ATOM_details] = "group",
    [ATOM_dfn] = "term",
    [ATOM_dialog] = "dialog",
    [ATOM_dl] = "DescriptionList",
    [ATOM_dt] = "term",
    [ATOM_em] = "emphasis",
    [ATOM_fieldset] = "group",
    [ATOM_figcaption] = "Figcaption",
    [ATOM_figure] = "figure",
    [ATOM_footer] = "contentinfo",
    [ATOM_form] = "form",
    [ATOM_h1] = "heading",
    [ATOM_h2] = "heading",
    [ATOM_h3] = "heading",
    [ATOM_h4] = "heading",
    [ATOM_h5] = "heading",
    [ATOM_h6] = "heading",
    [ATOM_header] = "banner",
    [ATOM_hr] = "separator",
    [ATOM_iframe] = "Iframe",
    [ATOM_img] = "image",
    [ATOM_ins] = "insertion",
    [ATOM_label] = "LabelText",
    [ATOM_legend] = "Legend",
    [ATOM_li] = "listitem",
    [ATOM_main] = "main",
    [ATOM_mark] = "mark",
    [ATOM_menu] = "list",
    [ATOM_nav] = "navigation",
    [ATOM_ol] = "list",
    [ATOM_optgroup] = "group",
    [ATOM_option] = "option",
    [ATOM_output] = "status",
    [ATOM_p] = "paragraph",
    [ATOM_search] = "search",
    [ATOM_strong] = "strong",
    [ATOM_sub] = "subscript",
    [ATOM_summary] = "DisclosureTriangle",
    [ATOM_sup] = "superscript",
    [ATOM_svg] = "image",
    [ATOM_table] = "table",
    [ATOM_tbody] = "rowgroup",
    [ATOM_td] = "cell",
    [ATOM_tfoot] = "rowgroup",
    [ATOM_th] = "columnheader",
    [ATOM_thead] = "rowgroup",
    [ATOM_time] = "time",
    [ATOM_tr] = "row",
    [ATOM_ul] = "list",
};

static const char *const roles_by_control[FORM_CONTROL_METER + 1] = {
    [FORM_CONTROL_SEARCH] = "searchbox",     [FORM_CONTROL_NUMBER] = "spinbutton",
    [FORM_CONTROL_RANGE] = "slider",         [FORM_CONTROL_COLOR] = "ColorWell",
    [FORM_CONTROL_CHECKBOX] = "checkbox",    [FORM_CONTROL_RADIO] = "radio",
    [FORM_CONTROL_FILE] = "button",          [FORM_CONTROL_IMAGE] = "button",
    [FORM_CONTROL_SUBMIT] = "button",        [FORM_CONTROL_RESET] = "button",
    [FORM_CONTROL_INPUT_BUTTON] = "button",  [FORM_CONTROL_BUTTON] = "button",
    [FORM_CONTROL_DROP_DOWN] = "combobox",   [FORM_CONTROL_LIST_BOX] = "listbox",
    [FORM_CONTROL_PROGRESS] = "progressbar", [FORM_CONTROL_METER] = "meter",
};

static const char ROLES_NAMED_BY_CONTENT[] =
    "button cell checkbox columnheader gridcell heading link menuitem "
    "menuitemcheckbox menuitemradio option radio rowheader switch tab tooltip treeitem DisclosureTriangle";

struct str accessible_aria(const struct element *element, const char *attribute)
{
    atom name = atom_from(attribute);
    return element_has_attr(element, name) ? element_attr(element, name) : str_from(custom_element_aria(element, name));
}

static bool is_in_section(const struct element *element)
{
    static const atom sections[] = { ATOM_article, ATOM_aside, ATOM_main, ATOM_nav, ATOM_section };
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++) {
        if (node_closest_html(&element->node, sections[i]))
            return true;
    }
    return false;
}

static const char *implicit_role(const struct element *element)
{
    enum form_control_type control = form_control_type(element);
    if (control)
        return roles_by_control[control]              ? roles_by_control[control]
               : element_has_attr(element, ATOM_list) ? "combobox"
                                                      : "textbox";
    atom tag = element->name;
    if (tag == ATOM_a || tag == ATOM_area)
        return element_has_attr(element, ATOM_href) ? "link" : NULL;
    if (tag == ATOM_img && element_has_attr(element, ATOM_alt) && !element_attr(element, ATOM_alt).length)
        return "none";
    if (tag == ATOM_th && str_is_nocase(element_attr(element, ATOM_scope), "row"))
        return "rowheader";
    if (tag == ATOM_section)
        return accessible_aria(element, "aria-label").length || accessible_aria(element, "aria-labelledby").length
                   ? "region"
                   : NULL;
    if ((tag == ATOM_header || tag == ATOM_footer) && is_in_section(element))
        return NULL;
    return tag < ATOM_KNOWN_COUNT ? roles_by_tag[tag] : NULL;
}

struct str accessible_role(const struct node *node)
{
    const struct element *element = as_element(node);
    if (!element)
        return node_is_text(node) ? STR("StaticText") : as_document(node) ? STR("RootWebArea") : STR("none");
    struct str given = accessible_aria(element, "role"), role;
    if (str_next_token(&given, &role))
        return str_is(role, "presentation") ? STR("none") : str_is(role, "img") ? STR("image") : role;
    const char *implicit = implicit_role(element);
    return implicit ? str_from(implicit) : STR("generic");
}

static const struct css_style *style_of(const struct node *node)
{
    const struct element *element = node_is_element(node) ? as_element(node) : flat_parent_element(node);
    return element ? element->style : NULL;
}

bool accessible_is_hidden(const struct node *node)
{
    const struct element *element = as_element(node);
    if (!element)
        return false;
    if (str_is(accessible_aria(element, "aria-hidden"), "true") || element_has_attr(element, ATOM_inert))
        return true;
    bool is_choice = element->name == ATOM_option || element->name == ATOM_optgroup;
    return style_of(node) ? style_of(node)->box->display == CSS_NONE : !is_choice;
}

bool accessible_is_invisible(const struct node *node)
{
    return style_of(node) && style_of(node)->text->visibility != CSS_VISIBLE;
}

static bool is_blank(const GString *text)
{
    return !str_trim(str_from_gstring(text)).length;
}

/* What stands for an element in the name of another, in place of its content. */
static bool append_alternative(GString *out, struct element *element)
{
    struct str label = str_trim(accessible_aria(element, "aria-label"));
    if (!label.length &&
        (element->name == ATOM_img || element->name == ATOM_area || form_control_type(element) == FORM_CONTROL_IMAGE))
        label = element_attr(element, ATOM_alt);
    str_append(out, label);
    return label.length;
}

/* The text of `root`, without what is hidden inside it, and without the control that is being named. */
static void append_content(GString *out, struct node *root, const struct element *named)
{
    bool shows_hidden = accessible_is_hidden(root);
    for (struct node *node = root; node;) {
        struct element *element = as_element(node);
        bool descends = node == root || (element != named && (shows_hidden || !accessible_is_hidden(node)));
        if (node_is_text(node) && !accessible_is_invisible(node)) {
            str_append(out, node_data(node));
        } else if (element && descends) {
            if (element->name == ATOM_br || (style_of(node) && style_of(node)->box->display != CSS_INLINE))
                g_string_append_c(out, ' ');
            enum form_control_type control = form_control_type(element);
            descends = !append_alternative(out, element) && (!control || control == FORM_CONTROL_BUTTON);
            if (control && control != FORM_CONTROL_BUTTON && element != named)
                form_control_display_text(element, out);
        }
        node = descends ? flat_following(node, root) : flat_following_skip_children(node, root);
        const struct node *before = node ? flat_previous_sibling(node) : NULL;
        if (before && node_is_element(before) && style_of(before) && style_of(before)->box->display != CSS_INLINE &&
            !accessible_is_hidden(before))
            g_string_append_c(out, ' ');
    }
    g_string_append_c(out, ' ');
}

static void append_referenced(GString *out, struct element *element)
{
    for (struct str ids = accessible_aria(element, "aria-labelledby"), id; str_next_token(&ids, &id);) {
        struct element *label = node_element_by_id(node_root(&element->node), id);
        if (label)
            append_content(out, &label->node, NULL);
    }
}

static void append_own_label(GString *out, struct element *element)
{
    append_alternative(out, element);
}

static void append_native_label(GString *out, struct element *element)
{
    struct node *root = element_is_labelable(element) ? node_root(&element->node) : NULL;
    for (struct node *node = root; node; node = node_following(node, root)) {
        if (node_is_html(node, ATOM_label) && label_control(as_element(node)) == element)
            append_content(out, node, element);
    }
    atom tag = element->name;
    atom caption = tag == ATOM_fieldset ? ATOM_legend
                   : tag == ATOM_table  ? ATOM_caption
                   : tag == ATOM_svg    ? ATOM_title
                                        : ATOM_NULL;
    for (struct element *child = caption ? node_first_element(&element->node) : NULL; child;
         child = node_next_element(&child->node)) {
        if (child->name == caption && is_blank(out))
            node_append_text_content(&child->node, out);
    }
    if (tag == ATOM_option || tag == ATOM_optgroup)
        str_append(out, element_attr(element, ATOM_label));
}

static void append_own_content(GString *out, struct element *element)
{
    enum form_control_type control = form_control_type(element);
    g_autofree char *role = str_dup(accessible_role(&element->node));
    if (control >= FORM_CONTROL_SUBMIT && control <= FORM_CONTROL_INPUT_BUTTON)
        form_control_display_text(element, out);
    else if (str_has_token_nocase(str_from(ROLES_NAMED_BY_CONTENT), role))
        append_content(out, &element->node, element);
}

static void append_hint(GString *out, struct element *element)
{
    struct str title = str_trim(element_attr(element, ATOM_title));
    str_append(out, title.length || !form_control_type(element) ? title : element_attr(element, ATOM_placeholder));
}

char *accessible_name(struct node *node)
{
    static void (*const sources[])(GString *, struct element *) = { append_referenced, append_own_label,
                                                                    append_native_label, append_own_content,
                                                                    append_hint };
    if (as_document(node))
        return document_title(node->document);
    g_autoptr(GString) text = g_string_new(NULL);
    if (node_is_text(node))
        str_append(text, node_data(node));
    for (size_t i = 0; node_is_element(node) && is_blank(text) && i < G_N_ELEMENTS(sources); i++)
        sources[i](text, as_element(node));
    GString *name = g_string_new(NULL);
    str_append_collapsed(name, str_from_gstring(text));
    return g_string_free(name, FALSE);
}
