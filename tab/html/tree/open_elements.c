/* https://html.spec.whatwg.org/multipage/parsing.html#the-stack-of-open-elements */
#include "tab/html/tree/open_elements.h"

#include "tab/html/forms/select.h"

static const uint16_t html_categories[] = {
    [ATOM_a] = TAG_FORMATTING,
    [ATOM_address] = TAG_SPECIAL | TAG_BLOCK,
    [ATOM_applet] = TAG_SPECIAL | TAG_BOUNDS_SCOPE,
    [ATOM_area] = TAG_SPECIAL | TAG_VOID,
    [ATOM_article] = TAG_SPECIAL | TAG_BLOCK,
    [ATOM_aside] = TAG_SPECIAL | TAG_BLOCK,
    [ATOM_b] = TAG_FORMATTING | TAG_ENDS_FOREIGN,
    [ATOM_base] = TAG_SPECIAL | TAG_VOID | TAG_OF_HEAD,
    [ATOM_basefont] = TAG_SPECIAL | TAG_VOID | TAG_OF_HEAD,
    [ATOM_bgsound] = TAG_SPECIAL | TAG_VOID | TAG_OF_HEAD,
    [ATOM_big] = TAG_FORMATTING | TAG_ENDS_FOREIGN,
    [ATOM_blockquote] = TAG_SPECIAL | TAG_BLOCK | TAG_ENDS_FOREIGN,
    [ATOM_body] = TAG_SPECIAL | TAG_ENDS_FOREIGN,
    [ATOM_br] = TAG_SPECIAL | TAG_VOID | TAG_ENDS_FOREIGN,
    [ATOM_button] = TAG_SPECIAL,
    [ATOM_caption] = TAG_SPECIAL | TAG_BOUNDS_SCOPE | TAG_TABLE_PART,
    [ATOM_center] = TAG_SPECIAL | TAG_BLOCK | TAG_ENDS_FOREIGN,
    [ATOM_code] = TAG_FORMATTING | TAG_ENDS_FOREIGN,
    [ATOM_col] = TAG_SPECIAL | TAG_VOID | TAG_TABLE_PART,
    [ATOM_colgroup] = TAG_SPECIAL | TAG_TABLE_PART,
    [ATOM_dd] = TAG_SPECIAL | TAG_IMPLIED_END | TAG_ENDS_FOREIGN,
    [ATOM_details] = TAG_SPECIAL | TAG_BLOCK,
    [ATOM_dialog] = TAG_BLOCK,
    [ATOM_dir] = TAG_SPECIAL | TAG_BLOCK,
    [ATOM_div] = TAG_SPECIAL | TAG_BLOCK | TAG_ENDS_FOREIGN,
    [ATOM_dl] = TAG_SPECIAL | TAG_BLOCK | TAG_ENDS_FOREIGN,
    [ATOM_dt] = TAG_SPECIAL | TAG_IMPLIED_END | TAG_ENDS_FOREIGN,
    [ATOM_em] = TAG_FORMATTING | TAG_ENDS_FOREIGN,
    [ATOM_embed] = TAG_SPECIAL | TAG_VOID | TAG_ENDS_FOREIGN,
    [ATOM_fieldset] = TAG_SPECIAL | TAG_BLOCK,
    [ATOM_figcaption] = TAG_SPECIAL | TAG_BLOCK,
    [ATOM_figure] = TAG_SPECIAL | TAG_BLOCK,
    [ATOM_font] = TAG_FORMATTING,
    [ATOM_footer] = TAG_SPECIAL | TAG_BLOCK,
    [ATOM_form] = TAG_SPECIAL,
    [ATOM_frame] = TAG_SPECIAL | TAG_VOID,
    [ATOM_frameset] = TAG_SPECIAL,
    [ATOM_h1] = TAG_SPECIAL | TAG_HEADING | TAG_ENDS_FOREIGN,
    [ATOM_h2] = TAG_SPECIAL | TAG_HEADING | TAG_ENDS_FOREIGN,
    [ATOM_h3] = TAG_SPECIAL | TAG_HEADING | TAG_ENDS_FOREIGN,
    [ATOM_h4] = TAG_SPECIAL | TAG_HEADING | TAG_ENDS_FOREIGN,
    [ATOM_h5] = TAG_SPECIAL | TAG_HEADING | TAG_ENDS_FOREIGN,
    [ATOM_h6] = TAG_SPECIAL | TAG_HEADING | TAG_ENDS_FOREIGN,
    [ATOM_head] = TAG_SPECIAL | TAG_ENDS_FOREIGN,
    [ATOM_header] = TAG_SPECIAL | TAG_BLOCK,
    [ATOM_hgroup] = TAG_SPECIAL | TAG_BLOCK,
    [ATOM_hr] = TAG_SPECIAL | TAG_VOID | TAG_ENDS_FOREIGN,
    [ATOM_html] = TAG_SPECIAL | TAG_BOUNDS_SCOPE,
    [ATOM_i] = TAG_FORMATTING | TAG_ENDS_FOREIGN,
    [ATOM_iframe] = TAG_SPECIAL,
    [ATOM_img] = TAG_SPECIAL | TAG_VOID | TAG_ENDS_FOREIGN,
    [ATOM_input] = TAG_SPECIAL | TAG_VOID,
    [ATOM_keygen] = TAG_SPECIAL | TAG_VOID,
    [ATOM_li] = TAG_SPECIAL | TAG_IMPLIED_END | TAG_ENDS_FOREIGN,
    [ATOM_link] = TAG_SPECIAL | TAG_VOID | TAG_OF_HEAD,
    [ATOM_listing] = TAG_SPECIAL | TAG_ENDS_FOREIGN,
    [ATOM_main] = TAG_SPECIAL | TAG_BLOCK,
    [ATOM_marquee] = TAG_SPECIAL | TAG_BOUNDS_SCOPE,
    [ATOM_menu] = TAG_SPECIAL | TAG_BLOCK | TAG_ENDS_FOREIGN,
    [ATOM_meta] = TAG_SPECIAL | TAG_VOID | TAG_OF_HEAD | TAG_ENDS_FOREIGN,
    [ATOM_nav] = TAG_SPECIAL | TAG_BLOCK,
    [ATOM_nobr] = TAG_FORMATTING | TAG_ENDS_FOREIGN,
    [ATOM_noembed] = TAG_SPECIAL,
    [ATOM_noframes] = TAG_SPECIAL | TAG_OF_HEAD,
    [ATOM_noscript] = TAG_SPECIAL,
    [ATOM_object] = TAG_SPECIAL | TAG_BOUNDS_SCOPE,
    [ATOM_ol] = TAG_SPECIAL | TAG_BLOCK | TAG_ENDS_FOREIGN,
    [ATOM_optgroup] = TAG_IMPLIED_END,
    [ATOM_option] = TAG_IMPLIED_END,
    [ATOM_p] = TAG_SPECIAL | TAG_IMPLIED_END | TAG_ENDS_FOREIGN,
    [ATOM_param] = TAG_SPECIAL | TAG_VOID,
    [ATOM_plaintext] = TAG_SPECIAL,
    [ATOM_pre] = TAG_SPECIAL | TAG_ENDS_FOREIGN,
    [ATOM_rb] = TAG_IMPLIED_END,
    [ATOM_rp] = TAG_IMPLIED_END,
    [ATOM_rt] = TAG_IMPLIED_END,
    [ATOM_rtc] = TAG_IMPLIED_END,
    [ATOM_ruby] = TAG_ENDS_FOREIGN,
    [ATOM_s] = TAG_FORMATTING | TAG_ENDS_FOREIGN,
    [ATOM_script] = TAG_SPECIAL | TAG_OF_HEAD,
    [ATOM_search] = TAG_SPECIAL | TAG_BLOCK,
    [ATOM_section] = TAG_SPECIAL | TAG_BLOCK,
    [ATOM_select] = TAG_SPECIAL | TAG_BOUNDS_SCOPE,
    [ATOM_small] = TAG_FORMATTING | TAG_ENDS_FOREIGN,
    [ATOM_source] = TAG_SPECIAL | TAG_VOID,
    [ATOM_span] = TAG_ENDS_FOREIGN,
    [ATOM_strike] = TAG_FORMATTING | TAG_ENDS_FOREIGN,
    [ATOM_strong] = TAG_FORMATTING | TAG_ENDS_FOREIGN,
    [ATOM_style] = TAG_SPECIAL | TAG_OF_HEAD,
    [ATOM_sub] = TAG_ENDS_FOREIGN,
    [ATOM_summary] = TAG_SPECIAL | TAG_BLOCK,
    [ATOM_sup] = TAG_ENDS_FOREIGN,
    [ATOM_table] = TAG_SPECIAL | TAG_BOUNDS_SCOPE | TAG_FOSTERS | TAG_ENDS_FOREIGN,
    [ATOM_tbody] = TAG_SPECIAL | TAG_TABLE_PART | TAG_TABLE_SECTION | TAG_FOSTERS,
    [ATOM_td] = TAG_SPECIAL | TAG_BOUNDS_SCOPE | TAG_TABLE_PART,
    [ATOM_template] = TAG_SPECIAL | TAG_BOUNDS_SCOPE | TAG_OF_HEAD,
    [ATOM_textarea] = TAG_SPECIAL,
    [ATOM_tfoot] = TAG_SPECIAL | TAG_TABLE_PART | TAG_TABLE_SECTION | TAG_FOSTERS,
    [ATOM_th] = TAG_SPECIAL | TAG_BOUNDS_SCOPE | TAG_TABLE_PART,
    [ATOM_thead] = TAG_SPECIAL | TAG_TABLE_PART | TAG_TABLE_SECTION | TAG_FOSTERS,
    [ATOM_title] = TAG_SPECIAL | TAG_OF_HEAD,
    [ATOM_tr] = TAG_SPECIAL | TAG_TABLE_PART | TAG_FOSTERS,
    [ATOM_track] = TAG_SPECIAL | TAG_VOID,
    [ATOM_tt] = TAG_FORMATTING | TAG_ENDS_FOREIGN,
    [ATOM_u] = TAG_FORMATTING | TAG_ENDS_FOREIGN,
    [ATOM_ul] = TAG_SPECIAL | TAG_BLOCK | TAG_ENDS_FOREIGN,
    [ATOM_var] = TAG_ENDS_FOREIGN,
    [ATOM_wbr] = TAG_SPECIAL | TAG_VOID,
    [ATOM_xmp] = TAG_SPECIAL,
};

