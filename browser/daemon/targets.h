/* browser/daemon/targets.h: the Target domain: which sessions hear of a tab, and attach to it. Browser process.
 *
 * A tab is two targets, as in Chromium: a "tab", which does nothing but hold a "page". */
#pragma once

#include "browser/daemon/client.h"

void targets_tab_opened(struct daemon_tab *tab);
void targets_tab_changed(struct daemon_tab *tab);
void targets_tab_crashed(struct daemon_tab *tab);
void targets_tab_closing(struct daemon_tab *tab); /* ends its sessions */

/* Ends the session, after those that were attached through it. */
void targets_detach(struct session *session);
