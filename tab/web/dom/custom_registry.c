/* https://html.spec.whatwg.org/multipage/custom-elements.html#customelementregistry */
#include "tab/web/dom/custom_internal.h"
#include "tab/web/page/window.h"

struct custom_registry {
    struct node_view view;
    GHashTable *by_name;        /* counted definitions */
    GHashTable *by_constructor; /* the same, not counted */
    GHashTable *awaited;        /* struct awaited by name */
    GHashTable *names_in_use;   /* of undefined elements that have been connected; NULL before the first definition */
    bool is_defining;
};

struct awaited {
    JSValue value;
    struct js_promise promise;
};

static struct custom_registry *registry_of(const struct document *document)
{
    const struct document_binding *binding = document->node.binding;
    return binding ? binding->registry : NULL;
}

static struct custom_definition *by_name(const struct custom_registry *registry, atom name)
{
    return g_hash_table_lookup(registry->by_name, GUINT_TO_POINTER(name));
}

struct custom_definition *custom_look_up(const struct document *document, atom ns, atom local_name, atom is)
{
    const struct custom_registry *registry = registry_of(document);
    if (!registry || ns != ATOM_NS_HTML || !window_showing(&document->node))
        return NULL;
    struct custom_definition *definition = by_name(registry, local_name);
    if (!definition && is)
        definition = by_name(registry, is);
    return definition && definition->local_name == local_name ? definition : NULL;
}

static struct custom_definition *by_constructor(const struct custom_registry *registry, JSValueConst constructor)
{
    return g_hash_table_lookup(registry->by_constructor, JS_VALUE_GET_PTR(constructor));
}

struct custom_definition *custom_definition_for(const struct document *document, JSValueConst constructor)
{
    return registry_of(document) ? by_constructor(registry_of(document), constructor) : NULL;
}

static bool read_callbacks(JSContext *ctx, JSValueConst prototype, struct custom_definition *definition, int from,
                           int to)
{
    static const char *const names[CALLBACK_COUNT] = {
        "connectedCallback",      "disconnectedCallback", "adoptedCallback",      "attributeChangedCallback",
        "formAssociatedCallback", "formResetCallback",    "formDisabledCallback",
    };
    for (int i = from; i < to; i++) {
        JSValue callback = JS_GetPropertyStr(ctx, prototype, names[i]);
        if (JS_IsException(callback))
            return false;
        definition->callbacks[i] = callback;
        if (!JS_IsUndefined(callback) && !JS_IsFunction(ctx, callback)) {
            JS_ThrowTypeError(ctx, "The custom element's '%s' is not a function.", names[i]);
            return false;
        }
    }
    return true;
}

static bool add_observed(JSContext *ctx, JSValueConst item, void *data)
{
    g_auto(js_text) name = js_to_text(ctx, item);
    atom attribute = atom_intern(name.text);
    g_array_append_val(((struct custom_definition *)data)->observed_attributes, attribute);
    return name.text.data != NULL;
}

static bool add_disabled_feature(JSContext *ctx, JSValueConst item, void *data)
{
    struct custom_definition *definition = data;
    g_auto(js_text) name = js_to_text(ctx, item);
    definition->disables_shadow |= str_is(name.text, "shadow");
    definition->disables_internals |= str_is(name.text, "internals");
    return name.text.data != NULL;
}

static bool read_list(JSContext *ctx, struct custom_definition *definition, const char *name,
                      bool (*add)(JSContext *ctx, JSValueConst item, void *data))
{
    g_auto(js_local) list = { ctx, JS_GetPropertyStr(ctx, definition->constructor, name) };
    return !JS_IsException(list.value) && (JS_IsUndefined(list.value) || js_for_each(ctx, list.value, add, definition));
}

static bool read_class(JSContext *ctx, struct custom_definition *definition)
{
    g_auto(js_local) prototype = { ctx, JS_GetPropertyStr(ctx, definition->constructor, "prototype") };
    if (!JS_IsObject(prototype.value)) {
        if (!JS_IsException(prototype.value))
            JS_ThrowTypeError(ctx, "The custom element's prototype is not an object.");
        return false;
    }
    return read_callbacks(ctx, prototype.value, definition, 0, CALLBACK_FORM_ASSOCIATED) &&
           (!JS_IsObject(definition->callbacks[CALLBACK_ATTRIBUTE_CHANGED]) ||
            read_list(ctx, definition, "observedAttributes", add_observed)) &&
           read_list(ctx, definition, "disabledFeatures", add_disabled_feature) &&
           js_dict_bool(ctx, definition->constructor, "formAssociated", &definition->is_form_associated) &&
           (!definition->is_form_associated ||
            read_callbacks(ctx, prototype.value, definition, CALLBACK_FORM_ASSOCIATED, CALLBACK_COUNT));
}

static JSValue throw_bad_name(JSContext *ctx, struct str name)
{
    return js_throw_dom(ctx, DOM_SYNTAX_ERROR, "\"%.*s\" is not a valid custom element name.", STR_ARG(name));
}