unsigned html_tag_categories(atom name)
{
    return name < G_N_ELEMENTS(html_categories) ? html_categories[name] : 0;
}

static unsigned foreign_categories(const struct element *element)
{
    const unsigned boundary = TAG_SPECIAL | TAG_BOUNDS_SCOPE;
    atom name = element->name;
    if (element->ns == ATOM_NS_SVG && (name == ATOM_foreignObject || name == ATOM_desc || name == ATOM_title))
        return boundary | TAG_HTML_INTEGRATION;
    if (element->ns != ATOM_NS_MATHML)
        return 0;
    if (name == ATOM_annotation_xml) {
        struct str encoding = element_attr(element, ATOM_encoding);
        bool holds_html = str_is_nocase(encoding, "text/html") || str_is_nocase(encoding, "application/xhtml+xml");
        return boundary | (holds_html ? TAG_HTML_INTEGRATION : 0);
    }
    bool holds_text = name == ATOM_mi || name == ATOM_mo || name == ATOM_mn || name == ATOM_ms || name == ATOM_mtext;
    return holds_text ? boundary | TAG_MATHML_TEXT_INTEGRATION : 0;
}

struct open_element open_element_describe(struct element *element)
{
    bool is_html = element->ns == ATOM_NS_HTML;
    return (struct open_element){
        .element = element,
        .container =
            element_is_html(element, ATOM_template) ? &element_template_content(element)->node : &element->node,
        .tag = is_html ? element->name : ATOM_NULL,
        .categories = is_html ? html_tag_categories(element->name) : foreign_categories(element),
    };
}

