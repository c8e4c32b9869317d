// The structures behind percentiles and distinct values, each beside a sorted vector or a map.
#include <gtest/gtest.h>

#include <map>
#include <random>

#include "weir/aggregates.hpp"
#include "weir/state/selection.hpp"

namespace weir::detail {
namespace {

using Keys = std::vector<SortKey>;

class Bags : public testing::Test {
 protected:
  std::uint64_t below(std::uint64_t limit) { return random_() % limit; }

  /// Orders and spreads that defeat one way or another of selecting, sorting or hashing.
  std::vector<Keys> awkward(std::uint64_t size) {
    const std::vector<std::function<SortKey(std::uint64_t)>> shapes{
        [&](std::uint64_t) { return random_() >> 1U; },
        [](std::uint64_t i) { return i; },
        [](std::uint64_t i) { return ~(i + 2); },
        [&](std::uint64_t i) { return std::min(i, size - i); },
        [&](std::uint64_t i) { return i % 2 == 0 ? i : size + i; },
        [](std::uint64_t i) { return i % Pile::kChunkWords; },
        [](std::uint64_t) { return 7; },
        [&](std::uint64_t) { return below(2) * ~SortKey{2}; },
        [&](std::uint64_t) { return below(300); },
        [&](std::uint64_t) { return random_() >> (1 + below(63)); },
        [](std::uint64_t i) { return i < 64 ? SortKey{1} << i : i % 3; },
        [&](std::uint64_t i) { return i < size / 2 ? 5000 : below(10'000); },
    };
    std::vector<Keys> all(shapes.size());
    for (std::size_t shape = 0; shape < shapes.size(); ++shape) {
      for (std::uint64_t i = 0; i < size; ++i) all[shape].push_back(shapes[shape](i));
    }
    return all;
  }

  void expect_holds(const RankedBag& bag, Keys keys) {
    ASSERT_EQ(bag.size(), keys.size());
    if (keys.empty()) return;
    std::ranges::sort(keys);
    const std::array<std::uint64_t, 4> ranks{below(keys.size()), keys.size() - 1, 0, below(keys.size())};
    std::array<std::array<SortKey, 2>, 4> found{};
    bag.read(ranks, found.data());
    for (std::size_t i = 0; i < ranks.size(); ++i)
      ASSERT_EQ(found[i], (std::array{keys[ranks[i]], keys[std::min(ranks[i] + 1, keys.size() - 1)]}));
  }

  RankedBag gathered(const Keys& keys) {
    RankedBag bag;
    for (const SortKey key : keys) bag.gather(key, arena_);
    return bag;
  }

  std::mt19937_64 random_{1};
  MemoryBudget budget_;
  Arena arena_{budget_};
};

TEST_F(Bags, TheTreeRanksAsASortedVectorDoes) {
  for (Keys keys : awkward(6000)) {
    RankTree tree;
    Keys model;
    const auto probe = [&] {
      ASSERT_EQ(tree.size(), model.size());
      if (model.empty()) return;
      const std::uint64_t rank = below(model.size());
      ASSERT_EQ(tree.at_and_after(rank),
                (std::array{model[rank], model[std::min(rank + 1, model.size() - 1)]}));
      const SortKey key = model[rank] + below(2);
      ASSERT_EQ(tree.count_below(key), std::ranges::lower_bound(model, key) - model.begin());
    };
    for (const bool shuffled : {false, true}) {
      for (const SortKey key : keys) {
        tree.add(key, 2, arena_);
        model.insert(std::ranges::upper_bound(model, key), 2, key);
        ASSERT_NO_FATAL_FAILURE(probe());
      }
      Keys visited;
      tree.for_each([&](SortKey key, std::uint64_t copies) { visited.insert(visited.end(), copies, key); });
      ASSERT_EQ(visited, model);
      if (shuffled) std::ranges::shuffle(keys, random_);
      for (const SortKey key : keys) {
        tree.remove(key, 2, arena_);
        const auto first = std::ranges::lower_bound(model, key);
        model.erase(first, first + 2);
        ASSERT_NO_FATAL_FAILURE(probe());
      }
    }
    tree.clear(arena_);
  }
}

TEST_F(Bags, SelectionFindsEveryRankOfAPileAndATree) {
  for (const std::uint64_t size : {1, 16, 17, 64, 65, 129, 1000, 20'000}) {
    for (Keys keys : awkward(size)) {
      for (const std::uint64_t piled : {size, size / 2, size / 50}) {
        Pile pile;
        RankTree tree;
        for (std::uint64_t i = 0; i < size; ++i)
          i < piled ? pile.push(keys[i], arena_) : tree.add(keys[i], 1, arena_);
        Keys sorted = keys;
        std::ranges::sort(sorted);
        // Each round starts from the order that the last one left.
        for (const std::uint64_t stride : {size, size / 7 + 1, size / 1000 + 1}) {
          Keys found(size);
          std::vector<WantedRank> wanted;
          for (std::uint64_t rank = below(stride); rank < size; rank += stride)
            wanted.push_back({rank, &found[rank]});
          std::ranges::shuffle(wanted, random_);
          select_ranks(pile, tree, wanted);
          for (const WantedRank& one : wanted)
            ASSERT_EQ(found[one.rank], sorted[one.rank]) << size << " " << piled;
        }
        pile.clear(arena_);
        tree.clear(arena_);
      }
    }
  }
}

TEST_F(Bags, ABagMayBeReadAtAnyPace) {
  for (const std::size_t pace : {1, 40, 1500}) {
    for (const Keys& keys : awkward(pace == 1 ? 200 : 3000)) {
      RankedBag bag;
      Keys model;
      for (const SortKey key : keys) {
        bag.gather(key, arena_);
        model.push_back(key);
        if (model.size() % pace != 0) continue;
        ASSERT_NO_FATAL_FAILURE(expect_holds(bag, model));
      }
      for (int again = 0; again < 50; ++again) ASSERT_NO_FATAL_FAILURE(expect_holds(bag, model));
      bag.clear(arena_);
    }
  }
}

TEST_F(Bags, BagsOfEveryFormMergeAndUnmerge) {
  for (const std::uint64_t first_size : {0, 5, 8, 700}) {
    for (const std::uint64_t second_size : {2, 7, 700}) {
      const std::vector<Keys> seconds = awkward(second_size);
      for (const Keys& first : awkward(first_size)) {
        const Keys& second = seconds[below(seconds.size())];
        RankedBag whole = gathered(first);
        RankedBag part = gathered(second);
        Keys both = first;
        both.insert(both.end(), second.begin(), second.end());
        whole.add_all(part, arena_);
        ASSERT_NO_FATAL_FAILURE(expect_holds(whole, both));
        whole.remove_all(part, arena_);
        ASSERT_NO_FATAL_FAILURE(expect_holds(whole, first));
        for (const SortKey key : first) whole.remove(key, 1, arena_);
        EXPECT_EQ(whole.size(), 0U);
        part.clear(arena_);
      }
    }
  }
}

TEST_F(Bags, CopiesInALongWindowTakeNoRoom) {
  for (const std::uint64_t distinct : {1, 100, 3000}) {
    RankedBag bag;
    for (int i = 0; i < 500'000; ++i)
      bag.gather(Percentile::lift(static_cast<double>(below(distinct))), arena_);
    EXPECT_LT(arena_.bytes(), 20'000 + 400 * distinct);
    bag.clear(arena_);
  }
}

/// Half of the values have one first hash.
struct CollidingValues : BytewiseValues<std::uint64_t> {
  static std::uint64_t hash(std::uint64_t value, std::uint64_t seed) noexcept {
    return seed == 0 && value % 2 == 0 ? 0 : BytewiseValues::hash(value, seed);
  }
};

template <class Values>
void compare_with_map(Arena& arena, std::uint64_t universe, std::mt19937_64& random) {
  CountedSet<Values> set;
  std::map<std::uint64_t, std::uint64_t> model;
  for (std::uint64_t step = 0; step < 60'000; ++step) {
    const std::uint64_t value = random() % universe;
    const bool growing = step / 10'000 % 2 == 0;
    if (random() % 16 < (growing ? 14U : 1U)) {
      const std::uint64_t copies = 1 + random() % 2;
      ASSERT_EQ(set.add(value, copies, arena), !model.contains(value));
      model[value] += copies;
    } else if (const auto known = model.lower_bound(value); known != model.end()) {
      const std::uint64_t copies = random() % 4 == 0 ? 1 : known->second;
      ASSERT_EQ(set.remove(known->first, copies, arena), known->second == copies);
      known->second -= copies;
      if (known->second == 0) model.erase(known);
    }
    ASSERT_EQ(set.size(), model.size());
    if (step % 3000 != 0) continue;
    std::map<std::uint64_t, std::uint64_t> visited;
    set.for_each([&](std::uint64_t held, std::uint64_t copies) { visited[held] += copies; });
    ASSERT_EQ(visited, model);
  }
  set.clear(arena);
}

TEST_F(Bags, TheSetCountsAsAMapDoes) {
  for (const std::uint64_t universe : {3, 20, 600, 50'000}) {
    compare_with_map<BytewiseValues<std::uint64_t>>(arena_, universe, random_);
    compare_with_map<CollidingValues>(arena_, universe, random_);
  }
}

/// The arena recycles a piece only at its own size, so the values are spread in one way after another.
template <class Kernel>
void expect_reserve_is_enough(const Kernel& kernel) {
  constexpr std::size_t kValues = 6000;
  MemoryBudget budget;
  Arena arena(budget);
  arena.reserve(kValues, Kernel::kBytesPerValue);
  arena.seal();
  for (const std::size_t each : {1, 3, 8, 16, 33, 65, 500, 6000}) {
    std::vector<typename Kernel::State> states(kValues / each);
    for (auto& state : states) {
      for (std::size_t i = 0; i < each; ++i) kernel.gather(state, static_cast<double>(i), arena);
    }
    for (auto& state : states) kernel.clear(state, arena);
    const std::size_t peak = each <= 65 ? each + 40 : each;  // Each state grows, and then shrinks.
    states.resize((kValues - peak) / each + 1);
    for (auto& state : states) {
      for (std::size_t i = 0; i < peak; ++i) kernel.add(state, kernel.lift(static_cast<double>(i)), arena);
      for (std::size_t i = each; i < peak; ++i)
        kernel.remove(state, kernel.lift(static_cast<double>(i)), arena);
    }
    for (auto& state : states) kernel.clear(state, arena);
    ASSERT_EQ(arena.grown(), 0U) << each;
  }
}

TEST_F(Bags, TheReserveIsEnoughHoweverTheValuesAreSpread) {
  expect_reserve_is_enough(Percentile{});
  expect_reserve_is_enough(Distinct<BytewiseValues<double>>{});
}

TEST_F(Bags, ABagThatIsRefusedMemoryKeepsWhatItHad) {
  for (const bool gathers : {false, true}) {
    MemoryBudget budget{.limit = 100'000, .window = {}};
    Arena arena(budget);
    arena.seal();
    RankedBag bag;
    Keys model;
    const auto fill = [&] {
      for (SortKey key = 0;; model.push_back(key), key = random_() >> 1U)
        gathers ? bag.gather(key, arena) : bag.add(key, arena);
    };
    EXPECT_THROW(fill(), OverMemoryLimit);
    expect_holds(bag, model);
  }
}

TEST_F(Bags, SortKeysHaveTheOrderOfValues) {
  using Limits = std::numeric_limits<double>;
  const std::vector values{-Limits::infinity(),
                           Limits::lowest(),
                           -1.0,
                           -Limits::denorm_min(),
                           0.0,
                           Limits::denorm_min(),
                           1.0,
                           Limits::max(),
                           Limits::infinity(),
                           -Limits::quiet_NaN()};
  for (std::size_t i = 1; i < values.size(); ++i)
    EXPECT_LT(Percentile::lift(values[i - 1]), Percentile::lift(values[i]));
  EXPECT_EQ(Percentile::lift(-0.0), Percentile::lift(0.0));
}

TEST_F(Bags, TypedPercentilesShareABagOnlyIfTheyShareAnArgument) {
  struct Quote {
    double bid;
    double ask;
  };
  const auto aggregates =
      bind_aggregates<Quote>(std::tuple(percentile(&Quote::bid, 0.75), median(&Quote::ask), count(),
                                        percentile(&Quote::bid, 0.25), percentile(&Quote::ask, 1)));
  std::vector<Byte> running(aggregates.bytes().running);
  aggregates.init_running(running.data());
  EXPECT_TRUE(std::isnan(std::get<3>(aggregates.values({.running = running.data()}))));
  for (int i = 0; i <= 100; ++i)
    aggregates.fold(nullptr, running.data(), Quote{1.0 * i, -2.0 * i}, 0, arena_);
  EXPECT_EQ(aggregates.values({.running = running.data(), .size = 101}),
            std::tuple(75.0, -100.0, 101, 25.0, 0.0));
  int working = 0;
  aggregates.each([&](const auto& /*one*/, const StateBytes& /*at*/) { ++working; });
  EXPECT_EQ(working, 3);
}

}  // namespace
}  // namespace weir::detail
