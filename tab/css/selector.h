/* tab/css/selector.h: selectors for querySelector(), matches() and closest(). Use them under the page lock. */
#pragma once

#include "base/str.h"

struct node;
struct element;

/* A parsed selector list. It belongs to no document, so it may be cached by its text. */
struct css_query;

struct css_query *css_query_new(struct str text); /* NULL if the text is no valid selector list */
void css_query_free(struct css_query *query);     /* accepts NULL */

/* `scope` is what :scope means: an element, a document, a fragment, or NULL for the root element. */
bool css_query_matches(const struct css_query *query, struct element *element, struct node *scope);

/* The first matching descendant of `root` in tree order, or NULL. */
struct element *css_query_first(const struct css_query *query, struct node *root);

/* Appends each matching descendant of `root`, in tree order and without a reference. */
void css_query_all(const struct css_query *query, struct node *root, GPtrArray *elements);

/* The nearest inclusive ancestor that matches, or NULL. */
struct element *css_query_closest(const struct css_query *query, struct element *element);
