// Several inputs as one source: the order of their rows, their columns side by side, and waiting for pipes.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

#include "harness.hpp"
#include "io/source/named_inputs.hpp"
#include "io/source/quiet_pipe.hpp"

namespace weir::detail::harness {
namespace {

using testing::ElementsAre;

/// A pipe that has only what the test has written to it so far.
class FedPipe {
 public:
  void write(const std::string& text) { state_->text += text; }
  void close() { state_->closed = true; }
  [[nodiscard]] StoredInput stored() const {
    return {"pipe", [state = state_] { return std::make_unique<Stream>(state); }, true};
  }

 private:
  struct State {
    std::string text;
    bool closed = false;
  };

  class Stream final : public ByteStream {
   public:
    explicit Stream(std::shared_ptr<State> state) : state_(std::move(state)) {}

    Received read(std::span<char> into, Deadline deadline) override {
      const std::size_t size = state_->text.copy(into.data(), into.size());
      state_->text.erase(0, size);
      if (size == 0 && !state_->closed && deadline == kForever)
        throw std::logic_error("it would wait for ever");
      return {size > 0 ? Flow::data : state_->closed ? Flow::end : Flow::idle, size};
    }
    [[nodiscard]] Progress progress() const override { return {}; }

   private:
    std::shared_ptr<State> state_;
  };

  std::shared_ptr<State> state_ = std::make_shared<State>();
};

NamedSource named(const std::string& name, const StoredInput& input,
                  const SourceOptions& options = With().clock("t", 1)) {
  return {name, false, open_stored({&input, 1}, options)};
}

NamedSource named(const std::string& name, const std::string& text,
                  const SourceOptions& options = With().clock("t", 1)) {
  return named(name, file_of(text, name), options);
}

NamedSource as_lookup(NamedSource input) {
  input.is_lookup = true;
  return input;
}

struct Merged {
  template <class... Inputs>
  explicit Merged(const MergeRules& rules, Inputs... each) {
    std::vector<NamedSource> inputs;
    (inputs.push_back(std::move(each)), ...);
    source = merge_inputs(std::move(inputs), rules);
    layout = layout_of_all(source->info());
    source->bind(layout);
  }

  [[nodiscard]] Lines rest(bool with_origins = false) const {
    return read_rest(*source, layout, with_origins);
  }

  /// The time and the input of each row that comes without a wait.
  [[nodiscard]] Lines arrived() const {
    Lines lines;
    for (Batch batch; (batch = source->read(kNoWait)).step == Step::rows;) {
      for (std::size_t i = 0; i < batch.count; ++i) {
        lines.push_back(source->info().inputs.all[source->input_of(i)].name +
                        std::to_string(batch.rows[i * layout.width + layout.time]));
      }
    }
    return lines;
  }

