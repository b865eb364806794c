#include "tab/web/events/private.h"

static JSValue report_error(struct js_call *call)
{
    js_report_error(call->ctx, call->args[0].value);
    return JS_UNDEFINED;
}

static void end_events(struct js_scope *scope, void *state)
{
    rejections_fini(scope, state);
}

static const struct js_interface *const interfaces[] = {
    &event_target_interface,
    &event_interface,
    &custom_event_interface,
    &error_event_interface,
    &abort_signal_interface,
    &abort_controller_interface,
    &promise_rejection_event_interface,
    NULL,
};

static const struct js_member global_members[] = { { "reportError", .call = report_error, .args = "v" }, { 0 } };

const struct js_module events_module = {
    .interfaces = interfaces,
    .partials = (const struct js_partial[]){ { NULL, global_members }, { 0 } },
    .state_size = sizeof(struct events_scope),
    .engine_state_size = sizeof(struct events_engine),
    .fini = end_events,
};
