// Keys made of some of a row's slots.
#pragma once

#include <array>
#include <numeric>
#include <vector>

#include "rows/text.hpp"
#include "weir/base/hash.hpp"

namespace weir::detail {

/// An event: a row that has been prepared.
struct RowRef {
  static constexpr bool kIsHandle = true;

  const Word* words = nullptr;
};

/// A stored key is itself a row, with its parts in slots 1, 2, 3... Doubles must be canonical already.
class RowKeys {
 public:
  static constexpr std::size_t kMostParts = kFlagsEvery - 1;

  struct Probe {
    const Word* row;
    const Slot* slots;
    Word first;
  };

  /// The usual key: one part, which is neither null, zero nor long text, so its word says it all.
  struct LoneWord {
    Word word;
  };
  /// One part, which is long text.
  struct LoneText {
    Word word;
  };

  void add(Slot slot, Type type) {
    if (type.may_point()) text_parts_ |= Word{1} << slots_.size();
    slots_.push_back(slot);
    parts_ = slots_.size();
    first_slot_ = slots_.front();
    lone_text_ = parts_ == 1 && type.may_point();
    lone_mask_ = parts_ > 1 ? 0 : type.may_point() ? 1 : ~Word{0};
  }

  [[nodiscard]] std::size_t parts() const noexcept { return parts_; }
  [[nodiscard]] const std::vector<Slot>& slots() const noexcept { return slots_; }
  [[nodiscard]] bool is_global() const noexcept { return parts_ == 0; }
  [[nodiscard]] static Probe global() noexcept { return {nullptr, nullptr, 0}; }
  [[nodiscard]] WEIR_INLINE Probe probe(RowRef event) const noexcept {
    return {event.words, slots_.data(), event.words[first_slot_]};
  }

  [[nodiscard]] WEIR_INLINE LoneWord simple_probe(RowRef event) const noexcept {
    return {event.words[first_slot_]};
  }
  [[nodiscard]] WEIR_INLINE bool is_simple(LoneWord key) const noexcept {
    return (key.word & lone_mask_) != 0;
  }
  /// For a key that is not simple.
  WEIR_INLINE auto with_best_probe(RowRef event, auto use) const {
    Probe key = probe(event);
    return is_lone_text(key) ? use(LoneText{key.first}) : use(key);
  }

  WEIR_INLINE static std::uint64_t hash(LoneWord key) noexcept { return mix(key.word); }
  WEIR_INLINE static std::uint64_t hash(LoneText key) noexcept {
    return hash_long_text(key.word, 1);  // As hash_parts gives.
  }
  WEIR_INLINE static bool equal(const Byte* stored, LoneWord key) noexcept {
    return first_part(stored) == key.word;
  }
  WEIR_INLINE static bool equal(const Byte* stored, LoneText key) noexcept {
    return equals_long_text(first_part(stored), key.word);
  }

  [[nodiscard]] std::size_t bytes() const noexcept { return (1 + parts_) * sizeof(Word); }

  [[nodiscard]] WEIR_INLINE std::uint64_t hash(const Probe& key) const noexcept {
    return is_lone_word(key) ? hash(LoneWord{key.first}) : hash_parts(key.row, key.slots);
  }

  WEIR_INLINE bool equal(const Byte* stored, const Probe& key) const noexcept {
    if (is_lone_word(key)) return equal(stored, LoneWord{key.first});
    return equal_parts(reinterpret_cast<const Word*>(stored), key.row, key.slots);
  }

  Probe view(const Byte* stored) const noexcept {
    const auto* row = reinterpret_cast<const Word*>(stored);
    return {row, kStoredSlots.data(), row[parts_ == 0 ? 0 : 1]};
  }

  WEIR_INLINE void keep(Byte* stored, const Probe& key, Arena& arena) const {
    auto* row = reinterpret_cast<Word*>(stored);
    row[0] = 0;
    if (!is_lone_word(key)) return keep_parts(row, key.row, key.slots, arena);
    row[1] = key.first;
  }

  void drop(Byte* stored, Arena& /*arena*/) const noexcept {
    for (Word left = text_parts_; left != 0; left &= left - 1) {
      Text::disown(reinterpret_cast<Word*>(stored)[std::countr_zero(left) + 1]);
    }
  }

  WEIR_INLINE void save(Saver& saver, const Byte* stored) const {
    const auto* row = reinterpret_cast<const Word*>(stored);
    saver.put(row[0]);
    for (std::size_t part = 0; part < parts_; ++part)
      is_text(part) ? Text::save(saver, row[part + 1]) : saver.put(row[part + 1]);
  }
  void load(Loader& loader, Byte* stored, Arena& arena) const;

