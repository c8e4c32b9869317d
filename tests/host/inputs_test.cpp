// weir::query with several streams and lookups.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <thread>
#include <weir/query.hpp>

namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

struct Fill {
  std::int64_t ts;
  weir::Symbol sym;
  std::int32_t qty;
};

struct Bid {
  std::optional<std::int64_t> bid;
  std::int64_t at;
  weir::Symbol sym;
};

struct Listing {
  weir::Symbol sym;
  std::int64_t lot;
};

using Tick = std::variant<Fill, Bid>;
using Texts = std::vector<std::string>;

auto fill_fields() {
  return weir::fields<Fill>().time("ts", &Fill::ts).add("sym", &Fill::sym).add("qty", &Fill::qty);
}
auto untimed_bid_fields() { return weir::fields<Bid>().add("sym", &Bid::sym).add("bid", &Bid::bid); }
auto bid_fields() { return untimed_bid_fields().time("at", &Bid::at); }
auto listing_fields() { return weir::fields<Listing>().add("sym", &Listing::sym).add("lot", &Listing::lot); }

auto listings() {
  const std::vector<Listing> rows{{"A", 100}, {"A_LONG_SYMBOL", 10}};
  return weir::lookup("listings", listing_fields(), rows);
}

auto spelled_into(Texts& texts) {
  return [&texts](const weir::QueryRow& row) {
    std::string text;
    for (std::size_t i = 0; i < row.columns(); ++i) {
      const weir::QueryRow::Value value = row.value(i);
      text += (i == 0 ? "" : " ") + std::string(row.name(i)) + "=";
      text += row.is_null(i)                                    ? "null"
              : std::holds_alternative<std::string_view>(value) ? std::string(row.get<std::string_view>(i))
                                                                : std::to_string(row.get<std::int64_t>(i));
    }
    texts.push_back(text);
  };
}

constexpr const char* kAsOf =
    "SELECT f.sym, qty, bid FROM fills f ASOF LEFT JOIN quotes q ON f.sym = q.sym AND f.ts >= q.at";

auto as_of() {
  return weir::query(kAsOf, weir::input("fills", fill_fields()), weir::input("Quotes", bid_fields()));
}

TEST(SeveralInputs, EachAlternativeOfTheVariantIsOneStream) {
  for (const int workers : {0, 2}) {
    Texts rows;
    weir::Engine<Tick> engine = as_of().sink(spelled_into(rows)).start({.workers = workers});
    engine.push(Fill{1, "A", -5});
    engine.push(Bid{7, 2, "A_LONG_SYMBOL"});
    EXPECT_EQ(engine.try_push(Bid{std::nullopt, 3, "A"}), weir::Push::accepted);
    engine.push(Fill{4, "A_LONG_SYMBOL", 6});
    engine.push(Fill{5, "A", 8});
    EXPECT_EQ(engine.stop().accepted, 5U);
    EXPECT_THAT(
        rows, ElementsAre("sym=A qty=-5 bid=null", "sym=A_LONG_SYMBOL qty=6 bid=7", "sym=A qty=8 bid=null"));
  }
}

TEST(SeveralInputs, ASpanAndAProducerGiveTheRowsOfSinglePushes) {
  std::vector<Tick> ticks;
  for (std::int32_t i = 0; i < 1000; ++i) {
    const weir::Symbol sym("A_LONG_SYMBOL_" + std::to_string(i % 7));
    ticks.push_back(i % 3 == 0 ? Tick(Fill{i / 2, sym, i}) : Tick(Bid{i, i / 2, sym}));
  }
  const auto rows_of = [](const auto& feed) {
    Texts rows;
    weir::Engine<Tick> engine = as_of().sink(spelled_into(rows)).start();
    feed(engine);
    engine.stop();
    return rows;
  };
  const auto push_each = [&](auto& into) {
    for (const Tick& tick : ticks) into.push(tick);
  };
  const Texts expected = rows_of(push_each);
  EXPECT_EQ(expected.size(), 334U);
  EXPECT_EQ(rows_of([&](auto& engine) { engine.push(std::span<const Tick>(ticks)); }), expected);
  const auto produce = [&](auto& engine) {
    auto producer = engine.producer();
    std::thread([&] { push_each(producer); }).join();
  };
  EXPECT_EQ(rows_of(produce), expected);
}