  std::unique_ptr<Source> source;
  InputLayout layout;
};

TEST(NamedInputs, LookupsComeFirstAndStreamsGoByTimeWithTheFirstWinningTies) {
  const Merged merged({}, named("a", "t,x\n1,a long piece of text\n3,\n"),
                      as_lookup(named("l", "k\n7\n", {})), named("b", "y,t\n0.5,1\n1.5,2\n"));
  EXPECT_THAT(merged.rest(true),
              ElementsAre("null null 7 null null 1 @" + std::to_string(kDawn) + " l:2 7",
                          "1 'a long piece of text' null null null 0 @1 a:2 1,a long piece of text",
                          "null null null 0.5 1 2 @1 b:2 0.5,1", "null null null 1.5 2 2 @2 b:3 1.5,2",
                          "3 null null null null 0 @3 a:3 3,"));
  const NamedInputs& inputs = merged.source->info().inputs;
  EXPECT_EQ(inputs.which_column, 5U);
  EXPECT_EQ(inputs.all[2].first_column, 3U);
  EXPECT_EQ(inputs.all[2].time_column, 4U);
  EXPECT_EQ(inputs.all[1].time_column, std::nullopt);
}

TEST(NamedInputs, WithNoClockTheyAreReadInTurn) {
  const Merged merged({}, named("a", "x\n2\n4\n", {}), named("b", "y\n1\n", {}));
  EXPECT_THAT(merged.rest(), ElementsAre("2 null 0", "4 null 0", "null 1 1"));
}

TEST(NamedInputs, AgreeWithAPlainMergeOnLongInputsWithTiesAndStragglers) {
  std::mt19937 random(1);
  std::array<std::vector<std::int64_t>, 3> times;
  std::array<std::string, 3> texts;
  for (std::size_t i = 0; i < times.size(); ++i) {
    texts[i] = "t\n";
    for (std::int64_t clock = 10; clock < 30'000;
         clock += static_cast<std::int64_t>(random() % (2 + 9 * i))) {
      times[i].push_back(clock - (random() % 50 == 0 ? 7 : 0));
      texts[i] += std::to_string(times[i].back()) + "\n";
    }
    times[i].push_back(kNever);
  }
  Lines expected;
  for (std::array<std::size_t, 3> next{};;) {
    std::size_t best = 0;
    for (std::size_t i = 1; i < times.size(); ++i)
      best = times[i][next[i]] < times[best][next[best]] ? i : best;
    if (times[best][next[best]] == kNever) break;
    expected.push_back("abc"[best] + std::to_string(times[best][next[best]++]));
  }
  EXPECT_EQ(Merged({}, named("a", texts[0]), named("b", texts[1]), named("c", texts[2])).arrived(), expected);
}

TEST(NamedInputs, NullsFindTheirFlagsInWideRows) {
  std::string header = "t";
  std::string row = "1";
  std::string values = "1";
  for (int i = 1; i < 100; ++i) {
    header += ",v" + std::to_string(i);
    row += "," + (i % 7 == 0 ? "" : std::to_string(i));
    values += " " + (i % 7 == 0 ? "null" : std::to_string(i));
  }
  const std::string text = header + "\n" + row + "\n";
  EXPECT_THAT(
      Merged({}, named("a", text), named("b", text)).rest(),
      ElementsAre(values + repeated(" null", 100) + " 0 @1", repeated("null ", 100) + values + " 1 @1"));
}

TEST(NamedInputs, ABadValueKeepsItsPlaceInTimeAndAWiderTypeNamesItsInput) {
  SourceOptions narrow = With().clock("t", 1);
  narrow.widened = {{"y", Type::integer}};
  const Merged merged({}, named("a", "t\n1\n9\n"), named("b", "t,y\n5,0.5\n", narrow));
  EXPECT_THAT(merged.arrived(), ElementsAre("a1"));
  EXPECT_EQ(merged.source->origin(0).file, "b");
  EXPECT_EQ(merged.source->input_of(0), 1U);
  EXPECT_EQ(merged.source->fault().wider.value().name, "b.y");
  EXPECT_THAT(merged.arrived(), ElementsAre("a9"));
}

TEST(NamedInputs, SettlingMayChangeSeveralInputsAtOnce) {
  std::vector<NamedSource> inputs;
  inputs.push_back(named("a", "k\n007\n", With().naming("k")));
  inputs.push_back(named("b", "k\n008\n", With().naming("k")));
  const auto source = merge_inputs(std::move(inputs), {});
  source->settle([](const std::vector<Column>& columns) {
    return columns[0].type == Type::integer && columns[1].type == Type::integer;
  });
  const InputLayout layout = layout_of_all(source->info());
  source->bind(layout);
  EXPECT_THAT(read_rest(*source, layout), ElementsAre("7 null 0", "null 8 1"));
}

TEST(NamedInputs, ALoneTimeFarAheadDoesNotHoldUpItsInputUnderALimitOnJumps) {
  const Merged merged({.max_jump = 10}, named("a", "t\n1\n9000\n3\n"), named("b", "t\n2\n4\n"));
  EXPECT_THAT(merged.arrived(), ElementsAre("a1", "b2", "a9000", "a3", "b4"));
}

TEST(NamedInputs, TheMergeWaitsForAPipeThatIsBehind) {
  for (const MergeRules& rules : {MergeRules{}, MergeRules{.idle = kNever}}) {
    FedPipe pipe;
    pipe.write("t\n2\n");
    const Merged merged(rules, named("a", "t\n1\n3\n5\n"), named("b", pipe.stored()));
    EXPECT_THAT(merged.arrived(), ElementsAre("a1", "b2"));
    pipe.write("4\n");
    EXPECT_THAT(merged.arrived(), ElementsAre("a3", "b4"));
    pipe.close();
    EXPECT_THAT(merged.arrived(), ElementsAre("a5"));
  }
}

TEST(NamedInputs, AnIdlePipeIsPassedOverUntilItSpeaks) {
  FedPipe first;
  FedPipe second;
  first.write("t\n1\n3\n");
  second.write("t\n2\n");
  const Merged merged({.idle = 0}, named("a", first.stored()), named("b", second.stored()));
  EXPECT_THAT(merged.arrived(), ElementsAre("a1", "b2", "a3"));
  second.write("2\n6\n");
  first.write("5\n");
  EXPECT_THAT(merged.arrived(), ElementsAre("b2", "a5", "b6"));
}

TEST(FirstRowWatch, APipeWithNoRowYetIsHeldToTheColumnsThatWereGuessed) {
  const SourceOptions options = With().clock("t", 1).summing("y");
  const std::pair<std::string, std::string> starts_and_rests[] = {
      {"", "z,y,t\nq,2,5\n"}, {"", "{\"y\": 2, \"t\": 5}\n"}, {"t,", "y\n5,2\n"}, {"t,y\n", "5,2\n"}};
  for (const auto& [start, rest] : starts_and_rests) {
    FedPipe pipe;
    pipe.write(start);
    FirstRowWatch watch(pipe.stored(), options);
    ASSERT_FALSE(watch.has_come(kNoWait));
    const auto source = std::move(watch).open(options);
    const InputLayout layout = layout_of_all(source->info());
    source->bind(layout);
    EXPECT_EQ(source->read(kNoWait).step, Step::idle);
    pipe.write(rest);
    pipe.close();
    EXPECT_THAT(read_rest(*source, layout), ElementsAre("5 2.0 @5")) << start << rest;
  }
}

}  // namespace
}  // namespace weir::detail::harness