static bool is_built_in(atom name)
{
    const struct element sample = { .node.type = NODE_ELEMENT, .ns = ATOM_NS_HTML, .name = name };
    return !is_valid_custom_element_name(atom_str(name)) &&
           !g_str_equal(html_interface_for_element(&sample)->name, "HTMLUnknownElement");
}

static const char *obstacle_to(const struct custom_registry *registry, atom name, JSValueConst constructor,
                               atom extends)
{
    if (by_name(registry, name))
        return "the name has already been used with this registry";
    if (by_constructor(registry, constructor))
        return "this constructor has already been used with this registry";
    if (extends && !is_built_in(extends))
        return "it can only extend a built-in element";
    return registry->is_defining ? "another definition is being read" : NULL;
}

static void upgrade_tree(struct node *root, atom only_name)
{
    for (struct node *node = root; node; node = node_following_with_shadows(node, root)) {
        if (node_is_element(node) && (!only_name || as_element(node)->name == only_name))
            custom_element_try_upgrade(as_element(node));
    }
}

void custom_note_undefined(const struct element *element)
{
    const struct custom_registry *registry = registry_of(element->node.document);
    if (registry && registry->names_in_use && element->state & ELEMENT_UNDEFINED)
        g_hash_table_add(registry->names_in_use, GUINT_TO_POINTER(element->name));
}

/* A library defines hundreds of elements that a page never uses, and those need no search. */
static bool may_be_in_use(struct custom_registry *registry, atom local_name)
{
    const struct node *root = registry->view.owner->node;
    if (!registry->names_in_use) {
        registry->names_in_use = g_hash_table_new(NULL, NULL);
        for (const struct node *node = root; node; node = node_following_with_shadows(node, root)) {
            if (node_is_element(node))
                custom_note_undefined(as_element(node));
        }
    }
    return g_hash_table_contains(registry->names_in_use, GUINT_TO_POINTER(local_name));
}

static void add_definition(JSContext *ctx, struct custom_registry *registry, struct custom_definition *definition)
{
    gpointer key = GUINT_TO_POINTER(definition->name);
    g_hash_table_insert(registry->by_name, key, definition);
    g_hash_table_insert(registry->by_constructor, JS_VALUE_GET_PTR(definition->constructor), definition);
    if (may_be_in_use(registry, definition->local_name))
        upgrade_tree(registry->view.owner->node, definition->local_name);
    g_autofree struct awaited *awaited = g_hash_table_lookup(registry->awaited, key);
    if (awaited) {
        g_hash_table_remove(registry->awaited, key);
        js_promise_resolve(&awaited->promise, JS_DupValue(ctx, definition->constructor));
        JS_FreeValue(ctx, awaited->value);
    }
}

static JSValue define(struct js_call *call)
{
    JSContext *ctx = call->ctx;
    struct custom_registry *registry = call->self;
    JSValueConst constructor = call->args[1].value;
    g_autofree char *extends_text = NULL;
    if (!js_dict_text(ctx, call->args[2].value, "extends", &extends_text))
        return JS_EXCEPTION;
    if (!JS_IsConstructor(ctx, constructor))
        return JS_ThrowTypeError(ctx, "Failed to execute 'define': argument 2 is not a constructor.");
    if (!is_valid_custom_element_name(call->args[0].text))
        return throw_bad_name(ctx, call->args[0].text);
    atom name = atom_intern(call->args[0].text), extends = atom_from(extends_text);
    const char *obstacle = obstacle_to(registry, name, constructor, extends);
    if (obstacle)
        return js_throw_dom(ctx, DOM_NOT_SUPPORTED_ERROR, "Cannot define \"%s\": %s.", atom_text(name), obstacle);

    struct custom_definition *definition = js_object_new(ctx, &custom_definition_interface);
    definition->name = name;
    definition->local_name = extends ? extends : name;
    definition->constructor = JS_DupValue(ctx, constructor);
    definition->observed_attributes = g_array_new(FALSE, FALSE, sizeof(atom));
    registry->is_defining = true;
    bool is_sound = read_class(ctx, definition);
    registry->is_defining = false;
    if (!is_sound) {
        js_unref(JS_GetRuntime(ctx), definition);
        return JS_EXCEPTION;
    }
    add_definition(ctx, registry, definition);
    return JS_UNDEFINED;
}

/* A constructor belongs to the world that defined it. */
static JSValue constructor_of(JSContext *ctx, const struct custom_definition *definition)
{
    bool is_visible = definition && definition->object.world == js_world_of(ctx);
    return is_visible ? JS_DupValue(ctx, definition->constructor) : JS_UNDEFINED;
}

static JSValue get(struct js_call *call)
{
    return constructor_of(call->ctx, by_name(call->self, atom_find(call->args[0].text)));
}

static JSValue get_name(struct js_call *call)
{
    const struct custom_definition *definition = by_constructor(call->self, call->args[0].value);
    return js_from_atom(call->ctx, definition ? definition->name : ATOM_NULL);
}

