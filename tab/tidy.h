/* tab/tidy.h: gives a resting page's garbage and caches back to the system. Tab process, js thread. */
#pragma once

struct page;
struct tidier;

struct tidier *tidier_new(struct page *page);
void tidier_free(struct tidier *tidier); /* accepts NULL */
