/* tab/html/xml_parser.h: XML with namespaces, for DOMParser, responseXML and SVG images. Nothing external is loaded. */
#pragma once

#include "base/str.h"

struct document;
struct element;
struct node;

/* Parses UTF-8 `text` into an empty document. On an error, which names the line and column, the document keeps what
 * came before it. */
bool xml_parse_document(struct document *document, struct str text, GError **error);

/* Adds the <parsererror> element by which DOMParser reports `error`. */
void xml_report_error(struct document *document, const GError *error);

/* Returns a new reference to a DocumentFragment, parsed with the namespaces in scope at `context`, or NULL. */
struct node *xml_parse_fragment(struct element *context, struct str text, GError **error);
