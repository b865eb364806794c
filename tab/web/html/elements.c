/* The interface of each HTML element, with the attributes that it reflects. Other files add behaviour to them. */
#include "tab/dom/names.h"
#include "tab/web/html/private.h"

const struct reflected_keywords form_methods = { "get post dialog", "get", "get" };
const struct reflected_keywords form_enctypes = { "multipart/form-data text/plain", URLENCODED, URLENCODED };

static const struct reflected_keywords submitter_methods = { "get post dialog", "", "get" };
static const struct reflected_keywords submitter_enctypes = { "multipart/form-data text/plain", "", URLENCODED };
static const struct reflected_keywords on_or_off = { "off", "on", "on" };
static const struct reflected_keywords cors_modes = { "use-credentials", NULL, "anonymous" };
static const struct reflected_keywords decodings = { "sync async", "auto", "auto" };
static const struct reflected_keywords loadings = { "lazy eager", "auto", "auto" };
static const struct reflected_keywords priorities = { "high low", "auto", "auto" };
static const struct reflected_keywords preloads = { "none auto", "metadata", "metadata", "auto" };
static const struct reflected_keywords scopes = { "row col rowgroup colgroup", "", "" };
static const struct reflected_keywords shadow_modes = { "open closed", "", "" };
static const struct reflected_keywords popover_actions = { "show hide", "toggle", "toggle" };
static const struct reflected_keywords track_kinds = { "subtitles captions descriptions chapters", "subtitles",
                                                       "metadata" };
static const struct reflected_keywords destinations = {
    "fetch audio document font image json manifest script style track video worker", "", ""
};
static const struct reflected_keywords referrer_policies = {
    "no-referrer no-referrer-when-downgrade same-origin origin strict-origin origin-when-cross-origin "
    "strict-origin-when-cross-origin unsafe-url",
    "", ""
};

#define REL_LIST JS_TOKEN_LIST("relList", ATOM_rel, "noreferrer noopener opener")
#define LENGTH_LIMITS INTEGER("maxLength", -1, 0, INT32_MAX, true), INTEGER("minLength", -1, 0, INT32_MAX, true)
#define SUBMITTER_OVERRIDES                                                                                     \
    ACTION("formAction"), KEYWORD("formEnctype", submitter_enctypes), KEYWORD("formMethod", submitter_methods), \
        BOOLEAN("formNoValidate"), STRING("formTarget"), KEYWORD("popoverTargetAction", popover_actions)

#define INTERFACE(identifier, name, ...)                                                                            \
    const struct js_interface html_##identifier##_element_interface = { name, &html_element_interface, __VA_ARGS__, \
                                                                        .construct = custom_element_construct }

const struct js_interface html_unknown_element_interface = { "HTMLUnknownElement", &html_element_interface };

INTERFACE(anchor, "HTMLAnchorElement",
          MEMBERS(STRING("target"), STRING("download"), STRING("ping"), STRING("rel"), REL_LIST, STRING("hreflang"),
                  STRING("type"), KEYWORD("referrerPolicy", referrer_policies), STRING("name"), STRING("coords"),
                  STRING("charset"), STRING("rev"), STRING("shape")));
INTERFACE(area, "HTMLAreaElement",
          MEMBERS(STRING("alt"), STRING("coords"), STRING("shape"), STRING("target"), STRING("download"),
                  STRING("ping"), STRING("rel"), REL_LIST, KEYWORD("referrerPolicy", referrer_policies),
                  BOOLEAN("noHref")));
const struct js_interface html_audio_element_interface = { "HTMLAudioElement", &html_media_element_interface, NULL,
                                                           .construct = custom_element_construct };
INTERFACE(base, "HTMLBaseElement", MEMBERS(STRING("target")));
INTERFACE(body, "HTMLBodyElement",
          MEMBERS(STRING_OR_EMPTY("text"), STRING_OR_EMPTY("link"), STRING_OR_EMPTY("vLink"), STRING_OR_EMPTY("aLink"),
                  STRING_OR_EMPTY("bgColor"), STRING("background")));
INTERFACE(br, "HTMLBRElement", MEMBERS(STRING("clear")));
INTERFACE(button, "HTMLButtonElement",
          MEMBERS(BOOLEAN("disabled"), STRING("name"), STRING("value"), STRING("command"), SUBMITTER_OVERRIDES));
