/* tab/web/net/module.h: URLs, fetching, blobs, streams, encodings, cookies and storage, as script sees them. */
#pragma once

#include "tab/js/binding.h"

/* For windows and workers; what only a window has; and the part that needs no network, for a Node script. */
extern const struct js_module web_net_module, web_net_window_module, web_net_offline_module;
