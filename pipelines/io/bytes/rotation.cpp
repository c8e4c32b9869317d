#include "io/bytes/rotation.hpp"

#include <algorithm>
#include <filesystem>
#include <tuple>
#include <vector>

namespace weir::detail {
namespace {

struct RotatedPart {
  std::int64_t modified;
  std::string suffix;
  std::string path;
  std::uint64_t inode;

  /// File times are coarse. Of two that tie, .2 is older than .1, and -20240131 than -20240201.
  [[nodiscard]] bool is_older_than(const RotatedPart& other) const {
    if (modified != other.modified) return modified < other.modified;
    const auto rank = [](const std::string& one) { return std::tuple(one.size(), one); };
    constexpr std::size_t kLongestCount = 5;
    return std::max(suffix.size(), other.suffix.size()) <= kLongestCount ? rank(suffix) > rank(other.suffix)
                                                                         : rank(suffix) < rank(other.suffix);
  }
};

/// Those that are not empty and whose names end in `extension`, oldest first.
std::vector<RotatedPart> rotated_parts(const std::string& path, std::string_view extension = {}) {
  std::error_code error;
  const std::filesystem::path log =
      std::filesystem::weakly_canonical(std::filesystem::absolute(path, error), error);
  const std::string stem = log.filename();
  std::vector<RotatedPart> parts;
  for (std::filesystem::directory_iterator entry(log.parent_path(), error), end; entry != end;
       entry.increment(error)) {
    const std::string name = entry->path().filename();
    if (name.size() < stem.size() + 2 + extension.size() || !name.starts_with(stem) ||
        !name.ends_with(extension))
      continue;
    const std::string suffix = name.substr(stem.size(), name.size() - stem.size() - extension.size());
    if (suffix.find_first_of(".-_") != 0 || suffix.find_first_not_of(".-_0123456789") != suffix.npos)
      continue;
    if (const auto file = RegularFile::open(entry->path()); file && file->size() > 0)
      parts.push_back({file->modified(), suffix, file->path(), file->inode()});
  }
  std::ranges::sort(parts, &RotatedPart::is_older_than);
  return parts;
}

}  // namespace

std::optional<RegularFile> find_copy(const std::string& path, const FileMark& mark) {
  for (const RotatedPart& part : rotated_parts(path)) {
    if (part.modified < mark.modified) continue;
    if (auto file = RegularFile::open(part.path); file && file->begins_as(mark)) return file;
  }
  return std::nullopt;
}

std::optional<RegularFile> find_marked(const std::string& path, const FileMark& mark) {
  std::optional<RegularFile> file = find_by_inode(path, mark.inode);
  if (file && file->path() != path && file->begins_as(mark)) return file;
  file = RegularFile::open(path);
  if (!file || !file->begins_as(mark)) return find_copy(path, mark);
  // A log of which little was read may have been emptied, and have begun in the same way again.
  FileMark later = mark;
  ++later.modified;
  std::optional<RegularFile> copy = find_copy(path, later);
  return copy && !file->begins_as(copy->mark(copy->size())) ? std::move(copy) : std::move(file);
}

std::optional<RegularFile> find_successor(const std::string& path, const RegularFile& part) {
  const std::vector<RotatedPart> parts = rotated_parts(path);
  auto next = std::ranges::find(parts, part.inode(), &RotatedPart::inode);
  next = next != parts.end() ? next + 1
                             : std::ranges::upper_bound(parts, part.modified(), {}, &RotatedPart::modified);
  std::optional<RegularFile> file = RegularFile::open(next != parts.end() ? next->path : path);
  // Rotation may have been moving the names meanwhile.
  const bool is_settled =
      std::ranges::equal(parts, rotated_parts(path), {}, &RotatedPart::path, &RotatedPart::path);
  if (!is_settled || !file || file->size() == 0 || file->inode() == part.inode()) return std::nullopt;
  return file;
}

std::optional<std::string> find_compressed_successor(const std::string& path, const RegularFile& part) {
  if (!find_by_inode(part.path(), part.inode())) return std::nullopt;  // Then one of them is `part` itself.
  for (const std::string_view extension : {".gz", ".zst", ".xz", ".bz2"}) {
    const std::vector<RotatedPart> parts = rotated_parts(path, extension);
    if (!parts.empty() && parts.back().modified > part.modified()) return parts.back().path;
  }
  return std::nullopt;
}

}  // namespace weir::detail
