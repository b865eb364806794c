#include "tab/html/parser.h"

#include "tab/html/input_stream.h"
#include "tab/html/tree/builder.h"
#include "tab/trace/trace.h"

struct html_parser {
    struct input_stream input;
    struct html_tokenizer tokenizer;
    struct tree_builder builder;
    struct text_position script_position;
    size_t token_count;
    bool is_done;

    /* Building can run script, such as a custom element's callbacks, while a token still points into the input. What
     * that script does to the parser waits for the end of the token. */
    bool is_building;
    bool is_freed, is_interrupted;
    GString *deferred_writes;
};

struct html_parser *html_parser_new(struct document *document, const struct html_parser_options *options)
{
    struct html_parser *parser = g_new0(struct html_parser, 1);
    tree_builder_init(&parser->builder, document, &parser->tokenizer, options);
    return parser;
}

void html_parser_free(struct html_parser *parser)
{
    if (!parser)
        return;
    parser->is_freed = true;
    if (parser->is_building)
        return;
    tree_builder_fini(&parser->builder);
    html_tokenizer_fini(&parser->tokenizer);
    input_stream_fini(&parser->input);
    if (parser->deferred_writes)
        g_string_free(parser->deferred_writes, true);
    g_free(parser);
}

void html_parser_append(struct html_parser *parser, struct str text)
{
    g_assert(!parser->is_building);
    if (!parser->is_done)
        input_stream_append(&parser->input, text);
}

void html_parser_end_input(struct html_parser *parser)
{
    parser->input.has_ended = true;
}

void html_parser_abort(struct html_parser *parser)
{
    parser->is_done = true;
    if (!parser->is_building)
        open_elements_pop_to(&parser->builder.open, 0);
}

/* False if the input holds no whole token. */
static bool process_token(struct html_parser *parser)
{
    struct input_stream *stream = &parser->input;
    struct str input = input_stream_readable(stream);
    size_t available = input.length;
    bool is_last = stream->has_ended && !input_stream_has_insertion_point(stream);
    struct html_token token;
    bool has_token = html_tokenizer_next(&parser->tokenizer, &input, is_last, &token);
    stream->position += available - input.length;
    if (!has_token)
        return false;
    if (is_start_tag(&token, ATOM_script))
        parser->script_position = input_stream_source_position(stream);
    parser->token_count++;
    parser->is_done = token.type == TOKEN_EOF;
    if (token.type != TOKEN_END_TAG)
        trace_count(WORK_NODE_PARSED, 1);

    parser->is_building = true;
    tree_builder_process(&parser->builder, &token);
    parser->is_building = false;
    if (parser->deferred_writes) {
        g_autoptr(GString) written = g_steal_pointer(&parser->deferred_writes);
        input_stream_write(stream, str_from_gstring(written));
    }
    return true;
}

enum html_parser_stop html_parser_run(struct html_parser *parser, size_t budget)
{
    if (parser->is_building)
        return HTML_PARSER_NEEDS_INPUT;
    node_unref((struct node *)g_steal_pointer(&parser->builder.finished_script));
    for (parser->is_interrupted = false; !parser->is_done; budget--) {
        if (parser->builder.finished_script)
            return HTML_PARSER_SCRIPT;
        if (parser->is_interrupted)
            return HTML_PARSER_INTERRUPTED;
        if (!budget)
            return HTML_PARSER_BUDGET;
        if (!process_token(parser))
            return HTML_PARSER_NEEDS_INPUT;
        if (parser->is_freed) {
            html_parser_free(parser);
            break;
        }
    }
    return HTML_PARSER_DONE;
}

void html_parser_interrupt(struct html_parser *parser)
{
    parser->is_interrupted = true;
}

struct html_parser_script html_parser_script(const struct html_parser *parser)
{
    struct text_position position = parser->script_position;
    return (struct html_parser_script){ parser->builder.finished_script, position.line + 1, position.column + 1 };
}

size_t html_parser_token_count(const struct html_parser *parser)
{
    return parser->token_count;
}

struct str html_parser_unread_input(const struct html_parser *parser)
{
    const struct input_stream *stream = &parser->input;
    return str_slice((struct str){ stream->data, stream->length }, stream->position, stream->length);
}

void html_parser_push_insertion_point(struct html_parser *parser)
{
    input_stream_push_insertion_point(&parser->input);
}

void html_parser_pop_insertion_point(struct html_parser *parser)
{
    input_stream_pop_insertion_point(&parser->input);
}

bool html_parser_has_insertion_point(const struct html_parser *parser)
{
    return input_stream_has_insertion_point(&parser->input);
}

void html_parser_write(struct html_parser *parser, struct str text)
{
    if (!parser->is_building) {
        input_stream_write(&parser->input, text);
        return;
    }
    if (!parser->deferred_writes)
        parser->deferred_writes = g_string_new(NULL);
    str_append(parser->deferred_writes, text);
}

static void parse_all(struct html_parser *parser, struct str text)
{
    parser->builder.scripts_are_inert = true;
    html_parser_append(parser, text);
    html_parser_end_input(parser);
    html_parser_run(parser, HTML_PARSER_NO_BUDGET);
    html_parser_free(parser);
}

void html_parse_document(struct document *document, struct str text, const struct html_parser_options *options)
{
    parse_all(html_parser_new(document, options), text);
}

struct node *html_parse_fragment(struct element *context, struct document *owner, struct str text,
                                 const struct html_parser_options *options)
{
    struct node *fragment = &fragment_new(owner)->node;
    struct html_parser *parser = html_parser_new(owner, options);
    tree_builder_start_fragment(&parser->builder, context, fragment);
    parse_all(parser, text);
    return fragment;
}