TEST(SeveralInputs, TwoStreamsMayHaveOneType) {
  Texts rows;
  using Either = std::variant<Fill, Fill>;
  auto engine = weir::query("SELECT qty FROM buys UNION ALL SELECT -qty FROM sells",
                            weir::input("buys", fill_fields()), weir::input("sells", fill_fields()))
                    .sink(spelled_into(rows))
                    .start();
  engine.push(Either(std::in_place_index<1>, Fill{1, "A", 5}));
  engine.push(Either(std::in_place_index<0>, Fill{2, "A", 6}));
  engine.stop();
  EXPECT_THAT(rows, ElementsAre("qty=-5", "qty=6"));
}

TEST(SeveralInputs, EachEngineReadsALookupAsItStarts) {
  Texts rows;
  const auto query = weir::query("SELECT qty * lot AS units FROM T LEFT JOIN listings USING (sym)",
                                 listings(), fill_fields())
                         .sink(spelled_into(rows));
  for (const int workers : {0, 2}) {
    rows.clear();
    weir::Engine<Fill> engine = query.start({.workers = workers});
    for (const Fill& fill : {Fill{1, "A_LONG_SYMBOL", 2}, Fill{2, "B", 3}, Fill{3, "A", 4}})
      engine.push(fill);
    engine.stop();
    EXPECT_THAT(rows, ElementsAre("units=20", "units=null", "units=400"));
  }
}

TEST(SeveralInputs, ALookupJoinsAStreamOnTheSystemClock) {
  Texts rows;
  auto engine =
      weir::query("SELECT bid, lot FROM T JOIN listings USING (sym)", untimed_bid_fields(), listings())
          .sink(spelled_into(rows))
          .start();
  engine.push({3, 0, "A"});
  engine.stop();
  EXPECT_THAT(rows, ElementsAre("bid=3 lot=100"));
}

TEST(SeveralInputs, AGetterThatThrowsOnALookupFailsTheStart) {
  const auto fields =
      listing_fields().add("bad", [](const Listing&) -> int { throw std::runtime_error("no lot"); });
  const std::array<Listing, 1> table{{{"A", 1}}};
  Texts rows;
  const auto query =
      weir::query("SELECT bad FROM T JOIN l USING (sym)", fill_fields(), weir::lookup("l", fields, table))
          .sink(spelled_into(rows));
  EXPECT_THAT([&] { return query.start(); }, ThrowsMessage<std::runtime_error>("no lot"));
}

TEST(SeveralInputs, ALateEventIsShownAsTheFieldsOfItsStream) {
  Texts rows;
  Texts late;
  auto engine = as_of().sink(spelled_into(rows)).on_late(spelled_into(late)).start();
  engine.push(Fill{10, "A", 1});
  engine.push(Bid{7, 2, "B"});
  engine.push(Fill{3, "C", 4});
  EXPECT_EQ(engine.stop().late, 2U);
  EXPECT_THAT(late, ElementsAre("sym=B bid=7 at=2 _input=1", "ts=3 sym=C qty=4 _input=0"));
}

TEST(SeveralInputs, MistakenNamesAndClocksAreRefused) {
  const auto fills = weir::input("fills", fill_fields());
  const auto quotes = weir::input("quotes", bid_fields());
  const auto refusal = [](const auto&... inputs) -> std::string {
    try {
      return "accepted: " + weir::query(kAsOf, inputs...).explain();
    } catch (const std::invalid_argument& error) {
      return error.what();
    }
  };
  EXPECT_THAT(refusal(fills, weir::input("FILLS", bid_fields())), HasSubstr("'FILLS' comes twice"));
  EXPECT_THAT(refusal(fills, weir::input("quote", bid_fields())), HasSubstr("did you mean 'quote'?"));
  EXPECT_THAT(refusal(fills, quotes, listings()), HasSubstr("does not read 'listings'"));
  EXPECT_THAT(refusal(fills, weir::input("quotes", untimed_bid_fields())), HasSubstr("give 'quotes' a time"));
}

}  // namespace
