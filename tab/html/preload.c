#include "tab/html/preload.h"

#include "tab/html/input_stream.h"
#include "tab/html/tokenizer.h"

struct html_preload_scanner {
    struct input_stream input;
    struct html_tokenizer tokenizer;
    html_preload_fn *found;
    void *data;
    char *base;
    unsigned template_depth;
    bool in_picture;
};

struct html_preload_scanner *html_preload_scanner_new(html_preload_fn *found, void *data)
{
    struct html_preload_scanner *scanner = g_new0(struct html_preload_scanner, 1);
    scanner->found = found;
    scanner->data = data;
    return scanner;
}

void html_preload_scanner_free(struct html_preload_scanner *scanner)
{
    if (!scanner)
        return;
    input_stream_fini(&scanner->input);
    html_tokenizer_fini(&scanner->tokenizer);
    g_free(scanner->base);
    g_free(scanner);
}

static bool has_attribute(const struct html_token *tag, atom name)
{
    return html_token_attribute(tag, name).data != NULL;
}

static void report(struct html_preload_scanner *scanner, const struct html_token *tag, enum html_preload_kind kind)
{
    struct html_preload preload = {
        .kind = kind,
        .url = str_trim(html_token_attribute(tag, tag->name == ATOM_link ? ATOM_href : ATOM_src)),
        .base = str_from(scanner->base),
        .crossorigin = html_token_attribute(tag, ATOM_crossorigin),
        .media = html_token_attribute(tag, ATOM_media),
        .as = html_token_attribute(tag, ATOM_as),
        .is_async = kind == HTML_PRELOAD_MODULE || has_attribute(tag, ATOM_async) || has_attribute(tag, ATOM_defer),
    };
    if (preload.url.length)
        scanner->found(scanner->data, &preload);
}

static void scan_script(struct html_preload_scanner *scanner, const struct html_token *tag)
{
    struct str type = str_trim(html_token_attribute(tag, ATOM_type));
    bool is_classic =
        !type.length || str_is_nocase(type, "text/javascript") || str_is_nocase(type, "application/javascript");
    if (str_is_nocase(type, "module"))
        report(scanner, tag, HTML_PRELOAD_MODULE);
    else if (is_classic && !has_attribute(tag, ATOM_nomodule))
        report(scanner, tag, HTML_PRELOAD_SCRIPT);
}

static void scan_link(struct html_preload_scanner *scanner, const struct html_token *tag)
{
    struct str rel = html_token_attribute(tag, ATOM_rel);
    if (str_has_token_nocase(rel, "stylesheet")) {
        if (!str_has_token_nocase(rel, "alternate") && !has_attribute(tag, ATOM_disabled))
            report(scanner, tag, HTML_PRELOAD_STYLE_SHEET);
    } else if (str_has_token_nocase(rel, "modulepreload")) {
        report(scanner, tag, HTML_PRELOAD_MODULE);
    } else if (str_has_token_nocase(rel, "preload")) {
        report(scanner, tag, HTML_PRELOAD_LINK);
    }
}

static void scan_start_tag(struct html_preload_scanner *scanner, const struct html_token *tag)
{
    /* Only in SVG does a self-closing <title/> or <style/> make sense, and there it is empty. */
    if (!tag->self_closing || tag->name == ATOM_script)
        scanner->tokenizer.content = html_content_of(tag->name, true);
    scanner->template_depth += tag->name == ATOM_template;
    if (scanner->template_depth)
        return;
    if (tag->name == ATOM_script)
        scan_script(scanner, tag);
    else if (tag->name == ATOM_link)
        scan_link(scanner, tag);
    else if (tag->name == ATOM_picture)
        scanner->in_picture = true;
    else if (tag->name == ATOM_base && !scanner->base)
        scanner->base = str_dup(html_token_attribute(tag, ATOM_href));
    else if (tag->name == ATOM_img && !scanner->in_picture && !has_attribute(tag, ATOM_srcset) &&
             !str_is_nocase(html_token_attribute(tag, ATOM_loading), "lazy"))
        report(scanner, tag, HTML_PRELOAD_IMAGE);
}

void html_preload_scanner_feed(struct html_preload_scanner *scanner, struct str text)
{
    input_stream_append(&scanner->input, text);
    struct str input = input_stream_readable(&scanner->input);
    struct html_token token;
    while (html_tokenizer_next(&scanner->tokenizer, &input, false, &token)) {
        if (token.type == TOKEN_START_TAG)
            scan_start_tag(scanner, &token);
        else if (token.type == TOKEN_END_TAG && token.name == ATOM_template && scanner->template_depth)
            scanner->template_depth--;
        else if (token.type == TOKEN_END_TAG && token.name == ATOM_picture)
            scanner->in_picture = false;
    }
    scanner->input.position = scanner->input.length - input.length;
}