static JSValue when_defined(struct js_call *call)
{
    struct custom_registry *registry = call->self;
    if (!is_valid_custom_element_name(call->args[0].text))
        return throw_bad_name(call->ctx, call->args[0].text);
    atom name = atom_intern(call->args[0].text);
    if (by_name(registry, name))
        return js_settled(call->ctx, constructor_of(call->ctx, by_name(registry, name)));
    struct awaited *awaited = g_hash_table_lookup(registry->awaited, GUINT_TO_POINTER(name));
    if (!awaited) {
        awaited = g_new0(struct awaited, 1);
        awaited->value = js_promise_init(&awaited->promise, call->ctx);
        g_hash_table_insert(registry->awaited, GUINT_TO_POINTER(name), awaited);
    }
    return JS_DupValue(call->ctx, awaited->value);
}

static JSValue upgrade(struct js_call *call)
{
    upgrade_tree(call_node_arg(call, 0), ATOM_NULL);
    return JS_UNDEFINED;
}

static JSValue get_registry(struct js_call *call)
{
    struct document *document = scope_document(((struct js_object *)call->self)->scope);
    if (!document)
        return JS_NULL;
    if (!registry_of(document)) {
        struct custom_registry *registry = node_view_new(call->ctx, &custom_registry_interface, &document->node);
        registry->by_name = g_hash_table_new(NULL, NULL);
        registry->by_constructor = g_hash_table_new(NULL, NULL);
        registry->awaited = g_hash_table_new(NULL, NULL);
        document_binding_of(&document->node)->registry = registry;
    }
    return js_wrap(call->ctx, registry_of(document));
}

static void mark_registry(JSRuntime *runtime, void *self, JS_MarkFunc *mark)
{
    struct custom_registry *registry = self;
    node_view_mark(runtime, self, mark);
    if (!registry->awaited)
        return;
    GHashTableIter entries;
    gpointer value;
    for (g_hash_table_iter_init(&entries, registry->by_name); g_hash_table_iter_next(&entries, NULL, &value);)
        js_mark(runtime, value, mark);
    for (g_hash_table_iter_init(&entries, registry->awaited); g_hash_table_iter_next(&entries, NULL, &value);) {
        JS_MarkValue(runtime, ((struct awaited *)value)->value, mark);
        js_promise_mark(runtime, &((struct awaited *)value)->promise, mark);
    }
}

static void finalize_registry(JSRuntime *runtime, void *self)
{
    struct custom_registry *registry = self;
    GHashTableIter entries;
    gpointer value;
    for (g_hash_table_iter_init(&entries, registry->by_name); g_hash_table_iter_next(&entries, NULL, &value);)
        js_unref(runtime, value);
    for (g_hash_table_iter_init(&entries, registry->awaited); g_hash_table_iter_next(&entries, NULL, &value);) {
        JS_FreeValueRT(runtime, ((struct awaited *)value)->value);
        js_promise_fini(runtime, &((struct awaited *)value)->promise);
        g_free(value);
    }
    g_hash_table_unref(registry->by_name);
    g_hash_table_unref(registry->by_constructor);
    g_hash_table_unref(registry->awaited);
    g_clear_pointer(&registry->names_in_use, g_hash_table_unref);
    node_view_finalize(runtime, self);
}

static void mark_definition(JSRuntime *runtime, void *self, JS_MarkFunc *mark)
{
    const struct custom_definition *definition = self;
    JS_MarkValue(runtime, definition->constructor, mark);
    for (int i = 0; i < CALLBACK_COUNT; i++)
        JS_MarkValue(runtime, definition->callbacks[i], mark);
}

static void finalize_definition(JSRuntime *runtime, void *self)
{
    struct custom_definition *definition = self;
    JS_FreeValueRT(runtime, definition->constructor);
    for (int i = 0; i < CALLBACK_COUNT; i++)
        JS_FreeValueRT(runtime, definition->callbacks[i]);
    g_array_unref(definition->observed_attributes);
}

static const struct js_member registry_members[] = {
    { "define", .call = define, .args = "sf|D" },
    { "get", .call = get, .args = "s" },
    { "getName", .call = get_name, .args = "f" },
    { "whenDefined", .call = when_defined, .args = "s", .flags = JS_PROMISED },
    { "upgrade", .call = upgrade, .args = "o", .type = &node_interface },
    { 0 },
};

const struct js_member window_registry_members[] = { { "customElements", .get = get_registry }, { 0 } };

const struct js_interface custom_registry_interface = {
    "CustomElementRegistry",       NULL, registry_members, sizeof(struct custom_registry), .mark = mark_registry,
    .finalize = finalize_registry,
};

const struct js_interface custom_definition_interface = {
    "CustomElementDefinition", .size = sizeof(struct custom_definition),
    .mark = mark_definition,   .finalize = finalize_definition,
    .flags = JS_HIDDEN,
};
