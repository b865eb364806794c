/* tab/web/net/form_data.h: FormData, and the encodings in which a form is submitted. */
#pragma once

#include "tab/web/net/blob.h"

struct encoding;

struct form_data {
    struct js_object object;
    GArray *entries; /* of struct form_data_entry */
};

struct form_data_entry {
    GString *name;
    GString *value;    /* NULL for a file */
    struct blob *file; /* a reference */
};

extern const struct js_interface form_data_interface;

struct form_data *form_data_new(JSContext *ctx); /* with one reference */
void form_data_append(struct form_data *data, struct str name, struct str value);
void form_data_append_file(struct form_data *data, struct str name, struct blob *file);

enum form_data_format { FORM_DATA_URLENCODED, FORM_DATA_MULTIPART, FORM_DATA_TEXT };

/* `encoding` may be NULL, for UTF-8. `*content_type` is for g_free(). */
GBytes *form_data_encode(const struct form_data *data, enum form_data_format format, const struct encoding *encoding,
                         char **content_type);
struct form_data *form_data_decode(JSContext *ctx, struct str body, const char *content_type); /* NULL if malformed */

/* For new FormData(form, submitter): checks both, adds the form's entries and fires "formdata". False if it threw.
 * tab/web/html defines it. */
bool html_fill_form_data(JSContext *ctx, struct form_data *data, JSValueConst form, JSValueConst submitter);
