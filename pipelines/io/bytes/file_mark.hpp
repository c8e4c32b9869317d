// Tells whether a file still begins with the bytes that it had.
#pragma once

#include <sys/stat.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "io/bytes/descriptor.hpp"

namespace weir::detail {

/// Of the first `length` bytes of a file.
struct FileMark {
  static constexpr std::size_t kEndBytes = 1024;

  std::uint64_t inode = 0;
  std::int64_t modified = 0;  ///< Nanoseconds since 1970.
  std::uint64_t length = 0;
  std::uint32_t ends = 0;  ///< The CRC-32 of the first kEndBytes and then the last.
  /// That of all of them up to 1 MiB, and beyond that of 64 stretches of 16 KiB, evenly spread.
  std::optional<std::uint32_t> sample{};
};

std::uint32_t crc_of_ends(std::string_view first, std::string_view last) noexcept;

/// A regular file that is open for reading. Its operations throw InputError.
class RegularFile {
 public:
  /// Absent if `path` is anything else, or cannot be opened.
  static std::optional<RegularFile> open(const std::string& path);

  [[nodiscard]] const std::string& path() const noexcept { return path_; }
  [[nodiscard]] int descriptor() const noexcept { return descriptor_.get(); }
  [[nodiscard]] std::uint64_t inode() const { return status().st_ino; }
  [[nodiscard]] std::uint64_t size() const { return status().st_size; }
  [[nodiscard]] std::int64_t modified() const;

  /// Fewer if the file ends before them.
  [[nodiscard]] std::string bytes_at(std::uint64_t offset, std::size_t size) const;
  [[nodiscard]] FileMark mark(std::uint64_t length) const;
  /// By its bytes alone, so a copy does too.
  [[nodiscard]] bool begins_as(const FileMark& earlier) const;

 private:
  RegularFile(std::string path, OwnedDescriptor descriptor) noexcept
      : path_(std::move(path)), descriptor_(std::move(descriptor)) {}

  [[nodiscard]] struct stat status() const;
  [[nodiscard]] std::uint32_t ends_of(std::uint64_t length) const;
  [[nodiscard]] std::uint32_t sample_of(std::uint64_t length) const;
  [[noreturn]] void fail() const;

  std::string path_;
  OwnedDescriptor descriptor_;
};

/// The file with that inode: at `path`, or renamed within its directory.
std::optional<RegularFile> find_by_inode(const std::string& path, std::uint64_t inode);

}  // namespace weir::detail
