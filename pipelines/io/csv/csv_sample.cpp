#include "io/csv/csv_sample.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "io/bytes/ascii.hpp"
#include "io/csv/csv_dialect.hpp"
#include "io/infer/survey.hpp"

namespace weir::detail {
namespace {

constexpr std::size_t kSampleLines = 200;
constexpr std::size_t kMostLines = 10'000;  // With comments.

/// Whether its quotes hold nothing that needs them, in any dialect.
bool is_quoted_idly(Cell cell) {
  const std::string_view text = cell.raw();
  return cell.quoting == Quoting::csv && !text.empty() && !is_space(text.front()) && !is_space(text.back()) &&
         text.find_first_of(",;|\t\r\n") == std::string_view::npos &&
         (is_letter(text.front()) || looks_like_value(text));
}

}  // namespace

std::string_view uncommented(std::string_view cell) {
  return cell.starts_with('#') && cell.size() > 1 ? trimmed(cell.substr(1)) : cell;
}

CsvSample::CsvSample(std::string_view text, bool is_all, const SourceOptions& options)
    : padded_(text), is_all_(is_all), options_(options) {
  if (is_all) padded_ += '\n';
  padded_.append(kPadding, ' ');
  for (const std::string_view wanted : wanted_names(options)) known_.insert(lowered(wanted));
  for (const std::string& column : options.columns) known_.insert(lowered(column));
}

CsvSample::Line CsvSample::make_line(const CsvRecord& record) const {
  Line line{.extent = record.extent, .cells = {}};
  std::string scratch;
  std::set<std::string> known;
  for (std::size_t i = 0; i < record.count; ++i) {
    const std::string& cell = line.cells.emplace_back(trimmed(decode_cell(record.cells[i], scratch)));
    if (cell.empty()) continue;
    ++line.filled;
    line.reach = i + 1;
    const bool is_value = looks_like_value(cell);
    line.has_values |= is_value;
    line.has_bare_cells |= record.cells[i].quoting == Quoting::none;
    if (is_quoted_idly(record.cells[i])) {
      (is_value ? line.quotes_values : line.quotes_words) = true;
    } else {
      line.has_bare_values |= is_value;
    }
    if (known_.contains(lowered(cell)) || known_.contains(lowered(uncommented(cell))))
      known.insert(lowered(uncommented(cell)));
  }
  line.known_names = known.size();
  line.is_comment = padded_[record.extent.begin] == '#';
  return line;
}

/// Where nothing else is quoted without need, the quotes in `sym,"2023"` say that 2023 is a name.
bool CsvSample::starts_with_quoted_names(const std::vector<Line>& lines) const {
  if (lines.empty() || lines.front().has_bare_values || lines.front().quotes_words) return false;
  if (lines.size() == 1)
    return lines.front().has_bare_cells || !is_all_ || known_.empty() || lines.front().known_names > 0;
  return std::none_of(lines.begin() + 1, lines.end(), [](const Line& line) { return line.quotes_values; });
}

CsvSample::Split CsvSample::split_by(char delimiter) const {
  const std::string_view whole_records =
      is_all_ ? text() : text().substr(0, CsvCutter(delimiter).cut(text()));
  Split split{delimiter, {}};
  std::size_t uncommented_lines = 0;
  CsvSplitter splitter(delimiter);
  splitter.start(whole_records);
  while (!splitter.done() && uncommented_lines < kSampleLines && split.lines.size() < kMostLines) {
    const CsvRecord record = splitter.take_record();
    if (!record.is_blank_from(0) && !split.lines.emplace_back(make_line(record)).is_comment)
      ++uncommented_lines;
    for (const Cell& cell : std::span(record.cells, record.count)) {
      if (cell.quoting == Quoting::none) split.bare_text += cell.raw();
    }
  }
  if (starts_with_quoted_names(split.lines)) split.lines.front().has_values = false;

  std::map<std::size_t, std::size_t> lines_by_width;
  for (const Line& line : split.lines) {
    if (line.cells.size() > 1 && !line.is_comment) ++lines_by_width[line.cells.size()];
  }
  std::size_t most = 0;
  for (const auto& [width, count] : lines_by_width) {
    if (count >= most) std::tie(split.width, most) = std::pair(width, count);
  }
  return split;
}

/// Higher is better, and all zeros means that this delimiter makes no table of the text.
std::array<std::size_t, 3> CsvSample::score(const Split& split) const {
  std::size_t known_names = 0;
  std::size_t above = 0;
  std::size_t regular = 0;
  std::size_t irregular = 0;
  bool fits_given_names = false;
  for (const Line& line : split.lines) {
    if (line.cells.size() > 1) known_names = std::max(known_names, line.known_names);
    if (line.is_comment) continue;
    if (line.cells.size() == split.width && split.width > 1) {
      ++regular;
      fits_given_names = fits_given_names || line.has_width(options_.columns.size());
    } else {
      ++(regular == 0 ? above : irregular);
    }
  }
  const bool is_table = regular > 0 && regular >= irregular && (regular > 1 || above == 0);
  if (!is_table && known_names == 0 && !fits_given_names) return {};
  return {fits_given_names ? 1U : 0U, known_names, regular};
}

/// One column of 1,5 and 2,25 under a name is not two columns under a title.
bool CsvSample::is_one_column_of_values(const Split& split) const {
  if (options_.columns.size() > 1 || split.lines.empty()) return false;
  const auto is_one_value = [](const Line& line) {
    return line.cells.size() == 1 && (line.has_values || spells_null(line.cells.front()));
  };
  const Line& first = split.lines.front();
  const bool may_lead =
      first.cells.size() == 1 &&
      (options_.columns.size() == 1 || first.cells.front().find_first_of(",;|") == std::string::npos);
  return may_lead && std::all_of(split.lines.begin() + 1, split.lines.end(), is_one_value) &&
         std::ranges::any_of(
             split.lines, [](const Line& line) { return line.cells.front().find(',') != std::string::npos; });
}

CsvSample::Split CsvSample::choose_split() const {
  if (options_.delimiter) return split_by(*options_.delimiter);
  const Split by_commas = split_by(',');
  Split best;
  std::array<std::size_t, 3> best_score{};
  for (const char delimiter : kDelimiters) {
    // What comes only inside the quotes of comma-separated text is text.
    const bool may_delimit = delimiter == ',' || by_commas.bare_text.find(delimiter) != std::string::npos;
    if (delimiter != '\t' && !may_delimit) continue;
    Split split = delimiter == ',' ? by_commas : split_by(delimiter);
    if (delimiter == '\t' && is_one_column_of_values(split)) return split;
    if (!may_delimit) continue;
    const auto merit = score(split);
    if (merit > best_score) {
      best = std::move(split);
      best_score = merit;
    } else if (delimiter == ',' && best.lines.empty()) {
      best = std::move(split);
      best.width = 1;
    }
  }
  return best;
}

}  // namespace weir::detail
