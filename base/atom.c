#include "base/atom.h"

#include <pthread.h>

enum { KNOWN_SLOTS = 2048, CHUNK_SIZE = 4096, CHUNK_COUNT = 16384 };

static const struct str known[ATOM_KNOWN_COUNT] = {
#define KNOWN_ATOM(identifier, text) [ATOM_##identifier] = { text, sizeof(text) - 1 },
#include "base/atoms.def"
#undef KNOWN_ATOM
};

/* Filled before main() and only read afterwards, so that the common names need no lock. */
static uint16_t known_slots[KNOWN_SLOTS];

/* Chunks never move, so atom_str() needs no lock either. */
static struct {
    pthread_mutex_t mutex;
    GHashTable *by_text;
    struct str *chunks[CHUNK_COUNT];
    uint32_t count;
} others = { .mutex = PTHREAD_MUTEX_INITIALIZER };

static uint16_t *known_slot(struct str text)
{
    uint32_t index = str_hash(text) % KNOWN_SLOTS;
    while (known_slots[index] && !str_equal(known[known_slots[index]], text))
        index = (index + 1) % KNOWN_SLOTS;
    return &known_slots[index];
}

__attribute__((constructor)) static void index_known_atoms(void)
{
    static_assert(ATOM_KNOWN_COUNT < KNOWN_SLOTS / 2, "the table of known atoms must stay sparse");
    for (atom name = 1; name < ATOM_KNOWN_COUNT; name++)
        *known_slot(known[name]) = (uint16_t)name;
}

static guint hash_key(gconstpointer key)
{
    return str_hash(*(const struct str *)key);
}

static gboolean keys_equal(gconstpointer a, gconstpointer b)
{
    return str_equal(*(const struct str *)a, *(const struct str *)b);
}

static atom add_other(struct str text)
{
    uint32_t index = others.count++;
    if (index / CHUNK_SIZE == CHUNK_COUNT)
        g_error("too many distinct names");
    struct str **chunk = &others.chunks[index / CHUNK_SIZE];
    if (!*chunk)
        *chunk = g_new(struct str, CHUNK_SIZE);
    struct str *entry = &(*chunk)[index % CHUNK_SIZE];
    *entry = (struct str){ str_dup(text), text.length };
    g_hash_table_insert(others.by_text, entry, GUINT_TO_POINTER(ATOM_KNOWN_COUNT + index));
    return ATOM_KNOWN_COUNT + index;
}

static atom look_up(struct str text, bool add)
{
    if (!text.data)
        return ATOM_NULL;
    atom name = *known_slot(text);
    if (name)
        return name;
    pthread_mutex_lock(&others.mutex);
    if (!others.by_text)
        others.by_text = g_hash_table_new(hash_key, keys_equal);
    name = GPOINTER_TO_UINT(g_hash_table_lookup(others.by_text, &text));
    if (!name && add)
        name = add_other(text);
    pthread_mutex_unlock(&others.mutex);
    return name;
}

atom atom_intern(struct str text)
{
    return look_up(text, true);
}

atom atom_find(struct str text)
{
    return look_up(text, false);
}

atom atom_intern_lower(struct str text)
{
    for (size_t i = 0; i < text.length; i++) {
        if (g_ascii_isupper(text.data[i])) {
            g_autofree char *lower = str_dup_lower(text);
            return atom_intern((struct str){ lower, text.length });
        }
    }
    return atom_intern(text);
}

struct str atom_str(atom name)
{
    if (name < ATOM_KNOWN_COUNT)
        return known[name];
    uint32_t index = name - ATOM_KNOWN_COUNT;
    return others.chunks[index / CHUNK_SIZE][index % CHUNK_SIZE];
}
