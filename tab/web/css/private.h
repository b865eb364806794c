/* tab/web/css/private.h: what the files of this folder share. JS thread. */
#pragma once

#include "tab/css/sheet.h"
#include "tab/web/css/module.h"
#include "tab/web/css/sheets.h"
#include "tab/web/dom/node.h"
#include "tab/web/page/window.h"

/* sheets.c */
struct css_sheet *style_sheets_of_element(struct element *element); /* for script to edit; may be NULL */
GPtrArray *style_sheets_of_tree(struct node *root);                 /* the elements that have one, in order */
const GPtrArray *style_sheets_adopted(const struct node *root);     /* may be NULL */
void style_sheets_adopt(struct node *root, GPtrArray *adopted);     /* takes an array of counted sheets */
void style_sheets_load_imports(struct css_sheet *sheet);            /* that script has added */

/* load.c: a sheet and all that it imports, on their way. */
struct sheet_load;

struct sheet_load_options {
    struct window *window;
    const char *blocks; /* "render", "parser" or NULL, for the trace */
    /* Called in a task; the load is gone afterwards. `sheet` is borrowed, and NULL if it never came. */
    void (*on_end)(void *data, struct css_sheet *sheet, bool has_failed);
    void *data;
};

void sheet_warn_of_depth(struct js_scope *scope, const struct css_sheet *sheet); /* if rules were dropped for it */

struct sheet_load *sheet_load_url(const struct sheet_load_options *options, const struct fetch_request *request);
struct sheet_load *sheet_load_imports(const struct sheet_load_options *options,
                                      struct css_sheet *sheet);         /* NULL if none */
void sheet_load_more(struct sheet_load *load, struct css_sheet *sheet); /* imports that were added meanwhile */
void sheet_load_cancel(struct sheet_load *load);                        /* accepts NULL */

/* sheet_bindings.c */
struct sheet_binding {
    struct js_object object;
    struct css_sheet *sheet;
};

extern const struct js_interface style_sheet_interface, css_style_sheet_interface, style_sheet_list_interface,
    media_list_interface;
extern const struct js_member link_element_members[], style_element_members[], sheet_tree_members[];

struct sheet_binding *sheet_binding_of(JSContext *ctx, struct css_sheet *sheet); /* a new reference; NULL for NULL */
JSValue js_media_list(JSContext *ctx, struct css_sheet *sheet,
                      struct css_rule *rule);                             /* of the rule, if there is one */
void sheet_edited(struct js_scope *scope, const struct css_sheet *sheet); /* accepts NULL */

/* A live list that has no state of its own. Its interface's `properties` say what is in it. */
struct list_view {
    struct js_object object;
    void *owner;
};

#define LIST_VIEW_INTERFACE(name, hooks) \
    { name,                              \
      .members = list_view_members,      \
      .size = sizeof(struct list_view),  \
      .mark = list_view_mark,            \
      .finalize = list_view_finalize,    \
      .properties = (hooks) }

extern const struct js_member list_view_members[];

JSValue js_list_view(JSContext *ctx, const struct js_interface *interface, void *owner);
void list_view_mark(JSRuntime *runtime, void *self, JS_MarkFunc *mark);
void list_view_finalize(JSRuntime *runtime, void *self);

/* rule_bindings.c */
struct rule_binding {
    struct js_object object;
    struct css_rule *rule;
    struct sheet_binding *sheet; /* keeps the rule in its place; may be NULL */
};

#define RULE_INTERFACE(name) extern const struct js_interface name##_interface;
#include "tab/web/css/rules.def"
#undef RULE_INTERFACE

struct rule_binding *rule_binding_of(JSContext *ctx, struct css_rule *rule); /* a new reference; NULL for NULL */
JSValue js_insert_rule(JSContext *ctx, struct css_sheet *sheet, struct css_rule *parent, struct str text,
                       uint32_t index);
JSValue js_delete_rule(JSContext *ctx, struct css_sheet *sheet, struct css_rule *parent, uint32_t index);

/* declaration.c */
extern const struct js_interface style_declaration_interface;
extern const struct js_member inline_style_members[];

/* An accessor for each property, made when script first names it. */
struct property_accessors {
    struct js_member getter, setter;
};

JSValue rule_get_style(struct js_call *call);
JSValue forward_to_member(struct js_call *call); /* a setter: assigns to the member named by `data` of the value */
JSValue window_get_computed_style(struct js_call *call);
bool js_to_pseudo(struct str text, enum css_pseudo *pseudo); /* false if it names none that we know */

/* used_values.c */
void write_computed_value(GString *out, struct element *element, enum css_pseudo pseudo, struct css_name name);

/* media_query.c */
extern const struct js_interface media_query_list_interface, media_query_event_interface;

JSValue window_match_media(struct js_call *call);

/* animation.c */
#define ANIMATIONS_SCRIPT "tab/web/css/animations.js"

extern const struct js_interface transition_event_interface, animation_event_interface, playback_event_interface,
    animation_handle_interface;
extern const struct js_member animated_element_members[], animated_tree_members[], animated_document_members[];

double animations_catch_up(struct window *window); /* gives the timeline's time; either thread */

struct web_css_state {
    GHashTable *held_animations; /* a set of counted handles; may be NULL */
    struct queued_task *wake;    /* asks for the next frame that an animation needs */
    GQueue queries;              /* each MediaQueryList that has had a listener; counted */
};
