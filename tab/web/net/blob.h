/* tab/web/net/blob.h: Blob, File and FileList (https://w3c.github.io/FileAPI/). */
#pragma once

#include "tab/js/binding.h"

struct blob {
    struct js_object object;
    GBytes *bytes;
    char *type;
    char *name; /* NULL unless it is a File */
    double last_modified_ms;
};

struct file_list {
    struct js_object object;
    GPtrArray *files; /* a reference to each; may be NULL */
};

extern const struct js_interface blob_interface, file_interface, file_list_interface;

/* These borrow their arguments, and give one reference. */
struct blob *blob_new(JSContext *ctx, GBytes *bytes, const char *type);
struct blob *file_new(JSContext *ctx, GBytes *bytes, const char *type, const char *name);
struct file_list *file_list_new(JSContext *ctx);
void file_list_append(struct file_list *list, struct blob *file);
