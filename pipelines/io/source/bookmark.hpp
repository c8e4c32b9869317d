// How far one input has been read, so that another run can go on from there.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>

#include "io/table/source.hpp"

namespace weir::detail {

/// The start of a record of text. Reading can begin there without parsing what is before it.
struct Anchor {
  std::uint64_t offset = 0;  ///< In the bytes once they are decoded; 0 for the top.
  std::uint64_t line = 0;
  bool is_in_array = false;
};

/// An input starts where its bookmark says, and `Source::save` brings the bookmark up to date.
struct Bookmark {
  Anchor anchor{};
  std::uint64_t steps =
      0;  ///< The rows, bad rows and moves of the clock that have been read after the anchor.
  std::uint64_t stored_bytes = 0;  ///< How much of the file all that rests on.
  bool is_over = false;            ///< Nothing is left. Clear it if the file has grown.
  bool lacks_line_end = false;     ///< A last line was taken for a row, though it had no line end.
  /// The first lines of a log. They stand in for the top of a later part, which may have no header.
  std::string opening{};
  /// By their numbers, those of the inputs of a capture of several.
  std::map<std::size_t, std::shared_ptr<Bookmark>> parts{};

  // The rest is only for the run at hand.
  bool may_leave_last_line = false;  ///< If it has no line end, it may be half written.
  bool left_last_line = false;
  std::uint64_t steps_given = 0;  ///< After the anchor, whether or not the caller has used them.
};

/// `source` itself if `bookmark` is null.
std::unique_ptr<Source> with_bookmark(std::unique_ptr<Source> source, std::shared_ptr<Bookmark> bookmark);

}  // namespace weir::detail
