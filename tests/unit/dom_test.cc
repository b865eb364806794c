#include <gtest/gtest.h>

#include <string>

extern "C" {
#include "tests/shim/dom.h"
}

static std::string repeated(const std::string &text, int count)
{
    std::string result;
    while (count--)
        result += text;
    return result;
}

TEST(Dom, RandomChangesKeepIdsSlotsAndRangesRightAndLeakNothing)
{
    for (unsigned seed = 1; seed <= 60; seed++)
        EXPECT_STREQ(shim_dom_churn(seed, 500), nullptr) << "seed " << seed;
}

TEST(Dom, AVeryDeepTreeNeedsNoStack)
{
    EXPECT_EQ(shim_dom_deep_round_trip(100000), 100000U);
}

TEST(Dom, TextSplitsAtAnyUnitAndJoinsAgain)
{
    for (unsigned offset = 0; offset <= 6; offset++)
        EXPECT_TRUE(shim_dom_split_rejoins("a😀é😀", offset)) << offset;
    EXPECT_FALSE(shim_dom_split_rejoins("a😀é😀", 7));
}

TEST(XPath, DeepExpressionsAreRefused)
{
    EXPECT_TRUE(shim_xpath_parses((repeated("(", 100) + "1" + repeated(")", 100)).c_str()));
    for (const char *part : { "(", "-", "a/", "1+", "a[", "not(" })
        EXPECT_FALSE(shim_xpath_parses((repeated(part, 100000) + "a").c_str())) << part;
}
