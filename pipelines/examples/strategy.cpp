// A whole strategy in one engine. Trades and quotes come from a replayed capture. Each symbol has a book of
// its venues' quotes, and bars of two sizes with a trend on them. When the trends agree, an order goes out at
// the top of the book, unless a throttle says no.
//
// usage: strategy CAPTURE
#include <algorithm>
#include <array>
#include <iostream>
#include <random>
#include <variant>
#include <vector>
#include <weir/query.hpp>

using namespace std::chrono_literals;

namespace {

using Price = weir::Decimal<2>;
constexpr std::size_t kVenues = 3;
const std::array<weir::Symbol, 4> kSymbols{"ACME", "BOLT", "CRUX", "DYNA"};

struct Trade {
  std::int64_t ts;  // Nanoseconds since the epoch.
  weir::Symbol sym;
  Price px;
  std::int64_t qty;
};

struct Quote {
  std::int64_t ts;
  weir::Symbol sym;
  std::uint8_t venue;
  Price bid, ask;
};

using Tick = std::variant<Trade, Quote>;

/// The best quote over all venues. A symbol whose quotes have stopped has none.
struct Top {
  bool is_live = false;
  Price bid{}, ask{};

  bool operator==(const Top&) const = default;
};

struct Book {
  [[nodiscard]] Top top() const {
    Top best;
    for (const Top& one : venues) {
      if (one.is_live)
        best = best.is_live ? Top{true, std::max(best.bid, one.bid), std::min(best.ask, one.ask)} : one;
    }
    return best;
  }

  std::array<Top, kVenues> venues;
};

auto tops() {
  return weir::pipeline<Quote>()
      .key_by(&Quote::sym)
      .time_by(&Quote::ts)
      .process<Book, Top>([](Book& book, const Quote& quote, weir::Context<Top>& out) {
        const Top before = book.top();
        book.venues.at(quote.venue) = {true, quote.bid, quote.ask};
        if (book.top() != before) out.push(book.top());
        out.wake_at(std::chrono::nanoseconds(quote.ts) + 500ms);
      })
      .on_timer([](Book& /*book*/, weir::Context<Top>& out) {
        out.push({});
        out.forget();
      });
}

struct Bar {
  weir::Symbol sym;
  Price close;
  std::int64_t bought;  // Less what was sold.
};

/// A trade above the middle of the last quote was a buyer's.
std::int64_t signed_volume(const weir::Joined<Trade, Quote>& pair) {
  const auto& [trade, quote] = pair;
  if (!quote) return 0;
  return 2 * trade.px.units > quote->bid.units + quote->ask.units ? trade.qty : -trade.qty;
}

/// For each bar: its close, the average close of the last five, and what was bought in them.
auto trends(std::chrono::seconds size) {
  return weir::pipeline<Trade>()
      .key_by(&Trade::sym)
      .time_by(&Trade::ts)
      .with_latest<Quote>(&Quote::sym, &Quote::ts)
      .window(weir::tumble(size))
      .aggregate(weir::last([](const auto& pair) { return pair.left.px; }), weir::sum(signed_volume))
      .then([](const auto& row) {
        const auto [close, bought] = row.values;
        return Bar{row.key, close, bought};
      })
      .key_by(&Bar::sym)
      .window(weir::length(5))
      .aggregate(weir::last(&Bar::close), weir::avg(&Bar::close), weir::sum(&Bar::bought));
}

/// 1 if the price is above its average and buyers lead, -1 for the opposite, and otherwise 0.
int direction_of(const auto& trend) {
  const auto [close, average, bought] = trend.values;
  if (static_cast<double>(close) > average && bought > 0) return 1;
  return static_cast<double>(close) < average && bought < 0 ? -1 : 0;
}

struct Order {
  std::int64_t ts;
  weir::Symbol sym;
  std::int64_t qty;  // Negative for a sale.
  Price px;

  [[nodiscard]] std::int64_t cents() const { return std::abs(qty) * px.units; }
  bool operator==(const Order&) const = default;
};

auto start_throttle() {
  return weir::pipeline<Order>()
      .key_by(&Order::sym)
      .time_by(&Order::ts)
      .window(weir::time_window(10s))
      .aggregate(weir::count(), weir::sum(&Order::cents))
      .local();
}

/// All its calls come from sinks, on the feeding thread and in one order, so it needs no lock.
class Desk {
 public:
  Desk() { orders.reserve(1024); }

  void on_top(const weir::Symbol& sym, const Top& top) { view_of(sym).top = top; }
  void on_slow_trend(const auto& trend) { view_of(trend.key).slow = direction_of(trend); }