static struct open_element *link_entry(struct open_elements *open, struct open_element entry)
{
    if (open->count == open->capacity) {
        open->capacity = MAX(open->capacity * 2, 16);
        open->entries = g_renew(struct open_element, open->entries, open->capacity);
    }
    int index = open->count++;
    const struct open_element *below = index ? &open->entries[index - 1] : &entry;
    bool is_special = entry.categories & TAG_SPECIAL;
    bool bounds_items = is_special && entry.tag != ATOM_address && entry.tag != ATOM_div && entry.tag != ATOM_p;
    entry.scope_bound = entry.categories & TAG_BOUNDS_SCOPE ? index : below->scope_bound;
    entry.special = is_special ? index : below->special;
    entry.item_bound = bounds_items ? index : below->item_bound;
    entry.same_bucket = open->buckets[entry.tag % OPEN_NAME_BUCKETS];
    open->buckets[entry.tag % OPEN_NAME_BUCKETS] = index + 1;
    entry.element->flags |= ELEMENT_PARSING_CHILDREN;
    open->entries[index] = entry;
    return &open->entries[index];
}

static struct element *unlink_top(struct open_elements *open)
{
    const struct open_element *top = &open->entries[--open->count];
    open->buckets[top->tag % OPEN_NAME_BUCKETS] = top->same_bucket;
    top->element->flags &= ~ELEMENT_PARSING_CHILDREN;
    return top->element;
}

