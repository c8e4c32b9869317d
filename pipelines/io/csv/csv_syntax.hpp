// Records and cells of delimited text.
//
// A quote opens a cell only at the cell's start; elsewhere it is text, as in 5" nail. An opening quote
// whose partner does not end a cell spoils its own line and no more, so one stray quote costs one row.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "io/bytes/ascii.hpp"
#include "io/bytes/limits.hpp"
#include "io/csv/scanner.hpp"
#include "io/infer/text_format.hpp"
#include "io/table/cell.hpp"
#include "io/table/plain_records.hpp"

namespace weir::detail {

class CsvCutter final : public RecordCutter {
 public:
  explicit CsvCutter(char delimiter, std::size_t width = 1) : delimiter_(delimiter), width_(width) {}

  std::size_t cut(std::string_view text) override;
  [[nodiscard]] bool holds_up_records(std::string_view text) const override;
  std::size_t give_up(std::string_view text) override;

 private:
  char delimiter_;
  std::size_t width_;
  std::size_t resume_ = 0;
  std::size_t open_quote_ = std::string_view::npos;
};

struct CsvRecord {
  const Cell* cells = nullptr;
  std::size_t count = 0;  ///< Stops at kMaxColumns + 2.
  Extent extent;
  bool has_stray_quote = false;

  /// Whether the cells from `first` on hold nothing but spaces.
  [[nodiscard]] bool is_blank_from(std::size_t first) const noexcept {
    while (first < count && trimmed(cells[first].raw()).empty()) ++first;
    return first >= count;
  }
};

class CsvSplitter {
 public:
  /// With `quotes_nulls`, a cell that is just two quotes is given as an empty one with none.
  explicit CsvSplitter(char delimiter, bool quotes_nulls = false)
      : delimiter_(delimiter), quotes_nulls_(quotes_nulls) {}

  /// `text` is empty or ends in a line feed, and is followed by kPadding bytes.
  void start(std::string_view text);
  [[nodiscard]] bool done() const noexcept { return next_ == text_.size(); }

  /// Valid until the next call.
  CsvRecord take_record();

  /// Takes up to `most` records, for as long as each has `width` cells and no quote, starts with a
  /// visible character, and is not `header`.
  PlainRecords take_plain(std::size_t width, std::string_view header, std::size_t most);

  /// In all that has been taken.
  [[nodiscard]] std::uint64_t line_feeds() const noexcept { return line_feeds_; }

 private:
  static constexpr std::size_t kLastCell = kMaxColumns + 1;

  /// `mark` is the first quote in `cell`. Completes the cell, and returns the mark that ends it.
  const std::uint32_t* take_quoted(const std::uint32_t* mark, Cell& cell, bool& has_stray_quote);

  char delimiter_;
  bool quotes_nulls_;
  CsvScanner::Scan scan_ = available_scanners().front().scan;
  std::unique_ptr<std::uint32_t[]> marks_;  // Not a vector, which would touch room that is rarely used.
  std::size_t marks_room_ = 0;
  std::vector<Cell> cells_;

  std::string_view text_;
  std::uint32_t next_ = 0;
  const std::uint32_t* mark_ = nullptr;
  std::uint64_t line_feeds_ = 0;
};

/// Of one record that lacks its line end: decoded, and without spaces around them.
std::vector<std::string> cells_of_line(std::string_view line, char delimiter);

}  // namespace weir::detail