INTERFACE(canvas, "HTMLCanvasElement", MEMBERS(UNSIGNED("width", 300), UNSIGNED("height", 150)));
INTERFACE(data, "HTMLDataElement", MEMBERS(STRING("value")));
INTERFACE(datalist, "HTMLDataListElement", NULL);
INTERFACE(details, "HTMLDetailsElement", MEMBERS(STRING("name"), BOOLEAN("open")));
INTERFACE(dialog, "HTMLDialogElement", MEMBERS(BOOLEAN("open"), STRING("closedBy")),
          .size = sizeof(struct dialog_binding), .mark = dialog_binding_mark, .finalize = dialog_binding_finalize);
INTERFACE(directory, "HTMLDirectoryElement", MEMBERS(BOOLEAN("compact")));
INTERFACE(div, "HTMLDivElement", MEMBERS(STRING("align")));
INTERFACE(dlist, "HTMLDListElement", MEMBERS(BOOLEAN("compact")));
INTERFACE(embed, "HTMLEmbedElement",
          MEMBERS(URL("src"), STRING("type"), STRING("width"), STRING("height"), STRING("align"), STRING("name")));
INTERFACE(fieldset, "HTMLFieldSetElement", MEMBERS(BOOLEAN("disabled"), STRING("name")));
INTERFACE(font, "HTMLFontElement", MEMBERS(STRING_OR_EMPTY("color"), STRING("face"), STRING("size")));
INTERFACE(form, "HTMLFormElement",
          MEMBERS(STRING_AS("acceptCharset", ATOM_accept_charset), ACTION("action"), KEYWORD("autocomplete", on_or_off),
                  KEYWORD("enctype", form_enctypes),
                  REFLECT_ROW("encoding", reflect_get_keyword, reflect_set_string, "s", .magic = ATOM_enctype,
                              .data = &form_enctypes),
                  KEYWORD("method", form_methods), STRING("name"), BOOLEAN("noValidate"), STRING("target"),
                  STRING("rel"), REL_LIST),
          .size = sizeof(struct form_binding), .mark = form_binding_mark, .finalize = form_binding_finalize,
          .properties = &form_properties);
INTERFACE(frame, "HTMLFrameElement",
          MEMBERS(STRING("name"), STRING("scrolling"), URL("src"), STRING("frameBorder"), URL("longDesc"),
                  BOOLEAN("noResize"), STRING_OR_EMPTY("marginHeight"), STRING_OR_EMPTY("marginWidth")));
INTERFACE(frameset, "HTMLFrameSetElement", MEMBERS(STRING("cols"), STRING("rows")));
INTERFACE(head, "HTMLHeadElement", NULL);
INTERFACE(heading, "HTMLHeadingElement", MEMBERS(STRING("align")));
INTERFACE(hr, "HTMLHRElement",
          MEMBERS(STRING("align"), STRING("color"), BOOLEAN("noShade"), STRING("size"), STRING("width")));
INTERFACE(html, "HTMLHtmlElement", MEMBERS(STRING("version")));
INTERFACE(iframe, "HTMLIFrameElement",
          MEMBERS(URL("src"), STRING("srcdoc"), STRING("name"), JS_TOKEN_LIST("sandbox", ATOM_sandbox, ""),
                  STRING("allow"), BOOLEAN("allowFullscreen"), STRING("width"), STRING("height"),
                  KEYWORD("referrerPolicy", referrer_policies), KEYWORD("loading", loadings), STRING("align"),
                  STRING("scrolling"), STRING("frameBorder"), URL("longDesc"), STRING_OR_EMPTY("marginHeight"),
                  STRING_OR_EMPTY("marginWidth")));
INTERFACE(image, "HTMLImageElement",
          MEMBERS(STRING("alt"), URL("src"), STRING("srcset"), STRING("sizes"),
                  NULLABLE_KEYWORD("crossOrigin", cors_modes), STRING("useMap"), BOOLEAN("isMap"),
                  KEYWORD("referrerPolicy", referrer_policies), KEYWORD("decoding", decodings),
                  KEYWORD("loading", loadings), KEYWORD("fetchPriority", priorities), STRING("name"), URL("lowsrc"),
                  STRING("align"), UNSIGNED("hspace", 0), UNSIGNED("vspace", 0), URL("longDesc"),
                  STRING_OR_EMPTY("border")));
