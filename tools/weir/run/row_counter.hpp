// Counts the whole rows in the bytes that a file has taken.
#pragma once

#include <cstdint>
#include <string_view>

#include "io/output/row_writer.hpp"

namespace weir::cli {

class RowCounter {
 public:
  explicit RowCounter(detail::OutputFormat format = detail::OutputFormat::none) noexcept : format_(format) {}

  /// Before `add`: so many rows went out earlier. With `has_header`, so did the header.
  void continue_after(std::uint64_t rows, bool has_header) noexcept;

  /// The next bytes of the output, cut anywhere.
  void add(std::string_view bytes) noexcept;

  [[nodiscard]] std::uint64_t rows() const noexcept;

 private:
  [[nodiscard]] std::uint64_t header_lines() const noexcept;

  detail::OutputFormat format_;
  std::uint64_t earlier_rows_ = 0;
  std::uint64_t lines_ = 0;
  bool in_quotes_ = false;
};

}  // namespace weir::cli
