/* https://html.spec.whatwg.org/multipage/form-control-infrastructure.html#form-submission-2 */
#include "tab/html/forms/form.h"
#include "tab/html/forms/select.h"
#include "tab/html/forms/value.h"
#include "tab/net/decode.h"
#include "tab/web/dom/custom.h"
#include "tab/web/html/private.h"
#include "tab/web/input/click.h"
#include "tab/web/net/form_data.h"
#include "tab/web/page/navigation.h"

const struct js_interface submit_event_interface =
    JS_EVENT_INTERFACE("SubmitEvent", MEMBERS(JS_EVENT_FIELD("submitter", 0, "v")));
const struct js_interface form_data_event_interface =
    JS_EVENT_INTERFACE("FormDataEvent", MEMBERS(JS_EVENT_FIELD("formData", 0, "v")));

/* An event whose one field is a platform object. */
static bool fire_with(struct element *form, const struct js_interface *interface, atom type, unsigned flags,
                      void *object)
{
    struct window *window = window_showing(&form->node);
    if (!window || !js_anyone_listens(window->global.scope, type))
        return true;
    struct js_event *event = js_event_new(window->global.scope, interface, type, flags);
    js_event_set_field(event, 0, js_wrap(js_event_context(event), object));
    return js_dispatch_at_node(&form->node, event);
}

/* The entry list */

void input_set_image_point(struct element *image_button, int x, int y)
{
    struct input_binding *binding = (struct input_binding *)node_binding(&image_button->node);
    if (binding) {
        binding->image_x = x;
        binding->image_y = y;
    }
    binding_release(binding);
}

static void add_image_point(struct form_data *data, const struct element *button, struct str name)
{
    const struct input_binding *binding = button->node.binding;
    for (int is_y = 0; is_y < 2; is_y++) {
        g_autofree char *key = g_strdup_printf("%.*s%s%c", STR_ARG(name), name.length ? "." : "", is_y ? 'y' : 'x');
        g_autofree char *value = g_strdup_printf("%d", !binding ? 0 : is_y ? binding->image_y : binding->image_x);
        form_data_append(data, str_from(key), str_from(value));
    }
}

static void add_options(struct form_data *data, const struct element *select, struct str name)
{
    g_autoptr(GString) value = g_string_new(NULL);
    for (struct element *option = NULL; (option = select_next_option(select, option));) {
        if (!form_control_is_checked(option) || control_is_disabled(option))
            continue;
        option_value(option, g_string_truncate(value, 0));
        form_data_append(data, name, str_from_gstring(value));
    }
}

static void add_files(JSContext *ctx, struct form_data *data, const struct element *input, struct str name)
{
    const struct file_list *list = input_files(input);
    for (guint i = 0; list && i < list->files->len; i++)
        form_data_append_file(data, name, list->files->pdata[i]);
    if (list)
        return;
    g_autoptr(GBytes) nothing = g_bytes_new(NULL, 0);
    struct blob *empty = file_new(ctx, nothing, "application/octet-stream", "");
    form_data_append_file(data, name, empty);
    binding_release(empty);
}

static void add_custom_value(JSContext *ctx, struct form_data *data, JSValueConst value, struct str name)
{
    const struct form_data *several = js_unwrap(ctx, value, &form_data_interface);
    for (guint i = 0, count = several ? several->entries->len : 0; i < count; i++) {
        struct form_data_entry entry = g_array_index(several->entries, struct form_data_entry, i);
        if (entry.file)
            form_data_append_file(data, str_from_gstring(entry.name), entry.file);
        else
            form_data_append(data, str_from_gstring(entry.name), str_from_gstring(entry.value));
    }
    struct blob *file = js_unwrap(ctx, value, &file_interface);
    if (name.length && file) {
        form_data_append_file(data, name, file);
    } else if (name.length && JS_IsString(value)) {
        g_auto(js_text) text = js_to_usv_text(ctx, value);
        form_data_append(data, name, text.text);
    }
}

static bool is_left_out(struct element *element, const struct element *submitter)
{
    unsigned traits = control_traits(element);
    return (traits & TRAIT_BUTTON && element != submitter) ||
           (traits & TRAIT_CHECKABLE && !form_control_is_checked(element)) || control_is_disabled(element) ||
           node_closest_html(&element->node, ATOM_datalist);
}

