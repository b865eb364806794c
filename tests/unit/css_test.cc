#include <gtest/gtest.h>

#include <memory>
#include <string>

extern "C" {
#include "tests/shim/css.h"
}

namespace
{

using Page = std::unique_ptr<shim_styled, decltype(&shim_styled_free)>;

Page styled(const std::string &css, const std::string &html = "<div><p></p></div>")
{
    return Page(shim_styled_new(css.c_str(), html.c_str()), shim_styled_free);
}

std::string value(const std::string &css, const char *property)
{
    return shim_styled_value(styled(css).get(), "p", property);
}

std::string repeated(const std::string &text, int times)
{
    std::string result;
    while (times-- > 0)
        result += text;
    return result;
}

} // namespace

TEST(CssSyntax, MalformedPartsAreSkipped)
{
    for (const char *css : { "p{width:1px;width:2 px}", "p{color;width:1px}", "p{a:{;};width:1px}",
                             "@x{p{}}p{width:1px", "<!--p{width:1px}-->", "p{content:'a\n;width:1px}",
                             "p{background:url(a'b);width:1px}", "p{width:1px}p,:x{width:2px}", "p{w\\69 dth:1p\\78}" })
        EXPECT_EQ(value(css, "width"), "1px") << css;
}

TEST(CssSyntax, NestingPastTheLimitIsDroppedAndTheRestKept)
{
    const int depth = 100000;
    for (const std::string &deep : { repeated("@media all{", depth) + "p{width:2px}" + repeated("}", depth),
                                     "p{width:" + repeated("calc(", depth) + "2px" + repeated(")", depth) + "}",
                                     repeated(":is(", depth) + "p" + repeated(")", depth) + "{width:2px}",
                                     "p{" + repeated("& &{", depth) + "width:2px" + repeated("}", depth + 1) }) {
        EXPECT_EQ(value("p{width:1px}" + deep + "p{top:3px}", "width"), "1px");
        EXPECT_EQ(value("p{width:1px}" + deep + "p{top:3px}", "top"), "3px");
    }
}

TEST(CssSyntax, RulesAreWrittenInTheirCanonicalForm)
{
    EXPECT_STREQ(shim_styled_sheet_text(
                     styled("a>b,[c=d]{COLOR:#F00;margin:0 1PX}@media(min-width:1px){a{&:hover{top:0}}}").get()),
                 "a > b, [c=\"d\"] { color: rgb(255, 0, 0); margin: 0px 1px; }\n"
                 "@media (min-width: 1px) {\n  a {\n  &:hover { top: 0px; }\n}\n}");
}

TEST(CssSelectors, MatchInTreeOrder)
{
    Page page = styled("", "<ul id=u><li id=a class=x><li id=b lang=en-GB><li id=c class=x><i id=d></i></ul>");
    const char *cases[][2] = { { "li:nth-child(2n + 1)", "a c" },
                               { "li:nth-last-child(1 of .x)", "c" },
                               { "li:has(+ .x)", "b" },
                               { "#u > :not(:empty)", "c" },
                               { ".x ~ li", "b c" },
                               { ":lang(en)", "b" },
                               { "li:is(:nope, #b)", "b" },
                               { "li:nope", "invalid" },
                               { "li >", "invalid" },
                               { "#1", "invalid" },
                               { "[LANG|=EN]", "b" },
                               { "li::before", "" } };
    for (const auto &[selector, ids] : cases)
        EXPECT_STREQ(shim_styled_query(page.get(), selector), ids) << selector;
}

TEST(CssCascade, ImportanceReversesLayers)
{
    EXPECT_EQ(value("@layer a,b;@layer b{p{top:2px}}@layer a{div p{top:1px}}", "top"), "2px");
    EXPECT_EQ(value("@layer a{p{top:1px!important}}p{top:3px!important}", "top"), "1px");
    EXPECT_EQ(value("@layer a{p{top:1px}}p{top:revert-layer}", "top"), "1px");
    EXPECT_EQ(value("p{margin:0}div p{margin:revert}", "margin"), "16px 0px");
}

