#include <gtest/gtest.h>

#include <array>
#include <memory>
#include <random>
#include <string>
#include <vector>

extern "C" {
#include "tests/shim/paint.h"
}

namespace
{

enum { PNG = 0, JPEG = 1, WEBP = 3 };

struct Font {
    std::unique_ptr<shim_fonts, decltype(&shim_fonts_free)> fonts;

    explicit Font(const char *families, float size = 16) : fonts(shim_fonts_new(families, size, 400), shim_fonts_free)
    {
    }

    float width(const std::string &text, float letter_spacing = 0) const
    {
        return shim_text_width(fonts.get(), text.data(), text.size(), letter_spacing);
    }
};

struct Picture {
    int width = 0, height = 0;
    std::vector<uint32_t> pixels = {};
    std::string error = {};
};

std::string encode(int format, const Picture &picture, bool has_alpha = false)
{
    size_t length = 0;
    char *data = shim_image_encode(format, picture.pixels.data(), picture.width, picture.height, has_alpha, &length);
    std::string file(data ? data : "", length);
    free(data);
    return file;
}

Picture decode(const std::string &file, int halvings = 0)
{
    Picture picture;
    char *message;
    uint32_t *pixels = shim_image_decode(file.data(), file.size(), halvings, &picture.width, &picture.height, &message);
    picture.pixels.assign(pixels, pixels + (size_t)picture.width * picture.height);
    picture.error = message ? message : "";
    free(pixels);
    free(message);
    return picture;
}

// Runs of every length, rows that repeat, and noise.
Picture random_picture(std::mt19937 &random, bool has_alpha)
{
    Picture picture{ (int)(1 + random() % 400), (int)(1 + random() % 120) };
    size_t count = (size_t)picture.width * picture.height, longest_run = (size_t)1 << random() % 10;
    while (picture.pixels.size() < count) {
        uint32_t colour = has_alpha && random() % 4 == 0 ? 0 : random() | 0xff000000U;
        bool copies = picture.pixels.size() >= (size_t)picture.width && random() % 2;
        for (size_t left = 1 + random() % longest_run; left > 0 && picture.pixels.size() < count; left--)
            picture.pixels.push_back(copies ? picture.pixels[picture.pixels.size() - picture.width] : colour);
    }
    return picture;
}

void expect_bounds(const char *data, std::array<double, 4> expected)
{
    double bounds[4];
    shim_path_bounds(data, bounds);
    for (int i = 0; i < 4; i++)
        EXPECT_NEAR(bounds[i], expected[i], 0.01) << data;
}

} // namespace

TEST(Text, WidthsAndLineHeightsAreChromiums)
{
    const struct {
        const char *families;
        float size, width, line_height;
    } rows[] = {
        { "serif", 16, 108.08, 18 },         { "sans-serif", 16, 112.66, 18 },
        { "sans-serif", 13.333, 93.84, 15 }, { "monospace", 16, 144.03, 18 },
        { "system-ui", 16, 127.30, 19 },     { "\"No Such Font\", Helvetica", 16, 112.66, 18 },
        { "\"monospace\"", 16, 144.50, 19 },
    };
    for (const auto &row : rows) {
        Font font(row.families, row.size);
        EXPECT_NEAR(font.width("Hamburg A To fi"), row.width, 0.03) << row.families;
        EXPECT_EQ(shim_line_height(font.fonts.get()), row.line_height) << row.families;
    }
}

TEST(Text, OtherFontsSupplyWhatTheFirstLacks)
{
    Font font("serif");
    EXPECT_NEAR(font.width("漢字"), 32, 0.1);
    EXPECT_NEAR(font.width("😀"), 19.95, 0.1);
    EXPECT_EQ(shim_glyph_count(font.fonts.get(), "👨‍👩‍👧"), 1);
    EXPECT_EQ(shim_glyph_count(font.fonts.get(), "🇫🇷"), 1);
}

TEST(Text, InvisibleCharactersTakeNoRoom)
{
    Font font("sans-serif");
    EXPECT_FLOAT_EQ(font.width("mi\u00adn\nd\u200b"), font.width("mind"));
}

TEST(Text, LetterSpacingFollowsEachCluster)
{
    Font font("sans-serif");
    EXPECT_NEAR(font.width("ne\u0301e m", 3) - font.width("ne\u0301e m"), 5 * 3, 0.01);
}

TEST(Text, RightToLeftRunsStartAtTheRight)
{
    Font font("sans-serif");
    EXPECT_NEAR(shim_first_glyph_x(font.fonts.get(), "אב גד", true), font.width("אב גד") - font.width("א"), 0.1);
}

TEST(Text, WhatFitsEndsBetweenClusters)
{
    Font font("monospace", 10);
    float width;
    EXPECT_EQ(shim_text_fit(font.fonts.get(), "ab cde\u0301f", 37, &width), strlen("ab cde\u0301"));
    EXPECT_NEAR(width, 36, 0.1);
    EXPECT_EQ(shim_text_fit(font.fonts.get(), "ab", 5, &width), 0U);
    EXPECT_EQ(shim_text_fit(font.fonts.get(), "ab", 500, &width), 2U);
}

TEST(Text, AnyBytesOfAnyLengthHaveAWidth)
{
    Font font("monospace", 10);
    EXPECT_NEAR(font.width(std::string(10000, 'x')), 60010, 20);
    std::mt19937 random(1);
    for (int round = 0; round < 50; round++) {
        std::string text(1 + random() % 1500, 'x');
        for (size_t i = 1; i < text.size(); i++)
            text[i] = (char)(random() | (round % 2) << 7);
        EXPECT_GT(font.width(text), 0);
    }
}

