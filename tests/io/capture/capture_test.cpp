#include <gtest/gtest.h>

#include <atomic>
#include <cstdlib>
#include <limits>
#include <new>
#include <random>
#include <thread>
#include <vector>

#include "io/capture/bytes.hpp"
#include "io/capture/capture_reader.hpp"
#include "io/capture/capture_writer.hpp"
#include "io/output/numbers.hpp"
#include "io/output/scratch_file.hpp"
#include "support/memory_stream.hpp"

namespace {
std::atomic<std::size_t> allocations{0};
}  // namespace

#ifndef WEIR_SANITIZED  // A sanitizer has its own.
// Not inlined, or g++ takes the `free` for a mismatch.
[[gnu::noinline]] void* operator new(std::size_t size) {
  allocations.fetch_add(1, std::memory_order::relaxed);
  if (void* memory = std::malloc(size)) return memory;
  throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*size*/) noexcept { std::free(memory); }
#endif

namespace weir::detail {
namespace {

using Lines = std::vector<std::string>;

constexpr std::size_t kWhole = std::numeric_limits<std::size_t>::max();
constexpr CaptureOptions kOnlyFullBlocks{.flush_after = std::nullopt};

CaptureHeader trades_header() {
  return {{{"ts", Type::integer, false},
           {"sym", Type::text},
           {"px", Type::real},
           {"buy", Type::boolean},
           {"sent", Type::timestamp}},
          true,
          0,
          1'000'000,
          {{"lateness", "5s"}}};
}

/// Every bound value of a row, then its time.
std::string line_of(const CaptureHeader& header, const InputLayout& layout, const Word* row) {
  std::string line;
  for (std::size_t i = 0; i < header.columns.size(); ++i) {
    const Slot slot = layout.columns[i];
    if (slot == kNoSlot) continue;
    line += is_null(row, slot) ? (row[slot] == 0 ? "null" : "a null that is not 0")
                               : value_text(header.columns[i].type, row[slot], {false, 1});
    line += '|';
  }
  return layout.time == kNoSlot ? line : line + std::to_string(integer_of(row[layout.time]));
}

/// Writes a capture, and keeps the lines that replaying it should give.
class Recording {
 public:
  explicit Recording(CaptureHeader header, const CaptureOptions& options = kOnlyFullBlocks)
      : header_(std::move(header)),
        layout_(whole_layout(header_.columns.size(), header_.has_clock)),
        writer(std::make_unique<OutputFile>(file.path), header_, layout_, options) {}

  void add(const std::vector<std::optional<Word>>& values, Time time = 0) {
    std::vector<Word> row(layout_.width);
    for (std::size_t i = 0; i < values.size(); ++i) {
      row[layout_.columns[i]] = values[i].value_or(0);
      if (!values[i]) set_null(row.data(), layout_.columns[i]);
    }
    if (header_.has_clock) row[layout_.time] = word_of(time);
    writer.append(row.data(), 1);
    lines.push_back(line_of(header_, layout_, row.data()));
    text.clear();
  }

  void move(Time time) {
    writer.advance_to(time);
    lines.push_back("clock " + std::to_string(time));
  }

  void add_trades(std::size_t count) {
    for (Time ms = 0; count > 0; --count, ++ms) {
      add({ms, text.add("symbol " + std::to_string(ms % 11)), word_of(static_cast<double>(ms) / 4), ms % 2,
           ms},
          ms * 1'000'000);
    }
  }

  std::string finish(Incomplete incomplete = Incomplete::emit) {
    writer.finish(incomplete);
    return file.contents();
  }

 private:
  CaptureHeader header_;
  InputLayout layout_;

