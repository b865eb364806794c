/* https://html.spec.whatwg.org/multipage/semantics.html#interactions-of-styling-and-scripting */
#include "tab/css/motion/animation.h"
#include "tab/html/parser.h"
#include "tab/loop/loop.h"
#include "tab/net/fetch.h"
#include "tab/web/css/private.h"
#include "tab/web/events/event.h"

/* Every instance of a component tends to carry the same <style>. */
struct shared_sheet {
    GBytes *text;
    struct css_sheet *sheet;
    unsigned users;
};

/* A connected <style>, or a <link> that names a style sheet. */
struct owner {
    struct style_sheets *sheets;
    struct element *element;
    struct tree *tree;
    struct css_sheet *sheet;       /* NULL until a link has loaded, or a style is parsed */
    struct shared_sheet *shared;   /* if `sheet` is that */
    struct sheet_binding *binding; /* counted, once script has seen the sheet */
    struct sheet_load *load;
    bool is_unparsed, blocks_scripts, blocks_parser, blocks_rendering;
};

/* The document, or a shadow root. */
struct tree {
    struct node *root;
    GPtrArray *owners;  /* in tree order */
    GPtrArray *adopted; /* may be NULL */
};

struct style_sheets {
    struct window *window;
    void (*on_progress)(struct window *window);
    GHashTable *owners, *trees; /* by node */
    GHashTable *changed_trees;  /* a set */
    GHashTable *shared;         /* by text */
    unsigned loads, script_blockers, parser_blockers, render_blockers;
};

static struct style_sheets *sheets_of(const struct node *node)
{
    return node->document->window ? node->document->window->sheets : NULL;
}

static void tree_changed(struct style_sheets *sheets, struct tree *tree)
{
    g_hash_table_add(sheets->changed_trees, tree);
    window_request_frame(sheets->window);
}

static struct tree *ensure_tree(struct style_sheets *sheets, struct node *root)
{
    struct tree *tree = g_hash_table_lookup(sheets->trees, root);
    if (!tree) {
        tree = g_memdup2(&(struct tree){ root, g_ptr_array_new() }, sizeof *tree);
        g_hash_table_insert(sheets->trees, root, tree);
    }
    return tree;
}

static void free_tree(void *data)
{
    struct tree *tree = data;
    g_ptr_array_unref(tree->owners);
    g_clear_pointer(&tree->adopted, g_ptr_array_unref);
    g_free(tree);
}

static void forget_tree(struct style_sheets *sheets, struct node *root)
{
    g_hash_table_remove(sheets->changed_trees, g_hash_table_lookup(sheets->trees, root));
    g_hash_table_remove(sheets->trees, root);
}

static void count_load(struct owner *owner, int step)
{
    owner->sheets->loads += (unsigned)step;
    owner->sheets->script_blockers += (unsigned)step * owner->blocks_scripts;
    owner->sheets->parser_blockers += (unsigned)step * owner->blocks_parser;
    owner->sheets->render_blockers += (unsigned)step * owner->blocks_rendering;
    struct html_parser *parser = owner->element->node.document->parser;
    if (parser && owner->blocks_parser && step > 0)
        html_parser_interrupt(parser);
}

static void report_progress(void *data)
{
    struct window *window = data;
    if (window->sheets)
        window->sheets->on_progress(window);
}

static void stop_loading(struct owner *owner)
{
    if (!owner->load)
        return;
    struct window *window = owner->sheets->window;
    g_clear_pointer(&owner->load, sheet_load_cancel);
    count_load(owner, -1);
    if (window->frame)
        loop_post(window->global.scope->loop,
                  &(struct task){ TASK_DOM, .label = "style sheet", .owner = window->global.scope,
                                  .run = report_progress, .data = window });
}

static void drop_sheet(struct owner *owner)
{
    struct shared_sheet *shared = g_steal_pointer(&owner->shared);
    if (shared && !--shared->users) {
        g_hash_table_remove(owner->sheets->shared, shared->text);
        g_bytes_unref(shared->text);
        g_free(shared);
    }
    if (owner->sheet)
        owner->sheet->owner = NULL;
    g_clear_pointer(&owner->sheet, css_sheet_unref);
    struct sheet_binding *binding = g_steal_pointer(&owner->binding);
    if (binding)
        js_unref(js_engine_runtime(binding->object.scope->engine), binding);
}

