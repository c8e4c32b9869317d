// One column of the output, whether the query selected it or `meta` added it.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "rows/layout.hpp"

namespace weir::detail {

struct OutputField {
  enum class Origin : std::uint8_t { slot, clock, op, partial };

  std::string name;
  Type type = Type::text;
  Origin origin = Origin::slot;
  Slot slot = kNoSlot;

  /// Empty for a null.
  [[nodiscard]] std::optional<Word> read(const OutputRow& row) const noexcept {
    if (origin == Origin::slot) [[likely]] {
      return is_null(row.words, slot) ? std::nullopt : std::optional{row.words[slot]};
    }
    if (origin == Origin::clock) return row.time == kDawn ? std::nullopt : std::optional{word_of(row.time)};
    if (origin == Origin::op) return row.op == Op::insert ? short_text("insert") : short_text("remove");
    return Word{row.partial};
  }
};

/// `meta` is as in OutputStyle.
std::vector<OutputField> fields_of(std::span<const OutputColumn> columns, bool meta);

}  // namespace weir::detail
