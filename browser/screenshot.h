/* browser/screenshot.h: what `run --screenshot` and `tab screenshot` share. */
#pragma once

#include "ipc/json.h"

/* Writes the parameters of Page.captureScreenshot. The format follows the extension of `path`. */
void screenshot_put_params(GString *members, const char *path, bool full_page);
bool screenshot_save(const char *path, struct json result, GError **error);
