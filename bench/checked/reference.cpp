#include "checked/reference.hpp"

#include <algorithm>
#include <deque>
#include <limits>
#include <map>
#include <optional>
#include <set>

namespace weir::bench::reference {
namespace {

constexpr std::size_t kAnyNumber = std::numeric_limits<std::size_t>::max();
constexpr Nanos kForever = std::numeric_limits<Nanos>::max() / 2;

/// The totals of events that only join.
struct Totals {
  void add(const Trade& trade) {
    ++count;
    qty += trade.qty;
    high = std::max(high, trade.px);
  }
  void show(const History& history, Result& rows) const { add_totals(rows, history.sym, qty, high); }

  std::size_t count = 0;
  std::int64_t qty = 0;
  double high = 0;
};

/// Events that leave in any order, from the worst price to the best, and oldest first among equals.
class Ranking {
 public:
  void add(const Arrival& arrival) {
    held_.insert({arrival.px, &arrival});
    qty_ += arrival.qty;
  }
  void remove(const Arrival& arrival) {
    if (held_.erase({arrival.px, &arrival}) != 0) qty_ -= arrival.qty;
  }
  [[nodiscard]] std::size_t size() const { return held_.size(); }
  [[nodiscard]] const Arrival& worst() const { return *held_.begin()->second; }
  void show(const History& history, Result& rows) const {
    add_totals(rows, history.sym, qty_, held_.empty() ? 0 : held_.rbegin()->first);
  }

 private:
  std::set<std::pair<double, const Arrival*>> held_;
  std::int64_t qty_ = 0;
};

/// Whether the oldest of so many events leaves, at that age.
using Leaves = std::function<bool(std::size_t held, Nanos age)>;

/// A window whose oldest event leaves first. Each arrival gives a row, and so does each instant at which
/// an event leaves because its `timer` is due. With `flush`, the stop lets those that remain go likewise.
Model sliding(const Leaves& leaves, std::optional<Nanos> timer = std::nullopt, bool flush = false) {
  return [=](const History& history, Result& rows) {
    std::deque<const Arrival*> queue;
    Ranking held;
    const auto drop_at = [&](Nanos clock) {
      const std::size_t before = queue.size();
      for (; !queue.empty() && leaves(queue.size(), clock - queue.front()->ts); queue.pop_front())
        held.remove(*queue.front());
      return queue.size() != before;
    };
    const auto move_clock = [&](Nanos clock) {
      while (timer && !queue.empty() && queue.front()->ts + *timer <= clock &&
             drop_at(queue.front()->ts + *timer))
        held.show(history, rows);
    };
    for (const Arrival& arrival : history.arrivals) {
      move_clock(arrival.ts);
      queue.push_back(&arrival);
      held.add(arrival);
      drop_at(arrival.ts);
      held.show(history, rows);
    }
    move_clock(flush ? kForever : history.last_clock);
  };
}

/// A window that nothing leaves. `make_gate` gives, for each key, a test of whether an arrival gets in.
Model gated(auto make_gate) {
  return [=](const History& history, Result& rows) {
    auto admits = make_gate(history);
    Totals held;
    for (const Arrival& arrival : history.arrivals) {
      if (!admits(arrival, held.count)) continue;
      held.add(arrival);
      held.show(history, rows);
    }
  };
}

/// A batch window. A release gives a row if it makes any event new or old.
class Batches {
 public:
  Batches(const History& history, Result& rows) : history_(history), rows_(rows) {}

  void add(const Trade& trade) { waiting_.add(trade); }
  [[nodiscard]] std::size_t waiting() const { return waiting_.count; }
  [[nodiscard]] bool idle() const { return waiting_.count == 0 && released_ == 0; }
  void release() {
    if (!idle()) waiting_.show(history_, rows_);
    released_ = std::exchange(waiting_, {}).count;
  }
  void stop() {
    if (waiting() != 0) release();
  }

