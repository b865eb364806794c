/* https://dom.spec.whatwg.org/#mutation-observers, and the slotchange events that share their microtask. */
#include "tab/web/dom/internal.h"
#include "tab/web/events/event.h"
#include "tab/web/page/window.h"

enum watch {
    WATCH_CHILDREN = 1 << 0,
    WATCH_ATTRIBUTES = 1 << 1,
    WATCH_TEXT = 1 << 2,
    WATCH_SUBTREE = 1 << 3,
    WATCH_OLD_ATTRIBUTE = 1 << 4,
    WATCH_OLD_TEXT = 1 << 5,
};

struct mutation_observer {
    struct js_object object;
    JSValue callback;
    uint64_t order;
    GPtrArray *records;
    GQueue registrations;
    bool is_pending, has_transients;
    struct mutation_record *newest; /* of the change being recorded: one record however many registrations match */
};

/* A node's binding owns it, and through it holds the observer. */
struct registration {
    struct mutation_observer *observer;
    struct node_binding *binding;
    struct registration *next;
    GList link; /* in the observer's queue; its data is NULL once the observer is finalized */
    unsigned watches;
    GArray *attribute_filter; /* atoms, or NULL for all */
    bool is_transient;
};

struct mutation_record {
    struct js_object object;
    enum watch type;
    atom name, ns;
    struct str old_value;
    struct node_binding *target, *previous, *next;
    size_t added_count, removed_count;
    struct node_binding **nodes; /* the added, then the removed */
};

/* What a record is made from. */
struct mutation {
    enum watch type;
    struct node *target;
    atom name, ns;
    struct str old_value;
    const struct child_change *children;
};

static void add_registration(struct node_binding *binding, struct mutation_observer *observer, unsigned watches,
                             GArray *attribute_filter, bool is_transient)
{
    struct registration **end = &binding->registrations;
    while (*end)
        end = &(*end)->next;
    struct registration *registration = *end = g_new0(struct registration, 1);
    *registration = (struct registration){ js_ref(observer),
                                           binding,
                                           NULL,
                                           { .data = registration },
                                           watches,
                                           attribute_filter ? g_array_ref(attribute_filter) : NULL,
                                           is_transient };
    g_queue_push_tail_link(&observer->registrations, &registration->link);
    if (document_binding_of(binding->node))
        document_binding_of(binding->node)->is_observed = true;
}

static void remove_registration(JSRuntime *runtime, struct registration *registration)
{
    struct registration **link = &registration->binding->registrations;
    while (*link != registration)
        link = &(*link)->next;
    *link = registration->next;
    if (registration->link.data)
        g_queue_unlink(&registration->observer->registrations, &registration->link);
    g_clear_pointer(&registration->attribute_filter, g_array_unref);
    js_unref(runtime, registration->observer);
    g_free(registration);
}

void registrations_mark(JSRuntime *runtime, const struct node_binding *binding, JS_MarkFunc *mark)
{
    for (const struct registration *each = binding->registrations; each; each = each->next)
        js_mark(runtime, each->observer, mark);
}

void registrations_free(JSRuntime *runtime, struct node_binding *binding)
{
    while (binding->registrations)
        remove_registration(runtime, binding->registrations);
}

static void end_transients(struct mutation_observer *observer)
{
    for (GList *link = observer->has_transients ? observer->registrations.head : NULL, *next; link; link = next) {
        next = link->next;
        if (((struct registration *)link->data)->is_transient)
            remove_registration(runtime_of(observer), link->data);
    }
    observer->has_transients = false;
}

static JSValue take_records(JSContext *ctx, struct mutation_observer *observer)
{
    g_autoptr(GPtrArray) records = g_steal_pointer(&observer->records);
    JSValue array = JS_NewArray(ctx);
    for (guint i = 0; records && i < records->len; i++)
        js_push(ctx, array, js_return(ctx, records->pdata[i]));
    return array;
}

