/* tab/image/decode.h: the bitmap formats. Private to tab/image. */
#pragma once

#include "tab/image/image.h"

struct bitmap_header {
    uint32_t width, height; /* as stored */
    int orientation;        /* EXIF's: 1 is upright, and from 5 on the sides are swapped */
};

/* Each decoder paints as much as it can read of a damaged file, on a transparent bitmap of its size.
 * For a JPEG, that size may be halved up to this many times, rounding up. */
enum { JPEG_MAX_HALVINGS = 3 };

bool png_file_header(struct str file, struct bitmap_header *header);
void png_file_decode(struct str file, struct bitmap bitmap);
bool jpeg_file_header(struct str file, struct bitmap_header *header);
void jpeg_file_decode(struct str file, struct bitmap bitmap);
bool gif_file_header(struct str file, struct bitmap_header *header);
void gif_file_decode(struct str file, struct bitmap bitmap);
bool webp_file_header(struct str file, struct bitmap_header *header);
void webp_file_decode(struct str file, struct bitmap bitmap);