INTERFACE(input, "HTMLInputElement",
          MEMBERS(STRING("accept"), STRING("alt"), STRING("autocomplete"), BOOLEAN_AS("defaultChecked", ATOM_checked),
                  STRING("dirName"), BOOLEAN("disabled"), SUBMITTER_OVERRIDES, UNSIGNED("height", 0), STRING("max"),
                  STRING("min"), LENGTH_LIMITS, BOOLEAN("multiple"), STRING("name"), STRING("pattern"),
                  STRING("placeholder"), BOOLEAN("readOnly"), BOOLEAN("required"),
                  INTEGER("size", 20, 1, INT32_MAX, true), URL("src"), STRING("step"),
                  STRING_AS("defaultValue", ATOM_value), UNSIGNED("width", 0), STRING("align"), STRING("useMap")),
          .size = sizeof(struct input_binding), .mark = input_binding_mark, .finalize = input_binding_finalize);
INTERFACE(label, "HTMLLabelElement", MEMBERS(STRING_AS("htmlFor", ATOM_for)));
INTERFACE(legend, "HTMLLegendElement", MEMBERS(STRING("align")));
INTERFACE(li, "HTMLLIElement", MEMBERS(INTEGER("value", 0, INT32_MIN, INT32_MAX), STRING("type")));
INTERFACE(link, "HTMLLinkElement",
          MEMBERS(URL("href"), NULLABLE_KEYWORD("crossOrigin", cors_modes), STRING("rel"),
                  JS_TOKEN_LIST("relList", ATOM_rel, "stylesheet preload modulepreload alternate icon canonical"),
                  KEYWORD("as", destinations), STRING("media"), STRING("integrity"), STRING("hreflang"), STRING("type"),
                  JS_TOKEN_LIST("sizes", ATOM_sizes, NULL), STRING("imageSrcset"), STRING("imageSizes"),
                  KEYWORD("referrerPolicy", referrer_policies), JS_TOKEN_LIST("blocking", ATOM_blocking, "render"),
                  KEYWORD("fetchPriority", priorities), STRING("charset"), STRING("rev"), STRING("target")));
INTERFACE(map, "HTMLMapElement", MEMBERS(STRING("name")));
INTERFACE(marquee, "HTMLMarqueeElement",
          MEMBERS(STRING("behavior"), STRING("bgColor"), STRING("direction"), STRING("height"), STRING("width")));
const struct js_interface html_media_element_interface = {
    "HTMLMediaElement", &html_element_interface,
    MEMBERS(URL("src"), NULLABLE_KEYWORD("crossOrigin", cors_modes), KEYWORD("preload", preloads), BOOLEAN("autoplay"),
            BOOLEAN("loop"), BOOLEAN("controls"), BOOLEAN_AS("defaultMuted", ATOM_muted))
};
INTERFACE(menu, "HTMLMenuElement", MEMBERS(BOOLEAN("compact")));
INTERFACE(meta, "HTMLMetaElement",
          MEMBERS(STRING("name"), STRING_AS("httpEquiv", ATOM_http_equiv), STRING("content"), STRING("media"),
                  STRING("scheme")));
INTERFACE(meter, "HTMLMeterElement", NULL);
INTERFACE(mod, "HTMLModElement", MEMBERS(URL("cite"), STRING("dateTime")));
INTERFACE(object, "HTMLObjectElement",
          MEMBERS(URL("data"), STRING("type"), STRING("name"), STRING("width"), STRING("height"), STRING("align"),
                  STRING("useMap"), STRING_OR_EMPTY("border")));
INTERFACE(olist, "HTMLOListElement",
          MEMBERS(BOOLEAN("reversed"), INTEGER("start", 1, INT32_MIN, INT32_MAX), STRING("type"), BOOLEAN("compact")));
