/* tab/web/css/sheets.h: loads a window's <style> and <link rel=stylesheet>, and feeds them to its style engine.
 * JS thread, but for what says otherwise. */
#pragma once

struct window;

/* It observes the document itself, and fires the elements' load and error events. */
struct style_sheets;

/* `on_progress` is called, in a task, each time a sheet with all its imports has loaded or failed. */
struct style_sheets *style_sheets_new(struct window *window, void (*on_progress)(struct window *window));
void style_sheets_free(struct style_sheets *sheets); /* accepts NULL; cancels what is loading */

bool style_sheets_block_scripts(const struct style_sheets *sheets);
bool style_sheets_block_parser(const struct style_sheets *sheets);
bool style_sheets_block_rendering(const struct style_sheets *sheets);
bool style_sheets_delay_load_event(const struct style_sheets *sheets);

/* Hands changed sheets and the time to the engine: call it before css_engine_update(). Runs no script; either thread.
 */
void style_sheets_flush(struct style_sheets *sheets);
