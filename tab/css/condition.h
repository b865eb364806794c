/* tab/css/condition.h: the conditions of @supports and @container. media.h has those of @media. */
#pragma once

#include "tab/css/value.h"

/* A condition, or a bare declaration. */
bool css_supports(struct str condition);

/* An @container's prelude, for `context->element`. */
bool css_container_matches(const struct css_context *context, struct str prelude);
