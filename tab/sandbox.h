/* tab/sandbox.h: what a tab's process may do: Landlock for files, and seccomp for system calls. */
#pragma once

struct sandbox;

/* Whether this kernel has both. */
bool sandbox_is_available(void);

/* Compiles the filter once, in the launcher. NULL on failure. It lasts as long as the process. */
struct sandbox *sandbox_new(void);

/* Confines the calling process, which must have one thread, for good. False on failure, or for NULL. */
bool sandbox_enter(struct sandbox *sandbox);
