/* https://drafts.csswg.org/css-fonts-4/#font-matching-algorithm */
#include "tab/text/chain.h"

#include "tab/text/installed.h"
#include "tab/text/web_font.h"

/* A face to try: a web font or an installed one. It is opened when a character reaches it. */
struct link {
    struct web_font *web;
    struct installed_font *installed;
    struct face *faces[2]; /* at full size, and shrunk */
};

static void link_clear(void *data)
{
    struct link *link = data;
    face_unref(link->faces[0]);
    face_unref(link->faces[1]);
}

static GArray *links_new(void)
{
    GArray *links = g_array_new(false, false, sizeof(struct link));
    g_array_set_clear_func(links, link_clear);
    return links;
}

struct chain *chain_new(struct font_set *set, struct font_description description)
{
    struct chain *chain = g_new0(struct chain, 1);
    chain->description = description;
    chain->set = set;
    return chain;
}

void chain_reset(struct chain *chain)
{
    word_cache_clear(&chain->words);
    g_clear_pointer(&chain->links, g_array_unref);
    g_clear_pointer(&chain->fallbacks, g_array_unref);
    chain->primary = NULL;
}

void chain_free(struct chain *chain)
{
    chain_reset(chain);
    g_free((char *)chain->description.families);
    g_free(chain);
}

/* Takes one name off the front of a CSS family list. */
static bool next_family(const char **list, GString *name, bool *quoted)
{
    const char *at = *list + strspn(*list, ", ");
    if (!*at)
        return false;
    *quoted = *at == '"' || *at == '\'';
    char end = *quoted ? *at++ : ',';
    g_string_truncate(name, 0);
    for (; *at && *at != end; at++) {
        if (*at == '\\' && at[1])
            at++;
        g_string_append_c(name, *at);
    }
    *list = *at ? at + 1 : at;
    return true;
}

/* The best match, and all that match as well: together they are one face, split by unicode-range. */
static bool link_web_family(struct chain *chain, struct str family)
{
    GPtrArray *fonts = chain->set->web_fonts;
    guint first = chain->links->len;
    uint64_t best = UINT64_MAX;
    for (guint i = fonts ? fonts->len : 0; i-- > 0;) {
        struct link link = { .web = fonts->pdata[i] };
        if (!str_is_nocase(family, link.web->family))
            continue;
        uint64_t distance = face_range_distance(link.web->range, &chain->description);
        if (distance < best)
            g_array_set_size(chain->links, first);
        if (distance <= best) {
            best = distance;
            g_array_append_val(chain->links, link);
        }
    }
    return best != UINT64_MAX;
}

static void link_installed(struct chain *chain, struct installed_font *font)
{
    struct link link = { .installed = font };
    if (font)
        g_array_append_val(chain->links, link);
}

static GArray *chain_links(struct chain *chain)
{
    if (chain->links)
        return chain->links;
    chain->links = links_new();
    chain->fallbacks = links_new();
    g_autoptr(GString) name = g_string_new(NULL);
    bool quoted;
    for (const char *list = chain->description.families; next_family(&list, name, &quoted);) {
        struct str family = str_trim(str_from_gstring(name));
        if (!link_web_family(chain, family))
            link_installed(chain, installed_font_find(family, !quoted, &chain->description));
    }
    link_installed(chain, installed_font_find(STR("serif"), true, &chain->description));
    return chain->links;
}

static struct face_style style_for(const struct font_description *wanted, struct face_range range, bool shrunk)
{
    return (struct face_style){
        .weight = CLAMP(wanted->weight, range.min_weight, range.max_weight),
        .stretch = CLAMP(wanted->stretch, range.min_stretch, range.max_stretch),
        .fake_bold = wanted->weight >= 600 && range.max_weight < 600,
        .fake_italic = wanted->italic && !range.italic,
        .shrunk = shrunk,
    };
}

/* NULL for a web font that has not arrived: the next one in the list shows meanwhile. */
static struct face *link_face(struct chain *chain, struct link *link, bool shrunk)
{
    if (link->faces[shrunk])
        return link->faces[shrunk];
    if (link->web && !link->web->file) {
        link->web->on_wanted(link->web);
        return NULL;
    }
    hb_font_t *file = hb_font_get_empty();
    struct face_range range = { 400, 400, 100, 100 };
    if (link->web) {
        file = link->web->file;
        range = link->web->range;
    } else if (link->installed) {
        file = installed_font_open(link->installed);
        range = installed_font_range(link->installed);
    }
    return link->faces[shrunk] = face_new(file, style_for(&chain->description, range, shrunk));
}

static struct face *fallback_face(struct chain *chain, struct installed_font *font, bool shrunk)
{
    GArray *links = chain->fallbacks;
    guint i = 0;
    while (i < links->len && g_array_index(links, struct link, i).installed != font)
        i++;
    struct link link = { .installed = font };
    if (i == links->len)
        g_array_append_val(links, link);
    return link_face(chain, &g_array_index(links, struct link, i), shrunk);
}

struct face *chain_primary_face(struct chain *chain)
{
    GArray *links = chain_links(chain);
    for (guint i = 0; !chain->primary && i < links->len; i++) {
        struct link *link = &g_array_index(links, struct link, i);
        if (!link->web || web_font_covers(link->web, ' '))
            chain->primary = link_face(chain, link, false);
    }
    if (!chain->primary)
        chain->primary = fallback_face(chain, installed_font_for('a', false), false);
    return chain->primary;
}

struct face *chain_face_for(struct chain *chain, gunichar character, enum presentation presentation, bool shrunk)
{
    GArray *links = chain_links(chain);
    for (guint i = 0; i < links->len; i++) {
        struct link *link = &g_array_index(links, struct link, i);
        struct face *face = !link->web || web_font_covers(link->web, character) ? link_face(chain, link, shrunk) : NULL;
        if (face && face_has_character(face, character) &&
            (presentation != PRESENT_EMOJI_BY_REQUEST || face->has_colour))
            return face;
    }
    struct installed_font *font = installed_font_for(character, presentation != PRESENT_TEXT);
    return font ? fallback_face(chain, font, shrunk) : chain_primary_face(chain);
}

void chain_find_web_fonts(struct chain *chain, gunichar character, GPtrArray *fonts)
{
    GArray *links = chain_links(chain);
    for (guint i = 0; i < links->len; i++) {
        struct web_font *font = g_array_index(links, struct link, i).web;
        if (font && web_font_covers(font, character) && !g_ptr_array_find(fonts, font, NULL))
            g_ptr_array_add(fonts, font);
    }
}
