/* browser/daemon/serve.h: tabloop in Chromium's place, as Puppeteer and Playwright launch it. */
#pragma once

#include <glib.h>

bool serve_is_launch(int count, char **words);
int serve_launch(int count, char **words, GError **error);
