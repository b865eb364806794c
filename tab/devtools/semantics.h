/* tab/devtools/semantics.h: what a node means to assistive technology. Call these once style is up to date. */
#pragma once

#include "tab/dom/document.h"

/* An ARIA role, or Chromium's name where ARIA has none. It may borrow from the `role` attribute. */
struct str accessible_role(const struct node *node);
char *accessible_name(struct node *node);                                         /* g_free() it */
struct str accessible_aria(const struct element *element, const char *attribute); /* also through ElementInternals */
bool accessible_is_hidden(const struct node *node);                               /* with all that it holds */
bool accessible_is_invisible(const struct node *node); /* though a descendant may be visible */
