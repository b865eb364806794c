/* https://dom.spec.whatwg.org/#xpath */
#include "tab/dom/xpath/xpath.h"

#include "tab/web/dom/internal.h"

enum result_type {
    RESULT_ANY,
    RESULT_NUMBER,
    RESULT_STRING,
    RESULT_BOOLEAN,
    RESULT_UNORDERED_ITERATOR,
    RESULT_ORDERED_ITERATOR,
    RESULT_UNORDERED_SNAPSHOT,
    RESULT_ORDERED_SNAPSHOT,
    RESULT_ANY_NODE,
    RESULT_FIRST_NODE,
};

struct expression {
    struct js_object object;
    struct xpath *xpath;
};

struct result {
    struct node_view view; /* of the context node's document */
    enum result_type type;
    JSValue value; /* for nodes, a NodeList */
    uint32_t next;
    uint64_t version;
};

struct script_resolver {
    JSContext *ctx;
    JSValueConst value;
};

static atom look_up_prefix(void *data, struct str prefix)
{
    const struct script_resolver *resolver = data;
    JSContext *ctx = resolver->ctx;
    bool is_function = JS_IsFunction(ctx, resolver->value);
    g_auto(js_local) function = { ctx, is_function ? JS_DupValue(ctx, resolver->value)
                                                   : JS_GetPropertyStr(ctx, resolver->value, "lookupNamespaceURI") };
    g_auto(js_local) argument = { ctx, js_from_str(ctx, prefix) };
    g_auto(js_local) answer = { ctx, JS_IsException(function.value)
                                         ? JS_EXCEPTION
                                         : JS_Call(ctx, function.value, resolver->value, 1, &argument.value) };
    if (js_is_nullish(answer.value))
        return ATOM_NULL;
    g_auto(js_text) ns = JS_IsException(answer.value) ? (js_text){ 0 } : js_to_text(ctx, answer.value);
    if (!ns.text.data)
        js_report_exception(ctx);
    return atom_intern(ns.text);
}

/* NULL if it threw. */
static struct xpath *compile(JSContext *ctx, struct str text, JSValueConst resolver)
{
    enum dom_exception exception;
    struct script_resolver data = { ctx, resolver };
    struct xpath *xpath =
        xpath_new(text, (struct xpath_resolver){ JS_IsObject(resolver) ? look_up_prefix : NULL, &data }, &exception);
    if (exception == DOM_NOT_SUPPORTED_ERROR) {
        js_throw_dom(ctx, DOM_SYNTAX_ERROR, "An XPath expression nests %d deep at most.", XPATH_MAX_DEPTH);
    } else if (!xpath) {
        js_throw_dom(ctx, exception, "The string '%s' %s.", text.data,
                     exception == DOM_SYNTAX_ERROR ? "is not a valid XPath expression"
                                                   : "has a prefix that cannot be resolved");
    }
    return xpath;
}

static JSValue to_script(JSContext *ctx, xpath_value *value, enum result_type type)
{
    if (type <= RESULT_BOOLEAN)
        xpath_convert(value, (enum xpath_type)type);
    if (type == RESULT_STRING)
        return js_from_str(ctx, str_from_gstring(value->string));
    if (type <= RESULT_BOOLEAN)
        return type == RESULT_NUMBER ? JS_NewNumber(ctx, value->number) : JS_NewBool(ctx, value->number != 0);
    guint count = type >= RESULT_ANY_NODE ? MIN(xpath_count(value), 1) : xpath_count(value);
    g_autofree struct node **nodes = g_new(struct node *, count);
    for (guint i = 0; i < count; i++)
        nodes[i] = xpath_item_node(xpath_item_at(value, i));
    return js_static_node_list(ctx, nodes, count);
}

static uint64_t version_of(const struct document *document)
{
    return document->tree_version + document->attribute_version;
}

static JSValue run(JSContext *ctx, const struct xpath *xpath, struct node *context, uint32_t type)
{
    g_auto(xpath_value) value = xpath_evaluate(xpath, context);
    if (type == RESULT_ANY)
        type = value.type == XPATH_NODES ? RESULT_UNORDERED_ITERATOR : (enum result_type)value.type;
    if (type > RESULT_FIRST_NODE || (type > RESULT_BOOLEAN && value.type != XPATH_NODES))
        return JS_ThrowTypeError(ctx, "The XPath result cannot be converted to the type that was asked for.");
    struct result *result = node_view_new(ctx, &xpath_result_interface, &context->document->node);
    result->type = type;
    result->value = to_script(ctx, &value, type);
    result->version = version_of(context->document);
    return js_return(ctx, result);
}

static JSValue evaluate_text(struct js_call *call)
{
    struct xpath *xpath = compile(call->ctx, call->args[0].text, call->args[2].value);
    JSValue result = xpath ? run(call->ctx, xpath, call_node_arg(call, 1), call->args[3].u32) : JS_EXCEPTION;
    xpath_free(xpath);
    return result;
}

static JSValue create_expression(struct js_call *call)
{
    struct xpath *xpath = compile(call->ctx, call->args[0].text, call->args[1].value);
    if (!xpath)
        return JS_EXCEPTION;
    struct expression *expression = js_object_new(call->ctx, &xpath_expression_interface);
    expression->xpath = xpath;
    return js_return(call->ctx, expression);
}

/* A node has lookupNamespaceURI(), and so is its own resolver. */
static JSValue create_resolver(struct js_call *call)
{
    return JS_DupValue(call->ctx, call->argv[0]);
}

