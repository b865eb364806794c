/* The predefined counter styles. https://drafts.csswg.org/css-counter-styles-3/#predefined-counters
 * Missing: @counter-style, and the additive systems other than Roman. */
#include "tab/layout/build.h"

enum counter_system { SYSTEM_SYMBOL, SYSTEM_NUMERIC, SYSTEM_ALPHABETIC, SYSTEM_ROMAN };

static const struct counter_style {
    const char *name;
    enum counter_system system;
    const char *symbols;
    const char *suffix;
} styles[] = {
    { "decimal", SYSTEM_NUMERIC, "0123456789" },
    { "disc", SYSTEM_SYMBOL, "•" },
    { "circle", SYSTEM_SYMBOL, "◦" },
    { "square", SYSTEM_SYMBOL, "■" },
    { "disclosure-open", SYSTEM_SYMBOL, "▾" },
    { "disclosure-closed", SYSTEM_SYMBOL, "▸" },
    { "lower-alpha", SYSTEM_ALPHABETIC, "abcdefghijklmnopqrstuvwxyz" },
    { "lower-latin", SYSTEM_ALPHABETIC, "abcdefghijklmnopqrstuvwxyz" },
    { "upper-alpha", SYSTEM_ALPHABETIC, "ABCDEFGHIJKLMNOPQRSTUVWXYZ" },
    { "upper-latin", SYSTEM_ALPHABETIC, "ABCDEFGHIJKLMNOPQRSTUVWXYZ" },
    { "lower-greek", SYSTEM_ALPHABETIC, "αβγδεζηθικλμνξοπρστυφχψω" },
    { "lower-roman", SYSTEM_ROMAN, "ivxlcdm" },
    { "upper-roman", SYSTEM_ROMAN, "IVXLCDM" },
    { "arabic-indic", SYSTEM_NUMERIC, "٠١٢٣٤٥٦٧٨٩" },
    { "persian", SYSTEM_NUMERIC, "۰۱۲۳۴۵۶۷۸۹" },
    { "devanagari", SYSTEM_NUMERIC, "०१२३४५६७८९" },
    { "bengali", SYSTEM_NUMERIC, "০১২৩৪৫৬৭৮৯" },
    { "thai", SYSTEM_NUMERIC, "๐๑๒๓๔๕๖๗๘๙" },
    { "cjk-decimal", SYSTEM_NUMERIC, "〇一二三四五六七八九", "、" },
};

/* An unknown name means decimal. */
static const struct counter_style *find_style(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(styles); i++) {
        if (strcmp(styles[i].name, name) == 0)
            return &styles[i];
    }
    return &styles[0];
}

bool counter_style_is_bullet(const char *name)
{
    return find_style(name)->system == SYSTEM_SYMBOL;
}

const char *counter_style_suffix(const char *name)
{
    const char *suffix = find_style(name)->suffix;
    return suffix ? suffix : ". ";
}

/* `lowest` is 1 for a system that has no zero. */
static void append_digits(GString *out, const char *symbols, int64_t value, int lowest)
{
    int64_t base = g_utf8_strlen(symbols, -1);
    value -= lowest;
    if (value >= base)
        append_digits(out, symbols, value / base, lowest);
    g_string_append_unichar(out, g_utf8_get_char(g_utf8_offset_to_pointer(symbols, value % base)));
}

static void append_roman(GString *out, const char *symbols, int value)
{
    /* Each digit as offsets from its power's "one". */
    static const char *const digits[] = { "", "0", "00", "000", "01", "1", "10", "100", "1000", "02" };
    for (int power = 1000, one = 6; power; power /= 10, one -= 2) {
        for (const char *offset = digits[value / power % 10]; *offset; offset++)
            g_string_append_c(out, symbols[one + *offset - '0']);
    }
}

void counter_style_append(GString *out, const char *name, int value)
{
    const struct counter_style *style = find_style(name);
    if (strcmp(name, "none") == 0)
        return;
    if (style->system == SYSTEM_SYMBOL) {
        g_string_append(out, style->symbols);
    } else if (style->system == SYSTEM_ALPHABETIC && value > 0) {
        append_digits(out, style->symbols, value, 1);
    } else if (style->system == SYSTEM_ROMAN && value > 0 && value < 4000) {
        append_roman(out, style->symbols, value);
    } else {
        if (value < 0)
            g_string_append_c(out, '-');
        else if (value < 10 && strcmp(name, "decimal-leading-zero") == 0)
            g_string_append_c(out, '0');
        append_digits(out, (style->system == SYSTEM_NUMERIC ? style : styles)->symbols, llabs(value), 0);
    }
}
