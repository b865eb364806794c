/* tab/web/script/preloading.h: fetches what a blocked parser is going to ask for. JS thread. */
#pragma once

#include "tab/html/preload.h"

struct window;

struct html_preload_scanner *preloading_start(struct window *window);
