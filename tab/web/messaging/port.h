/* tab/web/messaging/port.h: the two ends of a message channel, which may be on different threads. */
#pragma once

#include "tab/web/messaging/clone.h"
#include "tab/web/messaging/message.h"

/* One end while no object has it, as inside a message. Any thread. */
struct port_end;

void port_ends_new(struct port_end *ends[2]);
void port_end_close(struct port_end *end); /* accepts NULL */

/* An end in the hands of a MessagePort, a Worker or a worker's global, which gets its `message` events.
 * Once started, it keeps that object alive for as long as a message can come. Its scope's thread only. */
struct port {
    struct js_target *target;
    struct port_link *link; /* NULL once it is closed or transferred */
    bool is_rooted;
    GList in_scope;
};

/* The scope's state for messaging_module: it closes them all as it ends. */
struct open_ports {
    GQueue ports;
};

void port_attach(struct port *port, struct js_target *target, struct port_end *end);
struct port_end *port_detach(struct port *port); /* NULL if it has none */
void port_close(struct port *port);
void port_start(struct port *port);
uint32_t port_stream(const struct port *port); /* for tasks that must keep their order with its messages; or 0 */

/* postMessage(), whose arguments are "v|D". */
JSValue port_post(struct js_call *call, struct port *port);

/* Of a message event with the clone's value and ports, or a messageerror event. NULL if the scope is closed. */
struct js_event *message_event_new(struct js_scope *scope, struct clone *clone);
/* The list in postMessage()'s last argument, which is that list or a dictionary. */
JSValue message_transfer_list(JSContext *ctx, JSValueConst options);

JSValue message_port_new(JSContext *ctx, struct port_end *end);
struct port *message_port_of(JSContext *ctx, JSValueConst value); /* or NULL */
