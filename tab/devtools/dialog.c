/* tab/devtools/dialog.c: alert(), confirm() and prompt(). They block the js thread, so the answer comes through io. */
#include "tab/devtools/devtools.h"

#include "tab/web/page/window.h"

#include <pthread.h>

struct dialog_state {
    struct devtools_session *session;
    pthread_mutex_t mutex;
    struct dialog *open; /* until it is answered */
};

static bool on_opened(void *data, struct dialog *dialog)
{
    struct dialog_state *state = data;
    pthread_mutex_lock(&state->mutex);
    state->open = dialog;
    pthread_mutex_unlock(&state->mutex);
    g_autoptr(GString) event = g_string_new(NULL);
    json_put_str(event, "url", dialog->window->document->url->href);
    devtools_put_frame_id(event, "frameId", state->session, dialog->window->frame);
    json_put_text(event, "type", dialog->type);
    json_put_str(event, "message", dialog->message);
    json_put_str(event, "defaultPrompt", dialog->default_text);
    json_put_bool(event, "hasBrowserHandler", false);
    devtools_emit(state->session, "Page.javascriptDialogOpening", event);
    return true;
}

static void on_closed(void *data, struct dialog *dialog)
{
    struct dialog_state *state = data;
    pthread_mutex_lock(&state->mutex);
    state->open = NULL;
    pthread_mutex_unlock(&state->mutex);
    g_autoptr(GString) event = g_string_new(NULL);
    devtools_put_frame_id(event, "frameId", state->session, dialog->window->frame);
    json_put_bool(event, "result", dialog->accepted);
    json_put_text(event, "userInput", dialog->text);
    devtools_emit(state->session, "Page.javascriptDialogClosed", event);
}

static const struct page_observer observer = { .dialog_opened = on_opened, .dialog_closed = on_closed };

static void init(void *data, struct devtools_session *session)
{
    *(struct dialog_state *)data = (struct dialog_state){ session, PTHREAD_MUTEX_INITIALIZER };
    page_add_observer(session->page, &observer, data);
}

static void fini(void *data, struct devtools_session *session)
{
    page_remove_observer(session->page, &observer, data);
}

/* Only the io thread answers, so of several sessions the first wins. `call` may be NULL. */
static bool answer(struct dialog_state *state, struct devtools_call *call, bool accept, const char *text)
{
    pthread_mutex_lock(&state->mutex);
    struct dialog *dialog = g_steal_pointer(&state->open);
    bool is_open = dialog && !dialog->answered;
    if (is_open && call)
        devtools_reply_now(call);
    if (is_open)
        dialog_answer(dialog, accept, text);
    pthread_mutex_unlock(&state->mutex);
    return is_open;
}

static void dismiss(void *state)
{
    answer(state, NULL, false, NULL);
}

static void handle(struct devtools_call *call)
{
    g_autofree char *text = json_as_text(json_get(call->params, "promptText"));
    struct json accept = devtools_require(call, "accept", JSON_KIND_BOOL);
    if (accept.data && !(call->state && answer(call->state, call, json_as_bool(accept, false), text)))
        devtools_fail(call, "No dialog is showing");
}

static const struct devtools_method methods[] = { { "handleJavaScriptDialog", handle, DEVTOOLS_ON_IO }, { 0 } };

const struct devtools_domain devtools_dialog_domain = { "Page", methods, sizeof(struct dialog_state),
                                                        init,   fini,    dismiss };
