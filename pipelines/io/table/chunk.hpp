// A run of whole records, and the rows made from it: the unit of work of the text readers.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "io/table/cell_rewrites.hpp"
#include "io/table/source.hpp"

namespace weir::detail {

/// Where a record lies in its chunk, without its line feed.
struct Extent {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
};

struct RejectedRecord {
  std::size_t rows_before = 0;
  Extent extent;
  Fault fault;
};

/// The records of a chunk as spelled rows.
class SpelledRecords {
 public:
  /// Values are kept as `rewrites` leaves them, so that a replay needs no options. It outlives the records.
  void start(const CellRewrites& rewrites, std::uint32_t coarse_column) noexcept {
    rewrites_ = &rewrites;
    coarse_column_ = coarse_column;
    values_.clear();
    starts_.clear();
  }

  /// In order: each record, and then its values.
  void add_record(Extent extent) { starts_.push_back({extent.begin, values_.size()}); }
  void add_value(SpelledValue value, Cell cell) {
    if (rewrites_->any() && value.style.kind == ValueStyle::scalar)
      cell = rewrites_->apply(cell, rewrites_->coarser_by > 0 && value.column == coarse_column_, rewritten_);
    value.text = decode_cell(cell, decoded_);
    if (value.text.empty() && cell.quoting == Quoting::none) value.style.kind = ValueStyle::null;
    value.style.in_string = cell.is_json_string();
    value.append_to(values_);
  }

  /// `least` is no more than the number of records before it, and usually that number.
  [[nodiscard]] std::optional<std::string_view> find(Extent extent, std::size_t least) const {
    auto found = starts_.begin() + static_cast<std::ptrdiff_t>(least);
    if (found != starts_.end() && found->in_text != extent.begin)
      found = std::ranges::lower_bound(found, starts_.end(), extent.begin, {}, &Start::in_text);
    if (found == starts_.end() || found->in_text != extent.begin) return std::nullopt;
    const std::size_t end = found + 1 == starts_.end() ? values_.size() : found[1].in_values;
    return std::string_view(values_).substr(found->in_values, end - found->in_values);
  }

 private:
  struct Start {
    std::uint32_t in_text;
    std::size_t in_values;
  };

  const CellRewrites* rewrites_ = nullptr;
  std::uint32_t coarse_column_ = SpelledValue::kByName;
  std::string rewritten_;
  std::string values_;
  std::vector<Start> starts_;
  std::string decoded_;
};

/// Reused, so its vectors only grow, and hold more than the counts say.
struct Chunk {
  std::vector<char> bytes;  ///< The text, then kPadding bytes or more.
  std::size_t size = 0;
  Progress progress;
  std::uint64_t offset = 0;     ///< Of the text, in its stream.
  bool is_in_array = false;     ///< It starts within the JSON array that holds the records.
  bool lacks_line_end = false;  ///< The stream ended without the line feed that the text ends with.

  std::vector<Word> rows;
  std::vector<Extent> extents;  ///< By row.
  std::size_t count = 0;
  TextBuffer long_text;
  std::vector<RejectedRecord> rejected;
  Omissions omissions;
  SpelledRecords spelled;  ///< With `InputConversion::keeps_spelling`.
  std::uint64_t line_feeds = 0;
  bool row_on_each_line = false;

  [[nodiscard]] std::string_view text() const noexcept { return {bytes.data(), size}; }
};

}  // namespace weir::detail
