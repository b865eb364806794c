/* The life of a custom element: its construction or upgrade, and the callbacks that follow each change. */
#include "tab/html/forms/form.h"
#include "tab/web/dom/custom_internal.h"
#include "tab/web/page/window.h"

enum { MAX_REACTION_ARGS = 4 };

struct reaction {
    struct custom_definition *upgrade_to; /* or else it is a callback */
    enum custom_callback callback;
    int argc;
    JSValue argv[MAX_REACTION_ARGS];
};

struct construction {
    struct element *element; /* NULL once super() has claimed it */
    struct construction *outer;
};

struct custom_element *custom_of(const struct element *element)
{
    const struct node_binding *binding = element->node.binding;
    return binding ? binding->custom : NULL;
}

const struct custom_definition *custom_definition_of(const struct element *element)
{
    return custom_of(element) ? custom_of(element)->definition : NULL;
}

/* NULL once its window has closed. */
static JSContext *context_of(const struct custom_definition *definition)
{
    return definition ? js_scope_existing_context(definition->object.scope, definition->object.world) : NULL;
}

static void reaction_free(JSRuntime *runtime, struct reaction *reaction)
{
    js_unref(runtime, reaction->upgrade_to);
    for (int i = 0; i < reaction->argc; i++)
        JS_FreeValueRT(runtime, reaction->argv[i]);
    g_free(reaction);
}

static void drop_reactions(JSRuntime *runtime, struct custom_element *custom)
{
    while (custom->reactions.length)
        reaction_free(runtime, g_queue_pop_head(&custom->reactions));
}

void custom_element_mark(JSRuntime *runtime, const struct custom_element *custom, JS_MarkFunc *mark)
{
    js_mark(runtime, custom->definition, mark);
    js_mark(runtime, custom->internals, mark);
    for (const GList *link = custom->reactions.head; link; link = link->next) {
        const struct reaction *reaction = link->data;
        js_mark(runtime, reaction->upgrade_to, mark);
        for (int i = 0; i < reaction->argc; i++)
            JS_MarkValue(runtime, reaction->argv[i], mark);
    }
}

void custom_element_free(JSRuntime *runtime, struct custom_element *custom)
{
    drop_reactions(runtime, custom);
    js_unref(runtime, custom->definition);
    js_unref(runtime, custom->internals);
    g_free(custom);
}

static struct custom_element *ensure_custom(struct node_binding *binding)
{
    if (!binding->custom)
        binding->custom = g_new0(struct custom_element, 1);
    return binding->custom;
}

static void upgrade(struct node_binding *binding, struct custom_definition *definition);

static void run_callback(struct node_binding *binding, struct reaction *reaction)
{
    const struct custom_definition *definition = binding->custom->definition;
    JSContext *ctx = context_of(definition);
    if (!ctx)
        return;
    g_auto(js_local) self = { ctx, js_wrap(ctx, binding) };
    js_invoke_void(ctx, definition->callbacks[reaction->callback], self.value, reaction->argc, reaction->argv);
}

/* Takes a reference to the element's binding. */
static void run_reactions(void *data)
{
    struct node_binding *binding = data;
    JSRuntime *runtime = runtime_of(binding);
    for (struct reaction *reaction; (reaction = g_queue_pop_head(&binding->custom->reactions));) {
        if (reaction->upgrade_to)
            upgrade(binding, reaction->upgrade_to);
        else
            run_callback(binding, reaction);
        reaction_free(runtime, reaction);
    }
    js_unref(runtime, binding);
}

/* Its reactions also wait in a queue, but under document.write() that one is not run until the call returns. */
void custom_run_parser_reactions(struct js_scope *scope)
{
    struct dom_state *state = js_scope_existing_state(scope, &web_dom_module);
    struct node_binding *binding = state ? state->parsed_element : NULL;
    if (binding)
        run_reactions(binding->node->parent ? g_steal_pointer(&state->parsed_element) : js_ref(binding));
}

static void on_backup_microtask(JSContext *ctx, void *data)
{
    struct dom_state *state = js_scope_existing_state(js_scope_of(ctx), &web_dom_module);
    while (state && state->backup_reactions.length)
        run_reactions(g_queue_pop_head(&state->backup_reactions));
}

