#include "state/written_files.hpp"

#include <algorithm>

#include "console.hpp"
#include "paths.hpp"
#include "state/sync.hpp"

namespace weir::cli {
namespace {

std::string shown(const std::string& name) { return name == "-" ? std::string(kStandardOutput) : name; }

}  // namespace

void WrittenFiles::save(Saver& saver) {
  for (Written& output : outputs_) {
    if (output.file) output.known.mark = output.file->mark(output.file->size());
    output.known.save(saver);
  }
}

void WrittenFiles::load(Loader& saved) {
  for (Written& output : outputs_) output.known.load(saved);
}

void WrittenFiles::check(const Arguments& arguments, std::optional<std::int64_t> stopped_at) {
  for (Written& output : outputs_)
    output.goes_on = is_continued_by(output, arguments.find(output.option).value_or("-"), stopped_at);
}

bool WrittenFiles::is_continued_by(const Written& written, const std::string& name,
                                   std::optional<std::int64_t> stopped_at) {
  const KnownFile& known = written.known;
  const std::string role = "--" + std::string(written.option) + " " + name;
  const bool is_file = names_file(name);
  if (!is_file && known.path.empty()) return true;
  const std::optional<RegularFile> file = is_file ? RegularFile::open(name) : std::nullopt;
  const bool has_its_bytes = !known.path.empty() && file && file->begins_as(known.mark);
  if (is_file && (name == known.name || resolved_path(name) == known.path)) {
    if (has_its_bytes || (!file && known.mark.length == 0)) return true;
    const std::string had = counted(known.mark.length, "byte") + " that it had at the checkpoint";
    throw CheckpointError(role +
                          (!file                              ? " is missing, with the "
                           : file->size() < known.mark.length ? " is shorter than the "
                                                              : " does not begin with the ") +
                          had);
  }
  if (has_its_bytes && file->inode() == known.mark.inode) return true;
  if (!stopped_at) {
    throw CheckpointError("the run that wrote to " + shown(known.name) +
                          " did not stop, so it must go on there, and not with " + role);
  }
  // An older one may hold rows that the job cannot give again. A newer one is from a run that was killed
  // early.
  if (file && file->size() > 0 && file->modified() < *stopped_at) {
    throw CheckpointError(role + " is not empty, and the job last wrote to " + shown(known.name) +
                          "; go on there, or name a new file");
  }
  return false;
}

void WrittenFiles::start_afresh(const Arguments& arguments) {
  for (Written& output : outputs_)
    output.goes_on = output.known.path.empty() && !names_file(arguments.find(output.option).value_or("-"));
}

void WrittenFiles::attach(const Arguments& arguments, Outputs& outputs) {
  for (Written& output : outputs_) {
    const std::string name = arguments.find(output.option).value_or("-");
    if (!names_file(name)) {
      output.known = {name, ""};
      continue;
    }
    output.file = RegularFile::open(name);
    if (!output.file) throw CheckpointError("cannot read " + name + ", which a run that resumes must do");
    if (output.goes_on) outputs.keep_start(output.option, output.known.mark.length);
    output.known = {name, resolved_path(name)};
  }
}

const WrittenFiles::Written& WrittenFiles::of(std::string_view option) const {
  return *std::ranges::find(outputs_, option, &Written::option);
}

bool WrittenFiles::goes_on(std::string_view option) const { return of(option).goes_on; }
bool WrittenFiles::adds_to_file(std::string_view option) const {
  return goes_on(option) && of(option).known.mark.length > 0;
}
bool WrittenFiles::is_file(std::string_view option) const { return of(option).file.has_value(); }
bool WrittenFiles::all_go_on() const { return std::ranges::all_of(outputs_, &Written::goes_on); }

void WrittenFiles::sync() const {
  for (const Written& output : outputs_) {
    if (output.file) sync_file(output.file->descriptor(), output.file->path());
  }
  if (!is_file("output")) sync_standard_output();
}

}  // namespace weir::cli
