#pragma once

#include <gtest/gtest.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <sstream>
#include <string>

namespace weir::detail {

inline std::string contents_of(const std::string& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

/// An empty file that is removed when the test ends.
struct ScratchFile {
  ScratchFile() { ::close(::mkstemp(path.data())); }
  ScratchFile(const ScratchFile&) = delete;
  ScratchFile& operator=(const ScratchFile&) = delete;
  ~ScratchFile() { ::unlink(path.c_str()); }

  [[nodiscard]] std::string contents() const { return contents_of(path); }

  std::string path = testing::TempDir() + "weir-XXXXXX";
};

}  // namespace weir::detail