/* https://html.spec.whatwg.org/multipage/custom-elements.html#enqueue-an-element-on-the-appropriate-element-queue */
static void enqueue(JSContext *ctx, struct element *element, const struct reaction *reaction)
{
    struct node_binding *binding = bind_node(ctx, &element->node);
    struct js_scope *scope = js_scope_of(ctx);
    g_queue_push_tail(&ensure_custom(binding)->reactions, g_memdup2(reaction, sizeof *reaction));
    if (js_after_binding(scope->engine, run_reactions, binding))
        return;
    if (scope->closed) {
        js_unref(JS_GetRuntime(ctx), binding);
        return;
    }
    struct dom_state *state = js_scope_state(scope, &web_dom_module);
    if (state->backup_reactions.length == 0)
        js_queue_native_microtask(ctx, on_backup_microtask, NULL);
    g_queue_push_tail(&state->backup_reactions, binding);
}

/* The realm in which to make the callback's arguments; NULL if the element has no such callback. */
static JSContext *wants(const struct element *element, enum custom_callback callback)
{
    const struct custom_definition *definition = custom_definition_of(element);
    return definition && JS_IsObject(definition->callbacks[callback]) ? context_of(definition) : NULL;
}

static void enqueue_plain(struct element *element, enum custom_callback callback)
{
    JSContext *ctx = wants(element, callback);
    if (ctx)
        enqueue(ctx, element, &(struct reaction){ .callback = callback });
}

static bool observes(const struct custom_definition *definition, atom name)
{
    for (guint i = 0; i < definition->observed_attributes->len; i++) {
        if (g_array_index(definition->observed_attributes, atom, i) == name)
            return true;
    }
    return false;
}

static void enqueue_attribute_change(const struct attribute_change *change)
{
    JSContext *ctx = wants(change->element, CALLBACK_ATTRIBUTE_CHANGED);
    if (!ctx || !observes(custom_definition_of(change->element), change->name))
        return;
    struct reaction reaction = { NULL,
                                 CALLBACK_ATTRIBUTE_CHANGED,
                                 4,
                                 { js_from_atom(ctx, change->name), js_from_str(ctx, change->old_value),
                                   js_from_str(ctx, change->value), js_from_atom(ctx, change->ns) } };
    enqueue(ctx, change->element, &reaction);
}

bool custom_element_is_form_associated(const struct element *element)
{
    const struct custom_definition *definition = custom_definition_of(element);
    return definition && definition->is_form_associated && definition->name == definition->local_name;
}

static void update_form_state(struct element *element)
{
    if (!custom_element_is_form_associated(element))
        return;
    /* Either bit is what tells the form controls that it is one of them. */
    element_set_state(element, ELEMENT_ENABLED, !(element->state & ELEMENT_DISABLED));
    struct element *form = form_owner(element);
    JSContext *ctx;
    if (form != custom_of(element)->form && (ctx = wants(element, CALLBACK_FORM_ASSOCIATED)))
        enqueue(ctx, element, &(struct reaction){ NULL, CALLBACK_FORM_ASSOCIATED, 1, { js_from_element(ctx, form) } });
    custom_of(element)->form = form;
    element_replace_state(element, ELEMENT_DISABLED | ELEMENT_ENABLED,
                          control_is_disabled(element) ? ELEMENT_DISABLED : ELEMENT_ENABLED);
}

void custom_element_disabled_changed(struct element *element)
{
    JSContext *ctx = wants(element, CALLBACK_FORM_DISABLED);
    if (ctx)
        enqueue(ctx, element,
                &(struct reaction){
                    NULL, CALLBACK_FORM_DISABLED, 1, { JS_NewBool(ctx, element->state & ELEMENT_DISABLED) } });
}

void custom_element_attribute_changed(const struct attribute_change *change)
{
    enqueue_attribute_change(change);
    if (change->name == ATOM_form || change->name == ATOM_disabled)
        update_form_state(change->element);
}

void custom_elements_follow_fieldset(struct element *fieldset)
{
    for (struct element *at = fieldset; (at = node_following_element(&at->node, &fieldset->node));) {
        if (at->flags & ELEMENT_CUSTOM)
            update_form_state(at);
    }
}

void custom_element_try_upgrade(struct element *element)
{
    if (!(element->state & ELEMENT_UNDEFINED) || element->flags & ELEMENT_CUSTOM_FAILED)
        return;
    atom is = element->node.rare ? element->node.rare->is : ATOM_NULL;
    struct custom_definition *definition = custom_look_up(element->node.document, element->ns, element->name, is);
    JSContext *ctx = context_of(definition);
    if (ctx && !document_binding_of(&element->node)->is_constructing)
        enqueue(ctx, element, &(struct reaction){ .upgrade_to = js_ref(definition) });
}

