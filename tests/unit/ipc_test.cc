#include <gtest/gtest.h>

#include <memory>
#include <random>
#include <string>

extern "C" {
#include "tests/shim/ipc.h"
}

using namespace std::string_literals;

static std::string take(char *text)
{
    std::string copy = text ? text : "(none)";
    free(text);
    return copy;
}

static bool is_json(const std::string &text)
{
    return shim_json_is_valid(text.data(), text.size());
}

static std::string quote(const std::string &bytes)
{
    return take(shim_json_quote(bytes.data(), bytes.size()));
}

static std::string unquote(const std::string &string)
{
    size_t length;
    std::unique_ptr<char, decltype(&free)> bytes(shim_json_unquote(string.c_str(), &length), free);
    return std::string(bytes.get(), length);
}

TEST(Json, AcceptsOnlyOneWellFormedValue)
{
    for (const char *text : { "0", "-1.5e+3", " null ", "[]", "{ }", R"({"a":[1,{"b":"\u00e9\n"}],"":true})", "\"é\"" })
        EXPECT_TRUE(is_json(text)) << text;
    for (const char *text : { "", "01", "1.", "-", "nul", "[1,]", "[1 2]", "{\"a\"}", "{\"a\":1,}", "{a:1}", "[}",
                              "{}{}", "\"\\x\"", "\"\\u12\"", "\"a\nb\"", "\"open", "\"\xff\"", "\"\xed\xa0\x80\"" })
        EXPECT_FALSE(is_json(text)) << text;
}

TEST(Json, DepthCostsNoStack)
{
    std::string deep = std::string(1000000, '[') + std::string(1000000, ']');
    EXPECT_EQ(take(shim_json_member(("{\"deep\":" + deep + ",\"next\":7}").c_str(), "next")), "7");
}

TEST(Json, FindsAMemberPastLookalikes)
{
    const char *object = R"({ "a": "\\", "b": {"id": 1}, "c": "\"id\":2}", "\u0069d" : 3 })";
    EXPECT_EQ(take(shim_json_member(object, "id")), "3");
    EXPECT_EQ(take(shim_json_member(object, "d")), "(none)");
    EXPECT_EQ(take(shim_json_member("[1]", "id")), "(none)");
}

TEST(Json, WritesWhatItRead)
{
    const char *text = R"({"a":[1,-2.5,0.1,1e+300,true,null,[],{}],"b":{"c":"x\ty"}})";
    EXPECT_EQ(take(shim_json_rewrite(text)), text);
}

TEST(Json, KeepsNulsAndLoneSurrogates)
{
    EXPECT_EQ(quote("a\0\xed\xa0\xbd z"s), R"("a\u0000\ud83d z")");
    EXPECT_EQ(unquote(R"("a\u0000\ud83d z")"), "a\0\xed\xa0\xbd z"s);
    EXPECT_EQ(unquote(R"("\ud83c\udf31")"), "🌱");
    EXPECT_EQ(quote("caf\xe9"), "\"caf\uFFFD\"");
}

TEST(Json, AnyBytesQuoteToValidJsonAndAsciiComesBack)
{
    std::mt19937 random(7);
    for (int round = 0; round < 3000; round++) {
        std::string bytes(random() % 40, ' ');
        for (char &c : bytes)
            c = static_cast<char>(random() % (round % 2 ? 256 : 128));
        ASSERT_TRUE(is_json(quote(bytes)));
        if (round % 2 == 0) {
            ASSERT_EQ(unquote(quote(bytes)), bytes);
        }
    }
}

TEST(Json, WhatSurvivesDamageCanBeWalked)
{
    std::mt19937 random(11);
    const std::string pieces = "{}[]\",:\\ 1eu-";
    for (int round = 0; round < 20000; round++) {
        std::string text = R"({"a":[1,"b\\",{"c":null}],"d":"\u0041"})";
        for (unsigned changes = 1 + random() % 2; changes; changes--)
            text[random() % text.size()] = pieces[random() % pieces.size()];
        if (is_json(text)) {
            ASSERT_TRUE(is_json(take(shim_json_rewrite(text.c_str())))) << text;
        }
    }
}

class Channel : public testing::Test
{
  protected:
    ~Channel() override
    {
        shim_link_free(link);
    }
    shim_link *link = shim_link_new();
};

TEST_F(Channel, RepliesComeInOrderWhateverTheirSize)
{
    shim_link_call(link, "Echo.say", R"({"n":1})", 20000000);
    shim_link_call(link, "Echo.say", R"({"n":2})", 0);
    EXPECT_EQ(take(shim_link_next_reply(link)), R"(reply {"n":1} 20000000)");
    EXPECT_EQ(take(shim_link_next_reply(link)), R"(reply {"n":2} 0)");
}

TEST_F(Channel, AnUnknownMethodIsAnError)
{
    shim_link_call(link, "Other.say", "{}", 0);
    EXPECT_EQ(take(shim_link_next_reply(link)), "error no such method");
}

TEST_F(Channel, ACallPastTheLimitFailsAndTheChannelGoesOn)
{
    shim_link_call(link, "Echo.say", "{}", size_t{ 256 } << 20);
    shim_link_call(link, "Echo.say", "{}", 1);
    EXPECT_EQ(take(shim_link_next_reply(link)), "error a message is larger than the limit of 256 MiB");
    EXPECT_EQ(take(shim_link_next_reply(link)), "reply {} 1");
}

TEST_F(Channel, CallsFailWhenThePeerGoes)
{
    shim_link_call(link, "Echo.ignore", "{}", 0);
    shim_link_hang_up(link);
    EXPECT_EQ(take(shim_link_next_reply(link)), "error gone");
    shim_link_call(link, "Echo.say", "{}", 0);
    EXPECT_EQ(take(shim_link_next_reply(link)), "error gone");
}

TEST_F(Channel, AFrameCutShortIsNeverDelivered)
{
    shim_link_write_raw(link, 0, 9, 2, "Echo.say\0{}", 10);
    shim_link_hang_up(link);
    EXPECT_EQ(take(shim_link_await_close(link)), "");
    EXPECT_EQ(shim_link_delivered(link), 0);
}

TEST(Frames, ABadOneClosesTheChannelAndSaysWhy)
{
    const struct {
        unsigned kind, method_bytes, body_bytes;
        std::string content, reason;
    } cases[] = {
        { 9, 9, 2, "Echo.say\0{}"s, "malformed header" },
        { 0, 0, 2, "{}", "malformed header" },
        { 0, 9, 0xFFFFFFFF, "", "limit of 256 MiB" },
        { 0, 8, 2, "Echo.say{}", "malformed method" },
        { 0, 9, 2, "Echo\"say\0{}"s, "malformed method" },
        { 0, 9, 2, "Echo.say\0[]"s, "not a JSON object" },
        { 0, 9, 9, "Echo.say\0{},\"id\":1"s, "not a JSON object" },
    };
    for (const auto &bad : cases) {
        std::unique_ptr<shim_link, decltype(&shim_link_free)> link(shim_link_new(), shim_link_free);
        shim_link_write_raw(link.get(), bad.kind, bad.method_bytes, bad.body_bytes, bad.content.data(),
                            bad.content.size());
        EXPECT_NE(take(shim_link_await_close(link.get())).find(bad.reason), std::string::npos) << bad.reason;
        EXPECT_EQ(shim_link_delivered(link.get()), 0);
    }
}
