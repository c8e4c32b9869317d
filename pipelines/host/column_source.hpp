// A source whose rows are the columns that a host lends it.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "io/table/source.hpp"
#include "weir/base/codec.hpp"
#include "weir/stream.hpp"

namespace weir::detail {

/// `read` never waits: it gives `Step::idle` once it has given all that was lent.
class ColumnSource final : public Source {
 public:
  /// The time column is a long that counts `time_unit`, or a timestamp.
  ColumnSource(std::vector<Column> columns, std::optional<std::size_t> time_column, Time time_unit = 1);

  /// Until `read` is idle. Throws std::invalid_argument if they do not fit the schema.
  void lend(std::span<const StreamColumn> columns);
  void advance_to(Time time) noexcept { clock_ = time; }

  [[nodiscard]] const SourceInfo& info() const override { return info_; }
  void bind(const InputLayout& layout) override;
  Batch read(Deadline deadline) override;
  [[nodiscard]] Origin origin(std::size_t index) const override { return {{}, before_batch_ + index + 1}; }
  [[nodiscard]] std::string raw(std::size_t /*index*/) const override { return {}; }
  [[nodiscard]] const Fault& fault() const override { return fault_; }
  [[nodiscard]] Progress progress() const override { return {}; }
  void save(Saver& saver, std::size_t /*unread*/) const override { saver.put(given_); }
  void load(Loader& saved) override { saved.read(given_); }

 private:
  std::size_t count_with_times(std::size_t most);
  void fill(std::size_t column, Slot slot, std::size_t count);

  SourceInfo info_;
  Time clock_unit_ = 1;
  InputLayout layout_;
  Fault fault_;
  std::vector<Word> rows_;
  TextBuffer text_;

  std::span<const StreamColumn> lent_;
  std::size_t size_ = 0;
  std::size_t next_ = 0;
  std::optional<Time> clock_;
  std::uint64_t before_batch_ = 0;
  std::uint64_t given_ = 0;
};

}  // namespace weir::detail
