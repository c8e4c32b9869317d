// strftime, with DuckDB's specifiers.
#pragma once

#include <string_view>
#include <vector>

#include "query/expression/kernel.hpp"

namespace weir::detail::expr::kernels {

struct TimeFormat {
  using Source = String;

  struct Piece {
    std::int64_t (*number)(Time) = nullptr;   ///< Null for a plain character.
    std::size_t digits = 0;                   ///< At least. For a name, the most letters.
    const std::string_view* names = nullptr;  ///< What the numbers stand for, if they are not shown.
    char character = 0;
  };

  static std::optional<TimeFormat> from(String format);

  std::vector<Piece> pieces;
};

String format_time(Call call, Time time, const TimeFormat& format);

}  // namespace weir::detail::expr::kernels
