#include "weir/state/sketch.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace weir::detail {
namespace {

using Four [[gnu::vector_size(16)]] = float;

Four four_of(float value) noexcept { return Four{value, value, value, value}; }

}  // namespace

void Sketch::Page::set_count(std::size_t place, std::uint64_t count) noexcept {
  WEIR_ASSERT(excess != nullptr || count <= kFull);
  counts[place] = static_cast<std::uint16_t>(count <= kFull ? count : kFull / 2);
  if (excess != nullptr) (*excess)[place] = count - counts[place];
  used = (used & ~(std::uint64_t{1} << place)) | std::uint64_t{count != 0} << place;
}

void Sketch::for_each(const auto& visit) const {
  for (std::size_t i = 0; is_few() && i < size_; ++i) visit(static_cast<Bin>(few_[i]), 1);
  const Page* page = lowest_;
  for (std::size_t i = 0; i < pages_; ++i, page = page->next) {
    for (std::uint64_t left = page->used; left != 0; left &= left - 1) {
      const int place = std::countr_zero(left);
      visit(page->number << kPageBits | place, page->count(place));
    }
  }
}

void Sketch::add_copies(Bin bin, std::uint64_t copies, Arena& arena) {
  for (; copies != 0 && is_few(); --copies) add_to_few(bin, arena);
  if (copies != 0) add_to_pages(bin, copies, arena);
}

void Sketch::add_all(const Sketch& other, Arena& arena) {
  other.for_each([&](Bin bin, std::uint64_t copies) { add_copies(bin, copies, arena); });
}

void Sketch::save_to(Saver& saver) const {
  saver.put_record([&] { for_each([&](Bin bin, std::uint64_t copies) { saver.put(bin, copies); }); });
}

void Sketch::load_from(Loader& loader, Arena& arena) {
  constexpr Bin kFurthest = Bin{1} << 20U;
  Bin last = 1 - kFurthest;
  for (Loader bins = loader.record(); !bins.is_done();) {
    const Bin before = std::exchange(last, bins.get<Bin>());
    const auto copies = bins.get<std::uint64_t>();
    Loader::require(before <= last && last < kFurthest && copies <= kMostEvents - size_);
    add_copies(last, copies, arena);
  }
}

void Sketch::remove_all(const Sketch& other, Arena& arena) {
  other.for_each([&](Bin bin, std::uint64_t copies) {
    if (!is_few()) return remove_from_pages(bin, copies, arena);
    for (; copies != 0; --copies) remove_from_few(bin);
  });
}

void Sketch::clear(Arena& arena) noexcept {
  for (; pages_ != 0; --pages_) free(std::exchange(lowest_, lowest_->next), arena);
  if (table_ != nullptr) arena.give(table_, (mask_ + 1) * sizeof(void*));
  *this = {};
}

// Each place takes its own bin, its neighbour's or the new one. Choosing four at a time needs no branch.
void Sketch::add_to_few(Bin bin, Arena& arena) {
  if (size_ == kFew) return add_to_pages(bin, 1, arena);
  ++size_;
  const Four added = four_of(static_cast<float>(bin));
  Four before = four_of(-kVacant);
  for (std::size_t i = 0; i < kFew; i += 4) {
    const auto own = load<Four>(reinterpret_cast<Byte*>(&few_[i]));
    const Four joint = __builtin_shufflevector(before, own, 3, 3, 4, 4);
    const Four lower = __builtin_shufflevector(joint, own, 0, 2, 5, 6);
    const Four least = own < added ? own : added;
    store(reinterpret_cast<Byte*>(&few_[i]), lower > least ? lower : least);
    before = own;
  }
}

void Sketch::remove_from_few(Bin bin) noexcept {
  WEIR_ASSERT(std::ranges::count(few_, static_cast<float>(bin)) != 0);
  --size_;
  const Four removed = four_of(static_cast<float>(bin));
  Four after = four_of(kVacant);
  for (std::size_t i = kFew; i != 0; i -= 4) {
    const auto own = load<Four>(reinterpret_cast<Byte*>(&few_[i - 4]));
    const Four joint = __builtin_shufflevector(own, after, 3, 3, 4, 4);
    const Four higher = __builtin_shufflevector(own, joint, 1, 2, 4, 6);
    store(reinterpret_cast<Byte*>(&few_[i - 4]), own < removed ? own : higher);
    after = own;
  }
}

[[gnu::noinline]] void Sketch::add_to_pages(Bin bin, std::uint64_t copies, Arena& arena) {
  if (is_few()) outgrow(arena);
  Page* page = find(bin);
  if (page == nullptr) page = open(bin, arena);
  const std::uint64_t count = page->count(place_of(bin)) + copies;
  if (count > Page::kFull && page->excess == nullptr)
    page->excess = new (arena.take(sizeof(Page::Excess))) Page::Excess{};
  page->set_count(place_of(bin), count);
  count_in(bin, copies);
}

