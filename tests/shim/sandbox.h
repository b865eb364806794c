/* tests/shim/sandbox.h: tries one thing in a child process, inside a tab's sandbox or outside it. */
#pragma once

enum shim_deed {
    SHIM_READ_FILE,
    SHIM_LIST_FOLDER,
    SHIM_WRITE_FILE,
    SHIM_TRUNCATE_FILE,
    SHIM_CREATE_FILE,
    SHIM_CHANGE_MODE,
    SHIM_REMOVE_FILE,
    SHIM_RUN_PROGRAM,
    SHIM_FORK,
    SHIM_SIGNAL_OTHER,
    SHIM_TRACE_OTHER,
    SHIM_READ_OTHERS_MEMORY,
    SHIM_CONNECT_UNIX,
    SHIM_LISTEN_TCP,
    SHIM_CONNECT_TCP,
    SHIM_START_THREAD,
    SHIM_READ_RESOLVER_SETTINGS,
};

bool shim_sandbox_is_available(void);
bool shim_sandbox_lets_sanitizer_fork(void);

/* The file, the servers and the other process are all made for the attempt. Gives whether it succeeded. */
bool shim_sandbox_attempt(enum shim_deed deed, bool confined);
