/* https://drafts.fxtf.org/geometry/#DOMRect */
#include "tab/web/view/state.h"

#include <math.h>

enum field { X, Y, WIDTH, HEIGHT, TOP, RIGHT, BOTTOM, LEFT, FIELD_COUNT };

static const char *const field_names[FIELD_COUNT] = { "x", "y", "width", "height", "top", "right", "bottom", "left" };

struct dom_rect {
    struct js_object object;
    double values[4];
};

struct dom_rect_list {
    struct js_object object;
    GPtrArray *rects;
};

static double field_value(const struct dom_rect *rect, enum field field)
{
    if (field < TOP)
        return rect->values[field];
    int axis = field == TOP || field == BOTTOM ? Y : X;
    double start = rect->values[axis], end = start + rect->values[WIDTH + axis];
    return isnan(end) ? NAN : field == TOP || field == LEFT ? fmin(start, end) : fmax(start, end);
}

static struct dom_rect *rect_new(JSContext *ctx, const struct js_interface *interface, struct rect rect)
{
    struct dom_rect *made = js_object_new(ctx, interface);
    memcpy(made->values, (double[]){ rect.x, rect.y, rect.width, rect.height }, sizeof made->values);
    return made;
}

JSValue js_new_rect(JSContext *ctx, struct rect rect, bool is_read_only)
{
    return js_return(ctx, rect_new(ctx, is_read_only ? &dom_rect_read_only_interface : &dom_rect_interface, rect));
}

static JSValue rect_construct(struct js_call *call)
{
    struct dom_rect *rect = js_construct(call);
    if (!rect)
        return JS_EXCEPTION;
    for (int i = X; i <= HEIGHT; i++)
        rect->values[i] = call->args[i].number;
    return js_return(call->ctx, rect);
}

static JSValue rect_from(struct js_call *call)
{
    double values[4] = { 0 };
    for (int i = X; i <= HEIGHT; i++) {
        if (!js_dict_number(call->ctx, call->args[0].value, field_names[i], &values[i]))
            return JS_EXCEPTION;
    }
    return js_return(call->ctx, rect_new(call->ctx, call->interface,
                                         (struct rect){ values[X], values[Y], values[WIDTH], values[HEIGHT] }));
}

static JSValue rect_get(struct js_call *call)
{
    return JS_NewNumber(call->ctx, field_value(call->self, call->magic));
}

static JSValue rect_set(struct js_call *call)
{
    ((struct dom_rect *)call->self)->values[call->magic] = call->args[0].number;
    return JS_UNDEFINED;
}

static JSValue rect_to_json(struct js_call *call)
{
    JSValue json = JS_NewObject(call->ctx);
    for (int i = 0; i < FIELD_COUNT; i++)
        js_put(call->ctx, json, field_names[i], JS_NewNumber(call->ctx, field_value(call->self, i)));
    return json;
}

static GBytes *rect_serialize(void *self)
{
    return g_bytes_new(((struct dom_rect *)self)->values, sizeof(struct rect));
}

static JSValue rect_deserialize(JSContext *ctx, GBytes *bytes)
{
    return js_new_rect(ctx, *(const struct rect *)g_bytes_get_data(bytes, NULL), false);
}

static const struct js_member read_only_members[] = {
    { "x", rect_get, .magic = X },
    { "y", rect_get, .magic = Y },
    { "width", rect_get, .magic = WIDTH },
    { "height", rect_get, .magic = HEIGHT },
    { "top", rect_get, .magic = TOP },
    { "right", rect_get, .magic = RIGHT },
    { "bottom", rect_get, .magic = BOTTOM },
    { "left", rect_get, .magic = LEFT },
    { "toJSON", .call = rect_to_json },
    { "fromRect", .call = rect_from, .args = "|D", .flags = JS_STATIC },
    { 0 },
};

static const struct js_member members[] = {
    { "x", rect_get, rect_set, .args = "d", .magic = X },
    { "y", rect_get, rect_set, .args = "d", .magic = Y },
    { "width", rect_get, rect_set, .args = "d", .magic = WIDTH },
    { "height", rect_get, rect_set, .args = "d", .magic = HEIGHT },
    { "fromRect", .call = rect_from, .args = "|D", .flags = JS_STATIC },
    { 0 },
};

const struct js_interface dom_rect_read_only_interface = {
    "DOMRectReadOnly", NULL, read_only_members, sizeof(struct dom_rect), rect_construct, "|dddd",
};

const struct js_interface dom_rect_interface = {
    "DOMRect",
    &dom_rect_read_only_interface,
    members,
    .construct = rect_construct,
    .construct_args = "|dddd",
    .serialize = rect_serialize,
    .deserialize = rect_deserialize,
};

JSValue js_new_rect_list(JSContext *ctx, const GArray *rects)
{
    GPtrArray *made = g_ptr_array_sized_new(rects->len);
    for (guint i = 0; i < rects->len; i++)
        g_ptr_array_add(made, rect_new(ctx, &dom_rect_interface, g_array_index(rects, struct rect, i)));
    struct dom_rect_list *list = js_object_new(ctx, &dom_rect_list_interface);
    list->rects = made;
    return js_return(ctx, list);
}

static uint32_t list_length(struct js_call *call)
{
    return ((struct dom_rect_list *)call->self)->rects->len;
}

static JSValue list_at(struct js_call *call, uint32_t index)
{
    GPtrArray *rects = ((struct dom_rect_list *)call->self)->rects;
    return index < rects->len ? js_wrap(call->ctx, rects->pdata[index]) : JS_UNINITIALIZED;
}

static JSValue list_get_length(struct js_call *call)
{
    return JS_NewUint32(call->ctx, list_length(call));
}

static JSValue list_item(struct js_call *call)
{
    return call->args[0].u32 < list_length(call) ? list_at(call, call->args[0].u32) : JS_NULL;
}

static void list_mark(JSRuntime *runtime, void *self, JS_MarkFunc *mark)
{
    GPtrArray *rects = ((struct dom_rect_list *)self)->rects;
    for (guint i = 0; rects && i < rects->len; i++)
        js_mark(runtime, rects->pdata[i], mark);
}

static void list_finalize(JSRuntime *runtime, void *self)
{
    g_autoptr(GPtrArray) rects = ((struct dom_rect_list *)self)->rects;
    for (guint i = 0; i < rects->len; i++)
        js_unref(runtime, rects->pdata[i]);
}

static const struct js_member list_members[] = {
    { "length", list_get_length },
    { "item", .call = list_item, .args = "I" },
    { 0 },
};

static const struct js_properties list_properties = { list_length, list_at };

const struct js_interface dom_rect_list_interface = {
    "DOMRectList",
    NULL,
    list_members,
    sizeof(struct dom_rect_list),
    .mark = list_mark,
    .finalize = list_finalize,
    .properties = &list_properties,
};
