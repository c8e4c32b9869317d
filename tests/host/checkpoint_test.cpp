// With WEIR_WRITE_GOLDEN set, a case that has no golden checkpoint gets one. None is ever written again.
#include <gmock/gmock.h>
#include <sys/resource.h>

#include <filesystem>
#include <fstream>
#include <random>
#include <sstream>
#include <weir/query.hpp>

#include "support/checkpoint_cases.hpp"
#include "support/scratch_folder.hpp"

namespace {
namespace checkpoints {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;
using weir::CheckpointError;
using weir::Stream;
using weir::test::CaseEvents;
using weir::test::CheckpointCase;
using weir::test::kCaseSchema;
using weir::test::kGoldenCut;
using weir::test::ScratchFolder;
using Lines = std::vector<std::string>;
using Longs = std::vector<std::int64_t>;

template <class T>
void append_bytes(std::string& line, const weir::StreamColumn& column, std::size_t row) {
  if (column.holds<T>()) line.append(reinterpret_cast<const char*>(&column.values<T>()[row]), sizeof(T));
}

void append(Lines& lines, const weir::StreamRows& rows) {
  for (std::size_t row = 0; row < rows.size; ++row) {
    std::string& line = lines.emplace_back(std::to_string(rows.time[row]));
    line += rows.op[row] == weir::Op::insert ? '+' : '-';
    line += rows.partial[row] != 0 ? 'p' : ' ';
    for (const weir::StreamColumn& column : rows.columns) {
      line += column.is_null(row) ? '?' : '|';
      if (column.holds<std::string_view>()) line += column.values<std::string_view>()[row];
      append_bytes<std::int64_t>(line, column, row);
      append_bytes<double>(line, column, row);
      append_bytes<weir::detail::Int128>(line, column, row);
    }
  }
}

std::vector<std::uint64_t> counts_of(const weir::Report& report) {
  std::vector<std::uint64_t> all{report.accepted,  report.filtered, report.late,
                                 report.discarded, report.rows,     report.partial_rows};
  for (const weir::StageReport& stage : report.stages)
    all.insert(all.end(), {stage.accepted, stage.filtered, stage.late, stage.discarded, stage.rows});
  return all;
}

class EveryKindOfState : public testing::TestWithParam<CheckpointCase> {
 protected:
  static Stream start(int workers) {
    return {GetParam().query, kCaseSchema, options_for(GetParam(), workers)};
  }
  static Stream resume(const std::string& path, int workers) {
    return Stream::resume(path, GetParam().query, kCaseSchema, options_for(GetParam(), workers));
  }

  /// Takes both to the end.
  void expect_same_ending(Stream& unbroken, Stream& resumed, std::size_t from, weir::Incomplete incomplete) {
    append(wanted_, unbroken.push(events_.between(from, events_.size())));
    append(wanted_, unbroken.stop(incomplete));
    append(got_, resumed.push(events_.between(from, events_.size())));
    append(got_, resumed.stop(incomplete));
    ASSERT_FALSE(wanted_.empty());
    const auto first_difference = std::ranges::mismatch(wanted_, got_).in1 - wanted_.begin();
    EXPECT_EQ(first_difference, wanted_.size());
    EXPECT_EQ(got_.size(), wanted_.size());
    // The stages before a LIMIT may have run on.
    if (GetParam().name != std::string("limit")) {
      EXPECT_EQ(counts_of(resumed.report()), counts_of(unbroken.report()));
    }
  }

