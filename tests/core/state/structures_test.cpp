// Random operations on each structure, beside a model that is too simple to be wrong.
#include <gtest/gtest.h>

#include <bit>
#include <map>
#include <random>
#include <set>

#include "weir/aggregates.hpp"
#include "weir/queue/spsc_ring.hpp"
#include "weir/state/avl_tree.hpp"
#include "weir/state/key_table.hpp"
#include "weir/state/leaving_order.hpp"
#include "weir/state/timers.hpp"
#include "weir/totals/fifo_totals.hpp"
#include "weir/totals/lap_totals.hpp"
#include "weir/totals/unordered_totals.hpp"
#include "weir/windows/indexed.hpp"

namespace weir::detail {
namespace {

class Structures : public testing::Test {
 protected:
  std::uint64_t below(std::uint64_t limit) { return random_() % limit; }

  std::mt19937_64 random_{1};
  MemoryBudget budget_;
  Arena arena_{budget_};
};

using Numbers = TypedKeys<std::uint64_t, std::identity>;

/// Has few hashes, all at the end of the table, so that probes are long and wrap around.
struct CollidingNumbers : Numbers {
  static std::uint64_t hash(std::uint64_t key) { return ~((key % 8) << 52U); }
};

template <class Keys>
void compare_with_map(Arena& arena, std::uint64_t universe, std::mt19937_64& random) {
  KeyTable<Keys> table(arena, {}, sizeof(std::uint64_t), 0);
  std::map<std::uint64_t, Index> model;
  for (std::uint64_t step = 0; step < 60'000; ++step) {
    const std::uint64_t key = random() % universe;
    const auto known = model.find(key);
    ASSERT_EQ(table.find(key), known == model.end() ? kNoIndex : known->second);
    const bool growing = step / 10'000 % 2 == 0;
    if (random() % 8 < (growing ? 7U : 1U)) {
      const auto found = table.find_or_insert(key);
      ASSERT_EQ(found.inserted, known == model.end());
      if (found.inserted) store(found.value, ~key);
      ASSERT_EQ(load<std::uint64_t>(found.value), ~key);
      ASSERT_EQ(model.emplace(key, found.index).first->second, found.index);
    } else if (known != model.end()) {
      table.erase(known->second);
      model.erase(known);
    }
    ASSERT_EQ(table.size(), model.size());
  }
  std::map<std::uint64_t, Index> visited;
  table.for_each([&](const Entry& entry) { visited[Keys::view(entry.key)] = entry.index; });
  EXPECT_EQ(visited, model);
}

TEST_F(Structures, ArenaNeverHandsOutAPieceThatIsTooSmall) {
  struct Piece {
    Byte* bytes;
    std::size_t size;
  };
  std::array<Piece, 64> pieces{};
  for (int step = 0; step < 20'000; ++step) {
    const std::size_t place = below(pieces.size());
    const auto mark = static_cast<Byte>(place);
    Piece& piece = pieces[place];
    if (piece.bytes != nullptr) {
      ASSERT_TRUE(piece.bytes[0] == mark && piece.bytes[piece.size - 1] == mark) << piece.size;
      arena_.give(piece.bytes, piece.size);
    }
    piece.size = 1 + below(std::uint64_t{8} << below(13));
    piece.bytes = arena_.take(piece.size);
    std::fill_n(piece.bytes, piece.size, mark);
  }
}

TEST_F(Structures, KeyTableAgreesWithAMap) {
  compare_with_map<Numbers>(arena_, 5000, random_);
  compare_with_map<CollidingNumbers>(arena_, 300, random_);
}

TEST_F(Structures, KeyTableKeepsEveryKeyWhileItsSlotsMoveAndItsEntriesAreRemapped) {
  KeyTable<Numbers> table(arena_, {}, sizeof(std::uint64_t), 0);
  std::vector<bool> erased;
  for (std::uint64_t key = 0; key < 200'000; ++key) {
    store(table.find_or_insert(key).value, ~key);
    erased.push_back(false);
    const std::uint64_t other = below(key + 1);
    const Index index = table.find(other);
    ASSERT_EQ(index == kNoIndex, erased[other]) << other << " after " << key;
    if (index == kNoIndex) continue;
    ASSERT_EQ(load<std::uint64_t>(table.find_or_insert(other).value), ~other);
    if (key % 4 != 0) continue;
    table.erase(index);
    erased[other] = true;
  }
  std::uint64_t visited = 0;
  table.for_each([&](const Entry& /*entry*/) { ++visited; });
  EXPECT_EQ(visited, table.size());
  EXPECT_EQ(static_cast<std::ptrdiff_t>(visited), std::ranges::count(erased, false));
}

TEST_F(Structures, KeyTableClearsFewKeysOrMany) {
  KeyTable<CollidingNumbers> table(arena_, {}, 0, 256);
  for (const std::uint64_t keys : {3, 100, 600, 20, 0, 5}) {
    for (std::uint64_t key = 0; key < keys; ++key) ASSERT_TRUE(table.find_or_insert(key).inserted);
    table.clear();
    EXPECT_EQ(table.size(), 0U);
    table.for_each([](const Entry& /*entry*/) { ADD_FAILURE() << "a key is left"; });
  }
}

// The table takes a key's home from the top of its hash.
TEST_F(Structures, OneWorkersKeysInStridesSpreadOverItsTable) {
  constexpr std::size_t kSlots = 16384;
  for (const unsigned stride_bits : {0, 10, 16, 32, 44}) {
    std::vector<bool> taken(kSlots);
    std::size_t keys = 0;
    std::size_t probes = 0;
    for (std::uint64_t i = 0; keys < kSlots / 2; ++i) {
      const std::uint64_t hash = Numbers::hash(i << stride_bits);
      if (worker_of(hash, 4) != 0) continue;
      std::size_t slot = hash >> (64 - std::countr_zero(kSlots));
      for (++probes; taken[slot]; ++probes) slot = (slot + 1) % kSlots;
      taken[slot] = true;
      ++keys;
    }
    EXPECT_LT(probes, 2 * keys) << "stride 2^" << stride_bits;  // Random keys take 1.5 each.
  }
}

struct Node : AvlLinks<Node> {
  std::uint64_t value = 0;
  std::uint64_t weight = 0;
  std::uint64_t total = 0;
};

struct ByValue {
  static std::uint64_t total(const Node* node) { return node == nullptr ? 0 : node->total; }
  static bool before(const Node& a, const Node& b) { return a.value < b.value; }
  static void summarise(Node& node) { node.total = node.weight + total(node.left) + total(node.right); }
};

int checked_height(const Node* node) {
  if (node == nullptr) return 0;
  const int left = checked_height(node->left);
  const int right = checked_height(node->right);
  EXPECT_LE(std::abs(left - right), 1);
  EXPECT_EQ(node->total, node->weight + ByValue::total(node->left) + ByValue::total(node->right));
  return 1 + std::max(left, right);
}

TEST_F(Structures, AvlTreeStaysSortedBalancedAndSummarised) {
  const Avl<Node, ByValue> tree{};
  std::vector<Node> nodes(200);
  std::set<std::uint64_t> model;
  Node* root = nullptr;
  for (std::uint64_t step = 0; step < 4000 && !HasFailure(); ++step) {
    const std::uint64_t value =
        step < nodes.size() ? step : below(nodes.size());  // Sorted input comes first.
    Node& node = nodes[value];
    if (model.insert(value).second) {
      node = {{}, value, below(100)};
      root = tree.insert(root, &node);
    } else if (below(3) == 0) {
      node.weight = below(100);
      tree.refresh(root, &node);
    } else {
      model.erase(value);
      root = tree.erase(root, &node);
    }
    checked_height(root);
    std::vector<std::uint64_t> in_order;
    for_each_of(root, [&](const Node& one) { in_order.push_back(one.value); });
    ASSERT_TRUE(std::ranges::equal(in_order, model));
    ASSERT_EQ(first_of(root), &nodes[*model.begin()]);
    ASSERT_EQ(last_of(root), &nodes[*model.rbegin()]);
    const auto next = model.lower_bound(value);
    ASSERT_EQ(last_where(root, [&](const Node& one) { return one.value < value; }),
              next == model.begin() ? nullptr : &nodes[*std::prev(next)]);
  }
}

TEST_F(Structures, TimerHeapGivesTheEarliest) {
  TimerHeap heap(arena_, 0);
  std::map<Index, Stamp> model;
  for (std::uint64_t step = 0; step < 30'000; ++step) {
    const auto owner = static_cast<Index>(below(100));
    const Stamp due{static_cast<Time>(below(50)), step};
    if (const std::uint64_t choice = below(5); choice < 2) {
      heap.set(owner, model[owner] = due);
    } else if (choice == 2) {
      heap.fire_by(owner, due);
      model[owner] = std::min(model[owner], due);
    } else {
      const Index gone = choice == 3 || heap.empty() ? owner : heap.first().owner;
      heap.cancel(gone);
      model.erase(gone);
    }
    ASSERT_EQ(heap.empty(), model.empty());
    if (model.empty()) continue;
    const auto earliest = std::ranges::min_element(model, {}, [](const auto& timer) { return timer.second; });
    ASSERT_EQ(heap.first().owner, earliest->first);
    ASSERT_TRUE(heap.first().due == earliest->second);
  }
}

/// Merges runs of consecutive numbers, so that a cell that is missed, repeated or out of order shows.
struct Consecutive {
  struct State {
    std::int64_t first;
    std::int64_t last;
    bool unbroken;
  };
  static State lift(std::int64_t number) { return {number, number, true}; }
  [[nodiscard]] State merge(State a, State b) const {
    ++*merges;
    return {a.first, b.last, a.unbroken && b.unbroken && a.last + 1 == b.first};
  }
  static State result(State state) { return state; }

