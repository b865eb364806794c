/* base/atom.h: interned names, compared as integers. Any thread.
 *
 * An atom lives as long as the process, so intern vocabulary (tags, attribute names, event types) and never
 * values that a page can mint without end, such as ids and class names. */
#pragma once

#include "base/str.h"

typedef uint32_t atom;

enum {
    ATOM_NULL,
#define KNOWN_ATOM(identifier, text) ATOM_##identifier,
#include "base/atoms.def"
#undef KNOWN_ATOM
    ATOM_KNOWN_COUNT
};

atom atom_intern(struct str text); /* STR_NULL gives ATOM_NULL */
atom atom_intern_lower(struct str text);
atom atom_find(struct str text); /* ATOM_NULL if nothing has interned it */

/* The text ends in a NUL. ATOM_NULL gives STR_NULL. */
struct str atom_str(atom name);

static inline atom atom_from(const char *text)
{
    return atom_intern(str_from(text));
}

static inline const char *atom_text(atom name)
{
    return atom_str(name).data;
}
