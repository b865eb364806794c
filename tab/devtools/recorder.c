/* The Recorder domain, which is ours: the tab's trace, and the choices that its loop has made. */
#include "tab/devtools/devtools.h"

#include "tab/loop/policy.h"
#include "tab/trace/trace.h"

/* { "spans": true, "samples": false } */
static void recorder_start(struct devtools_call *call)
{
    unsigned features = json_as_bool(json_get(call->params, "spans"), true) ? TRACE_SPANS : 0;
    if (json_as_bool(json_get(call->params, "samples"), false))
        features |= TRACE_SAMPLES;
    trace_start(thread_trace, features);
}

/* Stops recording. The payload is Chrome's trace-event JSON. */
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
    { "trace", recorder_trace, DEVTOOLS_ANY_LOOP },
    { "choices", recorder_choices, DEVTOOLS_ANY_LOOP },
    { 0 },
};

const struct devtools_domain devtools_recorder_domain = { "Recorder", methods };
