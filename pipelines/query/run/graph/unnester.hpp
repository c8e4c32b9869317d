// UNNEST between two buses.
#pragma once

#include <memory>

#include "query/program/bus.hpp"

namespace weir::detail {

class ElementReader;

class Unnester {
 public:
  Unnester(const ElementSlots& slots, const TextReserve& reserve);
  Unnester(const Unnester&) = delete;
  Unnester& operator=(const Unnester&) = delete;
  ~Unnester();

  /// Throws EvaluationError if the row has something other than an array or null.
  void open(const Word* row);
  [[nodiscard]] bool has_next() const noexcept;
  /// The text that it puts in the row lasts until the next call.
  void take_next(Word* row);

 private:
  const ElementSlots& slots_;
  std::unique_ptr<ElementReader> reader_;
  TextBuffer array_;
  TextBuffer values_;
};

}  // namespace weir::detail
