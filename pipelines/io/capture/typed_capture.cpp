#include "io/capture/typed_capture.hpp"

#include <utility>

#include "io/output/numbers.hpp"

namespace weir::detail {
namespace {

class TypedCapture final : public TypedReader {
 public:
  TypedCapture(CaptureReader reader, bool live) : reader_(std::move(reader)) {
    const CaptureHeader& header = reader_.header();
    info_.format = InputFormat::capture;
    info_.dialect = "version " + std::to_string(reader_.version());
    info_.columns = header.columns;
    info_.has_clock = header.has_clock;
    info_.time_column = header.time_column;
    info_.time_unit = header.time_unit;
    info_.live = live;
    info_.can_reopen = !live;
  }

  [[nodiscard]] const std::string& name() const override { return reader_.name(); }
  [[nodiscard]] const SourceInfo& info() const override { return info_; }

  /// Nothing is consumed, since `bind` goes back to the start of the block.
  std::optional<std::string> first_value(std::size_t column) override {
    const InputLayout layout = whole_layout(info_.columns.size(), false);
    const Slot slot = layout.columns[column];
    reader_.bind(layout);
    Batch batch = reader_.read(kForever);
    while (batch.step == Step::clock && reader_.block_has_more()) batch = reader_.read(kForever);
    for (const Word* row = batch.rows; batch.count > 0; --batch.count, row += layout.width) {
      if (!is_null(row, slot)) return value_text(info_.columns[column].type, row[slot], {});
    }
    return std::nullopt;
  }

  void bind(const InputLayout& layout) override { reader_.bind(layout); }
  Batch read(Deadline deadline) override { return reader_.read(deadline); }
  [[nodiscard]] Progress progress() const override { return reader_.progress(); }
  [[nodiscard]] std::optional<Incomplete> stop_mode() const override { return reader_.stop_mode(); }
  [[nodiscard]] std::uint64_t position() const override { return reader_.position(); }
  [[nodiscard]] std::vector<Word> whole_row(std::size_t index) const override {
    return reader_.whole_row(index);
  }

 private:
  CaptureReader reader_;
  SourceInfo info_;
};

}  // namespace

std::unique_ptr<TypedReader> typed_rows_of(CaptureReader reader, bool live) {
  return std::make_unique<TypedCapture>(std::move(reader), live);
}

}  // namespace weir::detail
