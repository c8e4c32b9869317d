// Records and cells of delimited text.
//
// A quote opens a cell only at the cell's start; elsewhere it is text, as in 5" nail. An opening quote
// whose partner does not end a cell spoils its own line and no more, so one stray quote costs one row.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "io/input/cell.hpp"
#include "io/input/limits.hpp"
#include "io/input/scanner.hpp"
#include "io/input/text_format.hpp"

namespace weir::detail {

class CsvCutter final : public RecordCutter {
 public:
  explicit CsvCutter(char delimiter) : delimiter_(delimiter) {}

  std::size_t cut(std::string_view text) override;

 private:
  char delimiter_;
  std::size_t resume_ = 0;
  std::size_t open_quote_ = std::string_view::npos;
};

struct CsvRecord {
  const Cell* cells = nullptr;
  std::size_t count = 0;  ///< Stops at kMaxColumns + 2.
  Extent extent;
  bool has_stray_quote = false;

  /// Whether the cells from `first` on hold nothing but spaces.
  [[nodiscard]] bool is_blank_from(std::size_t first) const noexcept;
};

class CsvSplitter {
 public:
  explicit CsvSplitter(char delimiter, const Scanner& scanner = available_scanners().front())
      : delimiter_(delimiter), scan_(scanner.scan) {}

  /// Calls `visit(const CsvRecord&)` for each record, and returns the number of line feeds.
  /// `text` ends in a line feed and is followed by kPadding bytes.
  template <class Visit>
  std::uint64_t split(std::string_view text, Visit&& visit) {
    const std::uint32_t* mark = scan(text);
    Cell* const cells = cells_.data();
    const char* const bytes = text.data();
    std::uint64_t records = 0;
    quoted_line_feeds_ = 0;
    for (std::uint32_t start = 0; start < text.size(); ++records) {
      const std::uint32_t begin = start;
      Cell* cell = cells;
      bool has_stray_quote = false;
      for (;;) {
        std::uint32_t stop = *mark++;
        *cell = {bytes + start, stop - start, Quoting::none};
        if (bytes[stop] == '"') {
          mark = take_quoted(text, mark - 1, *cell, has_stray_quote);
          stop = *mark++;
        }
        start = stop + 1;
        if (bytes[stop] == '\n') break;
        if (cell != cells + kLastCell) ++cell;
      }
      if (cell->size > 0 && cell->data[cell->size - 1] == '\r' && cell->quoting == Quoting::none)
        --cell->size;
      visit(
          CsvRecord{cells, static_cast<std::size_t>(cell - cells) + 1, {begin, start - 1}, has_stray_quote});
    }
    return records + quoted_line_feeds_;
  }

 private:
  static constexpr std::size_t kLastCell = kMaxColumns + 1;

  const std::uint32_t* scan(std::string_view text);

  /// `mark` is the first quote in `cell`. Completes the cell, and returns the mark that ends it.
  const std::uint32_t* take_quoted(std::string_view text, const std::uint32_t* mark, Cell& cell,
                                   bool& has_stray_quote);

  char delimiter_;
  Scanner::Scan scan_;
  std::unique_ptr<std::uint32_t[]> marks_;  // Not a vector, which would touch room that is rarely used.
  std::size_t marks_room_ = 0;
  std::vector<Cell> cells_ = std::vector<Cell>(kLastCell + 1);
  std::uint64_t quoted_line_feeds_ = 0;
};

}  // namespace weir::detail
