// Fills rows from the values of a capture of text, as the text's own reader would have.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/capture/spelled_block.hpp"
#include "io/table/cell_converter.hpp"

namespace weir::detail {

class SpelledConverter {
 public:
  /// Both arguments outlive it.
  SpelledConverter(const InputConversion& conversion, const SpelledBlock& block);

  /// Whenever the block has changed, before `convert`.
  void start_block();
  /// Fills the bound columns of `count` rows, whose null flags are clear, from event `first` of the block on.
  void convert(std::size_t first, std::size_t count, Word* rows);

  /// By row; empty if all are good.
  [[nodiscard]] std::vector<std::optional<Fault>>& faults() noexcept { return faults_; }
  /// The first column that has come and that nothing is bound to.
  [[nodiscard]] const std::optional<std::string>& left_out() const noexcept { return left_out_; }

 private:
  struct BoundColumn {
    const ColumnBinding* binding;
    std::size_t column = SpelledBlock::kNone;
    std::vector<Word> dictionary{};  // For text.
  };

  struct Rows {
    std::size_t first;
    std::size_t count;
    Word* words;
  };

  void find_columns();
  void convert_column(const BoundColumn& bound, Rows rows);
  template <class Shortcut>
  void convert_values(const ColumnBinding& binding, const SpelledValues& values, Rows rows,
                      Shortcut shortcut);
  void convert_unusual(const ColumnBinding& binding, const SpelledValues& values, Rows rows,
                       std::size_t index);

  [[nodiscard]] const SpelledValues& values_of(const BoundColumn& bound) const;

  const InputConversion& plan_;
  const SpelledBlock& block_;
  CellConverter converter_;
  std::vector<BoundColumn> bound_;
  std::size_t announced_ = 0;
  std::optional<std::string> left_out_;

  SpelledValues only_nulls_;
  std::vector<std::uint16_t> forms_;
  TextBuffer block_text_;
  TextBuffer row_text_;
  std::string scratch_;
  std::string time_of_day_;
  std::string rewritten_;
  std::vector<std::optional<Fault>> faults_;
};

}  // namespace weir::detail