TEST(Images, PngKeepsEveryPixel)
{
    std::mt19937 random(2);
    for (int round = 0; round < 40; round++) {
        Picture picture = random_picture(random, round % 2);
        Picture back = decode(encode(PNG, picture, round % 2));
        ASSERT_EQ(back.width, picture.width);
        ASSERT_TRUE(back.pixels == picture.pixels) << "round " << round;
    }
}

TEST(Images, ABlankPageMakesASmallPng)
{
    EXPECT_LT(encode(PNG, { 800, 600, std::vector<uint32_t>(480000, 0xffffffff) }).size(), 5000U);
}

TEST(Images, JpegAndWebpKeepTheirColour)
{
    for (int format : { JPEG, WEBP }) {
        Picture back = decode(encode(format, { 20, 10, std::vector<uint32_t>(200, 0xff2080c0) }));
        ASSERT_EQ(back.pixels.size(), 200U);
        for (int shift : { 0, 8, 16, 24 })
            EXPECT_NEAR(back.pixels[55] >> shift & 0xff, 0xff2080c0 >> shift & 0xff, 2);
    }
}

TEST(Images, HalvingAveragesAndRoundsSizesUp)
{
    Picture stripes{ 66, 33, std::vector<uint32_t>(66 * 33, 0xff000000) };
    for (size_t i = 0; i < stripes.pixels.size(); i += 2)
        stripes.pixels[i] = 0xffffffff;
    for (int format : { PNG, JPEG, WEBP }) {
        for (int halvings = 1; halvings <= 5; halvings++) {
            Picture back = decode(encode(format, stripes), halvings);
            ASSERT_EQ(back.width, (65 >> halvings) + 1);
            ASSERT_EQ(back.height, (32 >> halvings) + 1);
            EXPECT_NEAR(back.pixels[0] & 0xff, 128, 3);
        }
    }
}

TEST(Images, AJpegIsTurnedAsItsExifSays)
{
    Picture picture{ 32, 16, std::vector<uint32_t>(512, 0xff000000) };
    for (int i = 0; i < 64; i++)
        picture.pixels[i / 8 * 32 + i % 8] = 0xffffffff;
    const char quarter_turn[] = "\xff\xe1\0\x1e"
                                "Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0";
    Picture back = decode(encode(JPEG, picture).insert(2, quarter_turn, sizeof quarter_turn - 1));
    ASSERT_EQ(back.width, 16);
    ASSERT_EQ(back.height, 32);
    EXPECT_GT(back.pixels[15] & 0xff, 240U);
    EXPECT_LT(back.pixels[0] & 0xff, 15U);
}

TEST(Images, AGifKeepsItsTransparency)
{
    const char file[] =
        "GIF89a\x02\0\x01\0\x80\0\0\xff\0\0\0\0\xff!\xf9\x04\x01\0\0\x01\0,\0\0\0\0\x02\0\x01\0\0\x02\x02\x44\x0a\0;";
    EXPECT_EQ(decode(std::string(file, sizeof file - 1)).pixels, (std::vector<uint32_t>{ 0xffff0000, 0 }));
}

TEST(Images, ADamagedFileIsRefusedOrKeepsItsSize)
{
    std::mt19937 random(3);
    Picture picture = random_picture(random, false);
    for (int format : { PNG, JPEG, WEBP }) {
        std::string file = encode(format, picture);
        for (size_t length = 0; length < file.size(); length += 1 + length / 2) {
            Picture back = decode(file.substr(0, length));
            EXPECT_TRUE(!back.error.empty() || back.pixels.size() == picture.pixels.size());
        }
    }
}

TEST(Images, OnePastTheLimitIsRefusedByItsHeader)
{
    std::string file = encode(PNG, { 1, 1, { 0xff000000 } });
    file.replace(16, 8, std::string("\0\0\x3e\x80\0\0\x1f\x41", 8));
    EXPECT_EQ(decode(file).error, "the image is 16000x8001 pixels, past the limit of 128 megapixels");
}

TEST(Images, AnSvgFileHasWhatSizeItStates)
{
    float size[3];
    ASSERT_TRUE(shim_svg_size(
        "\xef\xbb\xbf<svg xmlns='http://www.w3.org/2000/svg' width='1in' height='50%' viewBox='0,0,4,2'/>", size));
    EXPECT_EQ(size[0], 96);
    EXPECT_LT(size[1], 0);
    EXPECT_EQ(size[2], 2);
    EXPECT_FALSE(shim_svg_size("<svg/>", size));
    EXPECT_FALSE(shim_svg_size("<svg xmlns='http://www.w3.org/2000/svg'>", size));
}

TEST(Paths, DataIsReadInAllItsShortForms)
{
    expect_bounds("M1 2 3 4 5 1z", { 1, 1, 4, 3 });
    expect_bounds("m1-2.5.5.5h1e1v-1", { 1, -3, 10.5, 1 });
    expect_bounds("M0 0a5 5 0 0010 0", { 0, 0, 10, 5 });
    expect_bounds("M0 0A1 1 0 0 1 10 0", { 0, -5, 10, 5 });
    expect_bounds("M5 0a5 5 0 1 1-5 5", { 0, 0, 10, 10 });
    expect_bounds("M0 0Q5 10 10 0T20 0", { 0, -5, 20, 10 });
    expect_bounds("M0 0C0 8 10 8 10 0s10-8 10 0", { 0, -6, 20, 12 });
}

TEST(Paths, DataCountsUpToItsFirstError)
{
    expect_bounds("M0 0L4 4L9", { 0, 0, 4, 4 });
    expect_bounds("M0 0L4 4z 9 9", { 0, 0, 4, 4 });
    expect_bounds("L4 4", { 0, 0, 0, 0 });
}