void custom_element_connected(struct element *element)
{
    if (!(element->flags & ELEMENT_CUSTOM)) {
        custom_note_undefined(element);
        custom_element_try_upgrade(element);
        return;
    }
    enqueue_plain(element, CALLBACK_CONNECTED);
    update_form_state(element);
}

void custom_element_disconnected(struct element *element)
{
    enqueue_plain(element, CALLBACK_DISCONNECTED);
    update_form_state(element);
}

void custom_element_adopted(struct element *element, struct document *old_document)
{
    JSContext *ctx = wants(element, CALLBACK_ADOPTED);
    if (!ctx)
        return;
    struct reaction reaction = { NULL,
                                 CALLBACK_ADOPTED,
                                 2,
                                 { js_from_node(ctx, &old_document->node),
                                   js_from_node(ctx, &element->node.document->node) } };
    enqueue(ctx, element, &reaction);
}

void custom_element_reset(struct element *element)
{
    if (custom_element_is_form_associated(element))
        enqueue_plain(element, CALLBACK_FORM_RESET);
}

static void mark_custom(struct element *element)
{
    element->flags |= ELEMENT_CUSTOM;
    element_set_state(element, ELEMENT_UNDEFINED, false);
}

static bool construct_onto(JSContext *ctx, struct element *element, struct custom_definition *definition)
{
    if (definition->disables_shadow && node_shadow_root(&element->node)) {
        js_throw_dom(ctx, DOM_NOT_SUPPORTED_ERROR, "The element has a shadow root, which its definition forbids.");
        return false;
    }
    struct construction construction = { element, definition->construction };
    definition->construction = &construction;
    g_auto(js_local) result = { ctx, JS_CallConstructor(ctx, definition->constructor, 0, NULL) };
    definition->construction = construction.outer;
    if (JS_IsException(result.value))
        return false;
    if (js_to_node(ctx, result.value) == &element->node)
        return true;
    JS_ThrowTypeError(ctx, "A custom element's constructor must call super() first and return no other object.");
    return false;
}

/* https://html.spec.whatwg.org/multipage/custom-elements.html#concept-upgrade-an-element */
static void upgrade(struct node_binding *binding, struct custom_definition *definition)
{
    struct element *element = as_element(binding->node);
    struct custom_element *custom = ensure_custom(binding);
    JSContext *ctx = context_of(definition);
    if (!ctx || custom->definition || element->flags & ELEMENT_CUSTOM_FAILED)
        return;
    custom->definition = js_ref(definition);
    element_sync_attributes(element);
    for (uint32_t i = 0; i < element->attribute_count; i++) {
        const struct attribute *at = &element->attributes[i];
        enqueue_attribute_change(&(struct attribute_change){ element, at->ns, at->name, STR_NULL, at->value });
    }
    if (node_is_connected(&element->node))
        enqueue_plain(element, CALLBACK_CONNECTED);

    js_enter(js_engine_of(ctx));
    if (construct_onto(ctx, element, definition)) {
        mark_custom(element);
        update_form_state(element);
    } else {
        element->flags |= ELEMENT_CUSTOM_FAILED;
        REPLACE_OBJECT(JS_GetRuntime(ctx), custom->definition, NULL);
        drop_reactions(JS_GetRuntime(ctx), custom);
        js_report_exception(ctx);
    }
    js_leave(js_engine_of(ctx));
}

/* Makes an element without queueing the upgrade that its name would otherwise get. */
static struct element *new_undefined(struct document *document, struct dom_name name, atom is)
{
    struct document_binding *binding = document->node.binding;
    binding->is_constructing = true;
    struct element *element = element_new_full(document, name.ns, name.prefix, name.name, is);
    binding->is_constructing = false;
    return element;
}

static const char *flaw_in_new(const struct element *element, const struct document *document, atom name)
{
    if (!element_is_html(element, name))
        return "must give an element of its own name";
    if (element->attribute_count || element->node.first_child)
        return "must not add attributes or children";
    return element->node.parent || element->node.document != document ? "must not insert or adopt the element" : NULL;
}

