// Where the parts of a log are once it has been rotated: beside it, as app.log.1 or app.log-20240131.
#pragma once

#include <optional>
#include <string>

#include "io/bytes/file_mark.hpp"

namespace weir::detail {

/// The copy that was made of the log at `path` before it was emptied, if it began as `mark` says.
std::optional<RegularFile> find_copy(const std::string& path, const FileMark& mark);

/// The file that was at `path` when it was marked: still there, renamed, or copied.
std::optional<RegularFile> find_marked(const std::string& path, const FileMark& mark);

/// The part of the log that was written after `part`, which is no longer at `path`. Absent until one has a
/// byte, since the writer may still be at work on `part`.
std::optional<RegularFile> find_successor(const std::string& path, const RegularFile& part);

/// A compressed part that was written after `part`, and so will be missed.
std::optional<std::string> find_compressed_successor(const std::string& path, const RegularFile& part);

}  // namespace weir::detail