static void free_owner(void *data)
{
    stop_loading(data);
    drop_sheet(data);
    g_free(data);
}

static void remove_owner(struct style_sheets *sheets, struct element *element)
{
    struct owner *owner = g_hash_table_lookup(sheets->owners, element);
    if (!owner)
        return;
    g_ptr_array_remove(owner->tree->owners, owner);
    tree_changed(sheets, owner->tree);
    g_hash_table_remove(sheets->owners, element);
}

static struct owner *ensure_owner(struct style_sheets *sheets, struct element *element)
{
    struct owner *owner = g_hash_table_lookup(sheets->owners, element);
    if (owner)
        return owner;
    owner =
        g_memdup2(&(struct owner){ sheets, element, ensure_tree(sheets, node_root(&element->node)) }, sizeof *owner);
    g_hash_table_insert(sheets->owners, element, owner);
    GPtrArray *owners = owner->tree->owners;
    size_t low = 0, high = owners->len;
    for (size_t middle = high - 1; low < high; middle = (low + high) / 2) {
        if (node_precedes(&((struct owner *)owners->pdata[middle])->element->node, &element->node))
            low = middle + 1;
        else
            high = middle;
    }
    g_ptr_array_insert(owners, (int)low, owner);
    return owner;
}

static void install(struct owner *owner, struct css_sheet *sheet)
{
    owner->sheet = sheet;
    sheet->owner = owner->element;
    sheet->media = str_dup(element_attr(owner->element, ATOM_media));
}

static void on_loaded(void *data, struct css_sheet *sheet, bool has_failed)
{
    struct owner *owner = data;
    struct window *window = owner->sheets->window;
    owner->load = NULL;
    count_load(owner, -1);
    if (sheet != owner->sheet || !sheet) {
        drop_sheet(owner);
        if (sheet)
            install(owner, css_sheet_ref(sheet));
        tree_changed(owner->sheets, owner->tree);
    }
    g_autoptr(node_t) node = node_ref(&owner->element->node);
    js_fire_at_node(node, has_failed ? ATOM_error : ATOM_load, 0);
    report_progress(window);
}

static bool is_parser_made(const struct element *element)
{
    return element->flags & ELEMENT_PARSER_INSERTED && element->node.document->ready_state == READY_STATE_LOADING;
}

static bool is_alternate(const struct element *element)
{
    return str_has_token_nocase(element_attr(element, ATOM_rel), "alternate");
}

static struct sheet_load_options plan_load(struct owner *owner)
{
    struct window *window = owner->sheets->window;
    const struct element *element = owner->element;
    bool applies =
        !is_alternate(element) && css_media_matches(css_engine_media(window->style), element_attr(element, ATOM_media));
    bool asks_to_block = str_has_token_nocase(element_attr(element, ATOM_blocking), "render");
    bool has_body = document_body(window->document);
    owner->blocks_scripts = applies && is_parser_made(element);
    /* As in Chromium, a sheet in the body lets what precedes it be painted, and keeps what follows from being parsed.
     */
    owner->blocks_parser = owner->blocks_scripts && has_body;
    owner->blocks_rendering = applies && !window->has_rendered && !has_body && (asks_to_block || owner->blocks_scripts);
    const char *blocks = owner->blocks_rendering ? "render" : owner->blocks_scripts ? "parser" : NULL;
    return (struct sheet_load_options){ window, blocks, on_loaded, owner };
}

static bool has_css_type(const struct element *element)
{
    struct str type = element_attr(element, ATOM_type), essence;
    return !type.length || (str_split(&type, ';', &essence) && str_is_nocase(str_trim(essence), "text/css"));
}