 private:
  static constexpr auto kStoredSlots = [] {
    std::array<Slot, kMostParts> slots{};
    std::iota(slots.begin(), slots.end(), Slot{1});
    return slots;
  }();

  static Word first_part(const Byte* stored) noexcept { return as<Word>(stored + sizeof(Word)); }
  [[nodiscard]] bool is_lone_word(const Probe& key) const noexcept { return is_simple({key.first}); }
  // Given that it is not a lone word.
  [[nodiscard]] bool is_lone_text(const Probe& key) const noexcept { return lone_text_ && key.first != 0; }
  [[nodiscard]] bool is_text(std::size_t part) const noexcept { return ((text_parts_ >> part) & 1U) != 0; }

  // The first and the last word are all that there is of up to 16 bytes, so those take no loop.
  WEIR_INLINE static std::uint64_t hash_long_text(Word text, std::uint64_t hash) noexcept {
    const std::span<const Word> words = words_of_long_text(text);
    for (std::size_t i = 2; i + 1 < words.size(); ++i) [[unlikely]] {
      hash = mix(words[i], hash);
    }
    return mix(words.back(), mix(words[1], hash) + 1);
  }

  WEIR_INLINE static bool equals_long_text(Word any, Word text) noexcept {
    if (!is_long_text(any) || size_of_long_text(any) != size_of_long_text(text)) return false;
    const std::span<const Word> words = words_of_long_text(text);
    const Word* others = words_of_long_text(any).data();
    for (std::size_t i = 2; i + 1 < words.size(); ++i) [[unlikely]] {
      if (words[i] != others[i]) return false;
    }
    return words[1] == others[1] && words.back() == others[words.size() - 1];
  }

  [[gnu::noinline, gnu::pure]] std::uint64_t hash_parts(const Word* row, const Slot* slots) const noexcept {
    std::uint64_t hash = 0;
    for (std::size_t part = 0; part < parts_; ++part) {
      const Word& word = row[slots[part]];
      const bool indirect = is_text(part) && is_long_text(word);
      hash = indirect ? hash_long_text(word, hash + 1) : mix(word, hash + 1);
    }
    return hash;
  }

  [[gnu::noinline, gnu::pure]] bool equal_parts(const Word* stored, const Word* row,
                                                const Slot* slots) const noexcept {
    for (Slot part = 0; part < parts_; ++part) {
      const Word& a = stored[part + 1];
      const Word& b = row[slots[part]];
      if (is_null(stored, part + 1) != is_null(row, slots[part])) return false;
      if (a != b && !(is_text(part) && is_long_text(b) && equals_long_text(a, b))) return false;
    }
    return true;
  }

  [[gnu::noinline]] void keep_parts(Word* stored, const Word* row, const Slot* slots, Arena& arena) const {
    for (std::size_t part = 0; part < parts_; ++part) {
      const Word word = row[slots[part]];
      stored[0] |= static_cast<Word>(is_null(row, slots[part])) << (part + 1);
      stored[part + 1] = is_text(part) ? Text::own(word, arena) : word;
    }
  }

  std::vector<Slot> slots_;
  std::size_t parts_ = 0;
  Slot first_slot_ = 0;
  bool lone_text_ = false;
  Word lone_mask_ = 0;
  Word text_parts_ = 0;
};

/// How windows keep whole rows.
struct RowEvents {
  [[nodiscard]] std::size_t bytes() const noexcept { return width * sizeof(Word); }

  WEIR_INLINE void keep(Byte* kept, RowRef event, Arena& arena) const {
    auto* row = reinterpret_cast<Word*>(kept);
    copy_words(row, event.words, width);
    for (const Slot slot : text) row[slot] = Text::own(row[slot], arena);
  }
  static RowRef view(const Byte* kept) noexcept { return {reinterpret_cast<const Word*>(kept)}; }
  WEIR_INLINE void drop(Byte* kept, Arena& /*arena*/) const noexcept {
    for (const Slot slot : text) Text::disown(reinterpret_cast<Word*>(kept)[slot]);
  }
  void save(Saver& saver, const Byte* kept) const;
  void load(Loader& loader, Byte* kept, Arena& arena) const;

  /// Rows are a few words that were just written one by one, which memcpy's wide loads would stall on.
  WEIR_INLINE static void copy_words(Word* to, const Word* from, std::size_t count) noexcept {
    for (std::size_t i = 0; i < count; ++i) {
      Word word = from[i];
      asm("" : "+r"(word));
      to[i] = word;
    }
  }

  std::size_t width = 0;
  std::vector<Slot> text;
};

}  // namespace weir::detail
