#include <fcntl.h>
#include <gtest/gtest.h>

#include <charconv>
#include <cmath>
#include <limits>
#include <optional>
#include <random>
#include <thread>
#include <vector>

#include "io/output/escape.hpp"
#include "io/output/row_writer.hpp"
#include "io/output/scratch_file.hpp"

namespace weir::detail {
namespace {

using namespace std::string_literals;

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr std::nullopt_t kNull = std::nullopt;

std::string real_text(double value) { return value_text(Type::real, word_of(value), {}); }

TEST(Numbers, ADoubleAlwaysLooksLikeOne) {
  const std::pair<double, const char*> cases[] = {{100, "100.0"},
                                                  {0, "0.0"},
                                                  {-0.0, "-0.0"},
                                                  {117.56, "117.56"},
                                                  {-0.0001, "-0.0001"},
                                                  {1e-5, "1e-05"},
                                                  {1e15, "1000000000000000.0"},
                                                  {1e16, "1e+16"},
                                                  {NAN, "NaN"},
                                                  {-NAN, "NaN"},
                                                  {kInfinity, "Infinity"},
                                                  {-kInfinity, "-Infinity"},
                                                  {0.1 + 0.2, "0.30000000000000004"},
                                                  {-2.2250738585072014e-308, "-2.2250738585072014e-308"}};
  for (const auto& [value, text] : cases) EXPECT_EQ(real_text(value), text);
}

TEST(Numbers, ADoubleReadsBackExactlyFromTheFewestDigits) {
  std::mt19937_64 random(1);
  for (int i = 0; i < 100'000; ++i) {
    const double decimal =
        static_cast<double>(random() >> (11 + random() % 53)) / std::pow(10.0, random() % 9);
    for (const double value : {decimal, std::nextafter(decimal, 0.0), real_of(random())}) {
      if (!std::isfinite(value)) continue;
      const std::string text = real_text(value);
      ASSERT_EQ(word_of(std::strtod(text.c_str(), nullptr)), word_of(value)) << text;
      if (value < 1e-4 || value >= 1e15) continue;
      char buffer[kNumberRoom];
      const std::string shortest(
          buffer, std::to_chars(buffer, buffer + kNumberRoom, value, std::chars_format::fixed).ptr);
      ASSERT_EQ(text, shortest.find('.') == shortest.npos ? shortest + ".0" : shortest);
    }
  }
}

TEST(Numbers, TimesAreExactDecimalsInTheirUnit) {
  constexpr TimeStyle kSeconds{false, 1'000'000'000};
  EXPECT_EQ(time_text(1'700'000'000'999'999'999, kSeconds), "1700000000.999999999");
  EXPECT_EQ(time_text(-500'000'000, kSeconds), "-0.5");
  EXPECT_EQ(time_text(-2'000'000'000, kSeconds), "-2");
  EXPECT_EQ(time_text(1'000'050'000, {false, 1'000'000}), "1000.05");
  EXPECT_EQ(time_text(kDawn, {false, 1'000}), "-9223372036854775.808");
  EXPECT_EQ(time_text(kDawn, {false, 1}), "-9223372036854775808");
}

TEST(Numbers, IsoTimesShowOnlyTheDecimalsThatTheyNeed) {
  EXPECT_EQ(time_text(0, {}), "1970-01-01T00:00:00Z");
  EXPECT_EQ(time_text(1'709'217'001'250'000'000, {}), "2024-02-29T14:30:01.250Z");
  EXPECT_EQ(time_text(1'000, {}), "1970-01-01T00:00:00.000001Z");
  EXPECT_EQ(time_text(-1, {}), "1969-12-31T23:59:59.999999999Z");
  EXPECT_EQ(time_text(kDawn, {}), "1677-09-21T00:12:43.145224192Z");
  EXPECT_EQ(time_text(kNever, {}), "2262-04-11T23:47:16.854775807Z");
}

TEST(Escape, JsonIsValidWhateverTheBytes) {
  EXPECT_EQ(json_string("a\"b\\c\n\t\0\x1b\x7f"s), R"("a\"b\\c\n\t\u0000\u001b\u007f")");
  EXPECT_EQ(json_string("é€😀\xc2\x9b"), "\"é€😀\\u009b\"");
  // A stray byte, an overlong form, a surrogate and a character that is cut short.
  for (const std::string bad : {"\xff", "\xc0\x80", "\xed\xa0\x80", "\xe2\x82"}) {
    std::string replaced;
    for (std::size_t i = 0; i < bad.size(); ++i) replaced += "\\ufffd";
    EXPECT_EQ(json_string(bad), '"' + replaced + '"');
  }
}

TEST(Escape, NothingThatCommandsATerminalIsPrintable) {
  const std::string right_to_left{'\xe2', '\x80', '\xae'};
  EXPECT_EQ(printable("\x1b[2J\r\n\xc2\x9b\x9b é" + right_to_left), "\\x1b[2J\\r\\n\\u009b\\x9b é\\u202e");
  EXPECT_EQ(display_width("aé東京e\xcc\x81"), 7U);
}

class Writers : public testing::Test {
 protected:
  using Values = std::vector<std::optional<Word>>;

  void add_column(const std::string& name, Type type) { columns_.push_back({name, type, add_slot(width_)}); }

  void add_every_type() {
    add_column("n", Type::integer);
    add_column("px", Type::real);
    add_column("sym", Type::text);
    add_column("ok", Type::boolean);
    add_column("at", Type::timestamp);
  }

  std::vector<Values> mixed_rows() {
    return {{word_of(std::int64_t{-7}), word_of(100.0), text_.add("AAPL"), 1, 0},
            {kNull, kNull, kNull, kNull, kNull},
            {1200, word_of(-kInfinity), text_.add("a, \"long\" one"), 0, 1'500'000'000}};
  }

  std::string written(const std::vector<Values>& rows, const OutputStyle& style, OutputRow row = {}) {
    const ScratchFile scratch;
    OutputFile file(scratch.path);
    const auto writer = make_row_writer(file, columns_, style);
    for (const Values& values : rows) {
      std::vector<Word> words(width_);
      for (std::size_t i = 0; i < values.size(); ++i) {
        words[columns_[i].slot] = values[i].value_or(0);
        if (!values[i]) set_null(words.data(), columns_[i].slot);
      }
      row.words = words.data();
      writer->write(row);
    }
    writer->finish();
    file.close();
    return scratch.contents();
  }

  std::vector<OutputColumn> columns_;
  std::size_t width_ = 0;
  TextBuffer text_;
};

TEST_F(Writers, Csv) {
  add_every_type();
  EXPECT_EQ(written(mixed_rows(), {OutputFormat::csv}),
            "n,px,sym,ok,at\n"
            "-7,100.0,AAPL,true,1970-01-01T00:00:00Z\n"
            ",,,,\n"
            "1200,-Infinity,\"a, \"\"long\"\" one\",false,1970-01-01T00:00:01.500Z\n");
}

TEST_F(Writers, JsonLines) {
  add_every_type();
  EXPECT_EQ(written(mixed_rows(), {OutputFormat::jsonl, {false, 1'000'000'000}}),
            R"({"n":-7,"px":100.0,"sym":"AAPL","ok":true,"at":0}
{"n":null,"px":null,"sym":null,"ok":null,"at":null}
{"n":1200,"px":"-Infinity","sym":"a, \"long\" one","ok":false,"at":1.5}
)");
}

TEST_F(Writers, ATableLinesUpDecimalPoints) {
  add_column("sym", Type::text);
  add_column("px", Type::real);
  add_column("volume", Type::integer);
  EXPECT_EQ(written({{text_.add("東京"), word_of(1234.5), 7}, {text_.add("\x1b"), word_of(0.125), kNull}},
                    {OutputFormat::table}),
            "sym         px  volume\n"
            "----  --------  ------\n"
            "東京  1234.5         7\n"
            "\\x1b     0.125    null\n");
}

TEST_F(Writers, NoRowsStillGiveAHeader) {
  add_column("n", Type::integer);
  EXPECT_EQ(written({}, {OutputFormat::csv}), "n\n");
  EXPECT_EQ(written({}, {OutputFormat::table}), "n\n-\n");
  EXPECT_EQ(written({}, {OutputFormat::jsonl}), "");
  EXPECT_EQ(written({{1}}, {OutputFormat::none}), "");
}

TEST_F(Writers, MetaReplacesColumnsOfTheSameName) {
  add_column("_op", Type::text);
  add_column("n", Type::integer);
  const std::vector<Values> rows{{text_.add("stale"), 5}};
  EXPECT_EQ(written(rows, {.format = OutputFormat::jsonl, .meta = true}),
            "{\"_time\":null,\"_op\":\"insert\",\"_partial\":false,\"n\":5}\n");
  EXPECT_EQ(written(rows, {.meta = true}, {nullptr, 0, Op::remove, true}),
            "_time,_op,_partial,n\n1970-01-01T00:00:00Z,remove,true,5\n");
}

TEST_F(Writers, CsvTextStaysText) {
  add_column("=t", Type::text);
  add_column("n", Type::integer);
  const Word minus_one = word_of(std::int64_t{-1});
  const std::vector<Values> rows{
      {text_.add(""), 1}, {text_.add(" a"), 2}, {text_.add("a\nb"), 3}, {text_.add("=1+1"), minus_one}};
  EXPECT_EQ(written(rows, {}), "=t,n\n\"\",1\n\" a\",2\n\"a\nb\",3\n=1+1,-1\n");
  EXPECT_EQ(written(rows, {.escape_formulas = true}),
            "\"'=t\",n\n\"\",1\n\" a\",2\n\"a\nb\",3\n\"'=1+1\",-1\n");
}

TEST_F(Writers, RowsMayBeWideAndLongerThanTheBuffer) {
  Values values;
  std::string expected;
  for (int i = 0; i < 200; ++i) {
    const std::string name = "a rather long column name " + std::to_string(i);
    const std::string text(i == 150 ? 300'000 : 3, '\x01');
    add_column(name, Type::text);
    values.push_back(i % 7 == 0 ? kNull : std::optional{text_.add(text)});
    expected += (i == 0 ? "{\"" : ",\"") + name + "\":" + (i % 7 == 0 ? "null" : json_string(text));
  }
  expected += "}\n";
  EXPECT_TRUE(written({values, values}, {OutputFormat::jsonl}) == expected + expected);
}

TEST(OutputFile, AFullDiskIsNamedAndStaysAFailure) {
  OutputFile file("/dev/full");
  file.write("x");
  try {
    file.flush();
    FAIL() << "the write succeeded";
  } catch (const WriteError& error) {
    EXPECT_EQ(error.code(), std::errc::no_space_on_device);
    EXPECT_TRUE(std::string(error.what()).starts_with("cannot write /dev/full after byte 0"));
  }
  EXPECT_THROW(file.close(), WriteError);
  EXPECT_THROW(OutputFile("/dev/null/below"), WriteError);
}

TEST(OutputFile, RewindTakesBackOnlyWhatItOwns) {
  const ScratchFile scratch;
  OutputFile owned(scratch.path);
  owned.write("the first try");
  owned.flush();
  ASSERT_TRUE(owned.rewind());
  owned.write("again");
  owned.close();
  EXPECT_EQ(scratch.contents(), "again");

  const int descriptor = ::open(scratch.path.c_str(), O_WRONLY | O_APPEND);
  OutputFile borrowed(descriptor, "borrowed");
  borrowed.write("unsent");
  EXPECT_TRUE(borrowed.rewind());
  borrowed.write(", and more");
  borrowed.flush();
  EXPECT_FALSE(borrowed.rewind());
  EXPECT_EQ(scratch.contents(), "again, and more");
  ::close(descriptor);
}

TEST(OutputFile, ANonBlockingPipeGetsEveryByteAndItsReaderIsMissed) {
  int ends[2];
  ASSERT_EQ(::pipe(ends), 0);
  ::fcntl(ends[1], F_SETFL, O_NONBLOCK);
  const std::string bytes(1'000'000, 'x');
  std::size_t received = 0;
  std::thread reader([&] {
    for (char piece[4096]; received < bytes.size();) received += ::read(ends[0], piece, sizeof piece);
  });
  OutputFile file(ends[1], "a pipe");
  file.write(bytes);
  reader.join();
  EXPECT_EQ(received, bytes.size());
  EXPECT_NO_THROW(file.check_reader());
  ::close(ends[0]);
  EXPECT_THROW(file.check_reader(), WriteError);
  ::close(ends[1]);
}

}  // namespace
}  // namespace weir::detail