void Sketch::remove_from_pages(Bin bin, std::uint64_t copies, Arena& arena) noexcept {
  Page* page = find(bin);
  WEIR_ASSUME(page != nullptr && page->count(place_of(bin)) >= copies);
  page->set_count(place_of(bin), page->count(place_of(bin)) - copies);
  count_in(bin, -copies);
  if (page->used == 0) drop(page, arena);
}

void Sketch::outgrow(Arena& arena) {
  constexpr std::uint32_t kFirstSlots = 8;
  table_ = reinterpret_cast<Page**>(arena.take(kFirstSlots * sizeof(void*)));
  mask_ = kFirstSlots - 1;
  enter_all();
  const std::uint64_t count = std::exchange(size_, 0);
  for (std::size_t i = 0; i < count; ++i) add(static_cast<Bin>(few_[i]), arena);
}

Sketch::Page* Sketch::open(Bin bin, Arena& arena) {
  if (const std::size_t slots = mask_ + 1; 2 * std::size_t{pages_} == slots) {
    auto* larger = reinterpret_cast<Page**>(arena.take(2 * slots * sizeof(void*)));
    arena.give(std::exchange(table_, larger), slots * sizeof(void*));
    mask_ = 2 * mask_ + 1;
    enter_all();
  }
  auto* page = new (arena.take(sizeof(Page))) Page{.number = bin >> kPageBits};
  if (pages_++ == 0) {
    lowest_ = page->previous = page->next = page;
  } else {
    Page* next = lowest_;
    if (page->number < lowest_->previous->number) {
      while (next->number < page->number) next = next->next;
    }
    page->next = next;
    page->previous = std::exchange(next->previous, page);
    page->previous->next = page;
    if (page->number < lowest_->number) lowest_ = page;
  }
  enter(page);
  return page;
}

void Sketch::drop(Page* page, Arena& arena) noexcept {
  if (size_ == 0) return clear(arena);
  page->previous->next = page->next;
  page->next->previous = page->previous;
  if (page == lowest_) lowest_ = page->next;
  --pages_;
  for (std::size_t i = 0; i < placed_; ++i) {
    Cursor& cursor = cursors_[i];
    if (cursor.page != page) continue;
    cursor = page->next->number < page->number
                 ? at_end(true)
                 : Cursor{page->next, cursor.below, page->next->number << kPageBits};
  }
  free(page, arena);
  enter_all();
}

void Sketch::free(Page* page, Arena& arena) noexcept {
  if (page->excess != nullptr) arena.give(page->excess, sizeof(Page::Excess));
  arena.give(page, sizeof(Page));
}

void Sketch::enter(Page* page) noexcept {
  auto slot = static_cast<std::uint32_t>(page->number);
  while (table_[slot & mask_] != nullptr) ++slot;
  table_[slot & mask_] = page;
}

void Sketch::enter_all() noexcept {
  std::fill_n(table_, mask_ + 1, nullptr);
  Page* page = lowest_;
  for (std::size_t i = 0; i < pages_; ++i, page = page->next) enter(page);
}

Sketch::Cursor Sketch::at_end(bool highest) const noexcept {
  if (!highest) return {lowest_, 0, lowest_->number << kPageBits};
  const Page* page = lowest_->previous;
  return {page, size_ - page->count(kPageBins - 1), page->number << kPageBits | Bin{kPageBins - 1}};
}

Sketch::Bin Sketch::seek(std::uint64_t rank, std::size_t reader) const noexcept {
  const std::size_t nearest = std::min(reader, kCursors - 1);
  for (; placed_ <= nearest; ++placed_) cursors_[placed_] = at_end(rank > size_ / 2);
  const Page* page = cursors_[nearest].page;
  std::uint64_t below = cursors_[nearest].below;
  std::size_t place = place_of(cursors_[nearest].bin);
  while (rank < below) {
    std::uint64_t lower = page->used & ((std::uint64_t{1} << place) - 1);
    if (lower == 0) lower = (page = page->previous)->used;
    place = std::bit_width(lower) - 1;
    below -= page->count(place);
  }
  while (rank - below >= page->count(place)) {
    below += page->count(place);
    std::uint64_t higher = page->used & (~std::uint64_t{1} << place);
    if (higher == 0) higher = (page = page->next)->used;
    place = std::countr_zero(higher);
  }
  const Bin bin = page->number << kPageBits | static_cast<Bin>(place);
  if (reader == nearest) cursors_[reader] = {page, below, bin};
  return bin;
}

}  // namespace weir::detail
