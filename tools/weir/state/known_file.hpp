// A file as a checkpoint knows it.
#pragma once

#include <string>

#include "arguments.hpp"
#include "io/bytes/file_mark.hpp"
#include "weir/base/codec.hpp"

namespace weir::cli {

struct KnownFile {
  std::string name;  ///< As the command line had it.
  std::string path;  ///< Absolute, with no links. Empty if it is not a regular file.
  FileMark mark{};

  void save(Saver& saver) const;
  void load(Loader& saved);
};

/// As `KnownFile::path`, for a file that need not exist.
std::string resolved_path(const std::string& name);

}  // namespace weir::cli