TEST(CssCascade, AScopeRunsFromItsRootToItsLimit)
{
    EXPECT_EQ(value("@scope(body){p{top:1px}}", "top"), "1px");
    EXPECT_EQ(value("@scope(body)to (div){p{top:1px}}", "top"), "auto");
    EXPECT_EQ(value("@scope(div){div p{top:1px}}", "top"), "auto");
}

TEST(CssColors, ModernSpacesComeOutInSrgb)
{
    const char *cases[][2] = { { "oklch(62.8% 0.2577 29.23)", "rgb(255, 0, 0)" },
                               { "lab(54.29 80.8 69.89)", "rgb(255, 0, 0)" },
                               { "color(display-p3 0.9175 0.2003 0.1386)", "rgb(255, 0, 0)" },
                               { "color-mix(in oklab, red 50%, transparent)", "rgba(255, 0, 0, 0.5)" },
                               { "color-mix(in hsl longer hue, red, lime)", "rgb(0, 0, 255)" },
                               { "rgb(from teal b calc(g / 2) r)", "rgb(128, 64, 0)" } };
    for (const auto &[color, expected] : cases)
        EXPECT_EQ(value(std::string("p{color:") + color + "}", "color"), expected) << color;
}

TEST(CssVariables, ACycleIsInvalidAndItsUsersFallBack)
{
    EXPECT_EQ(value("p{--a:var(--b,1px);--b:var(--a,2px);--c:var(--a,3px);top:var(--c)}", "top"), "3px");
}

TEST(CssVariables, SubstitutionJoinsNoTokens)
{
    EXPECT_EQ(value("p{--n:5;top:var(--n)px}", "top"), "auto");
}

TEST(CssVariables, EndlessDoublingIsRefused)
{
    std::string css = "p{--v0:xxxxxxxx;";
    for (int i = 1; i <= 60; i++)
        css +=
            "--v" + std::to_string(i) + ":var(--v" + std::to_string(i - 1) + ") var(--v" + std::to_string(i - 1) + ");";
    EXPECT_EQ(value(css + "top:var(--v60,1px)}", "top"), "1px");
}

TEST(CssEngine, EqualRowsShareTheirStyles)
{
    Page page =
        styled("li:nth-child(odd){color:red}b{width:2em}", "<ul>" + repeated("<li><b style='top:0'></b>", 1000));
    EXPECT_EQ(shim_styled_distinct_styles(page.get(), "li, b"), 4U);
}

TEST(CssEngine, RowsThatDifferOnlyInPlaceShareTheirChildrensStyles)
{
    Page page = styled("i{top:inherit}", "<p style='top:1px'><b></b><i></i><p style='top:2px'><b></b><i></i>");
    EXPECT_EQ(shim_styled_distinct_styles(page.get(), "b"), 1U);
    EXPECT_STREQ(shim_styled_value(page.get(), "p + p i", "top"), "2px");
}

TEST(CssEngine, AChangeRestylesOnlyWhatItTouches)
{
    Page page = styled(".on{top:0}.dark .mark{top:0}li:nth-child(2n),li:last-child,.on+li{left:0}",
                       "<ul><li id=row><b></b><li><i class=mark></i>" + repeated("<li><b></b>", 1000));
    EXPECT_EQ(shim_styled_set_attribute(page.get(), "#row", "class", "unused"), 0U);
    EXPECT_EQ(shim_styled_set_attribute(page.get(), "#row", "class", "on"), 2U);
    EXPECT_EQ(shim_styled_set_attribute(page.get(), "#row", "style", "color:red"), 2U);
    EXPECT_EQ(shim_styled_set_attribute(page.get(), "body", "class", "dark"), 1U);
    EXPECT_EQ(shim_styled_append(page.get(), "ul", "li"), 2U);
}

TEST(CssEngine, IncrementalStyleEqualsStyleFromScratch)
{
    for (unsigned seed = 1; seed <= 40; seed++)
        EXPECT_EQ(shim_css_random_edits(seed, 80), 0) << "seed " << seed;
}
