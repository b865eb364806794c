/* tab/html/parser.h: the HTML standard's parser, streaming and resumable. It builds the DOM and runs no script: it
 * stops at each one and lets its driver do that. Use it on the thread that holds the document.
 *
 * A driver loops:
 *
 *     html_parser_append(parser, chunk);            // as text arrives; html_parser_end_input() after the last
 *     switch (html_parser_run(parser, budget)) {
 *     case HTML_PARSER_SCRIPT:
 *         html_parser_push_insertion_point(parser); // now, or when a blocking script has loaded
 *         ...run html_parser_script(parser).element...
 *         html_parser_pop_insertion_point(parser);
 *     }
 *
 * and document.write() is html_parser_write() followed, unless a script blocks the parser, by the same loop, which
 * then ends with HTML_PARSER_NEEDS_INPUT at the insertion point. */
#pragma once

#include "base/atom.h"

struct document;
struct element;
struct node;
struct html_parser;

enum html_parser_stop {
    HTML_PARSER_NEEDS_INPUT, /* all input up to the insertion point, or all that has arrived, is used */
    HTML_PARSER_SCRIPT,      /* a script element is complete: see html_parser_script() */
    HTML_PARSER_BUDGET,
    HTML_PARSER_INTERRUPTED, /* by html_parser_interrupt() */
    HTML_PARSER_DONE,        /* the end of the file is processed, or the parser was aborted */
};

#define HTML_PARSER_NO_BUDGET SIZE_MAX

struct html_parser_options {
    bool scripting;                /* <noscript> holds text, and html_parser_run() stops at scripts */
    bool declarative_shadow_roots; /* <template shadowrootmode> attaches one */
    bool is_srcdoc;                /* never in quirks mode */
};

struct html_parser_script {
    struct element *element; /* borrowed until the next html_parser_run() */
    unsigned line, column;   /* of its first character of text, from 1; written text takes its writer's position */
};

/* Holds a reference to `document`, which should be empty. `options` is copied. */
struct html_parser *html_parser_new(struct document *document, const struct html_parser_options *options);
/* Accepts NULL. Safe in script that an insertion runs: the html_parser_run() under way then returns HTML_PARSER_DONE.
 */
void html_parser_free(struct html_parser *parser);

/* Adds decoded text at the end of the input. A chunk must not end inside a UTF-8 sequence. */
void html_parser_append(struct html_parser *parser, struct str text);
void html_parser_end_input(struct html_parser *parser);

/* Processes at most `budget` tokens. */
enum html_parser_stop html_parser_run(struct html_parser *parser, size_t budget);
void html_parser_interrupt(struct html_parser *parser); /* ends a run that is under way, after its present token */
struct html_parser_script html_parser_script(const struct html_parser *parser);
size_t html_parser_token_count(const struct html_parser *parser); /* so far: a measure of work */

/* What has arrived and is not yet parsed. Borrowed until the next call on the parser. */
struct str html_parser_unread_input(const struct html_parser *parser);

/* Insertion points nest. A new one is just before the next input character. For document.open(), push one on a new
 * parser; for document.close(), pop it and end the input. */
void html_parser_push_insertion_point(struct html_parser *parser);
void html_parser_pop_insertion_point(struct html_parser *parser);
bool html_parser_has_insertion_point(const struct html_parser *parser);
void html_parser_write(struct html_parser *parser, struct str text); /* needs an insertion point; parses nothing */

/* Discards the rest of the input. */
void html_parser_abort(struct html_parser *parser);

/* Parses all of `text` into an empty document, without stopping at scripts, which are inert. */
void html_parse_document(struct document *document, struct str text, const struct html_parser_options *options);

/* The fragment parsing algorithm. Returns a new reference to a DocumentFragment whose nodes belong to `owner`; its
 * scripts are inert and it holds no upgraded custom elements. */
struct node *html_parse_fragment(struct element *context, struct document *owner, struct str text,
                                 const struct html_parser_options *options);
