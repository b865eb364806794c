#include "tab/dom/exception.h"

const char *dom_exception_name(enum dom_exception exception)
{
    static const char *const names[] = {
        [DOM_OK] = "",
        [DOM_TYPE_ERROR] = "TypeError",
        [DOM_RANGE_ERROR] = "RangeError",
#define DOM_EXCEPTION(identifier, name, code) [DOM_##identifier] = name,
#include "tab/dom/exceptions.def"
#undef DOM_EXCEPTION
    };
    return names[exception];
}
