// A table that a host hands over as Arrow, whole or a column at a time.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "io/arrow/batches.hpp"
#include "io/typed/typed_reader.hpp"

namespace weir::detail {

/// It copies no values. Its operations throw InputError.
class MemoryTable : public std::enable_shared_from_this<MemoryTable> {
 public:
  explicit MemoryTable(std::string name) : name_(std::move(name)) {}

  /// With no `column` name, these take a struct, and add each of its children. A stream is not read yet, but
  /// one that was added before is.
  void add(Released<ArrowArrayStream> stream, const std::optional<std::string>& column);
  void add(const ArrowSchema& schema, Released<ArrowArray> array, const std::optional<std::string>& column);

  /// Takes one more batch of the last stream. False if there is none.
  bool load_more();

  [[nodiscard]] const std::string& name() const noexcept { return name_; }
  [[nodiscard]] std::vector<ArrowField> fields() const;

  /// With a clock, it loads the rest of the stream, to see whether that is in order. Otherwise the rest
  /// passes through a batch at a time, and the table can be read only once.
  std::unique_ptr<TypedReader> read(const SourceOptions& options);

 private:
  /// Columns that came together. Another group's batches may end at other rows.
  struct Group {
    std::vector<ArrowField> fields;
    bool is_struct;
    std::vector<ArrowBatch> batches{};

    [[nodiscard]] ArrowBatch batch_of(Released<ArrowArray> array) const;
  };
  class Batches;

  void add_group(const ArrowSchema& schema, const std::optional<std::string>& column);
  std::optional<ArrowBatch> pull();
  void check(ArrowArrayStream& stream, int status) const;
  void check_lengths() const;
  [[nodiscard]] bool is_in_order_of(const std::string& column) const;

  std::string name_;
  std::vector<Group> groups_;
  Released<ArrowArrayStream> stream_;  // Of the last group, until it ends.
};

}  // namespace weir::detail