static struct element *construct_new(JSContext *ctx, struct document *document, struct custom_definition *definition)
{
    /* A constructor that makes another of its kind must not claim the element of an upgrade further out. */
    struct construction *outer = g_steal_pointer(&definition->construction);
    g_auto(js_local) result = { ctx, JS_CallConstructor(ctx, definition->constructor, 0, NULL) };
    definition->construction = outer;
    if (JS_IsException(result.value))
        return NULL;
    struct element *element = as_element(js_to_node(ctx, result.value));
    const char *flaw = flaw_in_new(element, document, definition->local_name);
    if (!flaw)
        return as_element(node_ref(&element->node));
    js_throw_dom(ctx, DOM_NOT_SUPPORTED_ERROR, "The constructor of <%s> %s.", atom_text(definition->name), flaw);
    return NULL;
}

/* https://dom.spec.whatwg.org/#concept-create-element */
static struct element *create_defined(struct document *document, struct dom_name name, atom is,
                                      struct custom_definition *definition)
{
    JSContext *ctx = context_of(definition);
    struct element *element;
    if (definition->name != definition->local_name) {
        element = new_undefined(document, name, is);
        struct node_binding *binding = bind_node(ctx, &element->node);
        upgrade(binding, definition);
        js_unref(JS_GetRuntime(ctx), binding);
        return element;
    }
    js_enter(js_engine_of(ctx));
    if ((element = construct_new(ctx, document, definition))) {
        element->prefix = name.prefix;
    } else {
        js_report_exception(ctx);
        element = new_undefined(document, name, ATOM_NULL);
        element->flags |= ELEMENT_CUSTOM_FAILED;
    }
    js_leave(js_engine_of(ctx));
    return element;
}

struct element *custom_element_create(struct document *document, struct dom_name name, atom is)
{
    struct custom_definition *definition = custom_look_up(document, name.ns, name.name, is);
    if (context_of(definition))
        return create_defined(document, name, is, definition);
    return element_new_full(document, name.ns, name.prefix, name.name, is);
}

struct element *custom_element_create_for_parser(struct document *document, atom name, atom is)
{
    struct custom_definition *definition = custom_look_up(document, ATOM_NS_HTML, name, is);
    /* https://html.spec.whatwg.org/multipage/parsing.html#create-an-element-for-the-token */
    struct js_engine *engine = definition ? definition->object.scope->engine : NULL;
    if (engine && js_stack_is_empty(engine) && js_run_microtasks(engine))
        definition = custom_look_up(document, ATOM_NS_HTML, name, is);
    if (!context_of(definition))
        return NULL;
    struct element *element =
        create_defined(document, (struct dom_name){ .ns = ATOM_NS_HTML, .name = name }, is, definition);
    if (custom_of(element) && !definition->object.scope->closed) {
        struct dom_state *state = js_scope_state(definition->object.scope, &web_dom_module);
        REPLACE_OBJECT(runtime_of(definition), state->parsed_element, js_ref(element->node.binding));
    }
    return element;
}

static bool extends_right_interface(const struct js_call *call, const struct custom_definition *definition)
{
    const struct element sample = { .node.type = NODE_ELEMENT, .ns = ATOM_NS_HTML, .name = definition->local_name };
    return html_interface_for_element(&sample) == call->interface;
}

/* https://html.spec.whatwg.org/multipage/dom.html#html-element-constructors */
JSValue custom_element_construct(struct js_call *call)
{
    JSContext *ctx = call->ctx;
    struct document *document = scope_document(call->scope);
    struct custom_definition *definition = document ? custom_definition_for(document, call->this_value) : NULL;
    if (!definition || !extends_right_interface(call, definition))
        return JS_ThrowTypeError(ctx, "Illegal constructor");
    g_auto(js_local) prototype = { ctx, JS_GetPropertyStr(ctx, call->this_value, "prototype") };
    if (JS_IsException(prototype.value))
        return JS_EXCEPTION;

    JSValue wrapper;
    if (!definition->construction) {
        atom is = definition->name == definition->local_name ? ATOM_NULL : definition->name;
        struct element *element =
            new_undefined(document, (struct dom_name){ .ns = ATOM_NS_HTML, .name = definition->local_name }, is);
        wrapper = js_take_node(ctx, &element->node);
        ensure_custom(element->node.binding)->definition = js_ref(definition);
        mark_custom(element);
    } else if (definition->construction->element) {
        wrapper = js_from_element(ctx, g_steal_pointer(&definition->construction->element));
    } else {
        return JS_ThrowTypeError(ctx, "This custom element has already been constructed.");
    }
    if (JS_IsObject(prototype.value) && JS_SetPrototype(ctx, wrapper, prototype.value) < 0) {
        JS_FreeValue(ctx, wrapper);
        return JS_EXCEPTION;
    }
    return wrapper;
}