static void notify_observer(struct mutation_observer *observer)
{
    JSContext *ctx = js_scope_existing_context(observer->object.scope, observer->object.world);
    end_transients(observer);
    if (!ctx || !observer->records)
        return;
    JSValue arguments[] = { take_records(ctx, observer), js_wrap(ctx, observer) };
    js_invoke_void(ctx, observer->callback, arguments[1], 2, arguments);
    JS_FreeValue(ctx, arguments[0]);
    JS_FreeValue(ctx, arguments[1]);
}

static gint compare_order(gconstpointer a, gconstpointer b, gpointer data)
{
    return ((const struct mutation_observer *)a)->order < ((const struct mutation_observer *)b)->order ? -1 : 1;
}

/* https://dom.spec.whatwg.org/#notify-mutation-observers */
static void deliver(JSContext *ctx, void *data)
{
    struct dom_state *state = js_scope_existing_state(js_scope_of(ctx), &web_dom_module);
    if (!state)
        return;
    GQueue observers = state->pending_observers, slots = state->changed_slots;
    g_queue_init(&state->pending_observers);
    g_queue_init(&state->changed_slots);
    state->delivery_queued = false;
    g_queue_sort(&observers, compare_order, NULL);
    for (const GList *link = observers.head; link; link = link->next)
        ((struct mutation_observer *)link->data)->is_pending = false;
    for (const GList *link = slots.head; link; link = link->next)
        ((struct node_binding *)link->data)->is_signalled = false;

    for (void *observer; (observer = g_queue_pop_head(&observers)); js_unref(JS_GetRuntime(ctx), observer))
        notify_observer(observer);
    for (void *slot; (slot = g_queue_pop_head(&slots)); js_unref(JS_GetRuntime(ctx), slot))
        js_fire(slot, ATOM_slotchange, EVENT_BUBBLES);
}

static struct dom_state *queue_delivery(struct js_scope *scope, unsigned world)
{
    struct dom_state *state = js_scope_state(scope, &web_dom_module);
    if (!state->delivery_queued)
        js_queue_native_microtask(js_scope_context(scope, world), deliver, NULL);
    state->delivery_queued = true;
    return state;
}

static void make_pending(struct mutation_observer *observer)
{
    if (observer->is_pending)
        return;
    observer->is_pending = true;
    g_queue_push_tail(&queue_delivery(observer->object.scope, observer->object.world)->pending_observers,
                      js_ref(observer));
}

void signal_slot_change(struct element *slot)
{
    struct node_binding *binding = bind_node(NULL, &slot->node);
    if (!binding)
        return;
    struct js_scope *scope = binding->target.object.scope;
    if (binding->is_signalled || scope->closed) {
        js_unref(runtime_of(binding), binding);
        return;
    }
    binding->is_signalled = true;
    g_queue_push_tail(&queue_delivery(scope, JS_MAIN_WORLD)->changed_slots, binding);
}

static struct node_binding *bind_if_any(JSContext *ctx, struct node *node)
{
    return node ? bind_node(ctx, node) : NULL;
}

static struct mutation_record *add_record(struct mutation_observer *observer, const struct mutation *mutation)
{
    JSContext *ctx = js_scope_context(observer->object.scope, observer->object.world);
    struct mutation_record *record = js_object_new(ctx, &mutation_record_interface);
    record->type = mutation->type;
    record->name = mutation->name;
    record->ns = mutation->ns;
    record->target = bind_node(ctx, mutation->target);
    const struct child_change *change = mutation->children;
    if (change) {
        record->previous = bind_if_any(ctx, change->previous);
        record->next = bind_if_any(ctx, change->next);
        record->nodes = g_new0(struct node_binding *, change->added_count + change->removed_count);
        record->added_count = change->added_count;
        record->removed_count = change->removed_count;
        for (size_t i = 0; i < change->added_count; i++)
            record->nodes[i] = bind_node(ctx, change->added[i]);
        for (size_t i = 0; i < change->removed_count; i++)
            record->nodes[change->added_count + i] = bind_node(ctx, change->removed[i]);
    }
    if (!observer->records)
        observer->records = g_ptr_array_new();
    g_ptr_array_add(observer->records, record);
    make_pending(observer);
    return record;
}