static void add_entries(JSContext *ctx, struct form_data *data, struct element *element,
                        const struct encoding *encoding)
{
    enum form_control_type type = form_control_type(element);
    struct str name = element_attr(element, ATOM_name);
    if (custom_element_is_form_associated(element))
        add_custom_value(ctx, data, custom_element_form_value(element), name);
    else if (type == FORM_CONTROL_IMAGE)
        add_image_point(data, element, name);
    else if (!name.length || !type)
        return;
    else if (element->name == ATOM_select)
        add_options(data, element, name);
    else if (type == FORM_CONTROL_FILE)
        add_files(ctx, data, element, name);
    else if (type == FORM_CONTROL_HIDDEN && str_is_nocase(name, "_charset_"))
        form_data_append(data, name, str_from(encoding_name(encoding)));
    else if (type == FORM_CONTROL_SUBMIT && !element_has_attr(element, ATOM_value))
        form_data_append(data, name, STR("Submit"));
    else
        form_data_append(data, name, form_control_value(element));
    if (element_attr(element, ATOM_dirname).length)
        form_data_append(data, element_attr(element, ATOM_dirname),
                         str_is_nocase(element_attr(element, ATOM_dir), "rtl") ? STR("rtl") : STR("ltr"));
}

/* False if a "formdata" listener asks for it again. */
static bool list_entries(JSContext *ctx, struct form_data *data, struct element *form, const struct element *submitter,
                         const struct encoding *encoding)
{
    if (!form_enter(form, FORM_LISTING_ENTRIES))
        return false;
    g_autoptr(GPtrArray) elements = form_listed_elements(form);
    for (guint i = 0; i < elements->len; i++) {
        if (!is_left_out(elements->pdata[i], submitter))
            add_entries(ctx, data, elements->pdata[i], encoding);
    }
    fire_with(form, &form_data_event_interface, ATOM_formdata, EVENT_BUBBLES, data);
    form_leave(form, FORM_LISTING_ENTRIES);
    return true;
}

bool html_fill_form_data(JSContext *ctx, struct form_data *data, JSValueConst form_value, JSValueConst submitter_value)
{
    struct element *form = as_element(js_to_node(ctx, form_value));
    struct element *submitter = as_element(js_to_node(ctx, submitter_value));
    if (!element_is_html(form, ATOM_form)) {
        JS_ThrowTypeError(ctx, "Failed to construct 'FormData': parameter 1 is not of type 'HTMLFormElement'.");
        return false;
    }
    if (!js_is_nullish(submitter_value) && !form_accepts_submitter(ctx, form, submitter))
        return false;
    if (list_entries(ctx, data, form, submitter, encoding_utf8))
        return true;
    js_throw_dom(ctx, DOM_INVALID_STATE_ERROR, "The form is already listing its entries.");
    return false;
}

/* Submitting */

struct submission {
    struct element *form, *submitter;
    struct form_data *data;
    const struct encoding *encoding;
};

static bool is_overridden(const struct submission *submission, atom override)
{
    return submission->submitter && element_has_attr(submission->submitter, override);
}

static struct str setting(const struct submission *submission, atom name, atom override)
{
    return is_overridden(submission, override) ? element_attr(submission->submitter, override)
                                               : element_attr(submission->form, name);
}

static const struct encoding *pick_encoding(const struct element *form)
{
    const struct encoding *encoding = NULL;
    struct str labels = element_attr(form, ATOM_accept_charset), label;
    if (!labels.data)
        labels = atom_str(form->node.document->encoding);
    while (!encoding && str_next_token(&labels, &label))
        encoding = encoding_for_label(label);
    bool is_usable =
        encoding && encoding != encoding_utf16le && encoding != encoding_utf16be && encoding != encoding_replacement;
    return is_usable ? encoding : encoding_utf8;
}

static enum form_data_format pick_format(const struct submission *submission)
{
    struct str enctype = setting(submission, ATOM_enctype, ATOM_formenctype);
    if (str_is_nocase(enctype, "multipart/form-data"))
        return FORM_DATA_MULTIPART;
    return str_is_nocase(enctype, "text/plain") ? FORM_DATA_TEXT : FORM_DATA_URLENCODED;
}

