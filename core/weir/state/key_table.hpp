// Slots over a dense array of entries. When it outgrows its slots, they move to larger ones a few at a time.
#pragma once

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <stdexcept>

#include "weir/base/hash.hpp"
#include "weir/state/ordinals.hpp"
#include "weir/state/slots.hpp"

namespace weir::detail {

/// How keys are hashed, compared and kept. A Probe is a key that the table does not own.
template <class K>
concept KeyPolicy = requires(const K keys, typename K::Probe probe, Byte* stored, Arena& arena, Saver& saver,
                             Loader& loader) {
  { keys.bytes() } -> std::same_as<std::size_t>;
  { keys.hash(probe) } -> std::same_as<std::uint64_t>;
  { keys.equal(stored, probe) } -> std::same_as<bool>;
  { keys.view(stored) } -> std::same_as<typename K::Probe>;
  keys.keep(stored, probe, arena);
  keys.drop(stored, arena);
  keys.save(saver, stored);
  keys.load(loader, stored, arena);  // As `keep`.
};

/// Keys that are distinct in each of many scopes, such as slices or partitions, in one table.
template <KeyPolicy Keys>
struct ScopedKeys {
  struct Probe {
    typename Keys::Probe key;
    std::uint64_t scope;
  };

  [[nodiscard]] std::size_t bytes() const noexcept { return keys.bytes() + sizeof(std::uint64_t); }
  [[nodiscard]] std::uint64_t hash(const Probe& probe) const {
    return mix(keys.hash(probe.key), probe.scope);
  }
  bool equal(const Byte* stored, const Probe& probe) const {
    return as<std::uint64_t>(stored + keys.bytes()) == probe.scope && keys.equal(stored, probe.key);
  }
  Probe view(const Byte* stored) const {
    return {keys.view(stored), as<std::uint64_t>(stored + keys.bytes())};
  }
  void keep(Byte* stored, const Probe& probe, Arena& arena) const {
    keys.keep(stored, probe.key, arena);
    store(stored + keys.bytes(), probe.scope);
  }
  void drop(Byte* stored, Arena& arena) const noexcept { keys.drop(stored, arena); }

  void save(Saver& saver, const Byte* stored) const {
    keys.save(saver, stored);
    saver.put(view(stored).scope);
  }
  void load(Loader& loader, Byte* stored, Arena& arena) const {
    keys.load(loader, stored, arena);
    store(stored + keys.bytes(), loader.get<std::uint64_t>());
  }

  Keys keys;
};

/// An entry's index lasts as long as its key; its address, only until the next insertion.
struct Entry {
  Byte* key;
  Byte* value;
  Index index;
};

template <KeyPolicy Keys>
class KeyTable {
 public:
  using Probe = typename Keys::Probe;

  // Not derived from Entry: g++ copies a base through memory, in pieces that defeat store forwarding.
  struct Found {
    Byte* key;
    Byte* value;
    Index index;
    bool inserted;  ///< If so, the value is the caller's to initialise.
  };

  KeyTable(Arena& arena, Keys keys, std::size_t value_bytes, std::size_t capacity)
      : keys_(std::move(keys)),
        key_bytes_(std::max<std::size_t>(keys_.bytes(), 8)),
        slots_(arena, slots_for(capacity)),
        entries_(arena, capacity, stride_for(key_bytes() + value_bytes)),
        old_slots_(arena, 0),
        arena_(arena) {}

  [[nodiscard]] const Keys& keys() const noexcept { return keys_; }
  /// Safe to call from any thread.
  [[nodiscard]] std::uint64_t size() const noexcept { return size_.get(); }

  /// Good until the next insertion. A loop can keep it in registers, where it must reload the table's
  /// members after every store.
  struct Entries {
    WEIR_INLINE Entry operator[](Index index) const noexcept {
      Byte* key = first + index * stride;
      return {key, key + key_bytes, index};
    }
    WEIR_INLINE void prefetch(Index index) const noexcept {
      __builtin_prefetch(first + index * stride);
      if (stride > 2 * kCacheLine) prefetch_past(first + index * stride, kCacheLine);
      prefetch_past(first + index * stride, stride - 1);
    }

    Byte* first;
    std::size_t stride;
    std::size_t key_bytes;
  };
  [[nodiscard]] WEIR_INLINE Entries entries() const noexcept {
    return {entries_.data(), entries_.stride(), key_bytes()};
  }
  [[nodiscard]] WEIR_INLINE Entry at(Index index) const noexcept { return entries()[index]; }

  /// The entry's index, or kNoIndex.
  [[nodiscard]] Index find(const Probe& probe) const {
    Entry entry = entry_of(probe);
    return entry.key == nullptr ? kNoIndex : entry.index;
  }

