#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <random>
#include <string>
#include <vector>

extern "C" {
#include "tests/shim/layout.h"
}

namespace
{

using Page = std::unique_ptr<shim_layout, decltype(&shim_layout_free)>;

// Every character of this font is 12 pixels wide, to within a hundredth.
Page Open(const std::string &body, const std::string &css = "", const std::string &doctype = "<!doctype html>")
{
    std::string html =
        doctype + "<style>body { margin: 0; font: 20px/20px 'Liberation Mono' }" + css + "</style><body>" + body;
    return Page(shim_layout_new(html.c_str()), shim_layout_free);
}

std::string Text(const std::string &body, const std::string &css = "")
{
    return shim_layout_text(Open(body, css).get());
}

shim_rect RectOf(const Page &page, const char *id)
{
    return shim_layout_rect(page.get(), shim_layout_find(page.get(), id));
}

void SetStyle(const Page &page, const char *id, const char *style)
{
    shim_layout_set_attribute(page.get(), shim_layout_find(page.get(), id), "style", style);
}

std::string Repeat(const std::string &text, int count)
{
    std::string all;
    while (count--)
        all += text;
    return all;
}

std::string FirstDifference(const std::string &a, const std::string &b)
{
    size_t at = std::mismatch(a.begin(), a.end(), b.begin(), b.end()).first - a.begin();
    size_t start = a.rfind('\n', at ? at - 1 : 0) + 1;
    auto line = [&](const std::string &text) { return text.substr(start, text.find('\n', at) - start); };
    return a == b ? "" : line(a) + " <> " + line(b);
}

unsigned long Seeds()
{
    const char *wanted = std::getenv("LAYOUT_SEEDS");
    return wanted ? std::strtoul(wanted, nullptr, 10) : 150;
}

// Random markup over every formatting context.
class Generator
{
  public:
    explicit Generator(unsigned seed) : random_(seed)
    {
    }

    size_t Below(size_t limit)
    {
        return random_() % limit;
    }

    std::string Pick(const std::vector<const char *> &choices)
    {
        return choices[Below(choices.size())];
    }

    std::string Words()
    {
        return Pick({ "", " ", "oak", " elm ", "ash  and\nthorn", "a-b c", "willowherbarium", "one two three four five",
                      "אב גד", "x\ty" });
    }

    std::string Style()
    {
        static const std::vector<const char *> declarations = {
            "display:block",
            "display:inline",
            "display:inline-block",
            "display:none",
            "display:contents",
            "display:flex",
            "display:flex;flex-direction:column",
            "display:inline-flex;flex-wrap:wrap",
            "display:grid",
            "display:grid;grid-template-columns:1fr auto",
            "display:list-item",
            "display:flow-root",
            "display:table",
            "display:table;border-collapse:collapse",
            "display:table-row",
            "display:table-cell",
            "display:table-caption",
            "display:table-column",
            "float:left",
            "float:right",
            "clear:both",
            "position:relative",
            "position:relative;top:10%;left:5px",
            "position:absolute",
            "position:fixed;right:0",
            "position:absolute;inset:10%",
            "position:sticky;top:5px",
            "transform:scale(2)",
            "overflow:hidden",
            "width:90px",
            "width:50%",
            "width:min-content",
            "max-width:70px",
            "height:40px",
            "height:50%",
            "min-height:30px",
            "max-height:25px",
            "margin:10px",
            "margin-top:-7px",
            "margin:auto",
            "padding:5%",
            "padding:3px",
            "border:4px solid",
            "font-size:30px",
            "line-height:2",
            "white-space:pre",
            "flex:1",
            "order:1",
            "align-items:baseline",
            "align-items:center",
            "align-content:end",
            "vertical-align:middle",
            "text-align:center",
            "direction:rtl",
            "text-transform:uppercase",
            "aspect-ratio:2",
            "columns:2",
            "color:red",
            "overflow:hidden;text-overflow:ellipsis;white-space:nowrap",
            "overflow-wrap:anywhere",
            "display:-webkit-box;-webkit-box-orient:vertical;-webkit-line-clamp:1",
            "counter-reset:n 5",
            "list-style:inside decimal",
            "grid-column:span 2",
            "display:grid;grid-template-columns:subgrid",
            "display:grid;grid-template-rows:subgrid;grid-row:span 2",
            "visibility:collapse",
        };
        std::string style;
        for (size_t count = Below(4); count--;)
            style += Pick(declarations) + ";";
        return style;
    }

    std::string Class()
    {
        return Pick({ "", "", "", "before", "after", "counted", "drop" });
    }

