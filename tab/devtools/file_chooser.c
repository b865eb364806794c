/* Tells a client of the file choosers that a page opens. It answers with DOM.setFileInputFiles. */
#include "tab/devtools/nodes.h"
#include "tab/web/events/event.h"
#include "tab/web/html/behavior.h"
#include "tab/web/page/window.h"

struct chooser_state {
    struct devtools_session *session;
    bool intercepts, cancels;
};

static void fire_cancel(struct element *input, int detail)
{
    js_fire_at_node(&input->node, ATOM_cancel, EVENT_BUBBLES);
}

static void on_opened(void *data, struct element *input)
{
    struct chooser_state *state = data;
    if (!state->intercepts)
        return;
    g_autoptr(GString) event = g_string_new(NULL);
    devtools_put_frame_id(event, "frameId", state->session, window_showing(&input->node)->frame);
    json_put_text(event, "mode", element_has_attr(input, ATOM_multiple) ? "selectMultiple" : "selectSingle");
    json_put_int(event, "backendNodeId", devtools_node_id(state->session, &input->node));
    devtools_emit(state->session, "Page.fileChooserOpened", event);
    if (state->cancels)
        element_queue_task(input, "cancel event", fire_cancel, 0);
}

static const struct page_observer observer = { .file_chooser_opened = on_opened };

static void init(void *data, struct devtools_session *session)
{
    ((struct chooser_state *)data)->session = session;
    page_add_observer(session->page, &observer, data);
}

static void fini(void *data, struct devtools_session *session)
{
    page_remove_observer(session->page, &observer, data);
}

static void set_intercept(struct devtools_call *call)
{
    struct chooser_state *state = call->state;
    state->intercepts = json_as_bool(devtools_require(call, "enabled", JSON_KIND_BOOL), false);
    state->cancels = json_as_bool(json_get(call->params, "cancel"), false);
}

static const struct devtools_method methods[] = { { "setInterceptFileChooserDialog", set_intercept }, { 0 } };

const struct devtools_domain devtools_file_chooser_domain = { "Page", methods, sizeof(struct chooser_state), init,
                                                              fini };
