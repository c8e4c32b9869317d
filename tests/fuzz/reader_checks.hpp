// What must hold of a text reader whatever the bytes are.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <string>
#include <utility>

#include "io/bytes/encoding.hpp"
#include "io/input/harness.hpp"

namespace weir::detail::harness {

inline void require(bool holds, const char* promise) {
  if (holds) return;
  std::fprintf(stderr, "broken: %s\n", promise);
  std::abort();
}

/// The size of the input picks the options, so that seeds stay ordinary files.
inline SourceOptions options_for(std::size_t size) {
  With options = With().threads(0);
  switch (size % 8) {
    case 1: return options.clock("ts");
    case 2: return options.clock("ts", 1'000).summing("px");
    case 3: return options.types("ts timestamp, px long, ok bool");
    case 4: options.guess_time_column = options.scan_whole = true; return options;
    case 5:
      options.time = {std::nullopt, "%a %e %b %y %j %I:%M:%S.%f %p %z", "Europe/Paris"};
      return options.clock("at");
    case 6: return options.names("ts,sym,px");
    default: return options;
  }
}

inline void check_reader(const std::string& bytes, const SourceOptions& options) {
  const Lines whole = read_all({file_of(bytes)}, options, true);
  for (const std::string& line : whole) require(is_utf8(line), "rows and messages are UTF-8");

  // Detection may differ with what has arrived, so only the second opening, for the rows, is slow.
  const std::size_t piece = 1 + bytes.size() % 23;
  StoredInput trickled = file_of(bytes);
  trickled.open = [&, opened = false]() mutable {
    return std::make_unique<MemoryStream>(bytes, std::exchange(opened, true) ? piece : kAllAtOnce);
  };
  if (bytes.find('\r') == std::string::npos && !whole.back().starts_with("input error")) {
    require(read_all({trickled}, options, true) == whole, "rows do not depend on where chunks are cut");
  }
  read_all({pipe_of(bytes, piece)}, options, true);
}

}  // namespace weir::detail::harness