const struct js_member xpath_evaluator_members[] = {
    NODE_METHOD("evaluate", evaluate_text, "so|DI", 0),
    NODE_METHOD("createNSResolver", create_resolver, "o", 0),
    { "createExpression", .call = create_expression, .args = "s|D" },
    { 0 },
};

const struct js_interface xpath_evaluator_interface = { "XPathEvaluator", .members = xpath_evaluator_members,
                                                        .construct = construct_stateless };

static JSValue evaluate_expression(struct js_call *call)
{
    return run(call->ctx, ((struct expression *)call->self)->xpath, call_node_arg(call, 0), call->args[1].u32);
}

static void finalize_expression(JSRuntime *runtime, void *self)
{
    xpath_free(((struct expression *)self)->xpath);
}

static const struct js_member expression_members[] = { NODE_METHOD("evaluate", evaluate_expression, "o|I", 0), { 0 } };

const struct js_interface xpath_expression_interface = { "XPathExpression", NULL, expression_members,
                                                         sizeof(struct expression), .finalize = finalize_expression };

/* `magic` is the type that the member needs; of a pair of types for nodes, the first. */
static bool check_type(const struct js_call *call)
{
    enum result_type type = ((struct result *)call->self)->type;
    if ((int)(type > RESULT_BOOLEAN ? type & ~1U : type) == call->magic)
        return true;
    JS_ThrowTypeError(call->ctx, "'%s' does not suit the type of this XPathResult.", call->member->name);
    return false;
}

static struct collection *nodes_of(const struct js_call *call)
{
    return js_unwrap(call->ctx, ((struct result *)call->self)->value, &node_list_interface);
}

static JSValue get_type(struct js_call *call)
{
    return JS_NewUint32(call->ctx, ((struct result *)call->self)->type);
}

static JSValue get_value(struct js_call *call)
{
    return check_type(call) ? JS_DupValue(call->ctx, ((struct result *)call->self)->value) : JS_EXCEPTION;
}

static JSValue get_item(struct js_call *call)
{
    uint32_t index = call->member->call ? call->args[0].u32 : 0;
    return check_type(call) ? js_from_node(call->ctx, collection_item(nodes_of(call), index)) : JS_EXCEPTION;
}

static JSValue get_length(struct js_call *call)
{
    return check_type(call) ? JS_NewUint32(call->ctx, collection_length(nodes_of(call))) : JS_EXCEPTION;
}

static bool is_invalid(const struct js_call *call)
{
    const struct result *result = call->self;
    return (result->type & ~1U) == RESULT_UNORDERED_ITERATOR &&
           result->version != version_of(view_node(call)->document);
}

static JSValue get_is_invalid(struct js_call *call)
{
    return JS_NewBool(call->ctx, is_invalid(call));
}

static JSValue iterate_next(struct js_call *call)
{
    if (!check_type(call))
        return JS_EXCEPTION;
    if (is_invalid(call))
        return js_throw_dom(call->ctx, DOM_INVALID_STATE_ERROR,
                            "The document has changed since the result was returned.");
    return js_from_node(call->ctx, collection_item(nodes_of(call), ((struct result *)call->self)->next++));
}

static void mark_result(JSRuntime *runtime, void *self, JS_MarkFunc *mark)
{
    node_view_mark(runtime, self, mark);
    JS_MarkValue(runtime, ((struct result *)self)->value, mark);
}

static void finalize_result(JSRuntime *runtime, void *self)
{
    node_view_finalize(runtime, self);
    JS_FreeValueRT(runtime, ((struct result *)self)->value);
}

static const struct js_member result_members[] = {
    CONSTANT("ANY_TYPE", RESULT_ANY),
    CONSTANT("NUMBER_TYPE", RESULT_NUMBER),
    CONSTANT("STRING_TYPE", RESULT_STRING),
    CONSTANT("BOOLEAN_TYPE", RESULT_BOOLEAN),
    CONSTANT("UNORDERED_NODE_ITERATOR_TYPE", RESULT_UNORDERED_ITERATOR),
    CONSTANT("ORDERED_NODE_ITERATOR_TYPE", RESULT_ORDERED_ITERATOR),
    CONSTANT("UNORDERED_NODE_SNAPSHOT_TYPE", RESULT_UNORDERED_SNAPSHOT),
    CONSTANT("ORDERED_NODE_SNAPSHOT_TYPE", RESULT_ORDERED_SNAPSHOT),
    CONSTANT("ANY_UNORDERED_NODE_TYPE", RESULT_ANY_NODE),
    CONSTANT("FIRST_ORDERED_NODE_TYPE", RESULT_FIRST_NODE),
    { "resultType", .get = get_type },
    { "numberValue", .get = get_value, .magic = RESULT_NUMBER },
    { "stringValue", .get = get_value, .magic = RESULT_STRING },
    { "booleanValue", .get = get_value, .magic = RESULT_BOOLEAN },
    { "singleNodeValue", .get = get_item, .magic = RESULT_ANY_NODE },
    { "snapshotLength", .get = get_length, .magic = RESULT_UNORDERED_SNAPSHOT },
    { "snapshotItem", .call = get_item, .args = "I", .magic = RESULT_UNORDERED_SNAPSHOT },
    { "invalidIteratorState", .get = get_is_invalid },
    { "iterateNext", .call = iterate_next, .magic = RESULT_UNORDERED_ITERATOR },
    { 0 },
};

const struct js_interface xpath_result_interface = { "XPathResult",       NULL,
                                                     result_members,      sizeof(struct result),
                                                     .mark = mark_result, .finalize = finalize_result };
