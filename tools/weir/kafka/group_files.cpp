#include "kafka/group_files.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>
#include <cerrno>

#include "io/bytes/file_mark.hpp"
#include "outputs.hpp"
#include "paths.hpp"
#include "state/sync.hpp"
#include "topics.hpp"

namespace weir::cli {
namespace {

[[noreturn]] void fail_to(const char* verb, const std::string& path) {
  const int error = errno;
  throw WriteError(error, path, std::string("cannot ") + verb + " " + path);
}

/// A kill may have left half a line at the end.
std::uint64_t length_of_whole_lines(const RegularFile& file) {
  constexpr std::uint64_t kStride = 4096;
  for (std::uint64_t end = file.size(); end > 0;) {
    const std::uint64_t begin = end - std::min(end, kStride);
    const std::size_t last = file.bytes_at(begin, end - begin).rfind('\n');
    if (last != std::string::npos) return begin + last + 1;
    end = begin;
  }
  return 0;
}

}  // namespace

GroupFiles::GroupFiles(const Arguments& arguments)
    : rows_(open(writes_to_topic(arguments) ? "-" : arguments.find("output").value_or("-"))),
      rejects_(open(arguments.find("rejects"))),
      uses_standard_output_(prints_result(arguments) || arguments.find("rejects") == "-") {}

std::unique_ptr<OutputFile> GroupFiles::open(const std::optional<std::string>& path) {
  constexpr mode_t kReadWriteForAll = 0666;
  if (!path) return nullptr;
  if (path == "-") return standard_output();
  OwnedDescriptor descriptor(
      ::open(path->c_str(), O_WRONLY | O_CREAT | O_APPEND | O_NOCTTY | O_CLOEXEC, kReadWriteForAll));
  if (!descriptor) fail_to("create", *path);
  auto file = std::make_unique<OutputFile>(descriptor.get(), *path);
  if (const std::optional<RegularFile> earlier = RegularFile::open(*path)) {
    if (::flock(descriptor.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
      throw OptionError("another process is writing to " + *path +
                        "; each member of a group needs its own file");
    const std::uint64_t length = length_of_whole_lines(*earlier);
    file->continue_after(length);
    opened_.push_back({std::move(descriptor), *path, length});
  } else {
    opened_.push_back({std::move(descriptor), "", 0});
  }
  return file;
}

void GroupFiles::drop_half_lines() {
  for (const Opened& file : opened_) {
    if (!file.regular_path.empty() &&
        ::ftruncate(file.descriptor.get(), static_cast<off_t>(file.whole_lines)) != 0)
      fail_to("write", file.regular_path);
  }
}

std::unique_ptr<RowWriter> GroupFiles::make_writer(const BoundQuery& bound) {
  const OutputStyle style = bound.output_style(OutputFormat::csv, !columns_ && rows_->sent() == 0);
  std::vector<std::string> names(bound.query.output.size());
  std::ranges::transform(bound.query.output, names.begin(), &OutputColumn::name);
  if (!columns_) columns_ = names;
  if (names != *columns_ && (style.format == OutputFormat::csv || style.format == OutputFormat::table)) {
    throw InputError(
        "the first messages of two partitions have different keys, so select * gives them different columns; "
        "name the columns, or give --format jsonl");
  }
  return make_row_writer(*rows_, bound.query.output, style);
}

void GroupFiles::flush() {
  rows_->flush();
  if (columns_) rows_->check_reader();
  rejects_.flush();
}

void GroupFiles::sync() {
  flush();
  for (const Opened& file : opened_) {
    if (!file.regular_path.empty()) sync_file(file.descriptor.get(), file.regular_path);
  }
  if (uses_standard_output_) sync_standard_output();
}

}  // namespace weir::cli
