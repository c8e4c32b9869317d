// The rows of one text input.
#pragma once

#include <memory>
#include <optional>

#include "io/infer/input_table.hpp"
#include "io/source/parse_pool.hpp"
#include "io/source/text_input.hpp"

namespace weir::detail {

class TextSource final : public Source {
 public:
  /// `index` is the input's place among those that `table` was made from.
  TextSource(TextInput input, std::shared_ptr<InputTable> table, std::size_t index, unsigned threads);

  [[nodiscard]] const SourceInfo& info() const override { return table_->info(); }
  void settle(const Suits& suits) override { table_->settle(suits); }
  void bind(const InputLayout& layout) override { conversion_ = table_->conversion(index_, layout); }
  Batch read(Deadline deadline) override;

  [[nodiscard]] Origin origin(std::size_t index) const override;
  [[nodiscard]] std::string raw(std::size_t index) const override;
  [[nodiscard]] std::optional<std::string_view> spelled(std::size_t index) const override;
  [[nodiscard]] const Fault& fault() const override { return rejected_->fault; }
  [[nodiscard]] Progress progress() const override { return progress_; }
  [[nodiscard]] Omissions omissions() const override;
  [[nodiscard]] Backlog backlog() const override;

 private:
  Flow next_chunk(Deadline deadline);
  Flow start_parsing(Deadline deadline);
  void move_anchor();
  [[nodiscard]] std::string advice_on_edges() const;
  [[nodiscard]] Extent extent_of(std::size_t index) const;

  TextInput input_;
  std::shared_ptr<InputTable> table_;
  std::size_t index_;
  unsigned threads_;
  std::optional<InputConversion> conversion_;
  std::optional<ParsePool> pool_;  // Only from the first row to the last.
  bool ended_ = false;
  bool has_given_row_ = false;
  Progress progress_;
  Omissions omissions_;

  Chunk* chunk_ = nullptr;
  std::uint64_t chunk_line_ = 1;
  std::size_t batch_row_ = 0;
  std::size_t next_row_ = 0;
  std::size_t next_rejected_ = 0;
  const RejectedRecord* rejected_ = nullptr;  // If that is what the last batch was.

  // Lines are counted only when asked for, from where the last count stopped.
  mutable std::uint32_t counted_bytes_ = 0;
  mutable std::uint64_t counted_lines_ = 0;
};

}  // namespace weir::detail
