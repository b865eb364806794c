/* browser/daemon/tab_commands.h: the options that `tab open` passes on to the daemon. */
#pragma once

#include "browser/options.h"

/* With any of these, a tab gets a context of its own. */
#define OPTS_CONTEXT (OPT(header) | OPT(storage_state) | OPT(ca_file) | OPT(network))
#define OPTS_WITH_FILES (OPT(storage_state) | OPT(ca_file))
#define OPTS_TAB_OPEN (OPTS_CONTEXT | OPT(viewport) | OPT(device) | OPT(virtual_time) | OPT(legacy_apis))
