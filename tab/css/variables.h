/* tab/css/variables.h: custom properties and var(). */
#pragma once

#include "tab/css/block.h"

/* What one element changes of the set that it inherits. Immutable and counted; NULL is the empty set. */
struct css_variables;

struct css_variables *css_variables_ref(struct css_variables *variables);
void css_variables_unref(struct css_variables *variables);
bool css_variables_equal(const struct css_variables *a, const struct css_variables *b); /* may miss an equality */

/* From @property or CSS.registerProperty(). It is pooled. */
struct css_registration {
    atom name;
    bool inherits;
    const char *syntax, *initial; /* `initial` may be NULL */
};

/* NULL if the parts don't make a valid one. `initial` may be STR_NULL. */
struct css_registration *css_registration_new(struct str name, struct str syntax, bool inherits, struct str initial);
struct css_registration *css_registration_parse(struct str name, struct str descriptors);

/* Gives `style` its custom properties. `declarations` go from weakest to strongest. */
void css_variables_compute(struct css_engine *engine, struct css_style *style, const struct css_style *parent,
                           const struct css_declaration *const *declarations, size_t count);

const char *css_variable_value(struct css_engine *engine, const struct css_style *style, atom name); /* or NULL */

/* Appends `text` with each var() and env() replaced. False if that makes it invalid. */
bool css_substitute(struct css_engine *engine, const struct css_style *style, struct str text, GString *out);
