#pragma once

#include <stddef.h>

unsigned shim_atom_intern(const char *text, bool lower);
const char *shim_atom_text(unsigned name);

/* Allocates and frees `block_bytes` at a time, holding `held` blocks at once; counts the reports of the limit. */
int shim_heap_churn(size_t limit_bytes, size_t block_bytes, int held, int rounds);
