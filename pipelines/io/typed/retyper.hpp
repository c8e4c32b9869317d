// Changes values in their slots from the type that a format has to the one that is wanted.
#pragma once

#include <optional>
#include <vector>

#include "io/table/cell_converter.hpp"

namespace weir::detail {

/// A value becomes what its text would in CSV, so `--schema` means one thing for every format.
class Retyper {
 public:
  explicit Retyper(const TimeOptions& time);
  Retyper(const Retyper&) = delete;
  Retyper& operator=(const Retyper&) = delete;

  void add(Slot slot, Type from, const Column& to);
  [[nodiscard]] bool is_idle() const noexcept { return changes_.empty(); }

  /// Ends the life of the text that it has made.
  void clear() noexcept { text_.clear(); }
  std::optional<Fault> change(Word* row);

 private:
  struct Change {
    Type from;
    ColumnBinding to;
  };

  std::optional<Time> unit_;  // Of a long that is to be a timestamp.
  InputConversion conversion_;
  CellConverter converter_{conversion_};
  std::vector<Change> changes_;
  TextBuffer text_;
};

}  // namespace weir::detail
