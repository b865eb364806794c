/* https://w3c.github.io/aria/#ARIAMixin. An Element reflects attributes; ElementInternals keeps defaults. */
#include "tab/web/dom/custom_internal.h"

/* ariaValueMax stands for aria-valuemax. */
static atom attribute_name(const struct js_call *call)
{
    if (!g_str_has_prefix(call->member->name, "aria"))
        return ATOM_role;
    g_autofree char *name = g_strconcat("aria-", call->member->name + strlen("aria"), NULL);
    return atom_intern_lower(str_from(name));
}

static JSValue get_aria(struct js_call *call)
{
    struct node *node = binding_node(call->self);
    if (node)
        return js_from_str(call->ctx, element_attr(as_element(node), attribute_name(call)));
    return js_from_text(call->ctx, custom_element_aria(as_element(view_node(call)), attribute_name(call)));
}

static JSValue set_aria(struct js_call *call)
{
    struct node *node = binding_node(call->self);
    if (node)
        element_set_attr(as_element(node), attribute_name(call), call->args[0].text);
    else
        internals_set_aria(call->self, attribute_name(call), call->args[0].text);
    return JS_UNDEFINED;
}

#define ARIA(name) { name, .get = get_aria, .set = set_aria, .args = "S" }

const struct js_member aria_members[] = {
    ARIA("role"),
    ARIA("ariaAtomic"),
    ARIA("ariaAutoComplete"),
    ARIA("ariaBrailleLabel"),
    ARIA("ariaBrailleRoleDescription"),
    ARIA("ariaBusy"),
    ARIA("ariaChecked"),
    ARIA("ariaColCount"),
    ARIA("ariaColIndex"),
    ARIA("ariaColIndexText"),
    ARIA("ariaColSpan"),
    ARIA("ariaCurrent"),
    ARIA("ariaDescription"),
    ARIA("ariaDisabled"),
    ARIA("ariaExpanded"),
    ARIA("ariaHasPopup"),
    ARIA("ariaHidden"),
    ARIA("ariaInvalid"),
    ARIA("ariaKeyShortcuts"),
    ARIA("ariaLabel"),
    ARIA("ariaLevel"),
    ARIA("ariaLive"),
    ARIA("ariaModal"),
    ARIA("ariaMultiLine"),
    ARIA("ariaMultiSelectable"),
    ARIA("ariaOrientation"),
    ARIA("ariaPlaceholder"),
    ARIA("ariaPosInSet"),
    ARIA("ariaPressed"),
    ARIA("ariaReadOnly"),
    ARIA("ariaRelevant"),
    ARIA("ariaRequired"),
    ARIA("ariaRoleDescription"),
    ARIA("ariaRowCount"),
    ARIA("ariaRowIndex"),
    ARIA("ariaRowIndexText"),
    ARIA("ariaRowSpan"),
    ARIA("ariaSelected"),
    ARIA("ariaSetSize"),
    ARIA("ariaSort"),
    ARIA("ariaValueMax"),
    ARIA("ariaValueMin"),
    ARIA("ariaValueNow"),
    ARIA("ariaValueText"),
    { 0 },
};
