// Makes rows of binary messages whose fields have fixed places, a column at a time.
#pragma once

#include <array>
#include <string>
#include <utility>
#include <vector>

#include "io/market/field_table.hpp"
#include "io/typed/typed_reader.hpp"

namespace weir::detail {

/// Some whole messages in a row, or why there are none.
struct Gathered {
  /// So few that they and their rows stay in the cache from one column to the next.
  static constexpr std::size_t kMost = 512;

  std::array<const char*, kMost> messages{};  ///< Each is followed by 8 readable bytes.
  std::size_t count = 0;
  bool are_alike = false;  ///< They are known to have one type.
  std::string objection;   ///< For `Step::bad_row`.
};

/// For a flow that brought no data.
Step step_of(Flow flow) noexcept;

class MessageReader : public TypedReader {
 public:
  [[nodiscard]] const std::string& name() const final { return name_; }
  [[nodiscard]] const SourceInfo& info() const final { return info_; }
  void bind(const InputLayout& layout) final;
  Batch read(Deadline deadline) final;
  [[nodiscard]] Fault fault() const final { return fault_; }
  [[nodiscard]] std::uint64_t position() const final { return passed_ + first_; }
  [[nodiscard]] std::vector<Word> whole_row(std::size_t index) const final;

 protected:
  /// The value of a derived column for each message that was gathered.
  using Derived = std::array<Word, Gathered::kMost>;
  static constexpr Word kNoValue = ~Word{0};

  MessageReader(std::string name, FieldTable table) : table_(std::move(table)), name_(std::move(name)) {}

  /// Once `table_` is complete.
  void describe(InputFormat format, std::string dialect, bool is_live);
  [[nodiscard]] bool is_bound(std::size_t column) const noexcept {
    return column < layout_.columns.size() && layout_.columns[column] != kNoSlot;
  }

  /// Waits only if no message is whole, and throws InputError only if it has gathered none.
  virtual Step gather(Gathered& gathered, Deadline deadline) = 0;
  [[nodiscard]] virtual const Derived& derived(std::size_t column, const Gathered& gathered) const = 0;

  FieldTable table_;
  mutable TextBuffer long_text_;  // Cleared before each `gather`.

 private:
  bool fill(const InputLayout& layout, std::size_t first, std::size_t count, Word* rows) const;
  bool is_too_large(std::size_t index);

  std::string name_;
  SourceInfo info_;
  InputLayout layout_;
  Gathered gathered_;
  std::vector<Word> rows_;
  bool all_fit_ = true;
  Fault fault_;

  std::uint64_t passed_ = 0;  // Rows before those that were gathered.
  std::size_t first_ = 0;     // Of those, the ones that were last given.
  std::size_t next_ = 0;
};

}  // namespace weir::detail