INTERFACE(optgroup, "HTMLOptGroupElement", MEMBERS(BOOLEAN("disabled"), STRING("label")));
INTERFACE(option, "HTMLOptionElement", MEMBERS(BOOLEAN("disabled"), BOOLEAN_AS("defaultSelected", ATOM_selected)));
INTERFACE(output, "HTMLOutputElement", MEMBERS(JS_TOKEN_LIST("htmlFor", ATOM_for, NULL), STRING("name")));
INTERFACE(paragraph, "HTMLParagraphElement", MEMBERS(STRING("align")));
INTERFACE(param, "HTMLParamElement", MEMBERS(STRING("name"), STRING("value"), STRING("type"), STRING("valueType")));
INTERFACE(picture, "HTMLPictureElement", NULL);
INTERFACE(pre, "HTMLPreElement", MEMBERS(INTEGER("width", 0, INT32_MIN, INT32_MAX)));
INTERFACE(progress, "HTMLProgressElement", NULL);
INTERFACE(quote, "HTMLQuoteElement", MEMBERS(URL("cite")));
INTERFACE(script, "HTMLScriptElement",
          MEMBERS(URL("src"), STRING("type"), BOOLEAN("noModule"), BOOLEAN("defer"),
                  NULLABLE_KEYWORD("crossOrigin", cors_modes), STRING("integrity"),
                  KEYWORD("referrerPolicy", referrer_policies), JS_TOKEN_LIST("blocking", ATOM_blocking, "render"),
                  KEYWORD("fetchPriority", priorities), STRING("charset"), STRING("event"),
                  STRING_AS("htmlFor", ATOM_for)));
INTERFACE(select, "HTMLSelectElement",
          MEMBERS(STRING("autocomplete"), BOOLEAN("disabled"), BOOLEAN("multiple"), STRING("name"), BOOLEAN("required"),
                  UNSIGNED("size", 0)),
          .size = sizeof(struct select_binding), .mark = select_binding_mark, .finalize = select_binding_finalize,
          .properties = &select_properties);
INTERFACE(selected_content, "HTMLSelectedContentElement", NULL);
INTERFACE(slot, "HTMLSlotElement", MEMBERS(STRING("name")));
INTERFACE(source, "HTMLSourceElement",
          MEMBERS(URL("src"), STRING("type"), STRING("srcset"), STRING("sizes"), STRING("media"), UNSIGNED("width", 0),
                  UNSIGNED("height", 0)));
INTERFACE(span, "HTMLSpanElement", NULL);
INTERFACE(style, "HTMLStyleElement",
          MEMBERS(STRING("media"), STRING("type"), JS_TOKEN_LIST("blocking", ATOM_blocking, "render")));
INTERFACE(table, "HTMLTableElement",
          MEMBERS(STRING("align"), STRING("border"), STRING("frame"), STRING("rules"), STRING("summary"),
                  STRING("width"), STRING_OR_EMPTY("bgColor"), STRING_OR_EMPTY("cellPadding"),
                  STRING_OR_EMPTY("cellSpacing")));
INTERFACE(table_caption, "HTMLTableCaptionElement", MEMBERS(STRING("align")));
INTERFACE(table_cell, "HTMLTableCellElement",
          MEMBERS(INTEGER("colSpan", 1, 1, 1000), INTEGER("rowSpan", 1, 0, 65534), STRING("headers"),
                  KEYWORD("scope", scopes), STRING("abbr"), STRING("align"), STRING("axis"), STRING("height"),
                  STRING("width"), BOOLEAN("noWrap"), STRING("vAlign"), STRING_OR_EMPTY("bgColor")));
INTERFACE(table_col, "HTMLTableColElement",
          MEMBERS(INTEGER("span", 1, 1, 1000), STRING("align"), STRING("vAlign"), STRING("width")));
INTERFACE(table_row, "HTMLTableRowElement", MEMBERS(STRING("align"), STRING("vAlign"), STRING_OR_EMPTY("bgColor")));
INTERFACE(table_section, "HTMLTableSectionElement", MEMBERS(STRING("align"), STRING("vAlign")));
INTERFACE(template, "HTMLTemplateElement",
          MEMBERS(KEYWORD("shadowRootMode", shadow_modes), BOOLEAN("shadowRootDelegatesFocus"),
                  BOOLEAN("shadowRootClonable"), BOOLEAN("shadowRootSerializable")));
INTERFACE(textarea, "HTMLTextAreaElement",
          MEMBERS(STRING("autocomplete"), INTEGER("cols", 20, 1, INT32_MAX), STRING("dirName"), BOOLEAN("disabled"),
                  LENGTH_LIMITS, STRING("name"), STRING("placeholder"), BOOLEAN("readOnly"), BOOLEAN("required"),
                  INTEGER("rows", 2, 1, INT32_MAX), STRING("wrap")));
