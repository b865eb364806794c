/* https://html.spec.whatwg.org/multipage/parsing.html#the-initial-insertion-mode */
#include "tab/html/tree/builder.h"

/* The standard's list of legacy public identifiers. */
static const char *const quirky_prefixes[] = {
    "+//silmaril//dtd html pro v0r11 19970101//",
    "-//as//dtd html 3.0 aswedit + extensions//",
    "-//advasoft ltd//dtd html 3.0 aswedit + extensions//",
    "-//ietf//dtd html 2.0 level 1//",
    "-//ietf//dtd html 2.0 level 2//",
    "-//ietf//dtd html 2.0 strict level 1//",
    "-//ietf//dtd html 2.0 strict level 2//",
    "-//ietf//dtd html 2.0 strict//",
    "-//ietf//dtd html 2.0//",
    "-//ietf//dtd html 2.1e//",
    "-//ietf//dtd html 3.0//",
    "-//ietf//dtd html 3.2 final//",
    "-//ietf//dtd html 3.2//",
    "-//ietf//dtd html 3//",
    "-//ietf//dtd html level 0//",
    "-//ietf//dtd html level 1//",
    "-//ietf//dtd html level 2//",
    "-//ietf//dtd html level 3//",
    "-//ietf//dtd html strict level 0//",
    "-//ietf//dtd html strict level 1//",
    "-//ietf//dtd html strict level 2//",
    "-//ietf//dtd html strict level 3//",
    "-//ietf//dtd html strict//",
    "-//ietf//dtd html//",
    "-//metrius//dtd metrius presentational//",
    "-//microsoft//dtd internet explorer 2.0 html strict//",
    "-//microsoft//dtd internet explorer 2.0 html//",
    "-//microsoft//dtd internet explorer 2.0 tables//",
    "-//microsoft//dtd internet explorer 3.0 html strict//",
    "-//microsoft//dtd internet explorer 3.0 html//",
    "-//microsoft//dtd internet explorer 3.0 tables//",
    "-//netscape comm. corp.//dtd html//",
    "-//netscape comm. corp.//dtd strict html//",
    "-//o'reilly and associates//dtd html 2.0//",
    "-//o'reilly and associates//dtd html extended 1.0//",
    "-//o'reilly and associates//dtd html extended relaxed 1.0//",
    "-//sq//dtd html 2.0 hotmetal + extensions//",
    "-//softquad software//dtd hotmetal pro 6.0::19990601::extensions to html 4.0//",
    "-//softquad//dtd hotmetal pro 4.0::19971010::extensions to html 4.0//",
    "-//spyglass//dtd html 2.0 extended//",
    "-//sun microsystems corp.//dtd hotjava html//",
    "-//sun microsystems corp.//dtd hotjava strict html//",
    "-//w3c//dtd html 3 1995-03-24//",
    "-//w3c//dtd html 3.2 draft//",
    "-//w3c//dtd html 3.2 final//",
    "-//w3c//dtd html 3.2//",
    "-//w3c//dtd html 3.2s draft//",
    "-//w3c//dtd html 4.0 frameset//",
    "-//w3c//dtd html 4.0 transitional//",
    "-//w3c//dtd html experimental 19960712//",
    "-//w3c//dtd html experimental 970421//",
    "-//w3c//dtd w3 html//",
    "-//w3o//dtd w3 html 3.0//",
    "-//webtechs//dtd mozilla html 2.0//",
    "-//webtechs//dtd mozilla html//",
};

static bool is_quirky(struct str public_id, struct str system_id)
{
    for (size_t i = 0; public_id.length && i < G_N_ELEMENTS(quirky_prefixes); i++) {
        if (str_has_prefix_nocase(public_id, quirky_prefixes[i]))
            return true;
    }
    return str_is_nocase(public_id, "-//w3o//dtd w3 html strict 3.0//en//") ||
           str_is_nocase(public_id, "-/w3c/dtd html 4.0 transitional/en") || str_is_nocase(public_id, "html") ||
           str_is_nocase(system_id, "http://www.ibm.com/data/dtd/v11/ibmxhtml1-transitional.dtd");
}

enum quirks_mode doctype_quirks_mode(const struct html_token *doctype)
{
    struct str id = doctype->public_id;
    if (doctype->force_quirks || !str_is(doctype->text, "html") || is_quirky(id, doctype->system_id))
        return QUIRKS_FULL;
    if (str_has_prefix_nocase(id, "-//w3c//dtd html 4.01 frameset//") ||
        str_has_prefix_nocase(id, "-//w3c//dtd html 4.01 transitional//"))
        return doctype->system_id.length ? QUIRKS_LIMITED : QUIRKS_FULL;
    if (str_has_prefix_nocase(id, "-//w3c//dtd xhtml 1.0 frameset//") ||
        str_has_prefix_nocase(id, "-//w3c//dtd xhtml 1.0 transitional//"))
        return QUIRKS_LIMITED;
    return QUIRKS_NONE;
}
