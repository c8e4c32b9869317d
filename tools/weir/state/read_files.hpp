// The files that a job has read in all its runs, and which of them the command line means.
#pragma once

#include <deque>
#include <vector>

#include "input/plan.hpp"
#include "state/read_file.hpp"

namespace weir::cli {

class ReadFiles {
 public:
  void save(Saver& saver, bool has_input_ended);
  void load(Loader& saved);

  /// Finds the bookmark of each file that `arguments` names. Returns them with the files that are unfinished,
  /// and not named, before the others. Throws CheckpointError for a file that was rewritten.
  Arguments choose(const Arguments& arguments);
  /// As PrepareFile, for what `choose` returned.
  void prepare(std::size_t index, StoredInput& stored);

  /// Whether every file is still there, to be read again.
  [[nodiscard]] bool are_all_there() const;
  /// So that `choose` has them all read again.
  void unfinish();
  /// None of what was read is in the checkpoint.
  void forget_progress();

  /// Whether `choose` found a file that the checkpoint has as finished, or not at all, and that is to be
  /// read.
  [[nodiscard]] bool has_news() const noexcept { return has_news_; }
  [[nodiscard]] bool has_pipe() const noexcept { return has_pipe_; }
  /// Of the last lines that were left for the next run.
  void show_notes() const;

 private:
  ReadFile* claim(const NamedPath& named, bool is_followed);
  ReadFile* claim_log(const NamedPath& named);
  ReadFile* add(const NamedPath& named, bool is_followed);
  std::vector<ReadFile*> find_unfinished();

  std::deque<ReadFile> files_;     // In the order in which they were first named.
  std::vector<ReadFile*> chosen_;  // By `named_paths`; null for a stream that is no file.
  bool has_progress_ = false;
  bool has_pipe_ = false;
  bool has_news_ = false;
};

}  // namespace weir::cli
