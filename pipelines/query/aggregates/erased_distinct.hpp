// Distinct as a link, and the text that it counts.
#pragma once

#include "query/aggregates/erased_aggregate.hpp"
#include "weir/aggregates/distinct.hpp"

namespace weir::detail {

/// An event's own text, and where to copy it if it has to be kept.
struct BorrowedText {
  Word word;
  Arena* arena;
};

template <>
WEIR_INLINE BorrowedText ReadSlot<BorrowedText>::operator()(RowRef event, Arena& arena) const {
  return {event.words[slot], &arena};
}

/// As BytewiseValues.
struct TextValues {
  using Value = Word;
  using Item = Text;
  static constexpr bool kOwnsMemory = true;

  static Text keep(BorrowedText text) { return {text.word, *text.arena}; }
  static Word view(BorrowedText text) noexcept { return text.word; }
  static Word view(const Text& text) noexcept { return text.word(); }

  WEIR_INLINE static std::uint64_t hash(Word text, std::uint64_t seed) noexcept {
    if (!is_long_text(text)) return mix(mix(text, seed));
    std::uint64_t hash = mix(text_of(text).size(), seed);
    for (const Word word : words_of_long_text(text).subspan(1)) hash = mix(word, hash);
    return mix(hash);
  }
  WEIR_INLINE static bool equal(Word a, Word b) noexcept {
    if (a == b) return true;
    if (!is_long_text(a) || !is_long_text(b) || text_of(a).size() != text_of(b).size()) return false;
    const Word* other = words_of_long_text(b).data();
    Word difference = 0;
    for (const Word word : words_of_long_text(a).subspan(1)) difference |= word ^ *++other;
    return difference == 0;
  }
  static Word own(Word text, Arena& arena) { return Text::own(text, arena); }
  static void disown(Word text) noexcept { Text::disown(text); }
  static void save(Saver& saver, Word text) { Text::save(saver, text); }
  static Word load(Loader& loader, Arena& arena) { return Text::load(loader, arena); }
  WEIR_INLINE static void prefetch(Word text) noexcept {
    __builtin_prefetch(reinterpret_cast<const void*>(text));
  }
};

/// Looks ahead through each run of events.
template <class Values, class Inner, class T>
class ErasedDistinct final : public ErasedAggregate<SkipNulls<Distinct<Values, Inner>>, std::optional<T>> {
 public:
  ErasedDistinct(const AggregateCall& call, const Inner& inner)
      : ErasedDistinct::ErasedAggregate({{inner}}, call), input_{call.input, kNoSlot} {}

  void fold_run(const RowRun& run, std::size_t merged_at, std::size_t running_at, Word null_flags,
                Arena& arena) const override {
    look_ahead(run, running_at + this->place.at.running, arena);
    ErasedDistinct::ErasedAggregate::fold_run(run, merged_at, running_at, null_flags, arena);
  }

 private:
  void look_ahead(const RowRun& run, std::size_t at, Arena& arena) const {
    typename CountedSet<Values>::template Lookahead<kLongestRun> lookahead;
    Byte* const* state = run.states;
    for (const Stamped<RowRef>& one : run.events) {
      lookahead.expect(as<typename Distinct<Values, Inner>::State>(*state++ + at).values,
                       Values::view(input_(one.event(), arena)));
    }
    lookahead.fetch();
  }

  ReadSlot<T> input_;  // A null's word is 0, which is harmless to fetch for.
};

}  // namespace weir::detail
