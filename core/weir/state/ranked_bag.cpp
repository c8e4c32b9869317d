#include "weir/state/ranked_bag.hpp"

#include <algorithm>

#include "weir/state/selection.hpp"

namespace weir::detail {
namespace {

/// About how many times a key can be selected among, for the price of putting it in the tree.
constexpr std::uint64_t kScansPerSort = 16;
/// With this many copies of each key, the pile is several times as large as the tree would be.
constexpr double kManyCopies = 16;
constexpr std::size_t kSampledOfChunk = Pile::kChunkWords / 4;
/// More than a chunk, so that a pile which is sorted as its chunks fill also shrinks.
constexpr std::uint64_t kSortedAtOnce = 2 * Pile::kChunkWords;

}  // namespace

void RankedBag::for_each(const auto& visit) const {
  if (form_ == Form::few) {
    for (const SortKey key : std::span(few_).first(few_count_)) visit(key, 1);
    return;
  }
  many_.pile.for_each(many_.pile.size(), [&](SortKey key) { visit(key, 1); });
  many_.tree.for_each(visit);
}

void RankedBag::insert(SortKey key, Form once_many, Arena& arena) {
  if (form_ == Form::few) {
    if (few_count_ < kFew) {
      std::size_t at = few_count_++;
      for (; at != 0 && key < few_[at - 1]; --at) few_[at] = few_[at - 1];
      few_[at] = key;
      return;
    }
    outgrow(once_many, arena);
  }
  if (form_ == Form::sorted) return many_.tree.add(key, 1, arena);
  if (!many_.pile.has_room() && many_.pile.size() != 0) sort_if_repetitive();
  many_.pile.push(key, arena);
}

void RankedBag::outgrow(Form form, Arena& arena) {
  Many many;
  many.arena = &arena;
  for (const SortKey key : few_)
    form == Form::piled ? many.pile.push(key, arena) : many.tree.add(key, 1, arena);
  new (&many_) Many(many);
  form_ = form;
}

void RankedBag::remove(SortKey key, std::uint64_t copies, Arena& arena) {
  if (form_ == Form::few) {
    auto* const end = few_.begin() + few_count_;
    auto* const first = std::find(few_.begin(), end, key);
    WEIR_ASSERT(copies <= static_cast<std::uint64_t>(std::count(first, end, key)));
    few_count_ = static_cast<std::uint8_t>(std::copy(first + copies, end, first) - few_.begin());
    return;
  }
  if (form_ == Form::piled || many_.pile.size() != 0) [[unlikely]] {
    form_ = Form::sorted;
    sort_some(many_.pile.size());
  }
  many_.tree.remove(key, copies, arena);
  if (many_.tree.size() <= kFew) shrink(arena);
}

void RankedBag::shrink(Arena& arena) noexcept {
  RankedBag small;
  many_.tree.for_each([&](SortKey key, std::uint64_t copies) {
    for (; copies != 0; --copies) small.few_[small.few_count_++] = key;
  });
  clear(arena);
  new (this) RankedBag(small);
}

void RankedBag::add_copies(SortKey key, std::uint64_t copies, Arena& arena) {
  for (; copies != 0 && form_ == Form::few; --copies) add(key, arena);
  if (copies != 0) copies == 1 ? add(key, arena) : many_.tree.add(key, copies, arena);
}

void RankedBag::add_all(const RankedBag& other, Arena& arena) {
  other.for_each([&](SortKey key, std::uint64_t copies) { add_copies(key, copies, arena); });
}

void RankedBag::save_to(Saver& saver) const {
  saver.put(form_ == Form::piled);
  saver.put_record([&] { for_each([&](SortKey key, std::uint64_t copies) { saver.put(key, copies); }); });
}

void RankedBag::load_from(Loader& loader, Arena& arena) {
  const auto is_piled = loader.get<bool>();
  for (Loader keys = loader.record(); !keys.is_done();) {
    const auto key = keys.get<SortKey>();
    const auto copies = keys.get<std::uint64_t>();
    Loader::require(key != ~SortKey{0} && copies <= kMostEvents - size());
    is_piled&& copies == 1 ? gather(key, arena) : add_copies(key, copies, arena);
  }
}

void RankedBag::remove_all(const RankedBag& other, Arena& arena) {
  other.for_each([&](SortKey key, std::uint64_t copies) { remove(key, copies, arena); });
}

void RankedBag::clear(Arena& arena) noexcept {
  if (form_ != Form::few) {
    many_.pile.clear(arena);
    many_.tree.clear(arena);
  }
  new (this) RankedBag();
}

void RankedBag::read(std::span<const std::uint64_t> ranks, std::array<SortKey, 2>* keys) const {
  WEIR_ASSERT(ranks.size() <= kMostRanks && std::ranges::max(ranks) < size());
  const auto after = [last = size() - 1](std::uint64_t rank) { return std::min(rank + 1, last); };
  if (form_ == Form::few) {
    for (const std::uint64_t rank : ranks) *keys++ = {few_[rank], few_[after(rank)]};
    return;
  }
  if (many_.pile.size() != 0) sort_if_read_often();
  if (many_.pile.size() == 0) {
    for (const std::uint64_t rank : ranks) *keys++ = many_.tree.at_and_after(rank);
    return;
  }
  std::array<WantedRank, 2 * kMostRanks> wanted;
  for (std::size_t i = 0; i < ranks.size(); ++i) {
    wanted[2 * i] = {ranks[i], &keys[i].front()};
    wanted[2 * i + 1] = {after(ranks[i]), &keys[i].back()};
  }
  select_ranks(many_.pile, many_.tree, std::span(wanted).first(2 * ranks.size()));
}

void RankedBag::sort_if_repetitive() {
  for (const SortKey key : many_.pile.top().last(kSampledOfChunk)) many_.sampled.see(key);
  if (static_cast<double>(size()) > kManyCopies * many_.sampled.count()) sort_some(kSortedAtOnce);
}

// Reads select until they have cost what sorting would have. From then on each spends as much again on
// sorting, so no read stalls, and together they cost a constant for each key.
void RankedBag::sort_if_read_often() const {
  many_.scanned += many_.pile.size();
  if (many_.scanned > kScansPerSort * size()) form_ = Form::sorted;
  if (form_ == Form::sorted) sort_some(std::max(kSortedAtOnce, many_.pile.size() / kScansPerSort));
}

// In whole chunks. Each key is in the pile or the tree at every point where the arena may throw.
void RankedBag::sort_some(std::uint64_t count) const {
  Pile& pile = many_.pile;
  for (const std::uint64_t left = pile.size() - std::min(count, pile.size()); pile.size() > left;) {
    const std::span<SortKey> keys = pile.top();
    std::size_t unknown = many_.tree.add_known(keys);
    pile.pop(keys.size() - unknown, *many_.arena);
    for (; unknown != 0; pile.pop(1, *many_.arena)) many_.tree.add(keys[--unknown], 1, *many_.arena);
  }
}

}  // namespace weir::detail
