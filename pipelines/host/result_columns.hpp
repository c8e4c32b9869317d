// Gathers results, and shows them by column.
#pragma once

#include <cstdint>
#include <string_view>
#include <tuple>
#include <vector>

#include "weir/query/columns.hpp"
#include "weir/stream.hpp"

namespace weir::detail {

class ResultColumns {
 public:
  explicit ResultColumns(const std::vector<OutputColumn>& columns);

  void add(const OutputRow& row);
  /// The rows since the last `clear`, valid until the next change.
  StreamRows show();
  void clear() noexcept;

 private:
  struct Gathered {
    Type type;
    Slot slot = kNoSlot;
    std::vector<Word> words{};
    std::vector<std::uint8_t> nulls{};
    /// Only the column's own type is used.
    std::tuple<std::vector<std::int64_t>, std::vector<double>, std::vector<std::string_view>,
               std::vector<std::uint8_t>, std::vector<Int128>>
        values{};

    StreamColumn show();
  };

  std::vector<Gathered> columns_;
  TextBuffer text_;
  std::vector<std::int64_t> times_;
  std::vector<Op> ops_;
  std::vector<std::uint8_t> partials_;
  std::vector<StreamColumn> shown_;
};

}  // namespace weir::detail
