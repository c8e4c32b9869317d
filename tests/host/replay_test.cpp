// weir::record and weir::replay: fields that are not plain members, and a recorder that is a good guest.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <weir/query.hpp>

#include "io/output/scratch_file.hpp"

namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;
using weir::detail::ScratchFile;

struct Quote {
  std::chrono::milliseconds at{};
  std::int64_t cents = 0;
  weir::Symbol sym{};
  std::int32_t size = -1;  // Negative if unknown.
  std::string_view venue{};
};

double price_of(const Quote& quote) { return static_cast<double>(quote.cents) / 100; }

weir::Fields<Quote> quote_fields() {
  return weir::fields<Quote>()
      .add("px", price_of, [](Quote& quote, double px) { quote.cents = static_cast<std::int64_t>(px * 100); })
      .add(
          "sym", [](const Quote& quote) { return std::string(quote.sym.view()); },
          [](Quote& quote, std::string_view sym) { quote.sym = sym; })
      .add(
          "size",
          [](const Quote& quote) { return quote.size < 0 ? std::nullopt : std::optional(quote.size); },
          [](Quote& quote, std::optional<std::int32_t> size) { quote.size = size.value_or(-1); });
}

class Replay : public testing::Test {
 protected:
  weir::Engine<Quote> start(const weir::Fields<Quote>& fields) {
    return weir::query("select at + 0, px, sym, size from T", fields)
        .sink([this](const weir::QueryRow& row) {
          rows_.push_back(std::to_string(row.get<std::int64_t>(0)) + " " +
                          std::to_string(row.get<double>(1)) + " " +
                          std::string(row.get<std::string_view>(2)) + " " +
                          (row.is_null(3) ? "null" : std::to_string(row.get<std::int64_t>(3))));
        })
        .start();
  }

  void record(const weir::Fields<Quote>& fields) {
    auto engine = start(fields);
    weir::record(engine, fields, capture_.path);
    engine.push({5ms, 1025, "ACME CORP", 7});
    engine.push({6ms, 50, "B"});
    engine.stop();
    rows_.clear();
  }

  ScratchFile capture_;
  std::vector<std::string> rows_;
};

TEST_F(Replay, SettersFillFieldsThatAreCallables) {
  const auto set_time = [](Quote& quote, std::chrono::milliseconds at) { quote.at = at; };
  for (const auto& fields : {quote_fields().time("at", &Quote::at),
                             quote_fields().time(
                                 "at", [](const Quote& quote) { return quote.at; }, set_time)}) {
    record(fields);
    auto engine = start(fields);
    weir::replay(engine, fields, capture_.path);
    EXPECT_THAT(rows_, ElementsAre("5000000 10.250000 ACME CORP 7", "6000000 0.500000 B null"));
  }
}

TEST_F(Replay, AFieldThatCannotBeSetIsNamedBeforeAnythingIsFed) {
  const auto timed = quote_fields().time("at", &Quote::at);
  const std::pair<weir::Fields<Quote>, std::string> cases[] = {
      {timed.add("dollars", price_of), "'dollars'"},
      {timed.add("venue", &Quote::venue), "'venue'"},
      {quote_fields().time("at", [](const Quote& quote) { return quote.at; }), "'at'"}};
  for (const auto& unsettable : cases) {
    const weir::Fields<Quote>& fields = unsettable.first;
    record(fields);
    auto engine = start(fields);
    EXPECT_THAT([&] { weir::replay(engine, fields, capture_.path); },
                ThrowsMessage<std::invalid_argument>(HasSubstr("the field " + unsettable.second)));
    EXPECT_EQ(engine.stop().accepted, 0U);
  }
}

}  // namespace