static void update_link(struct style_sheets *sheets, struct element *link)
{
    struct str href = str_trim(element_attr(link, ATOM_href));
    bool is_wanted = str_has_token_nocase(element_attr(link, ATOM_rel), "stylesheet") && has_css_type(link) &&
                     !element_has_attr(link, ATOM_disabled);
    g_autoptr(url_auto) url = is_wanted && href.length && sheets->window->global.fetch
                                  ? document_resolve_url(link->node.document, href)
                                  : NULL;
    if (!url) {
        remove_owner(sheets, link);
        return;
    }
    struct owner *owner = ensure_owner(sheets, link);
    stop_loading(owner);
    struct fetch_request request = { url, FETCH_FOR_STYLE, .integrity = element_attr(link, ATOM_integrity),
                                     .referrer_policy =
                                         referrer_policy_parse(element_attr(link, ATOM_referrerpolicy)) };
    fetch_request_set_crossorigin(&request, element_attr(link, ATOM_crossorigin));
    struct sheet_load_options options = plan_load(owner);
    owner->load = sheet_load_url(&options, &request);
    count_load(owner, 1);
}

static struct css_sheet *parse_text(const struct owner *owner, struct str text)
{
    struct document *document = owner->element->node.document;
    struct css_sheet *sheet =
        css_sheet_new(text, (struct css_origin){ document_base_url(document), document->quirks_mode == QUIRKS_FULL });
    sheet_warn_of_depth(owner->sheets->window->global.scope, sheet);
    return sheet;
}

static void share_sheet(struct owner *owner, GBytes *text)
{
    struct shared_sheet *shared = g_hash_table_lookup(owner->sheets->shared, text);
    if (!shared) {
        shared = g_memdup2(&(struct shared_sheet){ g_bytes_ref(text), parse_text(owner, str_from_bytes(text)) },
                           sizeof *shared);
        g_hash_table_insert(owner->sheets->shared, text, shared);
    }
    owner->sheet = shared->users++ ? css_sheet_ref(shared->sheet) : shared->sheet;
    owner->shared = shared;
}

static void parse_style(struct owner *owner, bool may_share)
{
    GString *content = g_string_new(NULL);
    node_append_child_text(&owner->element->node, content);
    g_autoptr(GBytes) text = g_string_free_to_bytes(content);
    if (may_share && as_shadow_root(owner->tree->root) && !element_has_attr(owner->element, ATOM_media))
        share_sheet(owner, text);
    else
        install(owner, parse_text(owner, str_from_bytes(text)));
    owner->is_unparsed = false;
}

static bool may_import(const struct element *style)
{
    for (const struct node *child = style->node.first_child; child; child = child->next) {
        const char *at = node_is_text(child) ? node_data(child).data : NULL;
        while (at && (at = strchr(at, '@'))) {
            if (!g_ascii_strncasecmp(++at, "import", strlen("import")))
                return true;
        }
    }
    return false;
}

static void fire_load(void *data)
{
    js_fire_at_node(data, ATOM_load, 0);
    node_unref(data);
}

static void drop_node(void *data)
{
    node_unref(data);
}

static void load_imports(struct owner *owner)
{
    struct sheet_load_options options = plan_load(owner);
    owner->load = sheet_load_imports(&options, owner->sheet);
    if (owner->load)
        count_load(owner, 1);
}

/* Text is parsed when it is needed, as scripts often add it rule by rule; but imports must start at once. */
static void update_style(struct style_sheets *sheets, struct element *style)
{
    if (!has_css_type(style)) {
        remove_owner(sheets, style);
        return;
    }
    struct owner *owner = ensure_owner(sheets, style);
    stop_loading(owner);
    drop_sheet(owner);
    owner->is_unparsed = true;
    tree_changed(sheets, owner->tree);
    if (may_import(style)) {
        parse_style(owner, false);
        load_imports(owner);
    }
    struct js_scope *scope = sheets->window->global.scope;
    bool may_be_heard = style->node.binding || element_has_attr(style, atom_from("onload"));
    if (!owner->load && !(style->flags & ELEMENT_PARSING_CHILDREN) && may_be_heard && !scope->closed)
        loop_post(scope->loop, &(struct task){ TASK_DOM, .label = "style load", .owner = scope, .run = fire_load,
                                               .drop = drop_node, .data = node_ref(&style->node) });
}