static void release(struct element *element)
{
    if (element_is_html(element, ATOM_option))
        option_finish_parsing(element);
    node_unref(&element->node);
}

struct open_element *open_elements_push(struct open_elements *open, struct element *element)
{
    node_ref(&element->node);
    return link_entry(open, open_element_describe(element));
}

void open_elements_pop_to(struct open_elements *open, int count)
{
    while (open->count > count)
        release(unlink_top(open));
}

void open_elements_fini(struct open_elements *open)
{
    open_elements_pop_to(open, 0);
    g_free(open->entries);
}

void open_elements_splice(struct open_elements *open, int from, int to, struct element *const *elements, int count)
{
    int old_count = open->count - from;
    g_autofree struct open_element *old = g_memdup2(open->entries + from, sizeof *old * (size_t)old_count);
    while (open->count > from)
        unlink_top(open);
    for (int i = 0; i < count; i++)
        open_elements_push(open, elements[i]);
    for (int i = to - from; i < old_count; i++)
        link_entry(open, old[i]);
    for (int i = 0; i < to - from; i++)
        release(old[i].element);
}

int open_elements_find(const struct open_elements *open, atom tag)
{
    int index = open->buckets[tag % OPEN_NAME_BUCKETS] - 1;
    while (index >= 0 && open->entries[index].tag != tag)
        index = open->entries[index].same_bucket - 1;
    return index;
}

int open_elements_find_any(const struct open_elements *open, const atom *tags)
{
    int topmost = -1;
    for (; *tags; tags++) {
        int index = open_elements_find(open, *tags);
        topmost = MAX(topmost, index);
    }
    return topmost;
}

int open_elements_index_of(const struct open_elements *open, const struct element *element)
{
    int index = element_is_open(element) ? open_elements_find(open, element->name) : -1;
    while (index >= 0 && open->entries[index].element != element)
        index = open->entries[index].same_bucket - 1;
    return index;
}

bool open_elements_index_in_scope(const struct open_elements *open, int index, enum scope scope)
{
    if (index < 0)
        return false;
    if (scope == SCOPE_TABLE)
        return index >= open_elements_find_any(open, TAGS(ATOM_table, ATOM_template));
    if (scope == SCOPE_BUTTON && index < open_elements_find(open, ATOM_button))
        return false;
    if (scope == SCOPE_LIST_ITEM && index < open_elements_find_any(open, TAGS(ATOM_ol, ATOM_ul)))
        return false;
    return index >= open_elements_top(open)->scope_bound;
}

bool open_elements_close(struct open_elements *open, atom tag, enum scope scope)
{
    int index = open_elements_find(open, tag);
    if (!open_elements_index_in_scope(open, index, scope))
        return false;
    open_elements_pop_to(open, index);
    return true;
}

void open_elements_pop_implied(struct open_elements *open, atom except)
{
    while (open_elements_top(open)->categories & TAG_IMPLIED_END && open_elements_top(open)->tag != except)
        open_elements_pop(open);
}

void open_elements_remove(struct open_elements *open, const struct element *element)
{
    int index = open_elements_index_of(open, element);
    if (index >= 0)
        open_elements_splice(open, index, index + 1, NULL, 0);
}