static void navigate(const struct submission *submission, struct window *window, bool is_post)
{
    struct str action = setting(submission, ATOM_action, ATOM_formaction);
    struct document *document = submission->form->node.document;
    g_autoptr(url_auto) url = action.length ? document_resolve_url(document, action) : url_ref(document->url);
    struct frame *frame = url ? element_target_frame(window, setting(submission, ATOM_target, ATOM_formtarget)) : NULL;
    if (!frame)
        return;
    g_autofree char *content_type = NULL;
    g_autoptr(GBytes) body =
        form_data_encode(submission->data, is_post ? pick_format(submission) : FORM_DATA_URLENCODED,
                         submission->encoding, &content_type);
    g_autofree char *query =
        is_post || url->kind == URL_JAVASCRIPT ? NULL : g_strdup_printf("?%.*s", STR_ARG(str_from_bytes(body)));
    g_autoptr(url_auto) destination = query ? url_set(url, URL_PART_SEARCH, str_from(query)) : url_ref(url);
    bool has_body = is_post && url_is_http(url);
    struct navigation_request request = {
        .url = destination,
        .source = window,
        .reason = is_post ? "formSubmissionPost" : "formSubmissionGet",
        .replaces = frame == window->frame && !window->milestones_us[MILESTONE_LOAD],
        .body = has_body ? body : NULL,
        .content_type = has_body ? content_type : NULL,
    };
    frame_navigate(frame, &request);
}

static void deliver(const struct submission *submission, struct window *window)
{
    struct str method = setting(submission, ATOM_method, ATOM_formmethod);
    if (!str_is_nocase(method, "dialog")) {
        navigate(submission, window, str_is_nocase(method, "post"));
        return;
    }
    struct element *dialog = node_closest_html(&submission->form->node, ATOM_dialog);
    if (dialog)
        dialog_close(dialog, submission->submitter ? element_attr(submission->submitter, ATOM_value) : STR_NULL);
}

static struct window *window_for_navigation(const struct element *form)
{
    return node_is_connected(&form->node) ? window_showing(&form->node) : NULL;
}

void form_submit(struct element *form, struct element *submitter)
{
    if (!window_for_navigation(form))
        return;
    JSContext *ctx = js_scope_context(window_for_navigation(form)->global.scope, JS_MAIN_WORLD);
    struct submission submission = { form, submitter, form_data_new(ctx), pick_encoding(form) };
    if (list_entries(ctx, submission.data, form, submitter, submission.encoding) && window_for_navigation(form))
        deliver(&submission, window_for_navigation(form));
    binding_release(submission.data);
}

static bool passes_validation(struct element *form, const struct element *submitter)
{
    g_autoptr(GPtrArray) elements = form_listed_elements(form);
    for (guint i = 0; i < elements->len; i++)
        element_set_state(elements->pdata[i], ELEMENT_USER_INTERACTED, true);
    return element_has_attr(form, ATOM_novalidate) || (submitter && element_has_attr(submitter, ATOM_formnovalidate)) ||
           form_check_validity(form, true);
}

void form_request_submit(struct element *form, struct element *submitter)
{
    if (!window_for_navigation(form) || !form_enter(form, FORM_SUBMITTING))
        return;
    g_autoptr(node_t) guard = node_ref(&form->node);
    struct js_target *submitter_binding = submitter ? node_binding(&submitter->node) : NULL;
    bool proceeds =
        passes_validation(form, submitter) &&
        fire_with(form, &submit_event_interface, ATOM_submit, EVENT_BUBBLES | EVENT_CANCELABLE, submitter_binding);
    form_leave(form, FORM_SUBMITTING);
    if (proceeds)
        form_submit(as_element(guard), submitter);
    binding_release(submitter_binding);
}

void form_submit_implicitly(struct element *form)
{
    struct element *button = form_default_button(form);
    if (button) {
        element_click(button, CLICK_BY_KEYBOARD);
        return;
    }
    g_autoptr(GPtrArray) elements = form_listed_elements(form);
    unsigned field_count = 0;
    for (guint i = 0; i < elements->len; i++)
        field_count += form_control_is_text_field(form_control_type(elements->pdata[i]));
    if (field_count <= 1)
        form_request_submit(form, NULL);
}
