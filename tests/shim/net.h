#pragma once

#include <stddef.h>
#include <stdint.h>

/* Strings are freed with free(), and NULL means that the input was refused. */
char *shim_url_parse(const char *input, size_t length, const char *base, const char *encoding_label);
char *shim_url_set(const char *url, int part, const char *value, size_t length);
int shim_url_part_count(void);

/* Feeds the bytes `piece_bytes` at a time. */
char *shim_decode(const char *label, const char *bytes, size_t length, size_t piece_bytes, size_t *text_length);
bool shim_is_valid_utf8(const char *text, size_t length);
bool shim_every_encoding_decodes(void);

char *shim_mime_parameter(const char *type, const char *name);
int64_t shim_http_date(const char *text);
bool shim_allows_port(const char *url);

/* Sets each line of `lines` from `setter`, and gives the Cookie header for `reader`, or "". */
char *shim_cookies(const char *setter, const char *lines, const char *reader);

/* Runs the jobs, and gives how many ran and on how many threads. */
int shim_pool_run(unsigned max_threads, int jobs, int *thread_count);