    std::string Markup(int depth)
    {
        std::string html;
        for (size_t count = Below(4); count--;) {
            std::string tag = Pick({ "div", "div", "div", "span", "span", "ol", "li", "q", "button", "fieldset",
                                     "legend", "ruby", "rt", "details", "summary" });
            std::string attributes = " class='" + Class() + "' style='" + Style() + "'";
            if (!depth || !Below(3))
                html += Below(4) ? Words()
                                 : Pick({ "<br", "<canvas width=40 height=20", "<input value=x" }) + attributes +
                                       "></canvas>";
            else
                html += Element(tag, attributes, depth - 1);
        }
        return html;
    }

    std::string Rows()
    {
        std::string html;
        for (int count = 12; count--;)
            html += "<div style='" + (Below(4) ? "margin:4px" : Style()) + "'>" + Words() + "</div>";
        return "<div style='" + Style() + "'>" + html + "</div>";
    }

    std::string Items()
    {
        std::string container = Pick({ "display:flex;flex-direction:column", "display:flex;flex-wrap:wrap",
                                       "display:grid;grid-template-columns:1fr 2fr", "display:table" });
        std::string html;
        for (int count = 0; count < 8; count++) {
            html += container == "display:table" && count % 2 == 0 ? "<div style='display:table-row'></div>" : "";
            html += "<div style='display:table-cell;flex:1 0 100px;" + (Below(4) ? "" : Style()) + "'>x";
            html += (Below(3) ? Words() : Markup(1)) + "</div>";
        }
        return "<div style='" + Style() + "'><div style='" + Style() + container + "'>" + html + "</div>z</div>";
    }

    void Change(shim_layout *page, bool prefers_text = false)
    {
        size_t element = Below(shim_layout_count(page));
        switch (prefers_text && Below(3) ? 2 : Below(10)) {
        case 0:
            return shim_layout_remove(page, element);
        case 1:
            return shim_layout_move(page, element, Below(shim_layout_count(page)));
        case 2:
            return shim_layout_set_text(page, element, Words().c_str());
        case 3:
            return shim_layout_set_attribute(page, element, "class", Class().c_str());
        case 4:
            return shim_layout_set_attribute(page, element, Pick({ "slot", "open", "width", "start" }).c_str(),
                                             Below(2) ? "7" : nullptr);
        case 5:
            return shim_layout_resize(page, 200.0 + 100.0 * Below(3), 300.0 + 100.0 * Below(2));
        case 6: {
            size_t position = Below(8);
            return shim_layout_insert(page, element, position, Markup(2).c_str());
        }
        default:
            return shim_layout_set_attribute(page, element, "style", Style().c_str());
        }
    }

  private:
    std::string Element(const std::string &tag, const std::string &attributes, int depth)
    {
        std::string shadow = Below(10) ? "" : Shadow();
        return "<" + tag + attributes + ">" + shadow + Markup(depth) + "</" + tag + ">";
    }

    std::string Shadow()
    {
        return "<template shadowrootmode=open shadowrootclonable><slot "
               "name=7>none</slot><p><slot></slot></p></template>";
    }

