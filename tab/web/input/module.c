#include "tab/web/input/module.h"

#include "tab/web/events/activation.h"

const struct js_module web_input_module = { 0 };

bool activation_applies(const struct node *node)
{
    return false;
}
