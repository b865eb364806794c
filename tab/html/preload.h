/* tab/html/preload.h: finds what a document will fetch, ahead of a parser that waits for a script. One thread. */
#pragma once

#include "base/str.h"

struct html_preload_scanner;

enum html_preload_kind {
    HTML_PRELOAD_SCRIPT,
    HTML_PRELOAD_MODULE, /* <script type=module> and <link rel=modulepreload> */
    HTML_PRELOAD_STYLE_SHEET,
    HTML_PRELOAD_IMAGE, /* only where the source needs no choice: no srcset, no <picture>, not lazy */
    HTML_PRELOAD_LINK,  /* <link rel=preload>: see `as` */
};

/* An attribute that is absent is STR_NULL. All is borrowed for the call. */
struct html_preload {
    enum html_preload_kind kind;
    struct str url;  /* as written */
    struct str base; /* the first <base href> so far, as written */
    struct str crossorigin, media, as;
    bool is_async; /* a script that will not block the parser */
};

typedef void html_preload_fn(void *data, const struct html_preload *preload);

struct html_preload_scanner *html_preload_scanner_new(html_preload_fn *found, void *data);
void html_preload_scanner_free(struct html_preload_scanner *scanner); /* accepts NULL */

/* Takes the same chunks as the parser, or starts at html_parser_unread_input() when the parser first blocks. */
void html_preload_scanner_feed(struct html_preload_scanner *scanner, struct str text);
