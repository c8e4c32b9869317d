#include "state/read_file.hpp"

#include <algorithm>

#include "io/bytes/rotation.hpp"

namespace weir::cli {
namespace {

void save_bookmark(Saver& saver, const Bookmark& bookmark) {
  const Anchor& anchor = bookmark.anchor;
  saver.put(anchor.offset, anchor.line, anchor.is_in_array, bookmark.steps, bookmark.is_over,
            bookmark.lacks_line_end);
  saver.put_text(bookmark.opening);
}

std::shared_ptr<Bookmark> load_bookmark(Loader& saved) {
  auto bookmark = std::make_shared<Bookmark>();
  Anchor& anchor = bookmark->anchor;
  saved.read(anchor.offset, anchor.line, anchor.is_in_array, bookmark->steps, bookmark->is_over,
             bookmark->lacks_line_end);
  bookmark->opening = saved.text();
  return bookmark;
}

}  // namespace

void ReadFile::save(Saver& saver) const {
  KnownFile::save(saver);
  saver.put_text(input);
  saver.put(is_lookup, is_finished);
  save_bookmark(saver, *bookmark);
  saver.put(bookmark->parts.size());
  for (const auto& [number, part] : bookmark->parts) {
    saver.put(number);
    save_bookmark(saver, *part);
  }
}

void ReadFile::load(Loader& saved) {
  KnownFile::load(saved);
  input = saved.text();
  saved.read(is_lookup, is_finished);
  bookmark = load_bookmark(saved);
  bookmark->stored_bytes = mark.length;
  for (std::size_t left = saved.count(); left > 0; --left) {
    const auto number = saved.get<std::size_t>();
    bookmark->parts[number] = load_bookmark(saved);
  }
}

std::optional<RegularFile> ReadFile::find() const {
  return path.empty() ? std::nullopt : find_marked(path, mark);
}

void ReadFile::reopen_as(const RegularFile& file) {
  mark.inode = file.inode();
  const std::string next = file.bytes_at(mark.length, 1);
  if (next.empty()) return;
  if (is_lookup && bookmark->is_over)
    throw CheckpointError("the lookup " + name + " has grown, and a job reads its lookups only once");
  using namespace std::string_view_literals;
  if (bookmark->lacks_line_end && next.find_first_of("\r\n\0"sv) != 0) {
    throw CheckpointError("the last line of " + name +
                          " had no line end and was taken for a whole row, and it has grown since");
  }
  is_finished = bookmark->is_over = false;
  for (const auto& [number, part] : bookmark->parts) part->is_over = false;
}

void ReadFile::take_stock(bool has_input_ended) {
  is_finished = bookmark->is_over || (has_input_ended && !log && !bookmark->left_last_line);
  if (log) mark = log->mark();
  if (log || path.empty()) return;
  std::uint64_t length = bookmark->stored_bytes;
  for (const auto& [number, part] : bookmark->parts) length = std::max(length, part->stored_bytes);
  if (length == mark.length) return;
  // What has replaced a file, or been written over it, must not pass for it.
  const std::optional<RegularFile> file = find_by_inode(path, mark.inode);
  mark = file && file->begins_as(mark) ? file->mark(length) : FileMark{mark.inode, mark.modified, length};
}

}  // namespace weir::cli
