/* tab/text/match.h: which face of a family suits a request best. */
#pragma once

#include "tab/text/font.h"

/* What a face can show. The two ends are equal unless it is variable. */
struct face_range {
    uint16_t min_weight, max_weight;
    uint16_t min_stretch, max_stretch;
    bool italic;
};

/* Lower is better. */
uint64_t face_range_distance(struct face_range range, const struct font_description *wanted);