static bool is_interested(const struct registration *registration, const struct mutation *mutation)
{
    if (!(registration->watches & mutation->type) || registration->observer->object.scope->closed)
        return false;
    if (registration->binding->node != mutation->target && !(registration->watches & WATCH_SUBTREE))
        return false;
    const GArray *filter = mutation->type == WATCH_ATTRIBUTES ? registration->attribute_filter : NULL;
    for (guint i = 0; filter && !mutation->ns && i < filter->len; i++) {
        if (g_array_index(filter, atom, i) == mutation->name)
            return true;
    }
    return !filter;
}

static struct registration *first_registration(const struct node *node)
{
    return node->binding ? ((struct node_binding *)node->binding)->registrations : NULL;
}

/* https://dom.spec.whatwg.org/#queue-a-mutation-record */
static void record(const struct mutation *mutation)
{
    unsigned wants_old_value = mutation->type == WATCH_ATTRIBUTES ? WATCH_OLD_ATTRIBUTE : WATCH_OLD_TEXT;
    GSList *recorded = NULL;
    for (const struct node *node = mutation->target; node; node = node->parent) {
        for (const struct registration *each = first_registration(node); each; each = each->next) {
            if (!is_interested(each, mutation))
                continue;
            struct mutation_observer *observer = each->observer;
            if (!observer->newest) {
                observer->newest = add_record(observer, mutation);
                recorded = g_slist_prepend(recorded, observer);
            }
            if (each->watches & wants_old_value && !observer->newest->old_value.data)
                observer->newest->old_value = (struct str){ str_dup(mutation->old_value), mutation->old_value.length };
        }
    }
    for (; recorded; recorded = g_slist_delete_link(recorded, recorded))
        ((struct mutation_observer *)recorded->data)->newest = NULL;
}

void record_children(const struct child_change *change)
{
    record(&(struct mutation){ WATCH_CHILDREN, change->parent, .children = change });
}

void record_attribute(const struct attribute_change *change)
{
    record(&(struct mutation){ WATCH_ATTRIBUTES, &change->element->node, change->name, change->ns, change->old_value,
                               NULL });
}

void record_text(struct node *node, struct str old_data)
{
    record(&(struct mutation){ WATCH_TEXT, node, .old_value = old_data });
}

void keep_observing_removed(struct node *node, struct node *old_parent)
{
    for (const struct node *ancestor = old_parent; ancestor; ancestor = ancestor->parent) {
        for (const struct registration *each = first_registration(ancestor); each; each = each->next) {
            bool follows = each->watches & WATCH_SUBTREE && !each->observer->object.scope->closed;
            struct node_binding *binding = follows ? bind_node(NULL, node) : NULL;
            if (!binding)
                continue;
            add_registration(binding, each->observer, each->watches, each->attribute_filter, true);
            each->observer->has_transients = true;
            make_pending(each->observer);
            js_unref(runtime_of(binding), binding);
        }
    }
}

static bool add_to_filter(JSContext *ctx, JSValueConst item, void *filter)
{
    g_auto(js_text) text = js_to_text(ctx, item);
    atom name = atom_intern(text.text);
    g_array_append_val(filter, name);
    return text.text.data != NULL;
}

/* Sets a bit in `*given` for each option that is there, and in `*watches` for each that is true. */
static bool read_flags(JSContext *ctx, JSValueConst options, unsigned *given, unsigned *watches)
{
    static const char *const names[] = { "childList", "attributes",        "characterData",
                                         "subtree",   "attributeOldValue", "characterDataOldValue" };
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_auto(js_local) value = { ctx, js_dict_get(ctx, options, names[i]) };
        if (JS_IsException(value.value))
            return false;
        *given |= (unsigned)!JS_IsUndefined(value.value) << i;
        *watches |= (unsigned)JS_ToBool(ctx, value.value) << i;
    }
    return true;
}

