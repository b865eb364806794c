#include <gtest/gtest.h>
#include <random>

extern "C" {
#include "tests/shim/net.h"
}

namespace
{

std::string take(char *text)
{
    std::string copy = text ? text : "(refused)";
    free(text);
    return copy;
}

std::string parse(const std::string &input, const char *base = nullptr, const char *encoding = nullptr)
{
    return take(shim_url_parse(input.data(), input.size(), base, encoding));
}

std::string decode(const char *label, const std::string &bytes, size_t piece_bytes = 1 << 20)
{
    size_t length;
    char *text = shim_decode(label, bytes.data(), bytes.size(), piece_bytes, &length);
    std::string copy(text, length);
    free(text);
    return copy;
}

std::string random_url_text(std::mt19937 &random)
{
    static const char *const pieces[] = { "http:", "file:", "x:", "/", "//", "\\",   "..",          ".",
                                          "%2e",   "?",     "#",  "@", ":",  "80",   "[::1]",       "a",
                                          "B",     " ",     "\t", "é", "%",  "0x7f", "\xED\xA0\x80" };
    std::string text;
    for (unsigned count = random() % 9; count; count--)
        text += pieces[random() % std::size(pieces)];
    return text;
}

} // namespace

TEST(Url, HostsTakeTheirOneForm)
{
    EXPECT_EQ(parse("HTTP://B\xC3\xBC"
                    "cher.Test:80"),
              "http://xn--bcher-kva.test/");
    EXPECT_EQ(parse("http://0x7f.1"), "http://127.0.0.1/");
    EXPECT_EQ(parse("http://[1:0:0:2:0:0:0:3]"), "http://[1:0:0:2::3]/");
    for (const char *bad : { "http://1.2.3.256", "http://a b", "http://a:65536", "http://", "relative" })
        EXPECT_EQ(parse(bad), "(refused)") << bad;
}

TEST(Url, DotSegmentsNeverClimbAboveTheRoot)
{
    EXPECT_EQ(parse("../../%2e%2E/.\\x", "http://a/b/c"), "http://a/x");
}

TEST(Url, AQueryIsInItsDocumentsEncoding)
{
    EXPECT_EQ(parse("中?中#中", "http://a/", "gbk"), "http://a/%E4%B8%AD?%D6%D0#%E4%B8%AD");
}

TEST(Url, WhatIsSerialisedParsesBackToItself)
{
    std::mt19937 random(1);
    const char *const bases[] = { nullptr, "http://u:p@h:1/a/b?q#f", "file:///a/b", "x://h/a", "x:/a", "x:opaque" };
    for (int i = 0; i < 20000; i++) {
        std::string input = random_url_text(random), href = parse(input, bases[i % std::size(bases)]);
        if (href == "(refused)")
            continue;
        ASSERT_EQ(parse(href), href) << input;
        std::string value = random_url_text(random);
        int part = 2 + (int)(random() % (shim_url_part_count() - 2));
        std::string changed = take(shim_url_set(href.c_str(), part, value.data(), value.size()));
        ASSERT_NE(parse(changed), "(refused)") << href << " part " << part << " = " << value;
    }
}

TEST(Decoder, EachEncodingHasAConverter)
{
    EXPECT_TRUE(shim_every_encoding_decodes());
}

TEST(Decoder, AByteOrderMarkOverridesTheLabel)
{
    EXPECT_EQ(decode("gbk", "\xEF\xBB\xBF\xC3\xA9"), "é");
    EXPECT_EQ(decode("utf-8", std::string("\xFE\xFF\0a", 4)), "a");
}

TEST(Decoder, AnyBytesGiveValidTextHoweverTheyAreSplit)
{
    std::mt19937 random(2);
    const unsigned char likely[] = { 0,    'a',  '0',  0x1B, '$',  'B',  0x80, 0x9F, 0xA4, 0xBB,
                                     0xBF, 0xD8, 0xDC, 0xE2, 0xED, 0xEF, 0xF0, 0xFE, 0xFF };
    for (const char *label : { "utf-8", "utf-16le", "utf-16be", "gb18030", "shift_jis", "euc-jp", "big5", "latin1" }) {
        for (int round = 0; round < 300; round++) {
            std::string bytes(random() % 12, 0);
            for (char &byte : bytes)
                byte = (char)likely[random() % sizeof likely];
            std::string whole = decode(label, bytes);
            ASSERT_TRUE(shim_is_valid_utf8(whole.data(), whole.size())) << label;
            ASSERT_EQ(decode(label, bytes, 1 + round % 3), whole) << label << testing::PrintToString(bytes);
        }
    }
}

TEST(Mime, TheFirstParameterOfANameCounts)
{
    EXPECT_EQ(take(shim_mime_parameter("text/html; x=\"a;charset=no\"; CharSet=\"g\\bk\"; charset=late", "charset")),
              "gbk");
    EXPECT_EQ(take(shim_mime_parameter("text/html;charset=;charset", "charset")), "(refused)");
}

TEST(HttpDate, AllThreeFormatsAgree)
{
    for (const char *text :
         { "Sun, 06 Nov 1994 08:49:37 GMT", "Sunday, 06-Nov-94 08:49:37 GMT", "Sun Nov  6 08:49:37 1994" })
        EXPECT_EQ(shim_http_date(text), 784111777) << text;
    for (const char *text : { "", "0", "31 Feb 2020 00:00:00", "6 Nov 1994" })
        EXPECT_EQ(shim_http_date(text), INT64_MIN) << text;
}

TEST(Ports, ThoseOfOtherProtocolsAreRefused)
{
    EXPECT_FALSE(shim_allows_port("http://a.test:25/"));
    EXPECT_TRUE(shim_allows_port("http://a.test:8080/"));
}

TEST(Cookies, MaxAgeBeatsExpiresInEitherOrder)
{
    const char *lines =
        "a=1; Max-Age=9; Expires=1 Jan 1990 0:0:0\nb=1; Expires=1 Jan 2090 0:0:0; Max-Age=0\nc=1\nc=; Max-Age=-1";
    EXPECT_EQ(take(shim_cookies("http://a.test/", lines, "http://a.test/")), "a=1");
}

TEST(Cookies, PrefixesKeepTheirPromises)
{
    const char *lines =
        "__Host-a=1; Secure; Path=/\n__Host-b=1; Secure; Path=/; Domain=a.test\n__Secure-c=1\n=__Host-d=1";
    EXPECT_EQ(take(shim_cookies("https://a.test/", lines, "https://a.test/")), "__Host-a=1");
    EXPECT_EQ(take(shim_cookies("https://a.test/", lines, "http://a.test/")), "");
}

TEST(Cookies, ADomainCoversOnlyWholeLabels)
{
    EXPECT_EQ(take(shim_cookies("http://shop.test/", "a=1; Domain=hop.test", "http://shop.test/")), "");
    EXPECT_EQ(take(shim_cookies("http://hop.test/", "a=1; Domain=hop.test", "http://shop.test/")), "");
    EXPECT_EQ(take(shim_cookies("http://127.0.0.1/", "a=1; Domain=0.0.1", "http://127.0.0.1/")), "");
}

TEST(Pool, RunsEveryJobOnNoMoreThreadsThanAllowed)
{
    int threads;
    EXPECT_EQ(shim_pool_run(3, 200, &threads), 200);
    EXPECT_LE(threads, 3);
    EXPECT_EQ(shim_pool_run(0, 20, &threads), 20);
    EXPECT_EQ(threads, 20);
}
