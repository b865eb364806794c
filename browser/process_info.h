/* browser/process_info.h: what the kernel says of a process. */
#pragma once

#include <glib.h>
#include <stdint.h>

struct thread_info {
    int id;
    char name[16];
    double cpu_ms;
};

/* Its proportional set size: a page that is shared by n processes counts 1/n. 0 if it has gone. */
int64_t process_memory_kib(int pid);
/* The same without mapped files, whose share moves as unrelated processes start and end. */
int64_t process_anonymous_memory_kib(int pid);
/* An array of thread_info, in the order in which they started. */
GArray *process_threads(int pid);
