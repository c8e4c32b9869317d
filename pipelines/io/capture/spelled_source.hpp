// The rows of one capture of text.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "io/capture/capture_reader.hpp"
#include "io/capture/spelled_converter.hpp"
#include "io/infer/input_table.hpp"

namespace weir::detail {

class SpelledSource final : public Source {
 public:
  /// `index` is the capture's place among those that `table` was made from. Without `keeps_clock`, times come
  /// from the table's time column.
  SpelledSource(CaptureReader reader, std::shared_ptr<InputTable> table, std::size_t index, bool keeps_clock);

  [[nodiscard]] const SourceInfo& info() const override { return table_->info(); }
  void settle(const Suits& suits) override { table_->settle(suits); }
  void bind(const InputLayout& layout) override;
  Batch read(Deadline deadline) override;

  [[nodiscard]] Origin origin(std::size_t index) const override {
    return {reader_.name(), reader_.position() + first_ + index + 1, true};
  }
  [[nodiscard]] std::string raw(std::size_t index) const override;
  [[nodiscard]] std::optional<std::string_view> spelled(std::size_t index) const override;
  [[nodiscard]] const Fault& fault() const override { return fault_; }
  [[nodiscard]] Progress progress() const override { return reader_.progress(); }
  [[nodiscard]] Omissions omissions() const override;
  [[nodiscard]] std::optional<Incomplete> stop_mode() const override { return reader_.stop_mode(); }

 private:
  void start_block();

  CaptureReader reader_;
  std::shared_ptr<InputTable> table_;
  std::size_t index_;
  bool keeps_clock_;
  Slot time_slot_ = kNoSlot;
  std::optional<InputConversion> conversion_;
  std::optional<SpelledConverter> converter_;
  std::uint64_t block_ = 0;  // The one that the converter has started.

  Batch batch_;  // A bad row splits it: rows `first_` to `next_` are the part that was last given out.
  std::size_t first_ = 0;
  std::size_t next_ = 0;
  Fault fault_;

  std::vector<std::uint32_t>
      spelled_columns_;  // Their numbers in `info().spelling`, by those in the capture.
  mutable std::string spelled_;
};

}  // namespace weir::detail
