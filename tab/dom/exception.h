/* tab/dom/exception.h: what a DOM operation returns. Each code but the first three is a DOMException's name. */
#pragma once

enum dom_exception {
    DOM_OK,
    DOM_TYPE_ERROR,
    DOM_RANGE_ERROR,
#define DOM_EXCEPTION(identifier, name, code) DOM_##identifier,
#include "tab/dom/exceptions.def"
#undef DOM_EXCEPTION
};

const char *dom_exception_name(enum dom_exception exception); /* "NotFoundError" */