static bool read_options(JSContext *ctx, JSValueConst options, unsigned *watches, GArray **filter)
{
    unsigned given = 0;
    g_auto(js_local) names = { ctx, js_dict_get(ctx, options, "attributeFilter") };
    if (JS_IsException(names.value) || !read_flags(ctx, options, &given, watches))
        return false;
    if (!JS_IsUndefined(names.value) &&
        !js_for_each(ctx, names.value, add_to_filter, *filter = g_array_new(FALSE, FALSE, sizeof(atom))))
        return false;
    if (!(given & WATCH_ATTRIBUTES) && (given & WATCH_OLD_ATTRIBUTE || *filter))
        *watches |= WATCH_ATTRIBUTES;
    if (!(given & WATCH_TEXT) && given & WATCH_OLD_TEXT)
        *watches |= WATCH_TEXT;

    const char *flaw = NULL;
    if (!(*watches & (WATCH_CHILDREN | WATCH_ATTRIBUTES | WATCH_TEXT)))
        flaw = "one of 'attributes', 'characterData' and 'childList' must be true";
    else if (!(*watches & WATCH_ATTRIBUTES) && (*watches & WATCH_OLD_ATTRIBUTE || *filter))
        flaw = "'attributeOldValue' and 'attributeFilter' need 'attributes'";
    else if (!(*watches & WATCH_TEXT) && *watches & WATCH_OLD_TEXT)
        flaw = "'characterDataOldValue' needs 'characterData'";
    if (flaw)
        JS_ThrowTypeError(ctx, "Failed to execute 'observe' on 'MutationObserver': %s.", flaw);
    return !flaw;
}

static JSValue observe(struct js_call *call)
{
    unsigned watches = 0;
    g_autoptr(GArray) filter = NULL;
    if (!read_options(call->ctx, call->args[1].value, &watches, &filter))
        return JS_EXCEPTION;
    struct node_binding *binding = call->args[0].object;
    struct registration *old = binding->registrations;
    while (old && (old->observer != call->self || old->is_transient))
        old = old->next;
    if (old) {
        remove_registration(JS_GetRuntime(call->ctx), old);
        end_transients(call->self);
    }
    add_registration(binding, call->self, watches, filter, false);
    return JS_UNDEFINED;
}

static void drop_records(JSRuntime *runtime, struct mutation_observer *observer)
{
    g_autoptr(GPtrArray) records = g_steal_pointer(&observer->records);
    for (guint i = 0; records && i < records->len; i++)
        js_unref(runtime, records->pdata[i]);
}

static JSValue disconnect(struct js_call *call)
{
    struct mutation_observer *observer = call->self;
    while (observer->registrations.head)
        remove_registration(JS_GetRuntime(call->ctx), observer->registrations.head->data);
    drop_records(JS_GetRuntime(call->ctx), observer);
    return JS_UNDEFINED;
}

static JSValue call_take_records(struct js_call *call)
{
    return take_records(call->ctx, call->self);
}

static JSValue construct_observer(struct js_call *call)
{
    struct mutation_observer *observer = js_construct(call);
    if (!observer)
        return JS_EXCEPTION;
    observer->callback = JS_DupValue(call->ctx, call->args[0].value);
    observer->order = ((struct dom_state *)js_scope_state(call->scope, &web_dom_module))->observers_made++;
    return js_return(call->ctx, observer);
}

static void mark_observer(JSRuntime *runtime, void *self, JS_MarkFunc *mark)
{
    const struct mutation_observer *observer = self;
    JS_MarkValue(runtime, observer->callback, mark);
    for (guint i = 0; observer->records && i < observer->records->len; i++)
        js_mark(runtime, observer->records->pdata[i], mark);
}