  /// All null if the key is not there.
  [[nodiscard]] WEIR_INLINE Entry entry_of(const Probe& probe) const {
    const std::uint32_t tag = Slots::tag_of(keys_.hash(probe));
    Place place = seek(slots_, probe, tag);
    if (place.key == nullptr && is_moving()) [[unlikely]] {
      place = seek_old(probe, tag);
    }
    return entry_at(place);
  }

  /// For the shortcut of an event. It may miss the key while the table is growing. Where most keys have a
  /// simple form, that gets a loop of its own, and the others a call.
  [[nodiscard]] WEIR_INLINE Entry usual_entry_for(const auto& event) const {
    if constexpr (requires { keys_.simple_probe(event); }) {
      auto simple = keys_.simple_probe(event);
      if (keys_.is_simple(simple)) [[likely]] {
        return entry_at(seek_in_new(simple));
      }
      return entry_at(seek_apart(event));
    } else {
      return entry_at(seek_in_new(keys_.probe(event)));
    }
  }

  WEIR_INLINE Found find_or_insert(const Probe& probe) { return find_or_insert(probe, keys_.hash(probe)); }

  WEIR_INLINE Found find_or_insert(const Probe& probe, std::uint64_t hash) {
    const std::uint32_t tag = Slots::tag_of(hash);
    Place place = seek(slots_, probe, tag);
    if (place.key == nullptr && is_moving()) [[unlikely]] {
      place = move_some_and_seek(probe, tag);
    }
    if (place.key != nullptr) [[likely]] {
      return {place.key, place.key + key_bytes(), place.slot->index, false};
    }
    Entry entry = at(insert(probe, tag, place.slot));
    return {entry.key, entry.value, entry.index, true};
  }

  /// The two steps of a lookup, for callers that overlap the cache misses of several.
  WEIR_INLINE void prefetch_slot(std::uint64_t hash) const noexcept {
    const Slot* slot = &slots_[slots_.home(Slots::tag_of(hash))];
    __builtin_prefetch(slot);
    prefetch_past(slot, 2 * sizeof(Slot));
  }
  WEIR_INLINE void prefetch_entry(std::uint64_t hash) const noexcept {
    const std::uint32_t tag = Slots::tag_of(hash);
    const std::size_t place = slots_.home(tag);
    // A key is nearly always in its home slot or the next, and which is a coin toss: so no branch.
    const Slot slot = slots_[slots_.next(place - static_cast<std::size_t>(slots_[place].tag == tag))];
    entries().prefetch(slot.index & -static_cast<Index>(slot.tag == tag));
  }

  void erase(Index index) {
    Byte* key = entries_.at(index);
    const Slot slot{tag_of_stored(key), index};
    const bool erased = slots_.erase(slot) || (is_moving() && old_slots_.erase(slot));
    WEIR_ASSERT(erased);
    keys_.drop(key, arena_);
    store(key, free_);
    free_ = index;
    size_.subtract();
  }

  /// Erases every key, at a cost that follows their number. No single `erase` may come between clears.
  void clear() {
    WEIR_ASSERT(free_ == kNoIndex && used_ == size());
    drop_old_slots();
    const bool few = used_ < slots_.count() / 32;
    for (Index index = 0; index < used_; ++index) {
      Byte* key = entries_.at(index);
      if (few) {
        for (auto at = slots_.home(tag_of_stored(key)); !slots_[at].is_free(); at = slots_.next(at))
          slots_[at] = Slot{};
      }
      keys_.drop(key, arena_);
    }
    if (!few) slots_.clear();
    used_ = 0;
    size_.set(0);
  }

  [[nodiscard]] Ordinals ordinals() const { return {entries_, used_, free_}; }

  /// In no particular order. `visit` must not insert or erase.
  template <class Visit>
  void for_each(Visit visit) const {
    for (const Slots* slots : {&slots_, &old_slots_}) {
      for (std::size_t place = 0; place < slots->count(); ++place) {
        if (!(*slots)[place].is_free()) visit(at((*slots)[place].index));
      }
    }
  }

 private:
  using Slot = Slots::Slot;
  static constexpr std::size_t kMostKeys = std::size_t{1} << 30U;
  static constexpr std::size_t kSlotsPerStep = 256;

  // Small tables are kept nearly empty: an unused slot costs no cache, a collision costs a misprediction.
  static std::size_t slots_for(std::size_t keys) {
    if (keys > kMostKeys) throw std::length_error("a worker cannot hold more than 2^30 keys");
    return std::bit_ceil(std::max(2 * keys, std::clamp<std::size_t>(16 * keys, 16, 16384)));
  }

