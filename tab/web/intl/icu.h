/* tab/web/intl/icu.h: what the thin bindings of ICU share. */
#pragma once

#include "tab/js/binding.h"

#include <unicode/ucol.h>
#include <unicode/uenum.h>
#include <unicode/uformattedvalue.h>
#include <unicode/uloc.h>

/* An open ICU object, of the kind that `close` closes. */
struct icu_handle {
    struct js_object object;
    void *pointer;
    void (*close)(void *pointer);
};

extern const struct js_interface icu_handle_interface;
extern const struct js_member icu_number_members[], icu_date_members[], icu_text_members[], icu_locale_members[];

#define ICU_FUNCTION(name, function, signature) \
    { name, .call = function, .args = signature, .type = &icu_handle_interface }

JSValue icu_throw(JSContext *ctx, UErrorCode status);
JSValue icu_wrap(JSContext *ctx, void *pointer, void (*close)(void *pointer), UErrorCode status);
void *icu_argument(const struct js_call *call, int index, void (*close)(void *pointer)); /* NULL if of another kind */

typedef struct {
    UChar *units; /* ends in a NUL */
    int32_t length;
} icu_text;

icu_text icu_text_from(struct str text);

static inline void icu_text_clear(icu_text *text)
{
    g_free(text->units);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(icu_text, icu_text_clear)

/* Enough for a name, a pattern or a date. */
enum { ICU_BUFFER_UNITS = 1024 };

JSValue icu_string(JSContext *ctx, const UChar *units, int32_t length, UErrorCode status);
JSValue icu_strings(JSContext *ctx, UEnumeration *items, UErrorCode status); /* an array; closes `items` */

/* The text; or with fields, an array of the text and then category, field, start and end for each. */
JSValue icu_formatted(JSContext *ctx, const UFormattedValue *value, bool with_fields, UErrorCode status);
void icu_push_field(JSContext *ctx, JSValueConst array, int32_t category, int32_t field, int32_t start, int32_t end);

typedef struct {
    char text[ULOC_FULLNAME_CAPACITY * 2];
} icu_locale;

icu_locale icu_locale_from(struct str language_tag);

int32_t icu_canonical_zone(struct str zone, UChar name[ICU_BUFFER_UNITS]); /* its length; 0 if it is unknown */
JSValue icu_compare(JSContext *ctx, const UCollator *collator, struct str a, struct str b);
