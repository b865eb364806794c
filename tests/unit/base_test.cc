#include <gtest/gtest.h>

extern "C" {
#include "tests/shim/base.h"
}

TEST(Atoms, EqualTextIsOneAtom)
{
    for (const char *text : { "div", "x-unknown", "" }) {
        EXPECT_EQ(shim_atom_intern(text, false), shim_atom_intern(text, false));
        EXPECT_STREQ(shim_atom_text(shim_atom_intern(text, false)), text);
    }
}

TEST(Atoms, CaseCountsUnlessFolded)
{
    EXPECT_NE(shim_atom_intern("DIV", false), shim_atom_intern("div", false));
    EXPECT_EQ(shim_atom_intern("DIV", true), shim_atom_intern("div", false));
}

TEST(Heap, FreedMemoryDoesNotCount)
{
    EXPECT_EQ(shim_heap_churn(1 << 20, 1000, 500, 20), 0);
}

TEST(Heap, PassingTheLimitIsReportedOnce)
{
    EXPECT_EQ(shim_heap_churn(1 << 20, 1000, 2000, 3), 1);
}
