/* browser/daemon/upload.h: files for an <input type=file>, which the browser process reads since a tab can't. */
#pragma once

#include "browser/daemon/client.h"

/* DOM.setFileInputFiles: passes it on with `contents` in place of the paths in `files`. */
void upload_set_files(struct request *request);
