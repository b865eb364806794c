/* tab/web/script/runner.h: fetches a document's <script> elements, and runs each when its turn comes. JS thread. */
#pragma once

#include "tab/web/page/window.h"

/* It observes the document for scripts that script inserts. */
struct script_runner *script_runner_new(struct window *window);
void script_runner_free(struct script_runner *runner);

/* The parser's first script element runs this source, which ends in a NUL, as if from the document's own URL. */
void script_runner_set_only_script(struct script_runner *runner, GBytes *source, bool is_module);

/* For the parser. `is_written`: the element comes from document.write(). */
void script_runner_prepare(struct script_runner *runner, struct element *element, unsigned line, bool is_written);
bool script_runner_blocks_parser(const struct script_runner *runner);
bool script_runner_can_unblock(const struct script_runner *runner);
void script_runner_run_blocking(struct script_runner *runner);
bool script_runner_has_deferred(const struct script_runner *runner);
bool script_runner_run_deferred(struct script_runner *runner); /* the next one; false if it has to wait */
void script_runner_forget_parser(struct script_runner *runner);

bool script_runner_blocks_rendering(const struct script_runner *runner);
bool script_runner_ignores_writes(const struct script_runner *runner);

extern const struct js_member document_script_members[], script_element_members[];
