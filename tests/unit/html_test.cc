#include <gtest/gtest.h>

#include <random>
#include <string>
#include <vector>

extern "C" {
#include "tests/shim/html.h"
}

namespace
{

std::string take(char *text)
{
    std::string copy = text;
    shim_html_free(text);
    return copy;
}

std::string parse(const std::string &markup, size_t chunk_size = 1 << 20)
{
    return take(shim_html_parse(markup.data(), markup.size(), chunk_size));
}

std::string in_body(const std::string &markup)
{
    return "<html><head></head><body>" + markup + "</body></html>";
}

std::string repeat(const std::string &text, size_t count)
{
    std::string repeated;
    while (count--)
        repeated += text;
    return repeated;
}

const std::string &pick(std::mt19937 &random, const std::vector<std::string> &items)
{
    return items[random() % items.size()];
}

std::string random_soup(std::mt19937 &random)
{
    static const std::vector<std::string> pieces = {
        "<",          ">",
        "</",         "/",
        "<!",         "--",
        "-",          "!",
        "=",          "\"",
        "'",          " ",
        "\r",         "\n",
        "&",          "#",
        "x4",         "amp",
        "not",        ";",
        "<![CDATA[",  "]]",
        "<!doctype",  "public",
        "<script",    "</script",
        "<textarea>", "</textarea",
        "<svg>",      "<table>",
        "<td",        "<b",
        "</b>",       "<p",
        "<pre>",      "<select>",
        "<option",    "<input type=radio name=a checked>",
        "<form>",     "<template>",
        "<frameset>", "<col>",
        "<plaintext", std::string(1, '\0'),
    };
    std::string soup;
    for (size_t count = random() % 40; count--;)
        soup += pick(random, pieces);
    return soup;
}

/* In the form that the serialiser writes, and with no element where the parser would close or move it. */
std::string random_tree(std::mt19937 &random, int depth)
{
    static const std::vector<std::string> texts = { "a", " b\n", "&lt;i&gt;", "&amp;amp;", "&nbsp;", "é'" };
    static const std::vector<std::string> leaves = {
        "<br>",
        "<!-- <b> -->",
        "<script>a<b&&c</script>",
        "<textarea>&lt;/textarea&gt;</textarea>",
        "<svg viewBox=\"0\"><linearGradient xlink:href=\"#\"></linearGradient></svg>",
    };
    static const std::vector<std::string> names = { "div", "span", "b", "section", "x-y", "template", "ul", "td" };
    std::string tree;
    for (size_t count = random() % 4; count--;) {
        if (depth == 0 || random() % 3 == 0) {
            tree += pick(random, random() % 2 ? texts : leaves);
            continue;
        }
        const std::string &name = pick(random, names);
        std::string element = "<" + name + " title=\"&quot;" + pick(random, texts) + "\">";
        element += random_tree(random, depth - 1) + "</" + name + ">";
        tree += name == "td" ? "<table><tbody><tr>" + element + "</tr></tbody></table>" : element;
    }
    return tree;
}

TEST(HtmlParser, ASerialisedTreeParsesBack)
{
    for (unsigned seed = 0; seed < 300; seed++) {
        std::mt19937 random(seed);
        std::string markup = in_body(random_tree(random, 5));
        ASSERT_EQ(parse(markup), markup) << "seed " << seed;
    }
}

TEST(HtmlParser, TheTreeDoesNotDependOnWhereChunksEnd)
{
    for (unsigned seed = 0; seed < 3000; seed++) {
        std::mt19937 random(seed);
        std::string soup = random_soup(random);
        ASSERT_EQ(parse(soup, 1 + seed % 4), parse(soup)) << "seed " << seed << ": " << soup;
    }
}

TEST(HtmlParser, WrittenTextMayEndInsideAToken)
{
    EXPECT_EQ(parse("<body><script>write:[b ti|tle=x>&am|p;[i</script>>rest"),
              in_body("<script>write:[b ti|tle=x>&am|p;[i</script><b title=\"x\">&amp;<i>rest</i></b>"));
}

TEST(HtmlParser, AWrittenScriptWritesBeforeTheRestOfItsWriter)
{
    EXPECT_EQ(parse("<body><script>write:1[script>write:2[/script>3|4</script>5", 7),
              in_body("<script>write:1[script>write:2[/script>3|4</script>1<script>write:2</script>2345"));
}

TEST(HtmlParser, WrittenLinesDoNotMoveLaterScripts)
{
    EXPECT_EQ(take(shim_html_script_positions("\r\n<script>write:\n\n</script>\n  <script\nid=a></script>")),
              "2:9 6:6 ");
}

TEST(HtmlParser, NestingIsFlattenedPastTheLimit)
{
    EXPECT_EQ(shim_html_depth(repeat("<div>", 500).c_str()), 502U);
    for (const char *tag : { "<div>", "<b>", "<span></x>", "<svg></x>", "<b><div>", "<ul><li>" })
        EXPECT_EQ(shim_html_depth(repeat(tag, 20000).c_str()), 513U) << tag;
}

TEST(HtmlParser, TheFirstOfManyDuplicateAttributesWins)
{
    std::string attributes;
    for (int i = 0; i < 50; i++)
        attributes += " a" + std::to_string(i) + "=\"1\"";
    EXPECT_EQ(parse("<p" + attributes + " a49=2 A0=2>"), in_body("<p" + attributes + "></p>"));
}

TEST(PreloadScanner, FindsOnlyWhatWillBeFetched)
{
    const char *markup = "<link rel=stylesheet href=a.css><!-- <img src=no> --><script src=b.js>'<img src=no>'</script>"
                         "<script nomodule src=no></script><script type=text/x-template src=no></script>"
                         "<template><img src=no></template><noscript><img src=no></noscript><img loading=lazy src=no>"
                         "<base href=/dir/><img src='c.png?x&amp;y'>";
    EXPECT_EQ(take(shim_html_preloads(markup, 3)), "a.css b.js /dir/c.png?x&y ");
}

TEST(EncodingSniffer, ReadsDeclarationsAndNothingElse)
{
    EXPECT_EQ(take(shim_html_sniff("<META CHARSET=sjis>")), "Shift_JIS");
    EXPECT_EQ(take(shim_html_sniff("<meta http-equiv=content-type content=\"text/html;charset='gb2312'\">")), "GBK");
    EXPECT_EQ(take(shim_html_sniff("<?xml version='1.0' encoding='euc-kr'?><p>")), "EUC-KR");
    EXPECT_EQ(take(shim_html_sniff("<!-- <meta charset=gbk> --><meta content='charset=gbk'>")), "");
    EXPECT_EQ(take(shim_html_sniff((repeat("<link>", 400) + "<meta charset=gbk>").c_str())), "GBK");
    EXPECT_EQ(take(shim_html_sniff((repeat("<p>", 400) + "<meta charset=gbk>").c_str())), "");
}

} // namespace
