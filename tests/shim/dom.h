#pragma once

#include <stddef.h>

/* Makes `steps` random changes to two documents. Gives the first invariant that broke, or NULL. */
const char *shim_dom_churn(unsigned seed, int steps);

/* Builds a chain of `depth` elements, then clones, compares, cuts and frees it. Gives the depth of the cut. */
size_t shim_dom_deep_round_trip(size_t depth);

/* Splits `text` at a UTF-16 offset and joins it again. */
bool shim_dom_split_rejoins(const char *text, unsigned offset);

bool shim_xpath_parses(const char *text);
