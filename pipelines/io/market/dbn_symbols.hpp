// The symbol that each of Databento's instrument ids has at each time.
#pragma once

#include <cstdint>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "weir/query/word.hpp"

namespace weir::detail {

class DbnSymbols {
 public:
  /// For times from `from` to before `until`. Where two overlap, the later holds.
  void add(std::uint32_t instrument, std::uint64_t from, std::uint64_t until, std::string_view symbol);
  /// For all times.
  void replace(std::uint32_t instrument, std::string_view symbol);

  /// Text that lasts as long as this does, or 0.
  Word find(std::uint32_t instrument, std::uint64_t time) {
    if (recent_.empty()) recent_.resize(kRecent);
    Term& term = recent_[instrument % kRecent];
    if (term.instrument != instrument || time < term.from || time >= term.until)
      term = term_at(instrument, time);
    return term.symbol;
  }

 private:
  static constexpr std::size_t kRecent = 4096;

  struct Term {
    std::uint32_t instrument = 0;
    std::uint64_t from = 0;
    std::uint64_t until = 0;
    Word symbol = 0;
  };

  [[nodiscard]] Term term_at(std::uint32_t instrument, std::uint64_t time) const;

  std::unordered_map<std::uint32_t, std::vector<Term>> terms_;
  std::vector<Term> recent_;  // By the low bits of the instrument. Each is one answer throughout.
  TextBuffer text_;
};

}  // namespace weir::detail
