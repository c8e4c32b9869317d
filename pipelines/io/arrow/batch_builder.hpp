// Gathers results into Arrow's batches.
#pragma once

#include <array>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "io/arrow/column_encoder.hpp"
#include "io/output/field.hpp"
#include "io/output/row_writer.hpp"

namespace weir::detail {

/// What the input says of how the results should look.
struct ResultForms {
  /// By column of the results: the form of the input column that it is a copy of, or null.
  std::vector<std::shared_ptr<const ArrowForm>> copied{};
  std::string zone = "UTC";  ///< Of the other timestamps.
};

/// A batch ends with its `most_rows`th row, a multiple of 256, or sooner if it has much text. So the batches
/// depend only on the rows and on when `flush` is called.
class BatchBuilder final : public RowWriter {
 public:
  using Deliver = std::function<void(std::shared_ptr<const ArrayData>)>;

  /// Of `style`, only `meta` counts, and a time that is not `iso`, which is then a long of nanoseconds.
  BatchBuilder(std::span<const OutputColumn> columns, const OutputStyle& style, const ResultForms& forms,
               std::size_t most_rows, Deliver deliver);

  [[nodiscard]] const std::vector<ArrowField>& fields() const noexcept { return fields_; }

  void write(const OutputRow& row) override;
  void flush() override;
  void finish() override { flush(); }

 private:
  static constexpr std::size_t kBlockRows = 256;

  /// The values of one column that have yet to be encoded.
  struct Block {
    Slot slot;
    std::array<Word, kBlockRows / 64> nulls{};
    std::array<Word, kBlockRows> words{};
  };

  void stage(std::size_t column, const OutputRow& row);
  void end_block();
  void encode_blocks();
  void end_batch(bool has_sequel);

  std::vector<OutputField> sources_;
  std::vector<ArrowField> fields_;
  std::vector<Block> blocks_;
  std::vector<Word*> may_point_;    // The words of those blocks whose types may.
  bool are_in_first_slots_ = true;  // Then a row has no null unless its first word has one of these:
  Word null_flags_ = 0;
  std::vector<ColumnEncoder> encoders_;
  TextBuffer text_;
  std::size_t staged_ = 0;
  std::size_t encoded_ = 0;
  std::size_t most_rows_;
  Deliver deliver_;
};

}  // namespace weir::detail
