// Each window factory, on one small stream.
#include <gtest/gtest.h>

#include <string>

#include "core/typed/run_inline.hpp"

namespace weir::test {
namespace {

using namespace std::chrono_literals;

struct Event {
  std::int64_t ts;
  char side;
  int digit;  // A power of ten, so that a sum shows which events it has.
};

const std::vector<Event> kEvents{{0, 'a', 1}, {3, 'b', 10}, {4, 'a', 100}, {11, 'b', 1000}};

/// Writes "sum@time" for each row, and a ? after a partial one.
struct Transcript {
  void operator()(const auto& row) const {
    *text += (text->empty() ? "" : " ") + std::to_string(std::get<0>(row.values)) + "@" +
             std::to_string(row.time) + (row.partial ? "?" : "");
  }

  std::string* text;
};

std::string sums(const auto& window) {
  std::string text;
  run_inline(pipeline<Event>()
                 .time_by(&Event::ts)
                 .window(window)
                 .aggregate(sum(&Event::digit))
                 .sink(Transcript{&text}),
             kEvents);
  return text;
}

TEST(Windows, Functions) {
  EXPECT_EQ(sums(tumble(10ns)), "111@10 1000@11?");
  EXPECT_EQ(sums(tumble(10ns, 4ns)), "11@4 1100@11?");
  EXPECT_EQ(sums(hop(5ns, 10ns)), "111@5 111@10 1000@11? 1000@11?");
  EXPECT_EQ(sums(cumulate(5ns, 15ns)), "111@5 111@10 1111@11?");
  EXPECT_EQ(sums(cumulate(5ns, 15ns).on_update_only()), "111@5 1111@11?");
  EXPECT_EQ(sums(session(5ns)), "111@9 1000@11?");
}

TEST(Windows, Sliding) {
  EXPECT_EQ(sums(keepall()), "1@0 11@3 111@4 1111@11");
  EXPECT_EQ(sums(length(2)), "1@0 11@3 110@4 1100@11");
  EXPECT_EQ(sums(lastevent()), "1@0 10@3 100@4 1000@11");
  EXPECT_EQ(sums(time_window(8ns)), "1@0 11@3 111@4 110@8 100@11 1100@11");
  EXPECT_EQ(sums(time_accum(5ns)), "1@0 11@3 111@4 0@9 1000@11");
  EXPECT_EQ(sums(ext_timed(&Event::ts, 8ns)), "1@0 11@3 111@4 1100@11");
  EXPECT_EQ(sums(time_order(&Event::ts, 8ns)), "1@0 11@3 111@4 110@8 100@11 1100@11 1000@11? 0@11?");
  EXPECT_EQ(sums(timetolive([](const Event& event) { return 8 - event.ts; })), "1@0 11@3 11@4 1@5 0@8 0@11");
}

TEST(Windows, Indexed) {
  EXPECT_EQ(sums(unique(&Event::side)), "1@0 11@3 110@4 1100@11");
  EXPECT_EQ(sums(sort(2, &Event::side, desc(&Event::digit))), "1@0 11@3 101@4 101@11");
  EXPECT_EQ(sums(rank(&Event::side, 1, desc(&Event::digit))), "1@0 10@3 100@4 1000@11");
}

TEST(Windows, First) {
  EXPECT_EQ(sums(firstlength(3)), "1@0 11@3 111@4");
  EXPECT_EQ(sums(firstevent()), "1@0");
  EXPECT_EQ(sums(firsttime(4ns)), "1@0 11@3");
  EXPECT_EQ(sums(firstunique(&Event::side)), "1@0 11@3");
  EXPECT_EQ(sums(firstunique(&Event::side, [](const Event& event) { return event.ts / 10; })),
            "1@0 11@3 1011@11");
}

TEST(Windows, Batch) {
  EXPECT_EQ(sums(length_batch(3)), "111@4 1000@11?");
  EXPECT_EQ(sums(time_batch(3ns)), "1@3 110@6 0@9 1000@11?");
  EXPECT_EQ(sums(time_batch(10ns, 2)), "1@2 1110@11?");
  EXPECT_EQ(sums(time_batch(2ns).force_update()), "1@2 10@4 100@6 0@8 0@10 1000@11?");
  EXPECT_EQ(sums(time_length_batch(5ns, 2).start_eager()), "11@3 100@8 1000@11?");
  EXPECT_EQ(sums(ext_timed_batch(&Event::ts, 4ns)), "11@4 100@11 1000@11?");
}

TEST(Windows, Expressions) {
  const auto recent = [](const auto& held) { return held.newest.ts - held.oldest.ts < 4; };
  EXPECT_EQ(sums(expr(recent)), "1@0 11@3 110@4 1000@11");
  const auto full = [](const auto& held) { return std::get<0>(held.values) > 100; };
  EXPECT_EQ(sums(expr_batch(full, sum(&Event::digit))), "111@4 1000@11");
  EXPECT_EQ(sums(expr_batch(full, sum(&Event::digit)).exclude_trigger()), "11@4 100@11 1000@11?");
}

TEST(Windows, WithNoAggregatesEachEventIsARow) {
  std::string text;
  const auto note = [&](const auto& row) {
    text += (row.op == Op::insert ? "+" : "-") + std::to_string(row.event.digit) + (row.last ? ";" : "");
  };
  run_inline(pipeline<Event>().key_by(&Event::side).window(length(1)).sink(note), kEvents);
  EXPECT_EQ(text, "+1;+10;+100-1;+1000-10;");
}

TEST(Windows, ADurationThatNanosecondsCannotHoldIsRefused) {
  EXPECT_THROW(sums(tumble(std::chrono::years(300))), std::invalid_argument);
  EXPECT_THROW(sums(time_window(std::chrono::duration<double>(1e30))), std::invalid_argument);
  EXPECT_EQ(sums(tumble(std::chrono::years(290))), "1111@11?");
}

}  // namespace
}  // namespace weir::test
