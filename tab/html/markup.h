/* tab/html/markup.h: what the HTML and XML serialisers share. */
#pragma once

#include "tab/dom/document.h"

/* The walk goes into a template's content, and into the shadow roots that are asked for, before the host's children. */
struct markup_visitor {
    void (*enter)(void *data, const struct node *node);
    void (*leave)(void *data, const struct node *node);
    bool (*includes_shadow)(void *data, const struct shadow_root *root); /* may be NULL */
    bool skips_void_children;
};

void markup_walk(const struct node *node, const struct markup_visitor *visitor, void *data);
void markup_walk_children(const struct node *root, const struct markup_visitor *visitor, void *data);

enum markup_escape {
    ESCAPE_HTML_TEXT = 1 << 0,
    ESCAPE_HTML_ATTRIBUTE = 1 << 1,
    ESCAPE_XML_TEXT = 1 << 2,
    ESCAPE_XML_ATTRIBUTE = 1 << 3,
};

bool markup_is_void(const struct node *node);
void markup_escape(GString *out, struct str text, enum markup_escape context);
void markup_write_between(GString *out, const char *before, struct str text, const char *after);
void markup_write_name(GString *out, atom prefix, atom name);
void markup_write_attribute(GString *out, atom prefix, atom name, struct str value, enum markup_escape context);
void markup_write_instruction(GString *out, const struct character_data *instruction);
