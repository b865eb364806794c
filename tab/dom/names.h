/* tab/dom/names.h: which names script may give to elements and attributes. */
#pragma once

#include "base/atom.h"
#include "tab/dom/exception.h"

struct dom_name {
    atom ns, prefix, name;
};

bool is_valid_element_name(struct str name);
bool is_valid_attribute_name(struct str name);
bool is_valid_doctype_name(struct str name);
bool is_valid_custom_element_name(struct str name);
bool is_xml_name(struct str name);

/* Splits a qualified name and checks it against its namespace, where empty means none. */
enum dom_exception dom_name_extract(struct str ns, struct str qualified_name, bool for_element, struct dom_name *out);

struct node;

/* ATOM_NULL stands for no namespace, and for the default prefix. */
atom node_lookup_namespace(const struct node *node, atom prefix);
atom node_lookup_prefix(const struct node *node, atom ns);
