#include "run/row_counter.hpp"

#include <algorithm>

namespace weir::cli {
namespace {

using detail::OutputFormat;

/// A sum of one byte vectorizes well, which makes this several times as fast as std::count.
std::uint64_t count_lines(std::string_view bytes) noexcept {
  constexpr std::size_t kPiece = 240;
  std::uint64_t lines = 0;
  for (std::size_t start = 0; start < bytes.size(); start += kPiece) {
    std::uint8_t in_piece = 0;
    for (const char c : bytes.substr(start, kPiece)) {
      if (c == '\n') ++in_piece;
    }
    lines += in_piece;
  }
  return lines;
}

}  // namespace

void RowCounter::add(std::string_view bytes) noexcept {
  for (;;) {
    // Only CSV keeps a line end inside a value. A doubled quote closes the quotes and opens them again.
    const std::size_t quote = format_ == OutputFormat::csv ? bytes.find('"') : bytes.npos;
    if (!in_quotes_) lines_ += count_lines(bytes.substr(0, quote));
    if (quote == bytes.npos) return;
    in_quotes_ = !in_quotes_;
    bytes.remove_prefix(quote + 1);
  }
}

void RowCounter::continue_after(std::uint64_t rows, bool has_header) noexcept {
  earlier_rows_ = rows;
  lines_ = has_header ? header_lines() : 0;
}

std::uint64_t RowCounter::rows() const noexcept {
  return earlier_rows_ + lines_ - std::min(lines_, header_lines());
}

std::uint64_t RowCounter::header_lines() const noexcept {
  return format_ == OutputFormat::table ? 2 : format_ == OutputFormat::csv ? 1 : 0;
}

}  // namespace weir::cli
