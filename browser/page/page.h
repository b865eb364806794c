/* browser/page/page.h: a report as one self-contained HTML page. */
#pragma once

#include "ipc/json.h"

/* Joins the assets STEM.html, STEM.css and STEM.js with what this folder has for all reports. The script is a module,
 * and finds `json` as the text of the element #data. */
void report_page_write(const char *stem, struct str json, GString *out);

/* A report's members so far, as an object that lives in `storage`. */
struct json report_as_object(const GString *members, GString *storage);
