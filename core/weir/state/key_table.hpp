// Open addressing with linear probing, over a dense array of entries.
#pragma once

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <stdexcept>

#include "weir/base/hash.hpp"
#include "weir/state/array.hpp"

namespace weir::detail {

/// How keys are hashed, compared and kept. A Probe is a key that the table does not own.
template <class K>
concept KeyPolicy = requires(const K keys, typename K::Probe probe, Byte* stored, Arena& arena) {
  { keys.bytes() } -> std::same_as<std::size_t>;
  { keys.hash(probe) } -> std::same_as<std::uint64_t>;
  { keys.equal(stored, probe) } -> std::same_as<bool>;
  { keys.view(stored) } -> std::same_as<typename K::Probe>;
  keys.keep(stored, probe, arena);
  keys.drop(stored, arena);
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

  Keys keys;
};

using Index = std::uint32_t;
inline constexpr Index kNoIndex = ~Index{0};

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
        slots_(arena, slots_for(capacity), sizeof(Slot)),
        entries_(arena, capacity, stride_for(key_bytes() + value_bytes)),
        arena_(arena) {
    reset_slots();
  }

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
    Place place = seek(probe, tag_of(keys_.hash(probe)));
    if (place.key == nullptr) return {};
    return {place.key, place.key + key_bytes(), place.slot->index};
  }

  WEIR_INLINE Found find_or_insert(const Probe& probe) { return find_or_insert(probe, keys_.hash(probe)); }

  WEIR_INLINE Found find_or_insert(const Probe& probe, std::uint64_t hash) {
    const std::uint32_t tag = tag_of(hash);
    Place place = seek(probe, tag);
    if (place.key != nullptr) [[likely]] {
      return {place.key, place.key + key_bytes(), place.slot->index, false};
    }
    Entry entry = at(insert(probe, tag, place.slot));
    return {entry.key, entry.value, entry.index, true};
  }

  /// The two steps of a lookup, for callers that overlap the cache misses of several.
  WEIR_INLINE void prefetch_slot(std::uint64_t hash) const noexcept {
    const Slot* slot = &slots()[home(tag_of(hash))];
    __builtin_prefetch(slot);
    prefetch_past(slot, 2 * sizeof(Slot));
  }
  WEIR_INLINE void prefetch_entry(std::uint64_t hash) const noexcept {
    const std::uint32_t tag = tag_of(hash);
    const std::size_t place = home(tag);
    // A key is nearly always in its home slot or the next, and which is a coin toss: so no branch.
    const Slot slot = slots()[(place + static_cast<std::size_t>(slots()[place].tag != tag)) & mask_];
    entries().prefetch(slot.index & -static_cast<Index>(slot.tag == tag));
  }

  void erase(Index index) {
    Byte* key = entries_.at(index);
    std::size_t hole = home_of(key);
    while (slots()[hole].index != index) hole = next(hole);
    // Close the hole by moving later slots back, so that no tombstone lengthens a probe.
    for (std::size_t at = next(hole); slots()[at].tag != kFree; at = next(at)) {
      if (((at - home(slots()[at].tag)) & mask_) < ((at - hole) & mask_)) continue;
      slots()[hole] = slots()[at];
      hole = at;
    }
    slots()[hole] = Slot{};
    keys_.drop(key, arena_);
    store(key, free_);
    free_ = index;
    size_.subtract();
  }

  /// Erases every key, at a cost that follows their number. No single `erase` may come between clears.
  void clear() {
    const bool few = used_ < slots_.capacity() / 32;
    for (Index index = 0; index < used_; ++index) {
      Byte* key = entries_.at(index);
      if (few) {
        for (std::size_t at = home_of(key); slots()[at].tag != kFree; at = next(at)) slots()[at] = Slot{};
      }
      keys_.drop(key, arena_);
    }
    if (!few) reset_slots();
    used_ = 0;
    size_.set(0);
  }

  /// In no particular order. `visit` must not insert or erase.
  template <class Visit>
  void for_each(Visit visit) const {
    for (std::size_t place = 0; place <= mask_; ++place) {
      if (slots()[place].tag != kFree) visit(at(slots()[place].index));
    }
  }

 private:
  static constexpr std::uint32_t kFree = 0;
  static constexpr std::size_t kMostKeys = std::size_t{1} << 30U;

  struct Slot {
    std::uint32_t tag = kFree;  // The top of the hash, which also gives the slot's home.
    Index index = 0;
  };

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

  static std::uint32_t tag_of(std::uint64_t hash) noexcept {
    return static_cast<std::uint32_t>(hash >> 32U) | 1U;
  }

  // A freed entry keeps its link to the next one where its key was.
  [[nodiscard]] std::size_t key_bytes() const noexcept {
    if constexpr (requires { typename std::integral_constant<std::size_t, Keys::bytes()>; }) {
      return std::max<std::size_t>(Keys::bytes(), 8);
    } else {
      return key_bytes_;
    }
  }
  [[nodiscard]] Slot* slots() const noexcept { return reinterpret_cast<Slot*>(slots_.data()); }
  [[nodiscard]] std::size_t home(std::uint32_t tag) const noexcept { return tag >> shift_; }
  [[nodiscard]] std::size_t next(std::size_t place) const noexcept { return (place + 1) & mask_; }
  [[nodiscard]] std::size_t home_of(const Byte* key) const {
    return home(tag_of(keys_.hash(keys_.view(key))));
  }

  /// The slot that holds a key and its entry, or else the free slot where it belongs and null.
  struct Place {
    Slot* slot;
    Byte* key;
  };

  [[nodiscard]] WEIR_INLINE Place seek(const Probe& probe, std::uint32_t tag) const {
    for (std::size_t place = home(tag);; place = next(place)) {
      Slot& slot = slots()[place];
      if (slot.tag == tag) [[likely]] {
        Byte* key = entries_.at(slot.index);
        WEIR_ASSUME(key != nullptr);
        if (keys_.equal(key, probe)) [[likely]] {
          return {&slot, key};
        }
      } else if (slot.tag == kFree) {
        return {&slot, nullptr};
      }
    }
  }

  [[nodiscard]] Slot& free_slot_for(std::uint32_t tag) const noexcept {
    std::size_t place = home(tag);
    while (slots()[place].tag != kFree) place = next(place);
    return slots()[place];
  }

  WEIR_INLINE Index insert(const Probe& probe, std::uint32_t tag, Slot* slot) {
    Index index = free_;
    if (index != kNoIndex) {
      free_ = load<Index>(entries_.at(index));
    } else {
      if (used_ == entries_.capacity()) [[unlikely]] {
        grow();
        slot = &free_slot_for(tag);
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
    if (wanted == slots_.capacity()) return;
    Block old(arena_, wanted, sizeof(Slot));
    old.swap(slots_);
    reset_slots();
    for (std::size_t place = 0; place < old.capacity(); ++place) {
      const auto slot = load<Slot>(old.at(place));
      if (slot.tag != kFree) free_slot_for(slot.tag) = slot;
    }
  }

  void reset_slots() noexcept {
    std::memset(slots_.data(), 0, slots_.capacity() * sizeof(Slot));
    mask_ = slots_.capacity() - 1;
    shift_ = static_cast<unsigned>(32 - std::countr_zero(slots_.capacity()));
  }

  Keys keys_;
  std::size_t key_bytes_;
  Block slots_;
  Block entries_;
  std::size_t mask_ = 0;
  unsigned shift_ = 0;
  Index used_ = 0;  // Entries below this have been handed out at some time.
  Index free_ = kNoIndex;
  Counter size_;
  Arena& arena_;
};

}  // namespace weir::detail