    std::mt19937 random_;
};

TEST(Layout, IncrementalLayoutEqualsLayoutFromScratch)
{
    const char *css = ".before::before { content: 'pre ' } .after::after { content: ''; display: table; clear: both }"
                      ".counted::before { counter-increment: n; content: counters(n, '.') }"
                      ".drop::first-letter { font-size: 2em }";
    for (unsigned seed = 1; seed <= Seeds(); seed++) {
        Generator generator(seed);
        bool has_items = seed % 4 == 1;
        std::string body = has_items ? generator.Items() : seed % 3 ? generator.Markup(4) : generator.Rows();
        Page page = Open(body, css, seed % 5 ? "<!doctype html>" : "");
        for (int step = 0; step < 20; step++) {
            std::string before = shim_layout_html(page.get());
            shim_layout_dump(page.get());
            for (size_t count = 1 + generator.Below(2); count--;)
                generator.Change(page.get(), has_items);
            std::string kept = shim_layout_dump(page.get());
            std::string difference = FirstDifference(kept, shim_layout_dump_from_scratch(page.get()));
            EXPECT_EQ(difference, "") << "seed " << seed << ", step " << step << "\nbefore: " << before
                                      << "\nafter: " << shim_layout_html(page.get());
            if (!difference.empty())
                break;
        }
    }
}

TEST(Layout, NothingIsLaidOutUntilGeometryChanges)
{
    Page page = Open("<p id=a>one <b>two</b></p>");
    EXPECT_GT(shim_layout_update(page.get()), 0U);
    EXPECT_EQ(shim_layout_update(page.get()), 0U);
    SetStyle(page, "a", "color: red; opacity: 0.5");
    EXPECT_EQ(shim_layout_update(page.get()), 0U);
}

TEST(Layout, ChangingOneRowLeavesTheOthersAlone)
{
    for (const char *display :
         { "block", "inline", "flex; flex-direction: column", "flex; flex-wrap: wrap", "grid", "table" }) {
        std::string row = display == std::string("table") ? "<div style='display: table-row'>" : "<div>";
        std::string rows = Repeat(row + "<b>Lot</b> sown</div>", 500);
        std::string list = "<div id=list style='display: " + std::string(display) + "'>";
        Page page = Open(list.append(rows).append(row).append("<p id=a>Lot</p></div>").append(rows));
        EXPECT_GT(shim_layout_update(page.get()), 1000U);
        SetStyle(page, "a", "padding-top: 5px");
        EXPECT_LE(shim_layout_update(page.get()), 8U) << display;
        shim_layout_insert(page.get(), shim_layout_find(page.get(), "list"), 0, (row + "new</div>").c_str());
        EXPECT_LE(shim_layout_update(page.get()), 8U) << display;
        shim_layout_remove(page.get(), shim_layout_find(page.get(), "list") + 1);
        EXPECT_LE(shim_layout_update(page.get()), 8U) << display;
    }
}

TEST(Layout, AnItemThatKeepsItsSizeSparesItsContainer)
{
    for (const char *css :
         { "#list { display: flex; flex-direction: column }",
           "#list { display: flex; flex-wrap: wrap } #list > div { flex: 1 0 200px }",
           "#list { display: grid; grid-template-columns: 1fr 1fr }",
           "#list > div { display: table-row } #list p { display: table-cell; border: 1px solid }" }) {
        std::string rows = Repeat("<div><p>Lot seventeen</p></div>", 200);
        Page page =
            Open(std::string("<div id=list>").append(rows).append("<div><p id=a>Lot</p></div>").append(rows), css);
        shim_layout_update(page.get());
        size_t visited = shim_layout_items_visited(page.get());
        shim_layout_set_text(page.get(), shim_layout_find(page.get(), "a"), "Lot two");
        EXPECT_LE(shim_layout_update(page.get()), 2U) << css;
        EXPECT_EQ(shim_layout_items_visited(page.get()), visited) << css;
        EXPECT_NE(std::string(shim_layout_text(page.get())).find("Lot two"), std::string::npos) << css;
    }
}

TEST(Layout, RowsThatClearTheirFloatsAreLeftAloneToo)
{
    std::string rows = Repeat("<div class=row><div>a</div><div>b</div></div>", 300);
    Page page = Open("<p id=a></p>" + rows,
                     ".row > div { float: left } .row::after { content: ''; display: block; clear: both }");
    shim_layout_update(page.get());
    SetStyle(page, "a", "height: 9px");
    EXPECT_LE(shim_layout_update(page.get()), 4U);
}

TEST(Layout, NestedContainersLayOutEachBoxAFewTimes)
{
    for (const char *css : { "div { display: flex }", "div { display: flex; flex-direction: column }",
                             "div { display: grid }", "div { display: flex; flex: 1 } .b { flex-direction: column }",
                             ".a { display: grid; grid-template-columns: auto 1fr } .b { display: flex; flex: 1 }",
                             ".a { display: table } .b { float: left }" }) {
        const int depth = 30, copies = 10;
        std::string nest = Repeat("<div class=a><p>x y</p><div class=b><p>z</p>", depth / 2) + Repeat("</div>", depth);
        size_t one = shim_layout_update(Open(nest, css).get());
        EXPECT_LE(one, 2U * depth * 10) << css;
        EXPECT_LE(shim_layout_update(Open(Repeat(nest, copies), css).get()), one * copies) << css;
    }
}

TEST(Layout, AVeryDeepTreeIsCutOff)
{
    for (const char *style : { "", "display: inline", "display: flex", "display: grid", "display: table-cell",
                               "display: inline-block", "position: absolute" }) {
        Page page = Open("");
        shim_layout_nest(page.get(), 0, 3000, style);
        EXPECT_GE(shim_layout_depth(page.get()), 512U) << style;
        EXPECT_LE(shim_layout_depth(page.get()), 640U) << style;
    }
    Page page = Open("");
    shim_layout_nest(page.get(), 0, 1000, "display: contents");
    EXPECT_STREQ(shim_layout_text(page.get()), "deep");
}

TEST(Layout, HugeValuesStayFinite)
{
    Page page = Open("<div id=a style='width: 1e30px; height: 1e30%; margin: -1e30px; font-size: 1e9px; display: grid;"
                     "grid: repeat(auto-fill, 0px) / repeat(auto-fit, 0.001px)'><p style='grid-area: 2000000000 / span "
                     "2000000000'>x</p></div>"
                     "<table><td colspan=99999999999 rowspan=99999999999>y</table><ol start=2147483647><li><li></ol>");
    EXPECT_NEAR(RectOf(page, "a").width, 1 << 25, 8);
}

TEST(Layout, ExtremeStylesNeverHangOrGiveNonsense)
{
    const std::vector<const char *> properties = { "width",          "height",         "min-width",
                                                   "max-height",     "margin",         "margin-top",
                                                   "padding",        "inset",          "gap",
                                                   "font-size",      "line-height",    "text-indent",
                                                   "letter-spacing", "flex",           "flex-shrink",
                                                   "aspect-ratio",   "columns",        "tab-size",
                                                   "border-spacing", "vertical-align", "grid-template-columns",
                                                   "grid-auto-rows" };
    for (unsigned seed = 1; seed <= Seeds(); seed++) {
        Generator generator(seed);
        std::string css;
        for (int count = 6; count--;) {
            css += generator.Pick({ "div{", "span{", "*{", ".after{" });
            css += generator.Pick(properties) + ":";
            css += generator.Pick({ "0", "1e38", "-1e38", "1e-30", "0.3" });
            css += generator.Pick({ "px}", "%}", "}", "fr}" });
        }
        Page page = Open(generator.Markup(4), css);
        std::string dump = shim_layout_dump(page.get());
        EXPECT_EQ(dump.find("nan"), std::string::npos) << "seed " << seed << ": " << css;
        EXPECT_EQ(dump.find("inf"), std::string::npos) << "seed " << seed << ": " << css;
    }
}

TEST(Layout, LinesBreakWhereBrowsersBreakThem)
{
    const char *css = "body { width: 61px }";
    EXPECT_EQ(Text("ab cd ef", css), "ab cd|ef");
    EXPECT_EQ(Text("well-made 1-2 a/b/c/d", css), "well-|made|1-2|a/b/c/d");
    EXPECT_EQ(Text("abc&nbsp;def g", css), "abc\u00a0def|g");
    EXPECT_EQ(Text("abc&shy;def", css), "abc\u00ad-|def");
    EXPECT_EQ(Text("abcd<wbr>efg", css), "abcd|efg");
    EXPECT_EQ(Text("<p style='overflow-wrap: break-word'>a bcdefghij", css), "a|bcdef|ghij");
    EXPECT_EQ(Text("<p style='word-break: break-all'>a bcdefghij", css), "a bcd|efghi|j");
    EXPECT_EQ(Text("<p style='width: 0'>日本語。です"), "日|本|語。|で|す");
}

TEST(Layout, RightToLeftRunsAreReordered)
{
    EXPECT_EQ(Text("a <b>אב</b><i>גד</i> z"), "a גדאב z");
    EXPECT_EQ(Text("<p dir=rtl><b>one</b>!"), "!one");
}

TEST(Layout, OverflowingTextEndsInAnEllipsis)
{
    const char *css = "p { width: 61px; overflow: hidden }";
    EXPECT_EQ(Text("<p style='text-overflow: ellipsis'>abcdefgh", css), "abcd…");
    EXPECT_EQ(
        Text("<p style='display: -webkit-box; -webkit-box-orient: vertical; -webkit-line-clamp: 2'>abc def ghi", css),
        "abc|def…");
}

TEST(Layout, CountersAndQuotesFollowTheTree)
{
    EXPECT_EQ(Text("<ol reversed><li><li value=40><li></ol>"), "3. |40. |39. ");
    EXPECT_EQ(Text("<ol start=1994 style='list-style: upper-roman'><li><li style='list-style: lower-alpha'></ol>"),
              "MCMXCIV. |bxs. ");
    EXPECT_EQ(Text("<q>a <q>b</q></q>"), "“a ‘b’”");
    EXPECT_EQ(Text("<div><b></b><div><b></b><b></b></div></div>",
                   "div { display: inline; counter-reset: n } b::before { "
                   "counter-increment: n; content: counters(n, '.') ';' }"),
              "1;1.1;1.2;");
}

TEST(Layout, ScrollingMovesContentAndHoldsStickyBoxes)
{
    Page page = Open("<div id=port style='overflow: auto; height: 100px; padding: 10px'><div style='height: 150px'>"
                     "<div id=a style='position: sticky; top: 0; height: 20px'></div></div><div id=b style='height: "
                     "300px'></div></div>");
    size_t port = shim_layout_find(page.get(), "port");
    EXPECT_EQ(shim_layout_scrollable_rect(page.get(), port).height, 470);
    shim_layout_scroll(page.get(), port, 0, 50);
    EXPECT_EQ(RectOf(page, "a").y, 10);
    EXPECT_EQ(RectOf(page, "b").y, 110);
    shim_layout_scroll(page.get(), port, 0, 9999);
    EXPECT_EQ(RectOf(page, "a").y, 140 - 350);
    SetStyle(page, "b", "height: 0");
    EXPECT_EQ(RectOf(page, "b").y, 110);
}

} // namespace
