/* Page.crash, which `compare` uses to show what a real fault takes with it. */
#include "tab/devtools/devtools.h"

#include <signal.h>
#include <sys/mman.h>

static void crash(struct devtools_call *call)
{
    volatile char *forbidden = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    /* A sanitizer would take it for a bug. */
    signal(SIGSEGV, SIG_DFL);
    *forbidden = 0;
}

static const struct devtools_method methods[] = { { "crash", crash }, { 0 } };

const struct devtools_domain devtools_crash_domain = { "Page", methods };
