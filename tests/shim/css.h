#pragma once

#include <stddef.h>

/* A parsed document with a style engine, on an 800x600 screen. Returned text lasts until the next call. */
struct shim_styled;

struct shim_styled *shim_styled_new(const char *css, const char *html);
void shim_styled_free(struct shim_styled *page);

/* These find an element by a selector. Each brings styles up to date first. */
const char *shim_styled_value(struct shim_styled *page, const char *selector, const char *property);
size_t shim_styled_distinct_styles(struct shim_styled *page, const char *selector);
/* Gives how many elements the change restyled. */
size_t shim_styled_set_attribute(struct shim_styled *page, const char *selector, const char *name, const char *value);
size_t shim_styled_append(struct shim_styled *page, const char *selector, const char *tag);

/* The ids of the matches, separated by spaces, or "invalid". */
const char *shim_styled_query(struct shim_styled *page, const char *selector);
const char *shim_styled_sheet_text(struct shim_styled *page);

/* Makes random rules and a random tree with shadow roots, and changes both. Gives the first step after which a style
 * differs from one computed from scratch, or 0. */
int shim_css_random_edits(unsigned seed, int steps);
