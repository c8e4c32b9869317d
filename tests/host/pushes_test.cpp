// One event and a span go different ways into a query, and must come to the same.
#include <gtest/gtest.h>

#include <limits>
#include <weir/query.hpp>

namespace {

template <class Event>
std::vector<std::string> rows_of(const char* text, const weir::Fields<Event>& fields,
                                 const std::vector<Event>& events, bool as_span,
                                 const weir::Options& options = {}) {
  std::vector<std::string> rows;
  const auto note = [&](const weir::QueryRow& row) {
    std::string& line = rows.emplace_back();
    for (std::size_t i = 0; i < row.columns(); ++i) {
      const weir::QueryRow::Value value = row.value(i);
      const auto* number = std::get_if<std::int64_t>(&value);
      line += (number != nullptr ? std::to_string(*number) : std::string(row.get<std::string_view>(i))) + " ";
    }
  };
  weir::Engine<Event> engine = weir::query(text, fields).sink(note).start(options);
  if (as_span) {
    engine.push(events);
  } else {
    for (const Event& event : events) engine.push(event);
  }
  engine.stop();
  return rows;
}

struct Narrow {
  std::int8_t a;
  std::uint8_t b;
  std::int16_t c;
  std::uint32_t d;
  std::int32_t e;
  std::uint16_t f;
  std::int16_t g;
};

TEST(Pushes, NarrowMembersKeepTheirSignsWhereverTheyLie) {
  const auto fields = weir::fields<Narrow>()
                          .add("a", &Narrow::a)
                          .add("b", &Narrow::b)
                          .add("c", &Narrow::c)
                          .add("d", &Narrow::d)
                          .add("e", &Narrow::e)
                          .add("f", &Narrow::f)
                          .add("g", &Narrow::g);
  for (const bool as_span : {false, true}) {
    EXPECT_EQ(
        rows_of<Narrow>("select * from T", fields, {{-1, 255, -3, 4'000'000'000, -5, 65535, -7}}, as_span),
        std::vector<std::string>{"-1 255 -3 4000000000 -5 65535 -7 "});
  }
}

struct Named {
  char name[19];
};

TEST(Pushes, AnArrayOfEveryLengthIsItsTextAndNothingAfterIt) {
  std::vector<Named> events;
  std::vector<std::string> wanted;
  for (const char litter : {'\1', '\xff'}) {
    for (std::size_t size = 0; size <= sizeof(Named); ++size) {
      Named& event = events.emplace_back();
      for (std::size_t i = 0; i < sizeof(Named); ++i)
        event.name[i] = i < size ? "\x81\1z"[i % 3] : i == size ? '\0' : litter;
      wanted.push_back(std::string(event.name, size) + (litter == '\1' ? " 1 " : " 2 "));
    }
  }
  const auto fields = weir::fields<Named>().add("name", &Named::name);
  for (const bool as_span : {false, true})
    EXPECT_EQ(rows_of("select name, count(*) from T group by name", fields, events, as_span), wanted);
}

struct Line {
  std::int64_t key;
  std::string_view text;
};

TEST(Pushes, TextOfAnySizeCrossesFullRingsWhole) {
  std::vector<std::string> texts(600);
  std::vector<Line> lines;
  for (std::size_t i = 0; i < texts.size(); ++i) {
    texts[i].assign(i % 7 == 0 ? i * i % 90'001 : i % 40, static_cast<char>('a' + i % 26));
    lines.push_back({static_cast<std::int64_t>(i % 5), texts[i]});
  }
  const auto fields = weir::fields<Line>().add("k", &Line::key).add("text", &Line::text);
  const char* text = "select irstream k, text from T#groupwin(k)#length(3)";
  const auto wanted = rows_of(text, fields, lines, false);
  ASSERT_EQ(wanted.size(), 2 * lines.size() - 15);
  for (const std::size_t ring_size : {2, 1024}) {
    EXPECT_TRUE(rows_of(text, fields, lines, true,
                        {.workers = 3, .ring_size = ring_size, .reserve_events = 16}) == wanted);
  }
}

TEST(Pushes, AFailureInASpanIsReportedAtItsEvent) {
  std::vector<Line> lines(300, {1, ""});
  for (std::size_t i = 0; i < lines.size(); i += 3) lines[i].key = 0;
  lines[200].key = std::numeric_limits<std::int64_t>::max();
  auto engine =
      weir::query("select sum(k) from T(k > 0)#length(5)", weir::fields<Line>().add("k", &Line::key))
          .sink([](const weir::QueryRow& /*row*/) {})
          .start();
  EXPECT_EQ(engine.push(lines), weir::Push::closed);
  EXPECT_THROW(engine.stop(), std::overflow_error);
  const weir::Report report = engine.report();
  EXPECT_EQ(report.accepted, 201U);
  EXPECT_EQ(report.filtered, 67U);
  EXPECT_EQ(report.rows, 133U);
  EXPECT_EQ(report.discarded, 1U);
}

}  // namespace
