#pragma once

#include <stddef.h>
#include <stdint.h>

struct shim_fonts;

/* It measures with one font at a time. */
struct shim_fonts *shim_fonts_new(const char *families, float size, int weight);
void shim_fonts_free(struct shim_fonts *fonts);
float shim_line_height(struct shim_fonts *fonts);
float shim_text_width(struct shim_fonts *fonts, const char *text, size_t length, float letter_spacing);
size_t shim_text_fit(struct shim_fonts *fonts, const char *text, float max_width, float *width);
int shim_glyph_count(struct shim_fonts *fonts, const char *text);
float shim_first_glyph_x(struct shim_fonts *fonts, const char *text, bool rtl);

/* `format` is 0 for PNG, 1 for JPEG and 3 for WebP. Free the results with free(). */
char *shim_image_encode(int format, const uint32_t *pixels, int width, int height, bool has_alpha, size_t *length);
/* NULL, with a message, if the file is refused. */
uint32_t *shim_image_decode(const char *file, size_t length, int halvings, int *width, int *height, char **message);
bool shim_svg_size(const char *file, float size[3]);

void shim_path_bounds(const char *data, double bounds[4]);
