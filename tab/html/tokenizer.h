/* tab/html/tokenizer.h: cuts HTML into tokens. One thread.
 *
 * It gives the standard's tokens, but is not the standard's machine of one character at a time: it reads a whole token
 * from contiguous input, or nothing, and hands out slices of that input wherever no decoding is needed. */
#pragma once

#include "base/arena.h"
#include "base/atom.h"

enum html_token_type { TOKEN_TEXT, TOKEN_START_TAG, TOKEN_END_TAG, TOKEN_COMMENT, TOKEN_DOCTYPE, TOKEN_EOF };

struct html_attribute {
    atom name;
    struct str value;
};

/* Borrows from the input and the tokenizer, until the next token. */
struct html_token {
    enum html_token_type type;
    atom name;
    struct str text; /* of text (never empty), a comment, or a doctype's name */
    const struct html_attribute *attributes;
    size_t attribute_count;
    bool self_closing;
    bool force_quirks;
    struct str public_id, system_id;
};

/* In the three raw modes, all text up to the end tag is one token. */
enum html_content { CONTENT_DATA, CONTENT_RCDATA, CONTENT_RAWTEXT, CONTENT_SCRIPT, CONTENT_PLAINTEXT };

enum { RECENT_NAME_BITS = 6 };

/* A zeroed tokenizer is a new one. */
struct html_tokenizer {
    enum html_content content; /* set after a start tag by whoever takes the tokens */
    bool allows_cdata;
    atom last_start_tag;

    /* What is known of a token that the input did not complete, so that trying again costs only the new input. */
    size_t scanned;
    char awaited;
    enum { SCRIPT_PLAIN, SCRIPT_ESCAPED, SCRIPT_DOUBLE_ESCAPED } script_state;

    /* A document uses few names, over and over. Short ones are kept here as written, packed into a word. */
    struct recent_name {
        uint64_t bytes;
        uint32_t length;
        atom name;
    } recent_names[1 << RECENT_NAME_BITS];

    struct html_attribute *attributes;
    size_t attribute_capacity;
    GHashTable *attribute_names; /* only for a tag with many */
    GString *scratch;
    struct arena decoded;
};

void html_tokenizer_fini(struct html_tokenizer *tokenizer);

/* Takes a token off the front of `input`, whose line ends must be LF. False if it needs more input: call again with
 * what is left of this and more. With `is_last`, it never fails and ends with TOKEN_EOF. */
bool html_tokenizer_next(struct html_tokenizer *tokenizer, struct str *input, bool is_last, struct html_token *token);

struct str html_token_attribute(const struct html_token *token, atom name); /* STR_NULL if absent */

/* How the text after this HTML start tag is read. */
enum html_content html_content_of(atom name, bool scripting);

/* Appends `text` with each NUL replaced by `replacement`. */
void html_replace_nuls(GString *out, struct str text, struct str replacement);

#define REPLACEMENT_CHARACTER STR("\xEF\xBF\xBD")
