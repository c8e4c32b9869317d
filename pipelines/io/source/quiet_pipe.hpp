// Lets a merge start without a pipe that has yet to give its first row.
#pragma once

#include <memory>

#include "io/source/stored_input.hpp"

namespace weir::detail {

class FirstRowWatch {
 public:
  /// Throws InputError.
  FirstRowWatch(StoredInput pipe, const SourceOptions& options);

  /// Waits for a row, or for anything else after which opening the pipe does not wait, such as its end.
  bool has_come(Deadline deadline);

  /// Last of all. If the row has not come, the columns are those of a header, or else of `schema` and
  /// `named`, and their types are settled with no value to go by. Throws InputError and OptionError.
  std::unique_ptr<Source> open(const SourceOptions& options) &&;

  /// In place of `open`: the pipe, from its start.
  StoredInput pipe() &&;

 private:
  [[nodiscard]] bool shows_row() const;
  [[nodiscard]] StoredInput whole_lines() const;

  StoredInput pipe_;
  SourceOptions dialect_;
  std::unique_ptr<Lookahead> bytes_;
  bool has_come_ = false;
};

}  // namespace weir::detail
