/* The HTML parser, as text in and text out. Each result is for g_free(). */
#pragma once

#include <stddef.h>

/* Parses a document that arrives `chunk_size` bytes at a time, and serialises it. A script whose text starts with
 * "write:" writes the rest, with each `|` ending one call and each `[` standing for `<`. */
char *shim_html_parse(const char *markup, size_t length, size_t chunk_size);

char *shim_html_script_positions(const char *markup);            /* "line:column " for each */
char *shim_html_preloads(const char *markup, size_t chunk_size); /* "url " for each */
char *shim_html_sniff(const char *bytes);                        /* an encoding's name, or "" */
size_t shim_html_depth(const char *markup);
void shim_html_free(char *text);
