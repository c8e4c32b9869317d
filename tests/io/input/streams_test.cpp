// Where bytes come from: archives, several files, threads, and pipes that stay open.
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>
#include <zstd.h>
#define ZLIB_CONST
#include <zlib.h>

#include <filesystem>
#include <fstream>

#include "io/input/harness.hpp"
#include "io/output/scratch_file.hpp"

namespace weir::detail::harness {
namespace {

using ::testing::HasSubstr;

std::string gzip(const std::string& text) {
  z_stream state{};
  deflateInit2(&state, 1, Z_DEFLATED, MAX_WBITS + 16, 8, Z_DEFAULT_STRATEGY);
  std::string packed(deflateBound(&state, text.size()), '\0');
  state.next_in = reinterpret_cast<const Bytef*>(text.data());
  state.avail_in = static_cast<uInt>(text.size());
  state.next_out = reinterpret_cast<Bytef*>(packed.data());
  state.avail_out = static_cast<uInt>(packed.size());
  EXPECT_EQ(deflate(&state, Z_FINISH), Z_STREAM_END);
  packed.resize(state.total_out);
  deflateEnd(&state);
  return packed;
}

std::string zstd(const std::string& text) {
  std::string packed(ZSTD_compressBound(text.size()), '\0');
  packed.resize(ZSTD_compress(packed.data(), packed.size(), text.data(), text.size(), 1));
  return packed;
}

/// Several chunks of rows, some with line feeds in quotes and some bad.
std::string long_table() {
  std::string text = "n,note\n";
  for (int n = 0; n < 30'000; ++n) {
    text += std::to_string(n) + (n % 1000 == 999 ? "\n"
                                 : n % 7 == 0    ? ",\"a\nlong, quoted note\"\n"
                                                 : ",a note that is plain\n");
  }
  return text;
}

TEST(Archives, AreKnownByContentAndMayHaveSeveralMembers) {
  const Lines expected{"n long", "1", "23"};
  for (const auto pack : {gzip, zstd}) {
    const std::string packed = pack("n\n1\n2") + pack("") + pack("3\n");
    EXPECT_EQ(read_text(packed), expected);
    EXPECT_EQ(read_all({pipe_of(packed, 1)}), expected);
    EXPECT_TRUE(read_text(pack(long_table())) == read_text(long_table()));
  }
  EXPECT_EQ(read_text(gzip("n\n1\n23\n") + std::string(100, '\0')), expected);
}

TEST(Archives, CutShortGiveTheirWholeRowsAndSayWhere) {
  const Lines whole = read_text(long_table());
  for (const auto pack : {gzip, zstd}) {
    std::string packed = pack(long_table());
    packed.resize(packed.size() * 3 / 4);
    for (const StoredInput& input : {file_of(packed), pipe_of(packed)}) {
      const Lines lines = read_all({input}, With().threads(1));
      EXPECT_THAT(lines.back(), HasSubstr("is cut short at byte " + std::to_string(packed.size()) +
                                          "; reading stopped at line "));
      ASSERT_GT(lines.size(), whole.size() / 3);
      EXPECT_TRUE(std::equal(lines.begin(), lines.end() - 1, whole.begin()));
    }
    EXPECT_THAT(read_text(packed.substr(0, 6)).back(), HasSubstr("is cut short at byte 6"));
    const Lines lines = read_text(pack("n\n1\n2") + "rubbish after it");
    EXPECT_EQ(lines.at(1), "1");
    EXPECT_THAT(lines.at(2), HasSubstr("data is damaged near byte"));
  }
}

TEST(Archives, MayHaveTheLongestWindowOfZstd) {
  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> state(ZSTD_createCCtx(), ZSTD_freeCCtx);
  ZSTD_CCtx_setParameter(state.get(), ZSTD_c_contentSizeFlag, 0);
  const std::string text = "n\n1\n";
  std::string packed(100, '\0');
  packed.resize(ZSTD_compress2(state.get(), packed.data(), packed.size(), text.data(), text.size()));
  packed.at(5) = static_cast<char>((31 - 10) << 3U);  // The window, as `zstd --long=31` gives it on a pipe.
  EXPECT_EQ(read_text(packed), (Lines{"n long", "1"}));
}

/// Reads a file of `bytes`, and calls `change` with its path after `batches` batches.
Lines read_changing(const std::string& bytes, int batches,
                    const std::function<void(const std::string&)>& change) {
  const ScratchFile file;
  std::ofstream(file.path) << bytes;
  const auto source = open_source({&file.path, 1}, With().threads(0));
  const InputLayout layout = layout_of_all(source->info());
  source->bind(layout);
  for (; batches > 0; --batches) source->read(kForever);
  change(file.path);
  return read_rest(*source, layout);
}

TEST(Files, ThatShrinkGiveNoTornRowAndEndInAnError) {
  const std::string csv = "n\n" + repeated("123456\n", 50'000);
  for (const std::string& bytes :
       {csv, repeated("{\"n\":123456}\n", 50'000), repeated(gzip("123456\n"), 9'000)}) {
    for (const int batches : {0, 2}) {
      // Inside a row, between rows, between members, and before what has been read.
      for (const std::size_t size :
           {std::size_t{200'004}, std::size_t{200'006}, bytes.size() / 2, std::size_t{5}}) {
        Lines lines =
            read_changing(bytes, batches, [&](auto& path) { std::filesystem::resize_file(path, size); });
        EXPECT_THAT(lines.back(),
                    HasSubstr("shrank from " + std::to_string(bytes.size()) + " to " + std::to_string(size)));
        lines.pop_back();
        EXPECT_EQ(std::ranges::count(lines, "123456"), std::ssize(lines));
      }
    }
  }
}

TEST(Files, MayGrowButNotBeRefilled) {
  const std::string text = "n\n" + repeated("123456\n", 50'000);
  EXPECT_EQ(read_changing(text, 2, [](auto& path) { std::ofstream(path, std::ios::app) << "7\n"; }).back(),
            "7");
  const Lines lines =
      read_changing(text, 2, [](auto& path) { std::ofstream(path) << repeated("88888\n", 70'000); });
  EXPECT_THAT(lines.back(), HasSubstr("was overwritten"));
  EXPECT_EQ(std::ranges::count(lines, "123456") + 1, std::ssize(lines));
}

TEST(Threads, ChangeNothing) {
  const std::vector inputs{file_of(long_table())};
  const Lines alone = read_all(inputs, With().threads(0), true);
  ASSERT_EQ(alone.size(), 30'001U);
  EXPECT_EQ(alone.back(), "bad line 34283: the row has 1 cell instead of 2");
  for (const unsigned threads : {1U, 3U})
    EXPECT_TRUE(read_all(inputs, With().threads(threads), true) == alone);
}

TEST(Threads, StopWhenTheSourceIsDroppedEarly) {
  const auto source =
      open_stored(std::vector{file_of("n\n" + repeated("12345678\n", 300'000))}, With().threads(2));
  source->bind(layout_of_all(source->info()));
  for (int i = 0; i < 6; ++i) ASSERT_EQ(source->read(kForever).step, Step::rows);
  EXPECT_GT(source->progress().bytes, 0U);
  EXPECT_LT(source->progress().bytes, source->progress().total);
}

TEST(SeveralFiles, MergeByTimeWithEarlierFilesWinningTies) {
  const std::vector inputs{file_of("ts,px\n1,10\n3,11\n2,12\n", "a"), file_of("", "empty"),
                           file_of("PX;TS\n0,5;1\n1;\n1,5;2\n", "b"),
                           file_of("{\"ts\":0,\"k\":\"a long text\"}", "c")};
  EXPECT_EQ(
      read_all(inputs, With().clock("ts", 1), true),
      (Lines{"ts long, px double, k string", "0 null 'a long text' @0 c:1 {\"ts\":0,\"k\":\"a long text\"}",
             "1 10.0 null @1 a:2 1,10", "1 0.5 null @1 b:2 0,5;1", "bad line 3 ts: the time is missing",
             "2 1.5 null @2 b:4 1,5;2", "3 11.0 null @3 a:3 3,11", "2 12.0 null @2 a:4 2,12"}));
}

TEST(SeveralFiles, MergeAcrossChunks) {
  std::vector<std::string> texts(3, "ts,note\n");
  Lines expected{"ts long, note string"};
  for (int n = 0; n < 40'000; ++n) {
    const std::string time = std::to_string(n);
    texts[(n / 3 + n / 5000) % 3].append(time).append(",note number ").append(time) += "\n";
    expected.emplace_back(time).append(" 'note number ").append(time).append("' @") += time;
  }
  EXPECT_TRUE(read_all({file_of(texts[0]), file_of(texts[1]), file_of(texts[2])}, With().clock("ts", 1)) ==
              expected);
}

TEST(SeveralFiles, WithNoClockAreReadInTurn) {
  EXPECT_EQ(read_all({file_of("n\n2\n3\n"), pipe_of("n\n1\n")}), (Lines{"n long", "2", "3", "1"}));
}

TEST(SeveralFiles, MustAgreeOnTheClock) {
  const StoredInput seconds = file_of("ts\n1711377001\n1711377002\n", "a");
  EXPECT_THAT(read_all({seconds, file_of("ts\n34200\n", "b")}, With().clock("ts")).back(),
              HasSubstr("b: times such as '34200' are not in s"));
  EXPECT_THAT(read_all({seconds, file_of("at\n1\n", "b")}, With().clock("ts")).back(),
              HasSubstr("b has no column 'ts'"));
}

TEST(Captures, GoToTheirOpenerDecompressedAndFromTheStart) {
  const std::string capture = std::string(kCaptureMagic) + "body";
  std::string seen(100, '\0');
  SourceOptions options;
  EXPECT_THAT(read_text(capture, options).back(), HasSubstr("in is a capture"));
  options.open_capture = [&](std::vector<OpenedCapture> captures, const SourceOptions&) {
    seen.resize(captures.at(0).bytes->read(seen, kForever).size);
    std::vector<std::unique_ptr<Source>> sources;
    sources.push_back(open_stored(std::vector{file_of("n\n1\n")}, {}));
    return sources;
  };
  EXPECT_EQ(read_text(gzip(capture), options).back(), "1");
  EXPECT_EQ(seen, capture);
  EXPECT_THAT(read_all({file_of("n\n1\n"), file_of(capture)}, options).back(),
              HasSubstr("cannot be read together"));
}

TEST(Paths, ThatCannotBeReadAreNamed) {
  for (const std::string path : {"/no/such/file", "/"}) {
    EXPECT_THAT(
        [&] {
          open_source({&path, 1}, {});
        },
        ::testing::ThrowsMessage<InputError>(HasSubstr(" " + path + ": ")));
  }
  EXPECT_THROW(open_source(Lines{"-", "-"}, {}), OptionError);
}

class Pipe {
 public:
  Pipe() { EXPECT_EQ(::pipe(ends_.data()), 0); }
  Pipe(const Pipe&) = delete;
  Pipe& operator=(const Pipe&) = delete;
  ~Pipe() {
    for (const int end : ends_) ::close(end);
  }

  void write(std::string_view text) {
    EXPECT_EQ(::write(ends_[1], text.data(), text.size()), std::ssize(text));
  }
  void close() { ::close(std::exchange(ends_[1], -1)); }
  [[nodiscard]] int read_end() const { return ends_[0]; }

 private:
  std::array<int, 2> ends_{};
};

TEST(Files, AreNotSearchedOnAfterAnInterrupt) {
  const std::vector inputs{file_of(repeated("{\"n\":1}\n", 200'000) + "{\"late\":1}\n")};
  Pipe interrupt;
  interrupt.write("!");
  for (const bool scan_whole : {false, true}) {
    With options = With().naming("late");
    options.scan_whole = scan_whole;
    options.interrupt_fd = interrupt.read_end();
    const auto source = open_stored(inputs, options);
    EXPECT_EQ(spell_columns(source->info()), "n long, late double");
    source->bind(layout_of_all(source->info()));
    EXPECT_EQ(source->read(kForever).step, Step::interrupted);
  }
}

/// The pipe stays open, so a reader that waited for more would hang the test.
class Live : public ::testing::Test {
 protected:
  void open(std::string_view arrived, SourceOptions options = {}) {
    pipe_.write(arrived);
    options.interrupt_fd = interrupt_.read_end();
    source_ = open_source(Lines{"/dev/fd/" + std::to_string(pipe_.read_end())}, options);
    layout_ = layout_of_all(source_->info());
    source_->bind(layout_);
  }

  std::string next(Deadline deadline = kForever) {
    const Batch batch = source_->read(deadline);
    if (batch.step == Step::bad_row) return spell_fault(*source_);
    if (batch.step != Step::rows)
      return batch.step == Step::idle ? "idle" : batch.step == Step::end ? "end" : "interrupted";
    EXPECT_EQ(batch.count, 1U);
    return spell_row(batch.rows, source_->info(), layout_);
  }

  Pipe pipe_;
  Pipe interrupt_;
  std::unique_ptr<Source> source_;
  InputLayout layout_;
};

TEST_F(Live, EachRowComesAsItArrives) {
  open("n,s\n1,a\n2,\"b");
  EXPECT_TRUE(source_->info().live);
  EXPECT_FALSE(source_->info().can_reopen);
  EXPECT_EQ(next(), "1 'a'");
  EXPECT_EQ(next(kNoWait), "idle");
  pipe_.write("\nc\"");
  EXPECT_EQ(next(std::chrono::steady_clock::now() + std::chrono::milliseconds(1)), "idle");
  pipe_.write("\n");
  EXPECT_EQ(next(kNoWait), "2 'b\nc'");
  pipe_.write("3.5,d\n");
  EXPECT_EQ(next(), "bad line 5 n: '3.5' is not a long; to accept it, give --schema 'n double'");
  pipe_.close();
  EXPECT_EQ(next(), "end");
  EXPECT_EQ(next(), "end");
}

TEST_F(Live, AQuoteThatNeverClosesHoldsUpRowsOnlyForAWhile) {
  open("n,s\n1,a\n");
  EXPECT_EQ(next(), "1 'a'");
  pipe_.write("2,\"b\n3,c\n");
  EXPECT_EQ(next(), "bad line 3: a quote is not closed at the end of its cell");
  EXPECT_EQ(next(), "3 'c'");
}

TEST_F(Live, NorDoesOneInTheFirstRow) {
  open("n,s\n2,\"b\n3,c\n");
  EXPECT_EQ(next(), "bad line 2: a quote is not closed at the end of its cell");
  EXPECT_EQ(next(), "3 'c'");
}

TEST_F(Live, TheFirstKeyThatComesTooLateIsNamed) {
  SourceOptions options;
  options.every_column = true;
  open("{\"n\":1}\n", options);
  EXPECT_EQ(next(), "1");
  EXPECT_EQ(source_->omissions().key, std::nullopt);
  pipe_.write("{\"n\":2,\"o\":{\"a\":1},\"b\":2}\n");
  EXPECT_EQ(next(), "2");
  EXPECT_EQ(source_->omissions().key, "o.a");
}

TEST_F(Live, AJsonKeyThatHasNotComeIsTakenOnTrust) {
  open("{\"n\":1}\n", With().summing("px"));
  EXPECT_EQ(source_->info().notes, Lines{"no row so far has 'px'; it is null until one does"});
  EXPECT_EQ(next(), "1 null");
  pipe_.write("{\"Px\":2.5}\n");
  EXPECT_EQ(next(), "null 2.5");
}

TEST_F(Live, AnArrayAndAnArchiveAreReadAsTheyArrive) {
  open(gzip("[{\"n\":1}"));
  EXPECT_EQ(next(), "1");
  pipe_.write(gzip(",{\"n\":2}"));
  EXPECT_EQ(next(), "2");
}

TEST_F(Live, AnInterruptEndsTheWaitEvenIfInputKeepsComing) {
  open("n\n1\n");
  EXPECT_EQ(next(), "1");
  pipe_.write("2\n");
  interrupt_.write("!");
  EXPECT_EQ(next(), "interrupted");
}

TEST_F(Live, AnInterruptBeforeTheFirstRowLeavesTheInputEmpty) {
  interrupt_.write("!");
  open("", With().naming("px"));
  EXPECT_EQ(spell_columns(source_->info()), "px double");
  EXPECT_EQ(next(), "interrupted");
}

}  // namespace
}  // namespace weir::detail::harness
