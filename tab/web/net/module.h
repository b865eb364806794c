/* tab/web/net/module.h: URLs, fetching, blobs, streams, encodings, cookies and storage, as script sees them. */
#pragma once

#include "tab/js/binding.h"

/* What needs no network, for any scope; more for windows and workers; and what only a window has. */
extern const struct js_module web_net_offline_module, web_net_module, web_net_window_module;