static bool is_style(const struct element *element)
{
    return element && element->name == ATOM_style && (element->ns == ATOM_NS_HTML || element->ns == ATOM_NS_SVG);
}

static void on_connected(void *data, struct element *element)
{
    struct style_sheets *sheets = data;
    struct shadow_root *root = node_shadow_root(&element->node);
    struct tree *tree = root ? g_hash_table_lookup(sheets->trees, root) : NULL;
    if (tree)
        tree_changed(sheets, tree);
    if (is_style(element))
        update_style(sheets, element);
    else if (element_is_html(element, ATOM_link))
        update_link(sheets, element);
}

static void on_disconnected(void *data, struct element *element)
{
    if (element->name == ATOM_style || element->name == ATOM_link) {
        element->flags &= ~ELEMENT_PARSER_INSERTED;
        remove_owner(data, element);
    }
}

static void on_content_changed(struct style_sheets *sheets, struct node *parent)
{
    if (is_style(as_element(parent)) && node_is_connected(parent))
        update_style(sheets, as_element(parent));
}

static void on_children_changed(void *data, const struct child_change *change)
{
    on_content_changed(data, change->parent);
}

static void on_text_changed(void *data, struct node *node, struct str old_data)
{
    on_content_changed(data, node->parent);
}

static struct css_sheet *own_sheet(struct owner *owner)
{
    if (owner->shared || owner->is_unparsed) {
        drop_sheet(owner);
        parse_style(owner, false);
        tree_changed(owner->sheets, owner->tree);
    }
    return owner->sheet;
}

static void media_changed(struct owner *owner)
{
    struct css_sheet *sheet = owner ? own_sheet(owner) : NULL;
    if (!sheet)
        return;
    g_free(sheet->media);
    sheet->media = str_dup(element_attr(owner->element, ATOM_media));
    css_engine_sheets_changed(owner->sheets->window->style);
}

static void on_attribute_changed(void *data, const struct attribute_change *change)
{
    struct style_sheets *sheets = data;
    struct element *element = change->element;
    atom name = change->name;
    bool is_link = element_is_html(element, ATOM_link);
    if ((!is_link && !is_style(element)) || !node_is_connected(&element->node) ||
        (change->old_value.data && change->value.data && str_equal(change->old_value, change->value)))
        return;
    if (name == ATOM_media) {
        media_changed(g_hash_table_lookup(sheets->owners, element));
    } else if (is_link && (name == ATOM_href || name == ATOM_rel || name == ATOM_type || name == ATOM_disabled ||
                           name == ATOM_crossorigin)) {
        element->flags &= ~ELEMENT_PARSER_INSERTED;
        update_link(sheets, element);
    } else if (!is_link && name == ATOM_type) {
        update_style(sheets, element);
    }
}

static void on_freed(void *data, struct node *node)
{
    if (as_shadow_root(node))
        forget_tree(data, node);
}

static void on_adopted(void *data, struct node *node, struct document *old_document)
{
    on_freed(data, node);
}

static const struct dom_observer observer = {
    .connected = on_connected,
    .disconnected = on_disconnected,
    .children_changed = on_children_changed,
    .text_changed = on_text_changed,
    .attribute_changed = on_attribute_changed,
    .adopted = on_adopted,
    .freed = on_freed,
};

struct style_sheets *style_sheets_new(struct window *window, void (*on_progress)(struct window *window))
{
    struct style_sheets *sheets = g_new(struct style_sheets, 1);
    *sheets = (struct style_sheets){ window,
                                     on_progress,
                                     g_hash_table_new_full(NULL, NULL, NULL, free_owner),
                                     g_hash_table_new_full(NULL, NULL, NULL, free_tree),
                                     g_hash_table_new(NULL, NULL),
                                     g_hash_table_new(g_bytes_hash, g_bytes_equal) };
    document_add_observer(window->document, &observer, sheets);
    return sheets;
}

