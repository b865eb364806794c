/* base/limits.h: the sizes past which tabloop refuses. docs/limits.md lists them for users. */
#pragma once

#define MIB ((size_t)1 << 20)

enum {
    LIMIT_TAB_MEMORY_MIB = 1024,
    LIMIT_BODY_MIB = 256,
    LIMIT_MESSAGE_MIB = 256,
    LIMIT_IMAGE_MEGAPIXELS = 128,
    LIMIT_ELEMENT_DEPTH = 512,
    LIMIT_CSS_DEPTH = 256,
    LIMIT_IMPORT_DEPTH = 16,
    LIMIT_FRAME_DEPTH = 16,
    LIMIT_REDIRECTS = 20,
    LIMIT_TABS = 1024,
    LIMIT_LOG_LINES = 10000,
};
