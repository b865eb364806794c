/* browser/launcher_process.h: the launcher itself, and the packets that it trades with the browser process. */
#pragma once

#include <stdint.h>

enum launch_verb {
    LAUNCH_TAB,  /* with the tab's socket */
    LAUNCH_HOST, /* with a socket on which the new process takes LAUNCH_TAB itself, and starts threads */
    LAUNCH_KILL,

    LAUNCH_STARTED, /* `value` is the process id */
    LAUNCH_ENDED,   /* `value` is a wait status */
    LAUNCH_FAILED,  /* `value` is an errno */
};

struct launch_packet {
    uint32_t verb, id;
    int32_t value; /* of LAUNCH_TAB, the memory limit in MiB */
    uint32_t sandboxed;
};

/* `fd` is -1 if there is none. `flags` are those of sendmsg(). */
bool launch_packet_send(int socket, const struct launch_packet *packet, int fd, int flags);
/* Blocks. False once the peer has gone. `fd` may be NULL, which refuses descriptors. */
bool launch_packet_receive(int socket, struct launch_packet *packet, int *fd);

/* Call in the child of a fork from `parent`. */
[[noreturn]] void launcher_process_main(int socket, int parent, bool warm);