  // An entry that nearly fills its cache lines is padded to them, so that it straddles no more.
  static std::size_t stride_for(std::size_t bytes) noexcept {
    const std::size_t padded = round_up(bytes, kCacheLine / 2);
    return padded - bytes <= bytes / 6 ? padded : bytes;
  }

  // A freed entry keeps its link to the next one where its key was.
  [[nodiscard]] std::size_t key_bytes() const noexcept {
    if constexpr (requires { typename std::integral_constant<std::size_t, Keys::bytes()>; }) {
      return std::max<std::size_t>(Keys::bytes(), 8);
    } else {
      return key_bytes_;
    }
  }
  [[nodiscard]] std::uint32_t tag_of_stored(const Byte* key) const {
    return Slots::tag_of(keys_.hash(keys_.view(key)));
  }
  [[nodiscard]] bool is_moving() const noexcept { return old_slots_.count() != 0; }

  /// The slot that holds a key and its entry, or else the free slot where it belongs and null.
  struct Place {
    Slot* slot;
    Byte* key;
  };

  [[nodiscard]] WEIR_INLINE Entry entry_at(Place place) const noexcept {
    if (place.key == nullptr) return {};
    return {place.key, place.key + key_bytes(), place.slot->index};
  }

  [[nodiscard]] WEIR_INLINE Place seek(const Slots& slots, const auto& probe, std::uint32_t tag) const {
    for (std::size_t place = slots.home(tag);; place = slots.next(place)) {
      Slot& slot = slots[place];
      if (slot.tag == tag) [[likely]] {
        Byte* key = entries_.at(slot.index);
        WEIR_ASSUME(key != nullptr);
        if (keys_.equal(key, probe)) [[likely]] {
          return {&slot, key};
        }
      } else if (slot.is_free()) {
        return {&slot, nullptr};
      }
    }
  }

  [[nodiscard]] WEIR_INLINE Place seek_in_new(const auto& probe) const {
    return seek(slots_, probe, Slots::tag_of(keys_.hash(probe)));
  }
  [[nodiscard, gnu::noinline, gnu::pure]] Place seek_apart(auto event) const {
    return keys_.with_best_probe(event, [&](auto probe) { return seek_in_new(probe); });
  }

  [[nodiscard, gnu::noinline]] Place seek_old(Probe probe, std::uint32_t tag) const {
    return seek(old_slots_, probe, tag);
  }

  [[gnu::noinline]] Place move_some_and_seek(Probe probe, std::uint32_t tag) {
    move_some();
    if (is_moving()) {
      if (const Place place = seek_old(probe, tag); place.key != nullptr) return place;
    }
    return seek(slots_, probe, tag);
  }

  // It starts and stops at free slots, so no run of slots is cut in two, and the rest can still be searched.
  void move_some() noexcept {
    WEIR_ASSERT(old_slots_[moved_until_].is_free());
    for (std::size_t done = 0; left_to_move_ != 0; ++done, --left_to_move_) {
      if (done >= kSlotsPerStep && old_slots_[moved_until_].is_free()) return;
      const Slot slot = std::exchange(old_slots_[moved_until_], Slot{});
      if (!slot.is_free()) slots_.add(slot);
      moved_until_ = old_slots_.next(moved_until_);
    }
    drop_old_slots();
  }

  void drop_old_slots() noexcept { Slots(arena_, 0).swap(old_slots_); }

  WEIR_INLINE Index insert(const Probe& probe, std::uint32_t tag, Slot* slot) {
    Index index = free_;
    if (index != kNoIndex) {
      free_ = load<Index>(entries_.at(index));
    } else {
      if (used_ == entries_.capacity()) [[unlikely]] {
        grow();
        slot = &slots_[slots_.free_from(slots_.home(tag))];
      }
      index = used_++;
    }
    keys_.keep(entries_.at(index), probe, arena_);
    *slot = {tag, index};
    size_.add();
    return index;
  }

  WEIR_COLD void grow() {
    entries_.grow();
    const std::size_t wanted = slots_for(entries_.capacity());
    if (wanted == slots_.count()) return;
    while (is_moving()) move_some();  // Only a table of a few keys fills again so soon.
    Slots(arena_, wanted).swap(old_slots_);
    old_slots_.swap(slots_);
    moved_until_ = old_slots_.free_from(0);
    left_to_move_ = old_slots_.count();
  }

  Keys keys_;
  std::size_t key_bytes_;
  Slots slots_;
  Block entries_;
  Slots old_slots_;  // None, unless the table has just grown.
  std::size_t moved_until_ = 0;
  std::size_t left_to_move_ = 0;
  Index used_ = 0;  // Entries below this have been handed out at some time.
  Index free_ = kNoIndex;
  Counter size_;
  Arena& arena_;
};

}  // namespace weir::detail