  void on_fast_trend(const auto& trend) {
    const auto& [top, slow] = view_of(trend.key);
    if (trend.partial || !top.is_live || slow == 0 || direction_of(trend) != slow) return;
    const Order order{trend.time, trend.key, std::int64_t{100} * slow, slow > 0 ? top.ask : top.bid};
    if (!allows(order)) {
      ++throttled;
      return;
    }
    throttle_.push(order);
    orders.push_back(order);
  }

  std::vector<Order> orders;
  int throttled = 0;

 private:
  struct View {
    Top top;
    int slow = 0;
  };

  View& view_of(const weir::Symbol& sym) {
    return views_.at(std::ranges::find(kSymbols, sym) - kSymbols.begin());
  }

  /// At most three orders, and $40,000, for a symbol in any ten seconds.
  bool allows(const Order& order) {
    throttle_.advance_to(order.ts);
    const auto held = throttle_.get(order.sym);
    if (!held) return true;
    const auto [count, cents] = held->values;
    return count < 3 && cents + order.cents() <= 4'000'000;
  }

  std::array<View, kSymbols.size()> views_{};
  decltype(start_throttle()) throttle_ = start_throttle();
};

weir::Engine<Tick> start_strategy(Desk& desk, int workers) {
  return weir::fan_out(trends(5s).sink([&](const auto& row) { desk.on_slow_trend(row); }),
                       trends(1s).sink([&](const auto& row) { desk.on_fast_trend(row); }),
                       tops().sink([&](const auto& row) { desk.on_top(row.key, row.event); }))
      .start({.workers = workers});
}

/// Stands in for the exchanges: two minutes of ticks. Prices drift, and one symbol is halted for a while.
void receive_ticks(weir::Engine<Tick>& engine) {
  constexpr std::int64_t kOpen = 1'711'377'000'000'000'000;
  std::array<std::int64_t, kSymbols.size()> cents{5000, 10000, 15000, 20000};
  std::mt19937 random(1);
  const auto below = [&](std::size_t bound) { return static_cast<std::int64_t>(random() % bound); };

  for (std::int64_t i = 0; i < 15'000; ++i) {
    const std::int64_t now = kOpen + i * 8'000'000;
    const std::int64_t which = below(kSymbols.size());
    if (which == 0 && i / 1250 == 6) continue;
    const std::int64_t drift = (i / 3750 + which) % 2 == 0 ? 1 : -1;
    const std::int64_t step = below(10) < 6 ? drift : -drift;
    if (below(5) == 0) {
      engine.push(Trade{now, kSymbols[which], {cents[which] += 2 * step}, 1 + below(500)});
    } else {
      const std::int64_t half = 1 + below(3);
      engine.push(Quote{now,
                        kSymbols[which],
                        static_cast<std::uint8_t>(below(kVenues)),
                        {cents[which] - half},
                        {cents[which] + half}});
    }
  }
}

auto tick_fields() {
  return weir::either(weir::fields<Trade>()
                          .time("ts", &Trade::ts)
                          .add("sym", &Trade::sym)
                          .add("px", &Trade::px)
                          .add("qty", &Trade::qty),
                      weir::fields<Quote>()
                          .time("ts", &Quote::ts)
                          .add("sym", &Quote::sym)
                          .add("venue", &Quote::venue)
                          .add("bid", &Quote::bid)
                          .add("ask", &Quote::ask));
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) {
    std::cerr << "usage: strategy CAPTURE\n";
    return 2;
  }
  Desk live;
  weir::Engine<Tick> engine = start_strategy(live, 2);
  weir::record(engine, tick_fields(), argv[1]);
  receive_ticks(engine);
  const std::uint64_t ticks = engine.stop().accepted;
  std::cout << ticks << " ticks, " << live.orders.size() << " orders, " << live.throttled << " throttled\n";

  bool good = !live.orders.empty() && live.throttled != 0;
  for (const int workers : {0, 1, 3}) {
    Desk desk;
    engine = start_strategy(desk, workers);
    const weir::Report report = weir::replay(engine, tick_fields(), argv[1]);
    const bool same = desk.orders == live.orders && desk.throttled == live.throttled;
    std::cout << "Replayed on " << workers << " workers: " << (same ? "the same orders, " : "other orders, ")
              << report.grown << " allocations beyond the reserve\n";
    good = good && same && report.grown == 0;
  }
  return good ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "strategy: " << error.what() << '\n';
  return 1;
}