static void finalize_observer(JSRuntime *runtime, void *self)
{
    struct mutation_observer *observer = self;
    for (GList *link = observer->registrations.head; link; link = link->next)
        link->data = NULL;
    JS_FreeValueRT(runtime, observer->callback);
    drop_records(runtime, observer);
}

static const struct js_member observer_members[] = {
    { "observe", .call = observe, .args = "o|D", .type = &node_interface },
    { "disconnect", .call = disconnect },
    { "takeRecords", .call = call_take_records },
    { 0 },
};

const struct js_interface mutation_observer_interface = {
    "MutationObserver", NULL, observer_members,      sizeof(struct mutation_observer),
    construct_observer, "f",  .mark = mark_observer, .finalize = finalize_observer,
};

static JSValue get_type(struct js_call *call)
{
    enum watch type = ((struct mutation_record *)call->self)->type;
    return js_from_text(call->ctx, type == WATCH_CHILDREN ? "childList"
                                   : type == WATCH_TEXT   ? "characterData"
                                                          : "attributes");
}

/* For these two, `magic` is the offset of the field. */
static JSValue get_node(struct js_call *call)
{
    return js_wrap(call->ctx, *(struct node_binding **)((char *)call->self + call->magic));
}

static JSValue get_atom(struct js_call *call)
{
    return js_from_atom(call->ctx, *(atom *)((char *)call->self + call->magic));
}

static JSValue get_old_value(struct js_call *call)
{
    return js_from_str(call->ctx, ((struct mutation_record *)call->self)->old_value);
}

/* `magic` is true for the removed ones. */
static JSValue get_nodes(struct js_call *call)
{
    const struct mutation_record *record = call->self;
    size_t count = call->magic ? record->removed_count : record->added_count;
    g_autofree struct node **nodes = g_new(struct node *, count);
    for (size_t i = 0; i < count; i++)
        nodes[i] = record->nodes[(call->magic ? record->added_count : 0) + i]->node;
    return js_static_node_list(call->ctx, nodes, count);
}

static void mark_record(JSRuntime *runtime, void *self, JS_MarkFunc *mark)
{
    const struct mutation_record *record = self;
    js_mark(runtime, record->target, mark);
    js_mark(runtime, record->previous, mark);
    js_mark(runtime, record->next, mark);
    for (size_t i = 0; i < record->added_count + record->removed_count; i++)
        js_mark(runtime, record->nodes[i], mark);
}

static void finalize_record(JSRuntime *runtime, void *self)
{
    struct mutation_record *record = self;
    js_unref(runtime, record->target);
    js_unref(runtime, record->previous);
    js_unref(runtime, record->next);
    for (size_t i = 0; i < record->added_count + record->removed_count; i++)
        js_unref(runtime, record->nodes[i]);
    g_free(record->nodes);
    g_free((char *)record->old_value.data);
}

static const struct js_member record_members[] = {
    { "type", .get = get_type },
    { "target", .get = get_node, .magic = offsetof(struct mutation_record, target) },
    { "addedNodes", .get = get_nodes, .flags = JS_CACHED },
    { "removedNodes", .get = get_nodes, .magic = true, .flags = JS_CACHED },
    { "previousSibling", .get = get_node, .magic = offsetof(struct mutation_record, previous) },
    { "nextSibling", .get = get_node, .magic = offsetof(struct mutation_record, next) },
    { "attributeName", .get = get_atom, .magic = offsetof(struct mutation_record, name) },
    { "attributeNamespace", .get = get_atom, .magic = offsetof(struct mutation_record, ns) },
    { "oldValue", .get = get_old_value },
    { 0 },
};

const struct js_interface mutation_record_interface = {
    "MutationRecord",    NULL,
    record_members,      sizeof(struct mutation_record),
    .mark = mark_record, .finalize = finalize_record,
};
