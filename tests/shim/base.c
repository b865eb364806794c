#include "tests/shim/base.h"

#include "base/atom.h"
#include "base/heap.h"

unsigned shim_atom_intern(const char *text, bool lower)
{
    return lower ? atom_intern_lower(str_from(text)) : atom_from(text);
}

const char *shim_atom_text(unsigned name)
{
    return atom_text(name);
}

static void count_report(void *data)
{
    ++*(int *)data;
}

int shim_heap_churn(size_t limit_bytes, size_t block_bytes, int held, int rounds)
{
    int reports = 0;
    struct heap *heap = heap_new(limit_bytes, count_report, &reports);
    heap_enter(heap);
    for (int round = 0; round < rounds; round++) {
        g_autoptr(GPtrArray) blocks = g_ptr_array_new_with_free_func(g_free);
        for (int i = 0; i < held; i++)
            g_ptr_array_add(blocks, g_malloc(block_bytes));
    }
    heap_enter(NULL);
    heap_free(heap);
    return reports;
}
