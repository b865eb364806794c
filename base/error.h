/* base/error.h: the domain of errors that a person will read. Each code is also the exit status that it causes. */
#pragma once

#include <glib.h>

#define TABLOOP_ERROR g_quark_from_static_string("tabloop")

enum tabloop_error {
    TABLOOP_ERROR_FAILED = 1,
    TABLOOP_ERROR_USAGE = 2,
    TABLOOP_ERROR_LOAD = 3,
    TABLOOP_ERROR_CRASH = 4, /* or a limit */
    TABLOOP_ERROR_TIMEOUT = 124,
};
