#include "io/bytes/file_mark.hpp"

#include <fcntl.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <system_error>

#include "io/bytes/encoding.hpp"
#include "io/bytes/errors.hpp"

namespace weir::detail {
namespace {

std::uint32_t crc_after(std::uint32_t crc, std::string_view bytes) noexcept {
  if (bytes.empty()) return crc;
  return static_cast<std::uint32_t>(
      ::crc32_z(crc, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()));
}

}  // namespace

std::uint32_t crc_of_ends(std::string_view first, std::string_view last) noexcept {
  return crc_after(crc_after(0, first), last);
}

std::optional<RegularFile> RegularFile::open(const std::string& path) {
  // Opening a FIFO would let its writer go on.
  struct stat status {};
  if (::stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  OwnedDescriptor descriptor(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  if (!descriptor) return std::nullopt;
  return RegularFile(path, std::move(descriptor));
}

struct stat RegularFile::status() const {
  struct stat status {};
  if (::fstat(descriptor(), &status) != 0) fail();
  return status;
}

std::int64_t RegularFile::modified() const {
  const timespec time = status().st_mtim;
  return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

std::string RegularFile::bytes_at(std::uint64_t offset, std::size_t size) const {
  std::string bytes(size, '\0');
  const ssize_t got =
      TEMP_FAILURE_RETRY(::pread(descriptor(), bytes.data(), size, static_cast<off_t>(offset)));
  if (got < 0) fail();
  bytes.resize(got);
  return bytes;
}

FileMark RegularFile::mark(std::uint64_t length) const {
  return {inode(), modified(), length, ends_of(length), sample_of(length)};
}

bool RegularFile::begins_as(const FileMark& earlier) const {
  return size() >= earlier.length && ends_of(earlier.length) == earlier.ends &&
         (!earlier.sample || sample_of(earlier.length) == earlier.sample);
}

std::uint32_t RegularFile::ends_of(std::uint64_t length) const {
  const std::size_t size = std::min<std::size_t>(length, FileMark::kEndBytes);
  return crc_of_ends(bytes_at(0, size), bytes_at(length - size, size));
}

std::uint32_t RegularFile::sample_of(std::uint64_t length) const {
  constexpr std::uint64_t kStretches = 64;
  constexpr std::uint64_t kStretchBytes = 16 << 10;
  const std::uint64_t stride = std::max(length / kStretches, kStretchBytes);
  std::uint32_t crc = 0;
  for (std::uint64_t i = 0; i < kStretches && i * stride < length; ++i)
    crc = crc_after(crc, bytes_at(i * stride, std::min(kStretchBytes, length - i * stride)));
  return crc;
}

void RegularFile::fail() const {
  const std::string cause = std::generic_category().message(errno);
  throw InputError("cannot read " + escaped(path_) + ": " + cause);
}

std::optional<RegularFile> find_by_inode(const std::string& path, std::uint64_t inode) {
  const auto has_it = [inode](const char* name) {
    struct stat status {};
    return ::stat(name, &status) == 0 && status.st_ino == inode;
  };
  if (has_it(path.c_str())) return RegularFile::open(path);
  std::error_code error;
  const std::filesystem::path directory = std::filesystem::absolute(path, error).parent_path();
  for (std::filesystem::directory_iterator entry(directory, error), end; entry != end;
       entry.increment(error)) {
    if (has_it(entry->path().c_str())) return RegularFile::open(entry->path());
  }
  return std::nullopt;
}

}  // namespace weir::detail
