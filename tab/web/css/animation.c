#include "tab/web/css/private.h"

/* Missing: nothing is animated yet. */
void web_css_update_animations(struct window *window, double now_ms)
{
}