INTERFACE(time, "HTMLTimeElement", MEMBERS(STRING("dateTime")));
INTERFACE(title, "HTMLTitleElement", NULL);
INTERFACE(track, "HTMLTrackElement",
          MEMBERS(KEYWORD("kind", track_kinds), URL("src"), STRING("srclang"), STRING("label"), BOOLEAN("default")));
INTERFACE(ulist, "HTMLUListElement", MEMBERS(BOOLEAN("compact"), STRING("type")));
const struct js_interface html_video_element_interface = { "HTMLVideoElement", &html_media_element_interface,
                                                           MEMBERS(UNSIGNED("width", 0), UNSIGNED("height", 0),
                                                                   URL("poster"), BOOLEAN("playsInline")),
                                                           .construct = custom_element_construct };

static const struct js_interface *const by_tag[] = {
    [ATOM_a] = &html_anchor_element_interface,
    [ATOM_abbr] = &html_element_interface,
    [ATOM_acronym] = &html_element_interface,
    [ATOM_address] = &html_element_interface,
    [ATOM_area] = &html_area_element_interface,
    [ATOM_article] = &html_element_interface,
    [ATOM_aside] = &html_element_interface,
    [ATOM_audio] = &html_audio_element_interface,
    [ATOM_b] = &html_element_interface,
    [ATOM_base] = &html_base_element_interface,
    [ATOM_basefont] = &html_element_interface,
    [ATOM_bdi] = &html_element_interface,
    [ATOM_bdo] = &html_element_interface,
    [ATOM_big] = &html_element_interface,
    [ATOM_blockquote] = &html_quote_element_interface,
    [ATOM_body] = &html_body_element_interface,
    [ATOM_br] = &html_br_element_interface,
    [ATOM_button] = &html_button_element_interface,
    [ATOM_canvas] = &html_canvas_element_interface,
    [ATOM_caption] = &html_table_caption_element_interface,
    [ATOM_center] = &html_element_interface,
    [ATOM_cite] = &html_element_interface,
    [ATOM_code] = &html_element_interface,
    [ATOM_col] = &html_table_col_element_interface,
    [ATOM_colgroup] = &html_table_col_element_interface,
    [ATOM_data] = &html_data_element_interface,
    [ATOM_datalist] = &html_datalist_element_interface,
    [ATOM_dd] = &html_element_interface,
    [ATOM_del] = &html_mod_element_interface,
    [ATOM_details] = &html_details_element_interface,
    [ATOM_dfn] = &html_element_interface,
    [ATOM_dialog] = &html_dialog_element_interface,
    [ATOM_dir] = &html_directory_element_interface,
    [ATOM_div] = &html_div_element_interface,
    [ATOM_dl] = &html_dlist_element_interface,
    [ATOM_dt] = &html_element_interface,
    [ATOM_em] = &html_element_interface,
    [ATOM_embed] = &html_embed_element_interface,
    [ATOM_fieldset] = &html_fieldset_element_interface,
    [ATOM_figcaption] = &html_element_interface,
    [ATOM_figure] = &html_element_interface,
    [ATOM_font] = &html_font_element_interface,
    [ATOM_footer] = &html_element_interface,
    [ATOM_form] = &html_form_element_interface,
    [ATOM_frame] = &html_frame_element_interface,
    [ATOM_frameset] = &html_frameset_element_interface,
    [ATOM_h1] = &html_heading_element_interface,
    [ATOM_h2] = &html_heading_element_interface,
    [ATOM_h3] = &html_heading_element_interface,
    [ATOM_h4] = &html_heading_element_interface,
    [ATOM_h5] = &html_heading_element_interface,
    [ATOM_h6] = &html_heading_element_interface,
    [ATOM_head] = &html_head_element_interface,
    [ATOM_header] = &html_element_interface,
    [ATOM_hgroup] = &html_element_interface,
    [ATOM_hr] = &html_hr_element_interface,
    [ATOM_html] = &html_html_element_interface,
    [ATOM_i] = &html_element_interface,
    [ATOM_iframe] = &html_iframe_element_interface,
    [ATOM_img] = &html_image_element_interface,
    [ATOM_input] = &html_input_element_interface,
    [ATOM_ins] = &html_mod_element_interface,
    [ATOM_kbd] = &html_element_interface,
    [ATOM_label] = &html_label_element_interface,
    [ATOM_legend] = &html_legend_element_interface,
    [ATOM_li] = &html_li_element_interface,
    [ATOM_link] = &html_link_element_interface,
    [ATOM_listing] = &html_pre_element_interface,
    [ATOM_main] = &html_element_interface,
    [ATOM_map] = &html_map_element_interface,
    [ATOM_mark] = &html_element_interface,
    [ATOM_marquee] = &html_marquee_element_interface,
    [ATOM_menu] = &html_menu_element_interface,
    [ATOM_meta] = &html_meta_element_interface,
    [ATOM_meter] = &html_meter_element_interface,
    [ATOM_nav] = &html_element_interface,
    [ATOM_nobr] = &html_element_interface,
    [ATOM_noembed] = &html_element_interface,
    [ATOM_noframes] = &html_element_interface,
    [ATOM_noscript] = &html_element_interface,
    [ATOM_object] = &html_object_element_interface,
    [ATOM_ol] = &html_olist_element_interface,
    [ATOM_optgroup] = &html_optgroup_element_interface,
    [ATOM_option] = &html_option_element_interface,
    [ATOM_output] = &html_output_element_interface,
    [ATOM_p] = &html_paragraph_element_interface,
    [ATOM_param] = &html_param_element_interface,
    [ATOM_picture] = &html_picture_element_interface,
    [ATOM_plaintext] = &html_element_interface,
    [ATOM_pre] = &html_pre_element_interface,
    [ATOM_progress] = &html_progress_element_interface,
    [ATOM_q] = &html_quote_element_interface,
    [ATOM_rb] = &html_element_interface,
    [ATOM_rp] = &html_element_interface,
    [ATOM_rt] = &html_element_interface,
    [ATOM_rtc] = &html_element_interface,
    [ATOM_ruby] = &html_element_interface,
    [ATOM_s] = &html_element_interface,
    [ATOM_samp] = &html_element_interface,
    [ATOM_script] = &html_script_element_interface,
    [ATOM_search] = &html_element_interface,
    [ATOM_section] = &html_element_interface,
    [ATOM_select] = &html_select_element_interface,
    [ATOM_selectedcontent] = &html_selected_content_element_interface,
    [ATOM_slot] = &html_slot_element_interface,
    [ATOM_small] = &html_element_interface,
    [ATOM_source] = &html_source_element_interface,
    [ATOM_span] = &html_span_element_interface,
    [ATOM_strike] = &html_element_interface,
    [ATOM_strong] = &html_element_interface,
    [ATOM_style] = &html_style_element_interface,
    [ATOM_sub] = &html_element_interface,
    [ATOM_summary] = &html_element_interface,
    [ATOM_sup] = &html_element_interface,
    [ATOM_table] = &html_table_element_interface,
    [ATOM_tbody] = &html_table_section_element_interface,
    [ATOM_td] = &html_table_cell_element_interface,
    [ATOM_template] = &html_template_element_interface,
    [ATOM_textarea] = &html_textarea_element_interface,
    [ATOM_tfoot] = &html_table_section_element_interface,
    [ATOM_th] = &html_table_cell_element_interface,
    [ATOM_thead] = &html_table_section_element_interface,
    [ATOM_time] = &html_time_element_interface,
    [ATOM_title] = &html_title_element_interface,
    [ATOM_tr] = &html_table_row_element_interface,
    [ATOM_track] = &html_track_element_interface,
    [ATOM_tt] = &html_element_interface,
    [ATOM_u] = &html_element_interface,
    [ATOM_ul] = &html_ulist_element_interface,
    [ATOM_var] = &html_element_interface,
    [ATOM_video] = &html_video_element_interface,
    [ATOM_wbr] = &html_element_interface,
    [ATOM_xmp] = &html_pre_element_interface,
};

const struct js_interface *html_interface_for_element(const struct element *element)
{
    if (element->ns == ATOM_NS_SVG)
        return svg_interface_for_element(element);
    if (element->ns == ATOM_NS_MATHML)
        return &mathml_element_interface;
    if (element->name < G_N_ELEMENTS(by_tag) && by_tag[element->name])
        return by_tag[element->name];
    return is_valid_custom_element_name(atom_str(element->name)) ? &html_element_interface
                                                                 : &html_unknown_element_interface;
}
