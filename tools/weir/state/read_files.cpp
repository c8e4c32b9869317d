#include "state/read_files.hpp"

#include <algorithm>
#include <utility>

#include "console.hpp"
#include "input/follow.hpp"
#include "io/bytes/ascii.hpp"
#include "io/kafka/address.hpp"
#include "settings.hpp"

namespace weir::cli {
namespace {

std::string path_to_open(const NamedPath& named) { return named.path == "-" ? "/dev/stdin" : named.path; }

bool is_for(const ReadFile& file, const NamedPath& named) {
  return !file.is_named && same_but_for_case(file.input, named.name);
}

/// A new file may get the inode of one that was deleted, but a renamed one that has not grown keeps its time.
bool was_renamed(const ReadFile& known, const RegularFile& file) {
  return known.mark.inode == file.inode() &&
         (file.size() > known.mark.length || file.modified() == known.mark.modified);
}

/// Puts it before the other files of its input.
void name_first(Arguments& arguments, const ReadFile& file) {
  const std::vector<NamedPath> named = named_paths(arguments);
  if (file.input.empty()) {
    if (!named.front().name.empty()) return;
    if (arguments.files.empty()) arguments.files.emplace_back("-");
    arguments.files.insert(arguments.files.begin(), file.name);
    return;
  }
  const auto place = std::ranges::find_if(arguments.repeated, [&](const auto& option) {
    return (option.first == "input" || option.first == "lookup") &&
           same_but_for_case(option.second.substr(0, option.second.find('=')), file.input);
  });
  if (place != arguments.repeated.end())
    arguments.repeated.insert(place, {place->first, file.input + "=" + file.name});
}

}  // namespace

void ReadFiles::save(Saver& saver, bool has_input_ended) {
  saver.put(files_.size());
  for (ReadFile& file : files_) {
    if (file.is_named) file.take_stock(has_input_ended);
    file.save(saver);
  }
}

void ReadFiles::load(Loader& saved) {
  for (std::size_t left = saved.count(); left > 0; --left) files_.emplace_back().load(saved);
  has_progress_ = true;
}

Arguments ReadFiles::choose(const Arguments& arguments) {
  const Settings settings(arguments);
  for (ReadFile& file : files_) file.is_named = false;
  const std::vector<NamedPath> named = named_paths(arguments);
  const auto is_followed = [&](const NamedPath& path) { return settings.follow && can_follow(path); };
  // A log that was rotated may be named twice: by its new name, and by the old one, which is a new file's.
  std::vector<ReadFile*> claimed(named.size());
  for (std::size_t i = 0; i < named.size(); ++i) claimed[i] = claim(named[i], is_followed(named[i]));
  for (std::size_t i = 0; i < named.size(); ++i) {
    if (claimed[i] == nullptr && !is_topic(named[i].path)) claimed[i] = add(named[i], is_followed(named[i]));
  }

  Arguments all = arguments;
  std::vector<ReadFile*> unfinished = find_unfinished();
  for (auto file = unfinished.rbegin(); file != unfinished.rend(); ++file) name_first(all, **file);
  chosen_.clear();
  auto next = claimed.begin();
  for (const NamedPath& path : named_paths(all)) {
    const auto added =
        std::ranges::find_if(unfinished, [&](const ReadFile* file) { return is_for(*file, path); });
    if (added != unfinished.end()) (*added)->is_named = true;
    chosen_.push_back(added != unfinished.end() ? *added : *next++);
  }

  // Among several streams, a row that waited would come after the later rows of the others.
  const auto last = std::ranges::find(named.rbegin(), named.rend(), false, &NamedPath::is_lookup);
  const bool is_only_stream = std::ranges::all_of(
      named, [&](const NamedPath& path) { return path.is_lookup || path.name == last->name; });
  if (ReadFile* file = claimed[named.rend() - last - 1]; file != nullptr)
    file->bookmark->may_leave_last_line = settings.saves_on_stop && is_only_stream && !is_followed(*last);
  return all;
}

ReadFile* ReadFiles::claim(const NamedPath& named, bool is_followed) {
  if (is_followed) return claim_log(named);
  const std::optional<RegularFile> file = RegularFile::open(path_to_open(named));
  const std::string path = file ? resolved_path(file->path()) : "";
  for (ReadFile& known : files_) {
    if (!is_for(known, named) || known.path.empty() == file.has_value()) continue;
    const bool is_meant = !file || named.is_lookup || known.path == path ||
                          (known.name == named.path && named.path != "-") || was_renamed(known, *file);
    if (!is_meant || (file && !file->begins_as(known.mark))) continue;
    known.is_named = true;
    known.name = named.path;
    known.path = path;
    const bool was_finished = known.is_finished;
    if (file) known.reopen_as(*file);
    has_news_ |= was_finished && !known.is_finished;
    return &known;
  }
  return nullptr;
}

ReadFile* ReadFiles::claim_log(const NamedPath& named) {
  const std::string path = resolved_path(named.path);
  const auto known = std::ranges::find_if(files_.rbegin(), files_.rend(), [&](const ReadFile& file) {
    return is_for(file, named) && (file.path == path || file.name == named.path);
  });
  if (known == files_.rend()) return nullptr;
  known->is_named = true;
  known->first_part = known->find();
  known->path = path;
  if (!known->first_part) known->first_part = known->find();  // The whole directory may have moved.
  if (known->first_part) {
    known->reopen_as(*known->first_part);
    known->bookmark->is_over = false;
    return &*known;
  }
  known->first_part = RegularFile::open(named.path);
  if (!known->first_part) return &*known;
  console::warning(named.path +
                   " was truncated or replaced, and what it held is not beside it; any lines that were added "
                   "to that after the checkpoint are left out");
  known->mark = {};
  known->bookmark = std::make_shared<Bookmark>(Bookmark{.opening = known->bookmark->opening});
  return &*known;
}

ReadFile* ReadFiles::add(const NamedPath& named, bool is_followed) {
  std::optional<RegularFile> file = RegularFile::open(path_to_open(named));
  has_pipe_ |= !file && !named.is_lookup;
  if (!file && !named.is_lookup) return nullptr;
  const std::string path = file ? resolved_path(file->path()) : "";
  for (const ReadFile& known : files_) {
    if (!has_progress_ || !is_for(known, named)) continue;
    if (named.is_lookup) {
      throw CheckpointError("the lookup " + named.path + " is not the " + known.name +
                            " that was read, and a job reads its lookups only once");
    }
    if (known.path != path) continue;
    const std::string was = counted(known.mark.length, "byte") + " that had been read";
    throw CheckpointError(
        "the input " + named.path + " was rewritten: " +
        (file->size() < known.mark.length ? "it is shorter than the " : "it does not begin with the ") + was +
        "\n  if it is new input, give it a name of its own; for a log that is rotated, see --follow");
  }
  ReadFile& added = files_.emplace_back();
  has_news_ = true;
  added.name = named.path;
  added.path = path;
  added.input = named.name;
  added.is_lookup = named.is_lookup;
  added.is_named = true;
  if (file) added.mark = file->mark(0);
  if (is_followed) added.first_part = std::move(file);
  return &added;
}

std::vector<ReadFile*> ReadFiles::find_unfinished() {
  std::vector<ReadFile*> unfinished;
  for (ReadFile& known : files_) {
    if (known.is_named || known.is_finished || known.is_lookup) continue;
    const std::optional<RegularFile> file = known.find();
    if (!file) {
      console::warning(known.name + " had not been read to its end, and is gone; the rest of it is left out");
      known.is_finished = true;
      continue;
    }
    if (resolved_path(known.name) != file->path()) known.name = file->path();
    known.path = file->path();
    known.reopen_as(*file);
    if (has_progress_) console::note("reading the rest of " + known.name + " first");
    unfinished.push_back(&known);
  }
  return unfinished;
}

void ReadFiles::prepare(std::size_t index, StoredInput& stored) {
  ReadFile* file = chosen_.at(index);
  if (file == nullptr) return;
  stored.bookmark = file->bookmark;
  if (!file->first_part) return;
  follow(stored, file->name, *std::exchange(file->first_part, std::nullopt));
  file->log = stored.log;
  file->log->recall(file->mark);
}

bool ReadFiles::are_all_there() const {
  return std::ranges::all_of(files_, [](const ReadFile& file) { return file.is_named || file.find(); });
}

void ReadFiles::unfinish() {
  for (ReadFile& file : files_) {
    file.is_finished = false;
    file.bookmark = std::make_shared<Bookmark>();
  }
  has_progress_ = false;
}

void ReadFiles::forget_progress() {
  std::erase_if(files_, [](const ReadFile& file) { return file.is_finished || file.is_lookup; });
  unfinish();
}

void ReadFiles::show_notes() const {
  for (const ReadFile& file : files_) {
    if (!file.bookmark->left_last_line) continue;
    console::note("the last line of " + file.name +
                  " has no line end, so it waits for the next run; --on-stop emit reads it");
  }
}

}  // namespace weir::cli
