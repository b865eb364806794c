/* browser/explain/hints.h: tells a script that tripped over another loop's API which option it needs. */
#pragma once

#include "browser/target.h"

/* `text` is what the tab wrote to stderr. Gives static text, or NULL. */
const char *hint_for_error(const struct options *options, const struct target *target, struct str text);