  std::uint64_t* merges;
};

TEST_F(Structures, FifoTotalsCoverExactlyWhatIsHeldAtABoundedCost) {
  std::uint64_t merges = 0;
  const auto aggregates =
      bind_aggregates<std::int64_t>(std::tuple(Consecutive{&merges}, sum(std::identity{})));
  for (const std::size_t cells_per_chunk : {4, 32}) {
    const FifoTotals<std::remove_const_t<decltype(aggregates)>> totals(arena_, aggregates, cells_per_chunk);
    Byte* state = arena_.take(totals.bytes());
    totals.init(state);
    std::int64_t oldest = 0;
    std::int64_t next = 0;
    const auto step = [&](bool push) {
      merges = 0;
      if (push) {
        totals.push(state, next++);
      } else {
        totals.pop(state);
        ++oldest;
      }
      ASSERT_LE(merges, 300U) << "with " << next - oldest << " held";
      ASSERT_EQ(totals.size(state), static_cast<std::uint64_t>(next - oldest));
      if (oldest == next) return;
      const auto [run, total] = aggregates.values(totals.summary(state));
      ASSERT_TRUE(run.unbroken && run.first == oldest && run.last == next - 1);
      ASSERT_EQ(total, (oldest + next - 1) * (next - oldest) / 2);
    };
    for (const std::int64_t length : {1, 5, 127, 128, 129, 0, 20'000, 300, 5000, 0, 257, 3000, 2, 0}) {
      while (next - oldest != length && !HasFailure()) step(next - oldest < length);
      for (std::int64_t i = 0; i < 4 * length && !HasFailure(); ++i) step(i % 2 == 0);
      for (std::int64_t i = 0; i < 2 * length && !HasFailure(); ++i) step(oldest == next || below(2) == 0);
    }
    ASSERT_FALSE(HasFailure());
    totals.destroy(state);
  }
}

TEST_F(Structures, LapTotalsCoverExactlyTheLastEventsAtABoundedCost) {
  std::uint64_t merges = 0;
  const auto aggregates =
      bind_aggregates<std::int64_t>(std::tuple(Consecutive{&merges}, sum(std::identity{})));
  for (const std::int64_t length : {1, 2, 7, 8, 9, 127, 128, 129, 257, 1000, 16'513, 40'000}) {
    const LapTotals<std::remove_const_t<decltype(aggregates)>> totals(arena_, aggregates, length);
    Byte* state = arena_.take(totals.bytes());
    totals.init(state);
    for (std::int64_t newest = 0; newest < 3 * length + 20; ++newest) {
      merges = 0;
      totals.slide(state, newest);
      ASSERT_LE(merges, 300U) << "at " << newest << " of " << length;
      const std::int64_t oldest = std::max<std::int64_t>(newest + 1 - length, 0);
      const auto [run, total] = aggregates.values(totals.summary(state));
      ASSERT_TRUE(run.unbroken && run.first == oldest && run.last == newest)
          << "at " << newest << " of " << length;
      ASSERT_EQ(total, (oldest + newest) * (newest + 1 - oldest) / 2);
    }
  }
}

/// Calls `step(add)` so that what is held grows to each of some sizes, or shrinks to it, and wavers there.
void wander(std::mt19937_64& random, const auto& step) {
  std::size_t size = 0;
  const auto go = [&](bool add) {
    step(add);
    size += add ? 1 : -1;
  };
  for (const std::size_t goal : {1, 0, 8, 9, 64, 65, 3, 513, 5000, 60, 600, 0, 7, 0}) {
    while (size != goal && !testing::Test::HasFailure()) go(size < goal);
    for (int i = 0; i < 1000 && !testing::Test::HasFailure(); ++i) go(size == 0 || random() % 2 == 0);
  }
  while (size != 0 && !testing::Test::HasFailure()) go(false);
}

TEST_F(Structures, SlotTotalsCoverExactlyWhatIsHeldAndGiveTheirMemoryBack) {
  const auto as_real = [](std::int64_t number) { return static_cast<double>(number); };
  const auto aggregates = bind_aggregates<std::int64_t>(
      std::tuple(max(std::identity{}), min(as_real), sum(as_real), sum(std::identity{})));
  const SlotTotals<std::remove_const_t<decltype(aggregates)>> totals(arena_, aggregates);
  Byte* state = arena_.take(totals.bytes());
  std::vector<std::pair<Ticket, std::int64_t>> held;
  std::multiset<std::int64_t> values;
  std::int64_t total = 0;
  const auto step = [&](bool add) {
    if (add) {
      const auto value = static_cast<std::int64_t>(below(100'000)) - 50'000;
      held.emplace_back(totals.add(state, value), value);
      values.insert(value);
      total += value;
    } else {
      std::swap(held[below(held.size())], held.back());
      totals.remove(state, held.back().first);
      values.erase(values.find(held.back().second));
      total -= held.back().second;
      held.pop_back();
    }
    if (below(2) == 0) return;  // The next step finds the removal unfinished.
    const Summary summary = totals.summary(state);
    ASSERT_EQ(summary.size, held.size());
    if (held.empty()) return;
    ASSERT_EQ(aggregates.values(summary),
              std::tuple(*values.rbegin(), as_real(*values.begin()), as_real(total), total));
  };
  std::uint64_t bytes = 0;
  for (int round = 0; round < 3; ++round) {
    bytes = arena_.bytes();
    random_.seed(1);
    totals.init(state);
    wander(random_, step);
    ASSERT_FALSE(HasFailure());
    totals.destroy(state);
  }
  EXPECT_EQ(arena_.bytes(), bytes);
}

/// A record is a number, and the lower wins.
struct LowerRecord {
  [[nodiscard]] bool matter() const { return used; }
  std::weak_ordering operator()(const Byte* a, const Byte* b) const {
    ++*calls;
    return as<std::uint64_t>(a) <=> as<std::uint64_t>(b);
  }

  bool used;
  std::uint64_t* calls;
};

template <bool kQueues>
void compare_with_set(Arena& arena, bool breaks_ties, std::mt19937_64& random) {
  std::uint64_t calls = 0;
  const LeavingOrder<LowerRecord, kQueues> order(arena, {breaks_ties, &calls}, sizeof(std::uint64_t));
  Byte* state = arena.take(order.bytes());
  order.init(state);
  std::map<std::tuple<Time, std::uint64_t, std::uint64_t>, Ticket> model;  // By mark, record and arrival.
  std::uint64_t arrival = 0;
  wander(random, [&](bool add) {
    calls = 0;
    if (add) {
      const Time trend = kQueues ? static_cast<Time>(arrival) : 0;
      const Time usual = trend - static_cast<Time>(random() % 4 == 0 ? random() % 50 : 0);
      const Time mark = !kQueues && random() % 50 == 0 ? kNever : usual;
      const std::uint64_t record = breaks_ties ? random() % 5 : 7;
      model[{mark, record, arrival}] =
          order.add(state, {mark, arrival}, [&](Byte* to) { store(to, record); });
      ++arrival;
    } else {
      const auto gone =
          std::next(model.begin(), kQueues ? 0 : random() % std::min<std::size_t>(model.size(), 40));
      order.remove(state, gone->second);
      model.erase(gone);
    }
    if (model.empty() || random() % 2 == 0) return;
    const auto next = order.next(state);
    const auto record = as<std::uint64_t>(order.record(state, next.ticket));
    ASSERT_EQ(std::tuple(next.stamp.time, record, next.stamp.arrival), model.begin()->first);
    ASSERT_EQ(next.ticket, model.begin()->second);
    ASSERT_LE(calls, kFanOut * 2 * 5);
  });
  if (!testing::Test::HasFailure()) order.destroy(state);
}

TEST_F(Structures, LeavingOrderGivesTheLowestMarkAtABoundedCost) {
  compare_with_set<false>(arena_, false, random_);
  compare_with_set<false>(arena_, true, random_);
  compare_with_set<true>(arena_, false, random_);
}

template <class T>
void expect_rising_marks(std::initializer_list<T> numbers) {
  const auto not_rising = [](T a, T b) { return mark_of(a) >= mark_of(b); };
  EXPECT_EQ(std::ranges::adjacent_find(numbers, not_rising), numbers.end());
}

TEST_F(Structures, MarksKeepTheOrderOfNumbers) {
  expect_rising_marks<double>({-HUGE_VAL, -1e300, -1, -5e-324, 0, 5e-324, 1, 1e300, HUGE_VAL, std::nan("")});
  expect_rising_marks<float>({-INFINITY, -2, -1, 0, 1e-40F, 1, INFINITY, -NAN});
  expect_rising_marks<std::int64_t>({INT64_MIN, -1, 0, 1, INT64_MAX});
  expect_rising_marks<std::uint64_t>({0, 1, INT64_MAX, std::uint64_t{1} << 63U, UINT64_MAX});
  expect_rising_marks<bool>({false, true});
  EXPECT_EQ(mark_of(-0.0), mark_of(0.0));
  EXPECT_EQ(mark_of(-NAN), mark_of(NAN));
}

TEST_F(Structures, RingShowsOnlyWhatIsPublishedAndReusesOnlyWhatIsFreed) {
  SpscRing<int> ring(2);
  *ring.claim() = 1;
  ring.commit();
  EXPECT_EQ(ring.front(), nullptr);
  EXPECT_TRUE(ring.try_push(2));
  EXPECT_FALSE(ring.try_push(3));
  EXPECT_EQ(*ring.front(), 1);
  ring.pop();
  EXPECT_FALSE(ring.try_push(3));
  EXPECT_EQ(*ring.oldest_unfreed(), 1);
  ring.free_popped();
  for (int item = 2, popped = 0; item < 10; ++item) {
    EXPECT_TRUE(ring.try_push(item + 1) && ring.try_pop(popped));
    EXPECT_EQ(popped, item);
  }
}

}  // namespace
}  // namespace weir::detail
