/* tab/devtools/nodes.h: nodes as a client refers to them. Tab process, js thread. */
#pragma once

#include "tab/devtools/devtools.h"

struct element;
struct node;

/* Both its `nodeId` and its `backendNodeId`. It lasts for as long as the node is in a document that is shown. */
uint32_t devtools_node_id(struct devtools_session *session, struct node *node);

/* The node that the call names by `nodeId`, `backendNodeId` or `objectId`. Otherwise fails the call and gives NULL. */
struct node *devtools_find_node(struct devtools_call *call);

/* Writes the protocol's Node, with `depth` levels of children; a negative depth is all of them. */
void devtools_put_node(GString *out, const char *key, struct devtools_session *session, struct node *node,
                       int64_t depth, bool pierces);
void devtools_put_attributes(GString *out, const struct element *element);
