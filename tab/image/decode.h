/* tab/image/decode.h: the bitmap formats. Private to tab/image. */
#pragma once

#include "base/str.h"

struct bitmap_header {
    uint32_t width, height; /* as stored */
    int orientation;        /* EXIF's: 1 is upright, and from 5 on the sides are swapped */
};

/* Premultiplied ARGB32 rows without padding, transparent at first. */
struct bitmap {
    uint32_t *pixels;
    uint32_t width, height;
};

/* Each decoder paints as much as it can read of a damaged file. */
bool png_file_header(struct str file, struct bitmap_header *header);
void png_file_decode(struct str file, struct bitmap bitmap);
bool jpeg_file_header(struct str file, struct bitmap_header *header);
void jpeg_file_decode(struct str file, struct bitmap bitmap);
bool gif_file_header(struct str file, struct bitmap_header *header);
void gif_file_decode(struct str file, struct bitmap bitmap);
bool webp_file_header(struct str file, struct bitmap_header *header);
void webp_file_decode(struct str file, struct bitmap bitmap);