void style_sheets_free(struct style_sheets *sheets)
{
    if (!sheets)
        return;
    document_remove_observer(sheets->window->document, &observer, sheets);
    g_hash_table_unref(sheets->owners);
    g_hash_table_unref(sheets->trees);
    g_hash_table_unref(sheets->changed_trees);
    g_hash_table_unref(sheets->shared);
    g_free(sheets);
}

bool style_sheets_block_scripts(const struct style_sheets *sheets)
{
    return sheets && sheets->script_blockers;
}

bool style_sheets_block_parser(const struct style_sheets *sheets)
{
    return sheets && sheets->parser_blockers;
}

bool style_sheets_block_rendering(const struct style_sheets *sheets)
{
    return sheets && sheets->render_blockers;
}

bool style_sheets_delay_load_event(const struct style_sheets *sheets)
{
    return sheets && sheets->loads;
}

static void flush_tree(void *key, void *value, void *data)
{
    struct style_sheets *sheets = data;
    struct tree *tree = key;
    g_autoptr(GPtrArray) list = g_ptr_array_new();
    for (size_t i = 0; i < tree->owners->len; i++) {
        struct owner *owner = tree->owners->pdata[i];
        if (owner->is_unparsed)
            parse_style(owner, true);
        if (owner->sheet && !is_alternate(owner->element))
            g_ptr_array_add(list, owner->sheet);
    }
    if (tree->adopted)
        g_ptr_array_extend(list, tree->adopted, NULL, NULL);
    if (node_is_connected(tree->root))
        css_engine_set_sheets(sheets->window->style, tree->root, (struct css_sheet *const *)list->pdata, list->len);
}

void style_sheets_flush(struct style_sheets *sheets)
{
    if (css_timeline_is_moving(sheets->window->style))
        animations_catch_up(sheets->window);
    if (g_hash_table_size(sheets->changed_trees)) {
        g_hash_table_foreach(sheets->changed_trees, flush_tree, sheets);
        g_hash_table_remove_all(sheets->changed_trees);
    }
}

struct css_sheet *style_sheets_of_element(struct element *element)
{
    struct style_sheets *sheets = sheets_of(&element->node);
    struct owner *owner = sheets ? g_hash_table_lookup(sheets->owners, element) : NULL;
    struct css_sheet *sheet = owner ? own_sheet(owner) : NULL;
    JSContext *ctx = sheet && !owner->binding ? js_scope_context(sheets->window->global.scope, JS_MAIN_WORLD) : NULL;
    if (ctx)
        owner->binding = sheet_binding_of(ctx, sheet);
    return sheet;
}

GPtrArray *style_sheets_of_tree(struct node *root)
{
    struct style_sheets *sheets = sheets_of(root);
    const struct tree *tree = sheets ? g_hash_table_lookup(sheets->trees, root) : NULL;
    GPtrArray *elements = g_ptr_array_new();
    for (size_t i = 0; tree && i < tree->owners->len; i++) {
        const struct owner *owner = tree->owners->pdata[i];
        if (owner->sheet || owner->is_unparsed)
            g_ptr_array_add(elements, owner->element);
    }
    return elements;
}

const GPtrArray *style_sheets_adopted(const struct node *root)
{
    struct style_sheets *sheets = sheets_of(root);
    const struct tree *tree = sheets ? g_hash_table_lookup(sheets->trees, root) : NULL;
    return tree ? tree->adopted : NULL;
}

void style_sheets_adopt(struct node *root, GPtrArray *adopted)
{
    struct style_sheets *sheets = sheets_of(root);
    if (sheets) {
        struct tree *tree = ensure_tree(sheets, root);
        GPtrArray *old = tree->adopted;
        tree->adopted = adopted;
        adopted = old;
        tree_changed(sheets, tree);
    }
    g_clear_pointer(&adopted, g_ptr_array_unref);
}

void style_sheets_load_imports(struct css_sheet *sheet)
{
    struct style_sheets *sheets = sheet->owner ? sheets_of(&sheet->owner->node) : NULL;
    struct owner *owner = sheets ? g_hash_table_lookup(sheets->owners, sheet->owner) : NULL;
    if (owner && owner->load)
        sheet_load_more(owner->load, sheet);
    else if (owner)
        load_imports(owner);
}
