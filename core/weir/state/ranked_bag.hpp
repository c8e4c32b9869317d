// A multiset that is read by rank, and takes the form that suits the way it is used:
//   few     its keys are in the bag itself, in order;
//   piled   keys are appended to a pile, and a read selects among them. While they mostly repeat, they
//           move on to a tree, where a copy takes no room;
//   sorted  keys go straight to the tree, since they may be taken back, or are read again and again.
//           What is left of a pile follows, a share with each read.
// A bag may be moved by copying its bytes.
#pragma once

#include <array>
#include <span>

#include "weir/base/codec.hpp"
#include "weir/state/distinct_estimate.hpp"
#include "weir/state/pile.hpp"
#include "weir/state/rank_tree.hpp"

namespace weir::detail {

class RankedBag {
  static constexpr std::size_t kFew = 7;

 public:
  /// Chunks and leaves are of one size, so the arena makes either of the other. The most for each key is
  /// taken by a bag that has just outgrown itself.
  static constexpr std::size_t kBytesPerKey = Pile::kChunkBytes / (kFew + 1) + RankTree::kBranchBytesPerKey;
  static_assert(Pile::kChunkBytes == RankTree::kLeafBytes);
  static constexpr std::size_t kMostRanks = 16;

  RankedBag() noexcept : few_() {}

  [[nodiscard]] std::uint64_t size() const noexcept {
    return form_ == Form::few ? few_count_ : many_.pile.size() + many_.tree.size();
  }

  /// Adds a key that is not expected to be taken back.
  WEIR_INLINE void gather(SortKey key, Arena& arena) {
    if (form_ == Form::piled && many_.pile.has_room()) [[likely]] {
      return many_.pile.push_into_room(key);
    }
    insert(key, Form::piled, arena);
  }
  WEIR_INLINE void add(SortKey key, Arena& arena) {
    form_ == Form::sorted ? many_.tree.add(key, 1, arena) : insert(key, Form::sorted, arena);
  }
  void remove(SortKey key, std::uint64_t copies, Arena& arena);

  void add_all(const RankedBag& other, Arena& arena);
  void remove_all(const RankedBag& other, Arena& arena);
  void clear(Arena& arena) noexcept;

  /// Whether it is piled, then a record of keys, each with its copies.
  void save_to(Saver& saver) const;
  void load_from(Loader& loader, Arena& arena);

  /// For each of up to `kMostRanks` ranks, gives its key and the next, or its own again if it is the last.
  /// It may rearrange the bag, and so take memory.
  void read(std::span<const std::uint64_t> ranks, std::array<SortKey, 2>* keys) const;

 private:
  enum class Form : std::uint8_t { few, piled, sorted };

  struct Many {
    Pile pile;
    RankTree tree;
    Arena* arena = nullptr;
    std::uint64_t scanned = 0;  // The keys that reads have selected among, in all.
    DistinctEstimate sampled;
  };

  void add_copies(SortKey key, std::uint64_t copies, Arena& arena);
  void insert(SortKey key, Form once_many, Arena& arena);
  void outgrow(Form form, Arena& arena);
  void shrink(Arena& arena) noexcept;
  void sort_if_repetitive();
  void sort_if_read_often() const;
  void sort_some(std::uint64_t count) const;
  void for_each(const auto& visit) const;

  mutable Form form_ = Form::few;
  std::uint8_t few_count_ = 0;
  union {
    std::array<SortKey, kFew> few_;
    mutable Many many_;
  };
};

}  // namespace weir::detail
