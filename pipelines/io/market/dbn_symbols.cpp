#include "io/market/dbn_symbols.hpp"

#include <algorithm>

#include "io/market/field_table.hpp"

namespace weir::detail {

void DbnSymbols::add(std::uint32_t instrument, std::uint64_t from, std::uint64_t until,
                     std::string_view symbol) {
  terms_[instrument].push_back({instrument, from, until, padded_text(symbol, text_)});
  if (!recent_.empty()) recent_[instrument % kRecent] = {};
}

void DbnSymbols::replace(std::uint32_t instrument, std::string_view symbol) {
  terms_.erase(instrument);
  add(instrument, 0, ~std::uint64_t{0}, symbol);
}

DbnSymbols::Term DbnSymbols::term_at(std::uint32_t instrument, std::uint64_t time) const {
  Term found{instrument, 0, ~std::uint64_t{0}, 0};
  const auto terms = terms_.find(instrument);
  if (terms == terms_.end()) return found;
  for (const Term& term : terms->second) {
    if (time < term.from) {
      found.until = std::min(found.until, term.from);
    } else if (time >= term.until) {
      found.from = std::max(found.from, term.until);
    } else {
      found = term;
    }
  }
  return found;
}

}  // namespace weir::detail
