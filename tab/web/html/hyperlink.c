/* Links: the parts of their URLs, and following them. */
#include "tab/web/html/private.h"
#include "tab/web/page/navigation.h"

static struct str href_of(const struct element *element)
{
    struct str href = element_attr(element, ATOM_href);
    return href.data || element->ns != ATOM_NS_SVG ? href : element_attr_ns(element, ATOM_NS_XLINK, ATOM_href);
}

static struct url *url_of(const struct element *element)
{
    return href_of(element).data ? document_resolve_url(element->node.document, href_of(element)) : NULL;
}

bool element_is_hyperlink(const struct element *element)
{
    return (element->name == ATOM_a || element_is_html(element, ATOM_area)) && href_of(element).data;
}

struct frame *element_target_frame(struct window *window, struct str target)
{
    const struct node *head = (const struct node *)document_head(window->document);
    for (const struct node *node = head; node && !target.data; node = node_following(node, head)) {
        if (node_is_html(node, ATOM_base))
            target = element_attr(as_element(node), ATOM_target);
    }
    struct frame *frame = window_choose_frame(window, target.data ? target : STR(""));
    if (!frame)
        web_warn(window->global.scope, "A tab can't open another window, so the target \"%.*s\" was not loaded.",
                 STR_ARG(target));
    return frame;
}

void hyperlink_follow(struct element *element)
{
    struct window *window = window_showing(&element->node);
    g_autoptr(url_auto) url = url_of(element);
    if (!window || !url || element_editing_host(element))
        return;
    if (element_has_attr(element, ATOM_download)) {
        web_warn(window->global.scope, "Downloads are not supported, so a link with `download` was not followed.");
        return;
    }
    struct frame *frame = element_target_frame(window, element_attr(element, ATOM_target));
    struct navigation_request request = { .url = url, .source = window, .reason = "anchorClick" };
    if (str_has_token_nocase(element_attr(element, ATOM_rel), "noreferrer"))
        request.referrer_policy = REFERRER_NONE;
    if (frame)
        frame_navigate(frame, &request);
}

static JSValue get_part(struct js_call *call)
{
    g_autoptr(url_auto) url = url_of(call_element(call));
    if (!url)
        return JS_NewString(call->ctx, call->magic == URL_PART_PROTOCOL ? ":" : "");
    return js_take_text(call->ctx, url_get(url, call->magic));
}

static JSValue set_part(struct js_call *call)
{
    g_autoptr(url_auto) url = url_of(call_element(call));
    g_autoptr(url_auto) changed = url ? url_set(url, call->magic, call->args[0].text) : NULL;
    if (changed)
        element_set_attr(call_element(call), ATOM_href, changed->href);
    return JS_UNDEFINED;
}

const struct js_member hyperlink_members[] = {
    URL("href"),
    { "toString", .call = reflect_get_url, .magic = ATOM_href },
    { "origin", get_part, .magic = URL_PART_ORIGIN },
    { "protocol", get_part, set_part, .args = "u", .magic = URL_PART_PROTOCOL },
    { "username", get_part, set_part, .args = "u", .magic = URL_PART_USERNAME },
    { "password", get_part, set_part, .args = "u", .magic = URL_PART_PASSWORD },
    { "host", get_part, set_part, .args = "u", .magic = URL_PART_HOST },
    { "hostname", get_part, set_part, .args = "u", .magic = URL_PART_HOSTNAME },
    { "port", get_part, set_part, .args = "u", .magic = URL_PART_PORT },
    { "pathname", get_part, set_part, .args = "u", .magic = URL_PART_PATHNAME },
    { "search", get_part, set_part, .args = "u", .magic = URL_PART_SEARCH },
    { "hash", get_part, set_part, .args = "u", .magic = URL_PART_HASH },
    { 0 },
};

const struct js_member anchor_members[] = { { "text", get_text_content, set_text_content, .args = "s" }, { 0 } };

/* Unlike other URLs, it is not relative to the base. */
static JSValue get_base_href(struct js_call *call)
{
    const struct document *document = call_document(call);
    struct str href = element_attr(call_element(call), ATOM_href);
    g_autoptr(url_auto) url = url_parse(href.data ? href : STR(""),
                                        document->fallback_base_url ? document->fallback_base_url : document->url);
    return url ? js_from_str(call->ctx, url->href) : reflect_get_string(call);
}

const struct js_member base_members[] = { { "href", get_base_href, reflect_set_string, .args = "u" }, { 0 } };
