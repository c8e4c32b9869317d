// Counts the whole rows in the bytes that a file has taken.
#pragma once

#include <cstdint>
#include <string_view>

#include "io/output/row_writer.hpp"

namespace weir::cli {

class RowCounter {
 public:
  explicit RowCounter(detail::OutputFormat format = detail::OutputFormat::none) noexcept : format_(format) {}

  /// The next bytes of the output, cut anywhere.
  void add(std::string_view bytes) noexcept;

  [[nodiscard]] std::uint64_t rows() const noexcept;

 private:
  detail::OutputFormat format_;
  std::uint64_t lines_ = 0;
  bool in_quotes_ = false;
};

}  // namespace weir::cli