  const CaseEvents events_{1000};
  Lines wanted_;
  Lines got_;
};

TEST_P(EveryKindOfState, GivesTheSameBitsThoughResumedAgainAndAgain) {
  const ScratchFolder folder;
  std::mt19937 random(testing::UnitTest::GetInstance()->random_seed());
  Stream unbroken = start(0);
  Stream resumed = start(3);
  std::size_t done = 0;
  for (std::size_t next = 0; next < events_.size() - 100; next += 1 + random() % 90) {
    append(wanted_, unbroken.push(events_.between(done, next)));
    append(got_, resumed.push(events_.between(std::exchange(done, next), next)));
    resumed.save(folder / "state");
    if (random() % 4 != 0) resumed = resume(folder / "state", static_cast<int>(random() % 4));
  }
  expect_same_ending(unbroken, resumed, done,
                     random() % 2 == 0 ? weir::Incomplete::emit : weir::Incomplete::discard);
}

TEST_P(EveryKindOfState, GoesOnFromItsGoldenCheckpoint) {
  const std::string path = std::string(WEIR_CHECKPOINT_FOLDER "/") + GetParam().name + "-v1.ckpt";
  if (std::getenv("WEIR_WRITE_GOLDEN") != nullptr && !std::filesystem::exists(path)) {
    Stream stream = start(2);
    stream.push(events_.between(0, kGoldenCut));
    stream.save(path);
  }
  Stream unbroken = start(0);
  unbroken.push(events_.between(0, kGoldenCut));
  Stream resumed = resume(path, 3);
  expect_same_ending(unbroken, resumed, kGoldenCut, weir::Incomplete::emit);
}

INSTANTIATE_TEST_SUITE_P(Checkpoint, EveryKindOfState, testing::ValuesIn(weir::test::kCheckpointCases),
                         [](const auto& given) { return given.param.name; });

class SavedStream : public testing::Test {
 protected:
  static constexpr const char* kQuery = "SELECT time_bucket(10 nsec, ts) AS t, sum(n) FROM T GROUP BY t";
  static constexpr const char* kSchema = "ts timestamp, n long";

  void SetUp() override {
    stream_.push({Longs{1, 2}, Longs{3, 4}});
    stream_.save(path_);
  }

  [[nodiscard]] std::string bytes() const {
    return (std::ostringstream() << std::ifstream(path_).rdbuf()).str();
  }

  [[nodiscard]] std::string refusal(const char* query = kQuery, const char* schema = kSchema,
                                    weir::StreamOptions options = {}) const {
    try {
      static_cast<void>(Stream::resume(path_, query, schema, std::move(options)));
      return "resumed";
    } catch (const CheckpointError& error) {
      return error.what();
    }
  }