 public:
  ScratchFile file;
  CaptureWriter writer;
  TextBuffer text;
  Lines lines;
};

struct Replay {
  Lines lines;
  std::string error;
  std::optional<Incomplete> stop_mode;
};

Replay replay(const std::string& bytes, std::size_t piece = kWhole, bool reads_ahead = false,
              const InputLayout* only = nullptr) {
  Replay result;
  try {
    CaptureReader reader(std::make_unique<PiecewiseStream>(bytes, piece), "day.weir", reads_ahead);
    const CaptureHeader& header = reader.header();
    const InputLayout layout = only ? *only : whole_layout(header.columns.size(), header.has_clock);
    reader.bind(layout);
    for (Batch batch; (batch = reader.read(kNoWait)).step != Step::end;) {
      if (batch.step == Step::clock) result.lines.push_back("clock " + std::to_string(batch.clock));
      for (std::size_t i = 0; i < batch.count; ++i)
        result.lines.push_back(line_of(header, layout, batch.rows + i * layout.width));
      std::fill_n(batch.rows, batch.count * layout.width, ~Word{0});  // The caller may write to the rows.
    }
    result.stop_mode = reader.stop_mode();
  } catch (const InputError& error) {
    result.error = error.what();
  }
  return result;
}

/// Where each block starts, and then where the file ends.
std::vector<std::size_t> block_starts(const std::string& bytes) {
  std::vector<std::size_t> starts{kCaptureMagic.size() + sizeof kCaptureVersion};
  while (starts.back() < bytes.size()) {
    starts.push_back(starts.back() + sizeof(BlockFrame) + load<BlockFrame>(&bytes[starts.back()]).size);
  }
  return starts;
}

void add_golden_events(Recording& recording) {
  recording.move(500'000'000);
  recording.add({1000, recording.text.add("AAPL"), word_of(189.5), 1, 1'000'000'000}, 1'000'000'000);
  recording.add({1250, recording.text.add("a longer name"), std::nullopt, 0, 1'250'000'000}, 1'250'000'000);
  recording.move(2'000'000'000);
  recording.add({2500, std::nullopt, word_of(-0.25), std::nullopt, 2'500'000'000}, 2'500'000'000);
  recording.add({2400, recording.text.add("AAPL"), word_of(190.0), 1, 2'400'000'000}, 2'400'000'000);
}

constexpr const char* kGoldenV1 = WEIR_GOLDEN_FOLDER "/golden-v1.weir";
constexpr const char* kGoldenV2 = WEIR_GOLDEN_FOLDER "/golden-v2-typed.weir";

TEST(Capture, TheGoldenFilesStillReadAndTheLatestIsStillWhatIsWritten) {
  Recording recording(trades_header());
  add_golden_events(recording);
  EXPECT_EQ(recording.finish(Incomplete::discard), contents_of(kGoldenV2));

  for (const char* golden : {kGoldenV1, kGoldenV2}) {
    const Replay result = replay(contents_of(golden));
    EXPECT_EQ(result.lines, (Lines{"clock 500000000", "1000|AAPL|189.5|true|1000000000|1000000000",
                                   "1250|a longer name|null|false|1250000000|1250000000", "clock 2000000000",
                                   "2500|null|-0.25|null|2500000000|2500000000",
                                   "2400|AAPL|190.0|true|2400000000|2400000000"}));
    EXPECT_EQ(result.stop_mode, Incomplete::discard);
  }
}

TEST(Capture, TheHeaderComesBack) {
  Recording recording(trades_header());
  const CaptureReader reader(std::make_unique<PiecewiseStream>(recording.finish(), kWhole), "day.weir");
  const CaptureHeader& header = reader.header();
  ASSERT_EQ(header.columns.size(), 5U);
  EXPECT_EQ(header.columns[4].name, "sent");
  EXPECT_EQ(header.columns[4].type, Type::timestamp);
  EXPECT_FALSE(header.columns[0].nullable);
  EXPECT_EQ(header.time_column, 0U);
  EXPECT_EQ(header.time_unit, 1'000'000);
  EXPECT_EQ(header.settings, trades_header().settings);
}

TEST(Capture, RandomEventsComeBackExactlyThroughATinyBuffer) {
  for (unsigned seed = 0; seed < 6; ++seed) {
    std::mt19937_64 random(seed);
    CaptureHeader header{.has_clock = seed % 2 == 0};
    header.columns.resize(seed == 0 ? 130 : 1 + random() % 6);
    for (Column& column : header.columns) column.type = Type{static_cast<TypeKind>(random() % 5)};
    Recording recording(header, {.buffer_bytes = 1U << 14U});
    const auto value = [&](std::size_t column) -> std::optional<Word> {
      const Type type = header.columns[column].type;
      if (column % 2 == 0 && random() % 5 == 0) return std::nullopt;
      if (type == Type::text)
        return recording.text.add(std::string(random() % 12, static_cast<char>(random())));
      return type == Type::boolean ? random() % 2 : (random() >> (column + seed) * 11 % 64) - 100;
    };
    for (int event = 0; event < (seed == 0 ? 1'200 : 9'000); ++event) {
      std::vector<std::optional<Word>> values;
      for (std::size_t i = 0; i < header.columns.size(); ++i) values.push_back(value(i));
      recording.add(values, integer_of(random()));
      if (header.has_clock && random() % 100 == 0) recording.move(integer_of(random()));
    }
    const Replay result = replay(recording.finish(), 1 + random() % 5'000, seed % 3 == 0);
    EXPECT_EQ(result.error, "");
    EXPECT_TRUE(result.lines == recording.lines) << "seed " << seed;
  }
}

TEST(Capture, TextMayBeLargerThanTheBufferAndThanABlock) {
  Recording recording({{{"note", Type::text}}}, {.buffer_bytes = 1U << 16U});
  for (const char letter : {'a', 'b', 'a'})
    recording.add({recording.text.add(std::string(1'500'000, letter))});
  EXPECT_TRUE(replay(recording.finish()).lines == recording.lines);
}

TEST(Capture, OnlyBoundColumnsAreFilled) {
  Recording recording(trades_header());
  add_golden_events(recording);
  const InputLayout only_px{2, {kNoSlot, kNoSlot, 1, kNoSlot, kNoSlot}};
  EXPECT_EQ(replay(recording.finish(), kWhole, false, &only_px).lines,
            (Lines{"clock 500000000", "189.5|", "null|", "clock 2000000000", "-0.25|", "190.0|"}));
}

void expect_all_damage_noticed(const std::string& golden) {
  const Lines all = replay(golden).lines;
  const std::size_t events_end = block_starts(golden).at(2);
  const auto expect_noticed = [&](const std::string& damaged, std::size_t place) {
    const Replay result = replay(damaged);
    EXPECT_TRUE(result.error.starts_with("day.weir: ")) << "at byte " << place;
    EXPECT_EQ(result.lines, place < events_end ? Lines{} : all) << "at byte " << place;
  };
  for (std::size_t place = 0; place < golden.size(); ++place) {
    expect_noticed(golden.substr(0, place), place);
    for (int bit = 0; bit < 8; ++bit) {
      std::string flipped = golden;
      flipped[place] = static_cast<char>(flipped[place] ^ 1 << bit);
      expect_noticed(flipped, place);
    }
  }
  expect_noticed(golden + golden, golden.size());
  expect_noticed(golden + "\n", golden.size());
}

TEST(CaptureDamage, EveryCutAndEveryFlippedBitIsNoticed) {
  expect_all_damage_noticed(contents_of(kGoldenV1));
  expect_all_damage_noticed(contents_of(kGoldenV2));
}

TEST(CaptureDamage, WholeBlocksBeforeItReplayAndThePlaceIsNamed) {
  Recording recording(trades_header());
  recording.add_trades(3 * kMostBlockEvents);
  const std::string bytes = recording.finish();
  const std::vector<std::size_t> starts = block_starts(bytes);
  std::string flipped = bytes;
  flipped[starts.at(3) + 1'000] ^= 1;
  const std::pair<std::string, std::string> cases[] = {
      {flipped, "has a damaged block 3: its checksum is wrong"},
      {bytes.substr(0, starts[3] + 1'000), "has a damaged block 3: the file ends inside it"},
      {bytes.substr(0, starts[3]) + bytes.substr(starts.at(4)),
       "has a damaged block 3: it is not the block that should come next"},
      {bytes.substr(0, starts[3]), "is cut short, as when its recorder is killed"}};
  recording.lines.resize(2 * kMostBlockEvents);
  for (const auto& [damaged, problem] : cases) {
    for (const bool reads_ahead : {false, true}) {
      const Replay result = replay(damaged, kWhole, reads_ahead);
      EXPECT_TRUE(result.lines == recording.lines);
      EXPECT_EQ(result.error, "day.weir: stopped at byte " + std::to_string(starts[3]) +
                                  ", after 8192 events: the capture " + problem);
    }
  }
}

TEST(CaptureDamage, ALaterVersionIsRefusedByNumber) {
  std::string bytes = contents_of(kGoldenV2);
  bytes.at(kCaptureMagic.size()) = 3;
  EXPECT_EQ(replay(bytes).error,
            "day.weir: the capture is of version 3, and this weir reads versions 1 to 2");
}

TEST(CaptureReader, ReadingAheadEndsWithTheReader) {
  Recording recording({{{"n", Type::integer}}});
  const std::vector<Word> rows(2 * kMostBlockEvents);
  for (int block = 0; block < 40; ++block) recording.writer.append(rows.data(), kMostBlockEvents);
  CaptureReader reader(std::make_unique<PiecewiseStream>(recording.finish(), kWhole), "day.weir", true);
  reader.bind(whole_layout(1, false));
  EXPECT_EQ(reader.read(kForever).step, Step::rows);
}

TEST(CaptureWriter, AQuietStreamReachesTheFileWithNoFurtherCall) {
  Recording recording(trades_header(), {});
  recording.add_trades(3);
  while (replay(recording.file.contents()).lines != recording.lines) std::this_thread::yield();
  EXPECT_NE(replay(recording.file.contents()).error.find("after 3 events: the capture is cut short"),
            std::string::npos);
}

TEST(CaptureWriter, WithoutFinishTheEventsAreKeptAndTheStopIsNot) {
  const ScratchFile file;
  const Word row[] = {0, 7};
  CaptureWriter(std::make_unique<OutputFile>(file.path), {{{"n", Type::integer}}}, whole_layout(1, false))
      .append(row, 1);
  const Replay result = replay(file.contents());
  EXPECT_EQ(result.lines, Lines{"7|"});
  EXPECT_NE(result.error, "");
}

TEST(CaptureWriter, AFailedWriteReachesTheFeederAndNothingHangs) {
  const CaptureHeader header{{{"n", Type::integer}}};
  const InputLayout layout = whole_layout(1, false);
  EXPECT_THROW(CaptureWriter(std::make_unique<OutputFile>("/dev/full"), header, layout), WriteError);

  int ends[2];
  ASSERT_EQ(::pipe(ends), 0);
  {
    CaptureWriter writer(std::make_unique<OutputFile>(ends[1], "a pipe"), header, layout,
                         {.buffer_bytes = 4096});
    ::close(ends[0]);
    const std::vector<Word> rows(2 * kMostBlockEvents);
    EXPECT_THROW(for (;;) writer.append(rows.data(), kMostBlockEvents), WriteError);
    EXPECT_THROW(writer.check(), WriteError);
    EXPECT_THROW(writer.finish(Incomplete::emit), WriteError);
  }
  ::close(ends[1]);
}

TEST(CaptureWriter, MisuseIsRefused) {
  const auto start = [](const CaptureHeader& header, const InputLayout& layout,
                        const CaptureOptions& options) {
    const CaptureWriter writer(std::make_unique<OutputFile>("/dev/null"), header, layout, options);
  };
  EXPECT_THROW(start(trades_header(), whole_layout(4, true), {}), std::invalid_argument);
  EXPECT_THROW(start(trades_header(), whole_layout(5, false), {}), std::invalid_argument);
  EXPECT_THROW(start(trades_header(), whole_layout(5, true), {.buffer_bytes = 1000}), std::invalid_argument);
  Recording recording(trades_header());
  recording.finish();
  EXPECT_THROW(recording.add_trades(1), std::logic_error);
}

TEST(CaptureWriter, NeitherThreadAllocatesInSteadyState) {
  const InputLayout layout = whole_layout(5, true);
  // The buffer holds far less than a round, so when one is over the writing thread is nearly through it.
  CaptureWriter writer(std::make_unique<OutputFile>("/dev/null"), trades_header(), layout,
                       {1U << 16U, std::nullopt});
  TextBuffer text;
  std::vector<Word> rows(kMostBlockEvents * layout.width);
  for (std::size_t i = 0; i < kMostBlockEvents; ++i) {
    rows[i * layout.width + layout.columns[1]] = text.add("a long symbol " + std::to_string(i));
  }
  const auto rounds = [&](int count) {
    for (; count > 0; --count) {
      writer.advance_to(0);
      writer.append(rows.data(), kMostBlockEvents);
    }
  };
  rounds(3);
  const std::size_t before = allocations.load();
#ifdef WEIR_SANITIZED
  GTEST_SKIP() << "allocations are not counted under a sanitizer";
#endif
  rounds(10);
  writer.finish(Incomplete::emit);
  EXPECT_EQ(allocations.load(), before);
}

}  // namespace
}  // namespace weir::detail
