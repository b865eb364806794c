/* The Recorder domain, which is ours: the tab's trace, and the choices that its loop has made. */
#include "tab/devtools/devtools.h"

#include "tab/devtools/host.h"
#include "tab/devtools/stepper.h"
#include "tab/js/scope.h"
#include "tab/loop/policy.h"
#include "tab/node/node.h"
#include "tab/trace/trace.h"
#include "tab/web/page/page.h"

/* { "spans": true, "samples": false } */
static void recorder_start(struct devtools_call *call)
{
    unsigned features = json_as_bool(json_get(call->params, "spans"), true) ? TRACE_SPANS : 0;
    if (json_as_bool(json_get(call->params, "samples"), false))
        features |= TRACE_SAMPLES;
    trace_start(thread_trace, features);
}

static void on_step_limit(void *session)
{
    devtools_emit(session, "Recorder.stepLimitReached", NULL);
}

/* { "limit" }: records at least that many steps of explain, and then says Recorder.stepLimitReached. */
static void recorder_start_steps(struct devtools_call *call)
{
    struct stepper **stepper = call->state;
    struct node_env *node = devtools_host(call->session->devtools)->node;
    struct js_engine *engine = node ? node_env_scope(node)->engine : call->page->engine;
    if (*stepper)
        return;
    trace_start(thread_trace, TRACE_STEPS);
    *stepper = stepper_new(engine, json_as_int(json_get(call->params, "limit"), 0), on_step_limit, call->session);
}

/* Stops recording, even while script runs. The payload is Chrome's trace-event JSON. */
static void recorder_trace(struct devtools_call *call)
{
    GString *json = g_string_new(NULL);
    trace_stop(thread_trace);
    trace_write_json(thread_trace, json);
    call->payload = g_string_free_to_bytes(json);
}

static void recorder_choices(struct devtools_call *call)
{
    const struct chooser *chooser = loop_chooser(call->session->loop);
    if (chooser)
        chooser_write_json(chooser, call->result);
    else
        devtools_fail(call, "The tab was opened without a schedule");
}

static const struct devtools_method methods[] = {
    { "start", recorder_start, DEVTOOLS_ANY_LOOP },
    { "startSteps", recorder_start_steps, DEVTOOLS_ANY_LOOP },
    { "trace", recorder_trace, DEVTOOLS_ANY_LOOP | DEVTOOLS_ON_IO },
    { "choices", recorder_choices, DEVTOOLS_ANY_LOOP },
    { 0 },
};

static void fini(void *state, struct devtools_session *session)
{
    stepper_free(*(struct stepper **)state);
}

const struct devtools_domain devtools_recorder_domain = { "Recorder", methods, sizeof(struct stepper *), .fini = fini };
