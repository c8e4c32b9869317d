// A sorted multiset of words: a B-tree with an entry for each distinct word, whose branches know how
// many copies lie below them. Every operation is logarithmic in the worst case.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <span>

#include "weir/state/arena.hpp"

namespace weir::detail {

/// A word that sorts as the value that it stands for. The highest is not used.
using SortKey = std::uint64_t;

struct RankNode;

class RankTree {
 public:
  static constexpr std::size_t kLeafBytes = 520;
  /// The most that branches take for each word.
  static constexpr std::size_t kBranchBytesPerKey = 18;
  static constexpr std::size_t kMostAtOnce = 64;

  /// Counts every copy, as do ranks.
  [[nodiscard]] std::uint64_t size() const noexcept { return size_; }

  /// If the arena throws, the tree holds what it held.
  void add(SortKey key, std::uint64_t copies, Arena& arena);
  /// Adds those of up to `kMostAtOnce` keys that it has a copy of already, which is quicker than one by one.
  /// Moves the others to the front, and gives their number.
  std::size_t add_known(std::span<SortKey> keys) noexcept;
  /// It must have that many.
  void remove(SortKey key, std::uint64_t copies, Arena& arena) noexcept;
  void clear(Arena& arena) noexcept;

  [[nodiscard]] std::uint64_t count_below(SortKey key) const noexcept;
  [[nodiscard]] SortKey at(std::uint64_t rank) const noexcept { return at_and_after(rank)[0]; }
  /// The last rank has itself after it.
  [[nodiscard]] std::array<SortKey, 2> at_and_after(std::uint64_t rank) const noexcept;

  /// Calls `visit(key, copies)`, in order.
  template <class Visit>
  void for_each(const Visit& visit) const {
    visit_all(std::cref(visit));  // A std::function takes no memory to hold a reference.
  }

 private:
  void visit_all(const std::function<void(SortKey, std::uint64_t)>& visit) const;

  RankNode* root_ = nullptr;
  std::uint64_t size_ = 0;
};

}  // namespace weir::detail