  const ScratchFolder folder_;
  const std::string path_ = folder_ / "state";
  Stream stream_{kQuery, kSchema};
};

TEST_F(SavedStream, RefusesAnotherQuerySchemaOrLateness) {
  EXPECT_THAT(
      refusal("SELECT time_bucket(20 nsec, ts) AS t, sum(n) FROM T GROUP BY t"),
      AllOf(HasSubstr(path_), HasSubstr("different query"), HasSubstr("10 nsec"), HasSubstr("20 nsec")));
  EXPECT_THAT(refusal(kQuery, "ts timestamp, n double"),
              AllOf(HasSubstr("different schema"), HasSubstr("n double")));
  EXPECT_THAT(refusal(kQuery, kSchema, {.lateness = 5ns}), HasSubstr("different lateness"));
  EXPECT_THAT(refusal(kQuery, kSchema, {.max_jump = 5s}), HasSubstr("different max_jump"));
}

TEST_F(SavedStream, TakesNoNoticeOfSpacingOrOfColumnsThatAreNotRead) {
  EXPECT_EQ(refusal("select time_bucket( 10 nsec,ts ) AS t, -- the bar\n sum(n)\nFROM T GROUP BY t;",
                    "n long, note string, ts timestamp"),
            "resumed");
}

TEST_F(SavedStream, TellsApartColumnsThatDifferOnlyInLetterCase) {
  Stream("select sum(a) from T where a < A", "a long, A long").save(path_);
  EXPECT_THAT(refusal("select sum(A) from T where a < A", "a long, A long"), HasSubstr("different query"));
}

TEST_F(SavedStream, RefusesEveryChangedByteAndEveryCut) {
  const std::string good = bytes();
  for (std::size_t at = 0; at < good.size(); at += at < 40 ? 1 : 13) {
    std::string changed = good;
    changed[at] = static_cast<char>(changed[at] ^ 0x10);
    for (const std::string& bad : {changed, good.substr(0, at)}) {
      std::ofstream(path_) << bad;
      EXPECT_THAT(refusal(), HasSubstr("damaged")) << at;
    }
  }
  std::filesystem::remove(path_);
  EXPECT_THAT(refusal(), HasSubstr("No such file"));
}

TEST_F(SavedStream, KeepsTheLastCheckpointAndRunsOnIfTheNextCannotBeWritten) {
  const std::string before = bytes();
  stream_.push({Longs{3}, Longs{5}});
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit tight{100, usual.rlim_max};
  setrlimit(RLIMIT_FSIZE, &tight);
  stream_.start_save(path_);
  EXPECT_THAT([&] { stream_.finish_save(); }, ThrowsMessage<CheckpointError>(HasSubstr("File too large")));
  setrlimit(RLIMIT_FSIZE, &usual);
  EXPECT_EQ(bytes(), before);
  EXPECT_FALSE(std::filesystem::exists(path_ + ".tmp"));
  EXPECT_EQ(stream_.stop().columns[1].values<std::int64_t>()[0], 12);
}

TEST_F(SavedStream, GoesOnNumberingItsRows) {
  std::vector<std::uint64_t> late;
  const weir::StreamOptions options{
      .on_reject = [&](const weir::StreamReject& row) { late.push_back(row.row); }};
  Stream first(kQuery, kSchema, options);
  first.push({Longs{25, 1}, Longs{1, 1}});
  first.save(path_);
  Stream::resume(path_, kQuery, kSchema, options).push({Longs{26, 2}, Longs{1, 1}});
  EXPECT_THAT(late, ElementsAre(2, 4));
}

struct Order {
  std::int64_t ts;
  std::int64_t account;
};

TEST(ResumedQuery, HasItsLookupOnceAndItsCountOfJumps) {
  const ScratchFolder folder;
  const auto fields = weir::fields<Order>().time("ts", &Order::ts).add("account", &Order::account);
  const std::vector<Order> known{{0, 7}, {0, 8}};
  Longs counts;
  const auto query =
      weir::query(
          "SELECT o.account, count(*) AS n FROM orders o JOIN known k ON o.account = k.account "
          "GROUP BY o.account EMIT FINAL",
          weir::input("orders", fields), weir::lookup("known", fields, known))
          .max_jump(1s)
          .sink([&](const weir::QueryRow& row) { counts.push_back(row.get<std::int64_t>("n")); });
  auto engine = query.start({.workers = 2});
  for (const Order& order : {Order{1, 7}, {2, 9}, {5'000'000'000, 7}}) engine.push(order);
  EXPECT_EQ(engine.stop_and_save(folder / "state").discarded, 0);
  EXPECT_TRUE(counts.empty());

  engine = query.resume(folder / "state", {.workers = 3});
  for (const Order& order : {Order{6'000'000'000, 7}, {3, 7}, {4, 8}}) engine.push(order);
  EXPECT_EQ(engine.stop().jumped, 2);
  EXPECT_THAT(counts, ElementsAre(2, 1));
}

TEST(ResumedQuery, CanRecordWhatFollowsItsCheckpoint) {
  const ScratchFolder folder;
  const auto fields = weir::fields<Order>().time("ts", &Order::ts).add("account", &Order::account);
  Longs sums;
  const auto query =
      weir::query("select sum(account) from T#time(10 nsec)", fields).sink([&](const weir::QueryRow& row) {
        sums.push_back(row.get<std::int64_t>(0));
      });
  auto engine = query.start();
  engine.push({1, 7});
  engine.stop_and_save(folder / "state");

  engine = query.resume(folder / "state");
  weir::record(engine, fields, folder / "since");
  engine.push({2, 1});
  EXPECT_THROW(weir::record(engine, fields, folder / "late"), std::logic_error);
  engine.stop();

  engine = query.resume(folder / "state");
  weir::replay(engine, fields, folder / "since");
  EXPECT_THAT(sums, ElementsAre(7, 8, 8));
}

}  // namespace checkpoints
}  // namespace
