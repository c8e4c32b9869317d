// Times and numbers, and the fast paths against the plain ones.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <random>

#include "io/bytes/limits.hpp"
#include "io/bytes/swar.hpp"
#include "io/csv/scanner.hpp"
#include "io/input/harness.hpp"
#include "io/time/epoch.hpp"

namespace weir::detail::harness {
namespace {

using ::testing::HasSubstr;

constexpr Time kAfternoon = 1'711'377'001 * kSecond;  // 2024-03-25 14:30:01 UTC
constexpr Time kHour = 3'600 * kSecond;

Time time_of(std::string_view text, const char* format = "", const char* zone = "") {
  return parse_time(text, {std::nullopt, format, zone}, "--until");
}

std::string objection_to(std::string_view text, const char* format = "", const char* zone = "") {
  try {
    return "accepted as " + std::to_string(time_of(text, format, zone));
  } catch (const OptionError& error) {
    return error.what();
  }
}

TEST(Times, TheUsualFormsNeedNoFormat) {
  for (const char* text :
       {"2024-03-25T14:30:01Z", "2024-03-25 14:30:01", "2024-03-25T16:30:01+02:00",
        "2024-03-25T09:00:01-0530", "2024-03-25 15:30:01 +01", "2024-03-25 14:30:01 UTC",
        "20240325-14:30:01.000", "20240325T143001Z", "2024/3/25 2:30:01 PM", "2024.03.25D14:30:01.000000000",
        "25/Mar/2024:15:30:01 +0100", "Mon, 25 Mar 2024 14:30:01 GMT", "March 25, 2024 2:30:01 pm",
        "1711377001", "1711377001000", "1711377001000000", "1711377001000000000", "1.711377001e9"}) {
    EXPECT_EQ(time_of(text), kAfternoon) << text;
  }
  EXPECT_EQ(time_of("2024-03-25 14:30"), kAfternoon - kSecond);
  EXPECT_EQ(time_of("1969-12-31"), -24 * kHour);
  EXPECT_EQ(time_of("9:30:00.25", "", "Asia/Tokyo"), 9 * kHour + kHour / 2 + kSecond / 4);
  EXPECT_EQ(time_of("2016-12-31T23:59:60Z"), time_of("2017-01-01"));
}

TEST(Times, AnyPartOfAnIsoTimeMayBeItsLast) {
  const Time half_past = kAfternoon - kSecond;
  for (const char* text :
       {"2024-03-25T14.5", "20240325T1430Z", "20240325T14,5", "2024-085T14:30", "2024085T1430",
        "2024-W13-1T14:30", "2024W131T1430", "2024-03-25T09:30\u221205:00"}) {
    EXPECT_EQ(time_of(text), half_past) << text;
  }
  EXPECT_EQ(time_of("2024-03-25T14:30.5"), half_past + 30 * kSecond);
  EXPECT_EQ(time_of("2024-03-25T16+02"), half_past - kHour / 2);
  EXPECT_EQ(time_of("2024-03"), time_of("2024-03-01"));
  EXPECT_EQ(time_of("2020-W53-7"), time_of("2021-01-03"));
  EXPECT_EQ(time_of("T14:30"), 14 * kHour + kHour / 2);
  EXPECT_EQ(time_of("1D02:00:00.000000000"), 26 * kHour);
  for (const char* text : {"2021-W53-1", "2023-366", "2024-000", "14:30.5", "2024-03-25T143"})
    EXPECT_THAT(objection_to(text), HasSubstr("is not a")) << text;
}

TEST(Times, AZoneMayFollowByName) {
  for (const char* text : {"2024-03-25 15:30:01 +0100 CET", "2024-03-25 11:30:01 -0300 -03 m=+0.001",
                           "2024-03-25T15:30:01+01:00[Europe/Paris]", "2024-03-25T15:30:01[Europe/Paris]",
                           "2024-03-25T14:30:01Z[UTC]", "2024-03-25 10:30:01 America/New_York"}) {
    EXPECT_EQ(time_of(text, "", "Asia/Tokyo"), kAfternoon) << text;
  }
  EXPECT_EQ(time_of("2024-03-25 10:30:01 EDT", "", "America/New_York"), kAfternoon);
  EXPECT_THAT(objection_to("2024-03-25 10:30:01 EDT"), HasSubstr("--time-zone"));
  EXPECT_THAT(objection_to("2024-03-25 10:30:01 Mars/Olympus"), HasSubstr("zone that is not known"));
}

TEST(Times, FractionsAreExactAndRoundToNanoseconds) {
  EXPECT_EQ(time_of("2024-03-25T14:30:01,5Z"), kAfternoon + kSecond / 2);
  EXPECT_EQ(time_of("2024-03-25T14:30:01.123456789499Z"), kAfternoon + 123'456'789);
  EXPECT_EQ(time_of("2024-03-25T14:30:00.9999999995Z"), kAfternoon);
  EXPECT_EQ(time_of("1700000000.999999999"), 1'700'000'000'999'999'999);
  EXPECT_EQ(time_of("1700000000999999999"), 1'700'000'000'999'999'999);
  EXPECT_EQ(scale_decimal("34200.00426064", kSecond), 34'200'004'260'640);
  EXPECT_EQ(scale_decimal("-0.0000000015", kSecond), -2);
  EXPECT_EQ(scale_decimal("0.4999999999999999999999999999999999999999999", 1), 0);
  EXPECT_EQ(scale_decimal("1e99999999999999999999", 1), kNever);
  EXPECT_EQ(scale_decimal("1e-99999999999999999999", 1), 0);
  for (const char* bad : {"", ".", "-", "1e", "1.2.3", "1x"}) EXPECT_FALSE(scale_decimal(bad, 1)) << bad;
}

TEST(Times, Formats) {
  EXPECT_EQ(time_of("20240325 143001065", "%Y%m%d %H%M%S%f"), kAfternoon + 65'000'000);
  EXPECT_EQ(time_of("25/Mar/2024:15:30:01 +0100", "%d/%b/%Y:%T %z"), kAfternoon);
  EXPECT_EQ(time_of("Monday 3/25/24 2:30:01 pm", "%A %D %I:%M:%S.%f %p"), kAfternoon);
  EXPECT_EQ(time_of("2024-085 14:30:01", "%Y-%j %T"), kAfternoon);
  EXPECT_EQ(time_of("5", "%s"), 5 * kSecond);
  EXPECT_EQ(time_of("2024-03-25T14:30:01Z", "%d.%m.%Y"), kAfternoon) << "an option may always be ISO 8601";
  EXPECT_THAT(objection_to("1", "%Q"), HasSubstr("--time-format: '%Q'"));
  EXPECT_THAT(objection_to("1", "%"), HasSubstr("--time-format: '%'"));
  EXPECT_THAT(objection_to("25.3.", "%d.%m.%Y"), HasSubstr("does not match --time-format '%d.%m.%Y'"));
}

TEST(Times, NothingIsGuessedOrWrapped) {
  EXPECT_THAT(objection_to("01/02/2024 10:00"), HasSubstr("day or the month first"));
  EXPECT_THAT(objection_to("25.03.2024"), HasSubstr("--time-format"));
  EXPECT_THAT(objection_to("34200"), HasSubstr("--time-unit"));
  EXPECT_THAT(objection_to("20240325143001"), HasSubstr("--time-unit"));
  EXPECT_THAT(objection_to("2023-02-29"), HasSubstr("not a date and time that exists"));
  EXPECT_THAT(objection_to("2024-03-25 24:00:01"), HasSubstr("not a date and time that exists"));
  EXPECT_THAT(objection_to("9999-01-01"), HasSubstr("outside the years"));
  EXPECT_THROW(parse_time("9223372036854775807", {1, "", ""}, "--until"), OptionError);
}

TEST(Times, SkippedAndRepeatedLocalTimesHaveTheEarlierOffset) {
  const char* zone = "America/New_York";
  EXPECT_EQ(time_of("2024-03-25 10:30:01", "", zone), kAfternoon);
  EXPECT_EQ(time_of("2024-03-25 14:30:01Z", "", zone), kAfternoon);
  EXPECT_EQ(time_of("2024-03-10 02:30", "", zone), time_of("2024-03-10 02:30-05:00"));
  EXPECT_EQ(time_of("2024-11-03 01:30", "", zone), time_of("2024-11-03 01:30-04:00"));
  EXPECT_EQ(time_of("2040-07-01 12:00", "", zone), time_of("2040-07-01 16:00Z"));
  EXPECT_EQ(time_of("2024-03-25 16:30:01", "", "+02:00"), kAfternoon);
  EXPECT_THAT(objection_to("2024-03-25", "", "Mars/Olympus"), HasSubstr("--time-zone: 'Mars/Olympus'"));
}

TEST(Times, Durations) {
  EXPECT_EQ(parse_duration("0", "--lateness"), 0);
  EXPECT_EQ(parse_duration("1.5 ms", "--lateness"), 1'500'000);
  EXPECT_EQ(parse_duration("1d 1h30min 7ns", "--lateness"), 25 * kHour + kHour / 2 + 7);
  for (const char* bad : {"", "5", "-1s", "s", "5 parsecs", "1..5s", "200000d"}) {
    EXPECT_THROW(parse_duration(bad, "--lateness"), OptionError) << bad;
  }
  EXPECT_EQ(name_of_time_unit(parse_time_unit("us", "--time-unit")), "us");
  EXPECT_THROW(parse_time_unit("h", "--time-unit"), OptionError);
}

TEST(Clock, ANumberKeepsItsUnitAndTheUnitIsStated) {
  const std::vector inputs{file_of("ts\n1711377001000\n0\n1711377001001\n")};
  const auto source = open_stored(inputs, With().clock("ts"));
  EXPECT_EQ(source->info().time_unit, 1'000'000);
  EXPECT_EQ(source->info().notes, Lines{"reading 'ts' as ms since 1970; --time-unit overrides this"});
  EXPECT_EQ(read_all(inputs, With().clock("ts"))[1], "1711377001000 @1711377001000000000");
  EXPECT_THAT(read_text("ts\n34200\n", With().clock("ts"))[0],
              HasSubstr("option error: the unit of time column 'ts' is not evident from '34200'"));
  EXPECT_EQ(read_text("ts;n\n1,5;1\n", With().clock("ts", kSecond))[1], "1.5 1 @1500000000");
}

TEST(Clock, ARowWithNoUsableTimeIsBad) {
  EXPECT_EQ(read_text("n,ts\n1,\n2,9223372037\n3,soon\n4,-5\n", With().clock("ts", kSecond)),
            (Lines{"n long, ts long", "bad line 2 ts: the time is missing",
                   "bad line 3 ts: '9223372037' is outside the years 1678 to 2261 when read in s",
                   "bad line 4 ts: 'soon' is not a number", "4 -5 @-5000000000"}));
}

TEST(Clock, WhoseColumnIsNotUsedTakesAnyNumber) {
  const auto source =
      open_stored(std::vector{file_of("ts\n1\n1.5\n02\n")}, With().clock("ts", kSecond).types("ts long"));
  const InputLayout layout{.width = 2, .columns = {kNoSlot}, .time = 1};
  source->bind(layout);
  EXPECT_EQ(read_rest(*source, layout), (Lines{" @1000000000", " @1500000000", " @2000000000"}));
}

TEST(Clock, TextIsATimestampAndCanBeGuessed) {
  SourceOptions options;
  options.guess_time_column = true;
  EXPECT_EQ(read_text("n,at\n1,00:00:02\n", options),
            (Lines{"n long, at timestamp", "1 t2000000000 @2000000000"}));
  options.time_column = "n";
  options.time.format = "%Y%m%d";
  EXPECT_EQ(read_text("n\n19700102\n", options)[1], "t86400000000000 @86400000000000");
}

TEST(Clock, AHintGivesTheUnitButNoClock) {
  SourceOptions options;
  options.time_hint.emplace("xt");
  const auto source = open_stored(std::vector{file_of("xt\n1711377001\n")}, options);
  EXPECT_EQ(source->info().time_unit, kSecond);
  EXPECT_FALSE(source->info().has_clock);
}

std::string random_text(std::mt19937_64& random, std::string_view alphabet, std::size_t size) {
  std::string text;
  while (text.size() < size) text += alphabet[random() % alphabet.size()];
  return text;
}

TEST(FastPaths, NumbersAreBitForBitThoseOfTheCLibrary) {
  std::mt19937_64 random(1);
  int integers = 0;
  int reals = 0;
  for (int i = 0; i < 200'000; ++i) {
    constexpr std::string_view kAlphabet = "0123456789012345678901234567890123456789....-/:\xB0";
    const std::string padded = random_text(random, kAlphabet, 40);
    const std::string text = padded.substr(0, 1 + random() % 21);
    char* end = nullptr;
    if (std::int64_t value = 0; swar::parse_integer(padded.data(), text.size(), value)) {
      ASSERT_EQ(std::to_string(value), text == "-0" ? "0" : text);
      ++integers;
    }
    if (swar::Decimal value; swar::parse_decimal(padded.data(), text.size(), '.', value)) {
      ASSERT_EQ(value.as_real(), word_of(std::strtod(text.c_str(), &end))) << text;
      ASSERT_EQ(*end, '\0') << text;
      ++reals;
    }
  }
  EXPECT_GT(integers, 20'000);
  EXPECT_GT(reals, integers);
}

TEST(FastPaths, EveryScannerFindsExactlyTheMarks) {
  ASSERT_EQ(available_scanners().back().name, "portable");
  std::mt19937_64 random(2);
  for (std::size_t size = 0; size < 300; ++size) {
    const std::string padded =
        random_text(random, size % 2 == 0 ? ";\"\n" : ";\"\n\xBB\xA2\x8A:<#abcdef", size + kPadding);
    std::vector<std::uint32_t> expected;
    for (std::uint32_t i = 0; i < size; ++i) {
      if (padded[i] == ';' || padded[i] == '"' || padded[i] == '\n') expected.push_back(i);
    }
    for (const CsvScanner& scanner : available_scanners()) {
      std::vector<std::uint32_t> found(size + kPadding);
      found.resize(scanner.scan({padded.data(), size}, ';', found.data()));
      ASSERT_EQ(found, expected) << scanner.name << " on " << size << " bytes";
    }
  }
}

}  // namespace
}  // namespace weir::detail::harness
