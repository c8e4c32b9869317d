// Captures of text: the stored form of a value, and columns that come as the events do.
#include <gtest/gtest.h>

#include <random>

#include "io/capture/capture_source.hpp"
#include "io/capture/capture_writer.hpp"
#include "io/capture/form.hpp"
#include "io/input/harness.hpp"
#include "io/output/scratch_file.hpp"

namespace weir::detail::harness {
namespace {

constexpr ValueStyle kBare{ValueStyle::scalar};
constexpr ValueStyle kQuoted{ValueStyle::scalar, true};
constexpr const char* kGolden = WEIR_GOLDEN_FOLDER "/golden-v2.weir";

SpelledValue named(std::string_view name, std::string_view text, ValueStyle style = kBare) {
  return {SpelledValue::kByName, name, style, text};
}

std::string row_of(std::initializer_list<SpelledValue> values) {
  std::string row;
  for (const SpelledValue& value : values) value.append_to(row);
  return row;
}

Lines replay(const std::string& bytes, SourceOptions options = {}) {
  options.open_capture = capture_opener();
  return read_text(bytes, options);
}

/// As from a pipe: only what is written here is known at the start.
class Recording {
 public:
  explicit Recording(const CaptureHeader& header = {.spelling = Spelling{.is_open_ended = true}})
      : writer(std::make_unique<OutputFile>(file_.path), header, {1, {}}, {1U << 16U, std::nullopt}) {}

  std::string finish() {
    writer.finish(Incomplete::emit);
    return file_.contents();
  }
  [[nodiscard]] std::string contents() const { return file_.contents(); }

 private:
  ScratchFile file_;

 public:
  CaptureWriter writer;
};

TEST(Spelled, TheGoldenFileStillReadsAndIsStillWhatIsWritten) {
  const Spelling spelling{
      .columns = {{"ts", false, {{"1970-01-01 00:00:01", kQuoted, 1}}}, {"px", false, {{"9", kQuoted, 1}}}},
      .is_open_ended = true,
      .time_zone = "UTC",
      .query = "select * from T",
      .readings = {{true, false}, {false, true}}};
  Recording recording(
      {{{"ts", Type::timestamp}, {"px", Type::integer}}, true, 0, {}, {{"lateness", "5s"}}, spelling});
  recording.writer.append_spelled(row_of({{1, {}, kQuoted, "9"}}), 1'000'000'000);
  recording.writer.advance_to(1'500'000'000);
  recording.writer.append_spelled(row_of({{1, {}, kQuoted, "-0.50"},
                                          named("sent", R"({"by":"007"})", {ValueStyle::object}),
                                          named("sent.by", "007", kQuoted),
                                          named("buy", "", {})}),
                                  2'000'000'000);
  recording.writer.append_spelled(
      row_of({{1, {}, {ValueStyle::scalar, false, Decimals::comma}, "1,25"}, named("buy", "true")}),
      3'000'000'000);
  EXPECT_EQ(recording.finish(), contents_of(kGolden));

  const std::string golden = contents_of(kGolden);
  EXPECT_EQ(
      replay(golden),
      (Lines{"ts timestamp, px double, sent.by string, buy bool", "t1000000000 9.0 null null @1000000000",
             "t2000000000 -0.5 '007' null @2000000000", "t3000000000 1.25 null true @3000000000"}));
  EXPECT_EQ(replay(golden, With().types("px string").naming("sent")).at(2),
            R"(t2000000000 '-0.50' '{"by":"007"}' '007' null @2000000000)");
  SourceOptions as_recorded;
  as_recorded.query = spelling.query;
  EXPECT_EQ(replay(golden, as_recorded).at(1), "t1000000000 9 @1000000000");
}

TEST(Spelled, ANumberIsStoredOnlyIfItCanBeSpelledAgain) {
  std::mt19937 random(1);
  std::size_t stored = 0;
  for (int round = 0; round < 50'000; ++round) {
    std::string text;
    for (std::size_t size = random() % 23; size > 0; --size)
      text += random() % 9 == 0 ? "-.,0"[random() % 4] : static_cast<char>('0' + random() % 10);
    const auto number = store_number(text, {ValueStyle::scalar, false, static_cast<Decimals>(random() % 4)});
    if (!number) continue;
    std::string again;
    spell_number(*number, again);
    ASSERT_EQ(again, text);
    ASSERT_TRUE(number->form.is_number());
    ++stored;
  }
  EXPECT_GT(stored, 10'000U);
}

TEST(Spelled, DecimalsOfAnyLengthRoundAsTheirTextDoes) {
  std::mt19937_64 random(1);
  Recording recording;
  std::string text = "px\n";
  for (int round = 0; round < 20'000; ++round) {
    std::string number;
    spell_number({Form(random() % (Form::kMostDecimals + 1)), word_of(integer_of(random()) >> random() % 24)},
                 number);
    recording.writer.append_spelled(row_of({named("px", number)}), 0);
    text += number + "\n";
  }
  EXPECT_TRUE(replay(recording.finish()) == read_text(text));
}

TEST(Spelled, KeysThatComeAndGoTakeLittleRoomAndStopAtTheLimit) {
  Recording recording;
  const auto record = [&] {
    for (std::size_t i = 0; i <= kMostCaptureColumns; ++i)
      recording.writer.append_spelled(row_of({named("k" + std::to_string(i), "7")}), 0);
    recording.finish();
  };
  EXPECT_THROW(record(), std::length_error);
  EXPECT_LT(recording.contents().size(), 1'000 * kMostCaptureColumns);

  With options = With().naming("k65534");
  options.open_capture = capture_opener();
  const auto source = open_stored(std::vector{file_of(recording.contents())}, options);
  InputLayout last{2, std::vector<Slot>(source->info().columns.size())};
  last.columns.back() = 1;
  source->bind(last);
  const Lines lines = [&] {
    Lines values;
    EXPECT_THROW(
        for (;;) {
          const Batch batch = source->read(kForever);
          for (std::size_t i = 0; i < batch.count; ++i)
            values.push_back(spell(batch.rows + 2 * i, 1, Type::integer));
        },
        InputError);
    return values;
  }();
  EXPECT_EQ(lines.size(), kMostCaptureColumns);
  EXPECT_EQ(lines.back(), "7");
}

}  // namespace
}  // namespace weir::detail::harness
