// A reader of a format that says what its columns' types are, so that nothing is inferred.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "io/table/source.hpp"

namespace weir::detail {

/// It only decodes. `open_typed` puts a Source in front of it, which sees to the options.
class TypedReader {
 public:
  TypedReader() = default;
  TypedReader(const TypedReader&) = delete;
  TypedReader& operator=(const TypedReader&) = delete;
  virtual ~TypedReader() = default;

  [[nodiscard]] virtual const std::string& name() const = 0;
  /// The format, dialect, columns and notes, `live` and `can_reopen`. Only a capture brings a clock.
  [[nodiscard]] virtual const SourceInfo& info() const = 0;
  /// The first that is not null, as text. Only before `bind`.
  virtual std::optional<std::string> first_value(std::size_t /*column*/) { return std::nullopt; }

  /// As Source's, like the next five. A reader with no clock is given no slot for the time.
  virtual void bind(const InputLayout& layout) = 0;
  virtual Batch read(Deadline deadline) = 0;
  [[nodiscard]] virtual Fault fault() const { return {}; }
  [[nodiscard]] virtual Progress progress() const = 0;
  [[nodiscard]] virtual Omissions omissions() const { return {}; }
  [[nodiscard]] virtual std::optional<Incomplete> stop_mode() const { return std::nullopt; }

  /// How many rows, good or bad, came before the last batch.
  [[nodiscard]] virtual std::uint64_t position() const = 0;
  /// A row of the last batch with every column, laid out by `whole_layout`. It is for messages, and its text
  /// lasts until the next call.
  [[nodiscard]] virtual std::vector<Word> whole_row(std::size_t index) const = 0;
  /// False for a column that was not read from the file, and is null in a whole row.
  [[nodiscard]] virtual bool shows(std::size_t /*column*/) const { return true; }
};

}  // namespace weir::detail
