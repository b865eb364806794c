/* https://html.spec.whatwg.org/multipage/timers-and-user-prompts.html#simple-dialogs */
#include "tab/web/page/private.h"

enum { ALERT, CONFIRM, PROMPT };

void dialog_answer(struct dialog *dialog, bool accept, const char *text)
{
    struct loop *loop = dialog->page->loop;
    dialog->accepted = accept;
    dialog->text = g_strdup(text);
    atomic_store(&dialog->answered, true);
    loop_wake(loop);
}

static bool ask(struct dialog *dialog)
{
    bool is_taken = false;
    PAGE_EACH_OBSERVER(dialog->page, dialog_opened, is_taken |= each.hooks->dialog_opened(each.data, dialog));
    bool is_answered = is_taken && loop_pause(dialog->page->loop, &dialog->answered, dialog->type);
    PAGE_NOTIFY(dialog->page, dialog_closed, dialog);
    return is_answered && dialog->accepted;
}

static JSValue show_dialog(struct js_call *call)
{
    struct window *window = call_window(call);
    struct dialog dialog = {
        .page = window->global.page,
        .window = window,
        .type = call->member->name,
        .message = call->args[0].text.data ? call->args[0].text : STR(""),
        .default_text = call->magic == PROMPT && call->args[1].text.data ? call->args[1].text : STR(""),
    };
    bool accepted = window->frame && frame_allows(window->frame, "allow-modals") && ask(&dialog);
    g_autofree char *text = dialog.text;
    if (call->magic != PROMPT)
        return call->magic == CONFIRM ? JS_NewBool(call->ctx, accepted) : JS_UNDEFINED;
    return accepted ? js_from_str(call->ctx, text ? str_from(text) : dialog.default_text) : JS_NULL;
}

const struct js_member dialog_members[] = {
    { "alert", .call = show_dialog, .args = "|s", .magic = ALERT },
    { "confirm", .call = show_dialog, .args = "|s", .magic = CONFIRM },
    { "prompt", .call = show_dialog, .args = "|ss", .magic = PROMPT },
    { 0 },
};
