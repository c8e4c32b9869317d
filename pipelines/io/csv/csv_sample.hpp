// The first lines of delimited text, and the delimiter that makes the best table of them.
#pragma once

#include <array>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "io/csv/csv_syntax.hpp"

namespace weir::detail {

/// Of two that fit equally well the earlier wins, since commas also occur in numbers and prose.
inline constexpr std::array kDelimiters{'\t', ';', '|', ','};

class CsvSample {
 public:
  /// A record that is not blank.
  struct Line {
    Extent extent;
    std::vector<std::string> cells;
    bool is_comment = false;
    bool has_values = false;  ///< Numbers or times, which names seldom are.
    bool has_bare_values = false;
    bool has_bare_cells = false;
    bool quotes_words = false;  ///< Needlessly, like the next.
    bool quotes_values = false;
    std::size_t filled = 0;       ///< Cells that are not empty.
    std::size_t reach = 0;        ///< Cells up to the last of those.
    std::size_t known_names = 0;  ///< How many of the names in the query and the options it has.

    [[nodiscard]] bool has_width(std::size_t width) const { return reach <= width && width <= cells.size(); }
  };

  /// The start of the text as one delimiter splits it.
  struct Split {
    char delimiter = ',';
    std::vector<Line> lines;
    std::size_t width = 1;    ///< The commonest.
    std::string bare_text{};  ///< All that is outside quotes, less this delimiter.
  };

  /// `text` is all that there will be if `is_all`.
  CsvSample(std::string_view text, bool is_all, const SourceOptions& options);

  [[nodiscard]] Split split_by(char delimiter) const;
  /// By --delimiter, if that is given.
  [[nodiscard]] Split choose_split() const;

  [[nodiscard]] std::string_view text() const noexcept { return {padded_.data(), padded_.size() - kPadding}; }
  [[nodiscard]] bool is_all() const noexcept { return is_all_; }
  /// The names in the query and the options, in lower case.
  [[nodiscard]] const std::set<std::string>& known() const noexcept { return known_; }

 private:
  [[nodiscard]] Line make_line(const CsvRecord& record) const;
  [[nodiscard]] bool starts_with_quoted_names(const std::vector<Line>& lines) const;
  [[nodiscard]] std::array<std::size_t, 3> score(const Split& split) const;
  [[nodiscard]] bool is_one_column_of_values(const Split& split) const;

  std::string padded_;
  bool is_all_;
  const SourceOptions& options_;
  std::set<std::string> known_;
};

/// Without the # of a header that is written as a comment.
std::string_view uncommented(std::string_view cell);

}  // namespace weir::detail