 private:
  const History& history_;
  Result& rows_;
  Totals waiting_;
  std::size_t released_ = 0;
};

/// A window function, whose windows end on multiples of `step`. `last_end` gives a time's last window.
Model on_grid(Nanos step, auto last_end) {
  return [=](const History& history, Result& rows) {
    std::map<Nanos, Totals> by_end;
    for (const Arrival& arrival : history.arrivals) {
      for (Nanos end = (arrival.ts / step + 1) * step; end <= last_end(arrival.ts); end += step)
        by_end[end].add(arrival);
    }
    for (const auto& [end, totals] : by_end) totals.show(history, rows);
  };
}

void show_percentiles(const History& history, std::span<const double> sorted,
                      const std::vector<double>& fractions, Result& rows) {
  std::uint64_t all = 0;
  for (const double fraction : fractions) all = with_percentile(all, percentile_of(sorted, fraction));
  add_row(rows, history.sym, 0, all);
}

}  // namespace

Result rows_of(const Model& model, weir_floor::Trades trades) {
  std::map<std::uint32_t, std::vector<Arrival>> by_symbol;
  Nanos clock = 0;
  for (const Trade& trade : trades) by_symbol[trade.sym].push_back({trade, std::exchange(clock, trade.ts)});
  Result rows;
  for (const auto& [sym, arrivals] : by_symbol) model({sym, arrivals, clock}, rows);
  return rows;
}

Model keepall() { return firstlength(kAnyNumber); }

Model length(std::size_t most) {
  return sliding([=](std::size_t held, Nanos) { return held > most; });
}

Model time(Nanos span) { return length_and_time(kAnyNumber, span); }

Model ext_timed(Nanos span) {
  return sliding([=](std::size_t, Nanos age) { return age >= span; });
}

Model time_order(Nanos span) {
  return sliding([=](std::size_t, Nanos age) { return age >= span; }, span, true);
}

Model length_and_time(std::size_t most, Nanos span) {
  return sliding([=](std::size_t held, Nanos age) { return held > most || age >= span; }, span);
}

Model length_or_time(std::size_t most, Nanos span) {
  return sliding([=](std::size_t held, Nanos age) { return held > most && age >= span; }, span);
}

Model time_accum(Nanos quiet) {
  return [=](const History& history, Result& rows) {
    Totals held;
    Nanos due = kForever;
    const auto move_clock = [&](Nanos clock) {
      if (clock < due) return;
      held = {};
      held.show(history, rows);
    };
    for (const Arrival& arrival : history.arrivals) {
      move_clock(arrival.ts);
      held.add(arrival);
      held.show(history, rows);
      due = arrival.ts + quiet;
    }
    move_clock(history.last_clock);
  };
}

Model unique(KeyOf key_of) { return rank(key_of, kAnyNumber); }

Model sort(std::size_t most) { return rank(nullptr, most); }

Model rank(KeyOf key_of, std::size_t most) {
  return [=](const History& history, Result& rows) {
    std::map<std::int64_t, const Arrival*> latest;
    Ranking held;
    for (const Arrival& arrival : history.arrivals) {
      if (key_of != nullptr) {
        if (const Arrival* previous = std::exchange(latest[key_of(arrival)], &arrival))
          held.remove(*previous);
      }
      held.add(arrival);
      if (held.size() > most) held.remove(held.worst());
      held.show(history, rows);
    }
  };
}

Model firstlength(std::size_t most) {
  return gated([=](const History&) { return [=](const Trade&, std::size_t held) { return held < most; }; });
}

Model firsttime(Nanos span) {
  return gated([=](const History& history) {
    return [end = history.arrivals.front().ts + span](const Trade& trade, std::size_t) {
      return trade.ts < end;
    };
  });
}

Model firstunique(KeyOf key_of) {
  return gated([=](const History&) {
    return [=, seen = std::set<std::int64_t>()](const Trade& trade, std::size_t) mutable {
      return seen.insert(key_of(trade)).second;
    };
  });
}

Model length_batch(std::size_t size) { return time_length_batch(kForever, size); }

Model time_length_batch(Nanos period, std::size_t size) {
  return [=](const History& history, Result& rows) {
    Batches batches(history, rows);
    Nanos due = 0;
    const auto move_clock = [&](Nanos clock) {
      for (; due <= clock && !batches.idle(); due += period) batches.release();
    };
    for (const Arrival& arrival : history.arrivals) {
      move_clock(arrival.ts);
      if (due <= arrival.ts) due = arrival.ts + period;
      batches.add(arrival);
      if (batches.waiting() < size) continue;
      batches.release();
      due = arrival.ts + period;
    }
    move_clock(history.last_clock);
    batches.stop();
  };
}

Model time_batch(Nanos period) {
  return [=](const History& history, Result& rows) {
    Batches batches(history, rows);
    Nanos due = history.arrivals.front().ts + period;
    const auto move_clock = [&](Nanos clock) {
      for (; due <= clock; due += period) batches.release();
    };
    for (const Arrival& arrival : history.arrivals) {
      move_clock(arrival.ts);
      batches.add(arrival);
    }
    move_clock(history.last_clock);
    batches.stop();
  };
}

Model ext_timed_batch(Nanos period) {
  return [=](const History& history, Result& rows) {
    std::map<Nanos, Totals> by_period;
    for (const Arrival& arrival : history.arrivals)
      by_period[(arrival.ts - history.arrivals.front().ts) / period].add(arrival);
    for (const auto& [number, totals] : by_period) totals.show(history, rows);
  };
}

Model hop(Nanos slide, Nanos size) {
  return on_grid(slide, [=](Nanos time) { return time / slide * slide + size; });
}

Model cumulate(Nanos step, Nanos size) {
  return on_grid(step, [=](Nanos time) { return time / size * size + size; });
}

Model session(Nanos gap) {
  return [=](const History& history, Result& rows) {
    Totals open;
    Nanos end = kForever;
    for (const Arrival& arrival : history.arrivals) {
      // An event at the very end joins, unless an earlier one has already moved the clock there.
      if (arrival.ts > end || arrival.clock_before >= end) std::exchange(open, {}).show(history, rows);
      open.add(arrival);
      end = arrival.ts + gap;
    }
    open.show(history, rows);
  };
}

Model tumbling_percentiles(Nanos size, const std::vector<double>& fractions) {
  return [=](const History& history, Result& rows) {
    std::map<Nanos, std::vector<double>> by_window;
    for (const Arrival& arrival : history.arrivals) by_window[arrival.ts / size].push_back(arrival.px);
    for (auto& [number, prices] : by_window) {
      std::ranges::sort(prices);
      show_percentiles(history, prices, fractions, rows);
    }
  };
}

Model sliding_percentiles(std::size_t most, const std::vector<double>& fractions) {
  return [=](const History& history, Result& rows) {
    std::vector<double> sorted;
    for (std::size_t i = 0; i < history.arrivals.size(); ++i) {
      const double px = history.arrivals[i].px;
      sorted.insert(std::ranges::lower_bound(sorted, px), px);
      if (i >= most) sorted.erase(std::ranges::lower_bound(sorted, history.arrivals[i - most].px));
      show_percentiles(history, sorted, fractions, rows);
    }
  };
}

double percentile_of(std::span<const double> sorted, double fraction) {
  const double place = fraction * static_cast<double>(sorted.size() - 1);
  const auto below = static_cast<std::size_t>(place);
  const double above = sorted[std::min(below + 1, sorted.size() - 1)];
  return sorted[below] + (above - sorted[below]) * (place - static_cast<double>(below));
}

}  // namespace weir::bench::reference
