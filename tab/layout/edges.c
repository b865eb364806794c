/* Used margins, borders and padding. Most boxes of a page have one of a few sets, so those are shared. */
#include "tab/layout/internal.h"

struct shared_edges {
    struct box_edges edges;
    uint32_t references;
};

const struct box_edges NO_EDGES;

/* By their bits, which is quick, and at worst keeps 0 and -0 apart. */
static bool are_equal(const struct box_edges *a, const struct box_edges *b)
{
    return memcmp((const void *)a, (const void *)b, sizeof *a) == 0;
}

static size_t place_for(const struct box_edges *edges)
{
    uint64_t words[sizeof *edges / sizeof(uint64_t)], hash = 0;
    memcpy(words, edges, sizeof words);
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        hash = (hash ^ hash >> 32 ^ words[i]) * 0x9e3779b97f4a7c15;
    return (hash >> 56) % RECENT_EDGES;
}

void edges_unref(const struct box_edges *edges)
{
    if (edges && edges != &NO_EDGES && --((struct shared_edges *)edges)->references == 0)
        g_free((void *)edges);
}

static const struct box_edges *share(struct layout_tree *tree, const struct box_edges *edges)
{
    const struct box_edges **recent = &tree->recent_edges[place_for(edges)];
    if (!*recent || !are_equal(*recent, edges)) {
        edges_unref(*recent);
        *recent = g_memdup2(&(struct shared_edges){ *edges, 1 }, sizeof(struct shared_edges));
    }
    ((struct shared_edges *)*recent)->references++;
    return *recent;
}

void box_set_edges(struct box *box, const struct box_edges *edges)
{
    const struct box_edges *old = box->edges;
    if (are_equal(old, edges))
        return;
    box->edges = share(box->tree, edges);
    edges_unref(old);
}

void box_set_margin(struct box *box, enum css_side side, double margin)
{
    struct box_edges edges = *box->edges;
    edges.margin.side[side] = (float)margin;
    box_set_edges(box, &edges);
}
