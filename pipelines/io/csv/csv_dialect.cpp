#include "io/csv/csv_dialect.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <set>
#include <tuple>

#include "io/bytes/ascii.hpp"
#include "io/bytes/encoding.hpp"
#include "io/csv/csv_syntax.hpp"
#include "io/infer/survey.hpp"
#include "io/time/civil.hpp"

namespace weir::detail {
namespace {

constexpr std::size_t kFirstLook = std::size_t{64} << 10U;
constexpr std::size_t kSampleLines = 200;
constexpr std::size_t kMostLines = 10'000;  // With comments.

// Of two that fit equally well the earlier wins, since commas also occur in numbers and prose.
constexpr std::array kDelimiters{'\t', ';', '|', ','};

/// A record that is not blank.
struct Line {
  Extent extent;
  std::vector<std::string> cells;
  bool is_comment = false;
  bool has_values = false;  // Numbers or times, which names seldom are.
  bool has_bare_values = false;
  bool has_bare_cells = false;
  bool quotes_words = false;  // Needlessly, like the next.
  bool quotes_values = false;
  std::size_t filled = 0;       // Cells that are not empty.
  std::size_t reach = 0;        // Cells up to the last of those.
  std::size_t known_names = 0;  // How many of the names in the query and the options it has.

  [[nodiscard]] bool has_width(std::size_t width) const { return reach <= width && width <= cells.size(); }
};

/// The start of the text as one delimiter splits it.
struct Split {
  char delimiter = ',';
  std::vector<Line> lines;
  std::size_t width = 1;    // The commonest.
  std::string bare_text{};  // All that is outside quotes, less this delimiter.
};

/// Whether its quotes hold nothing that needs them, in any dialect.
bool is_quoted_idly(Cell cell) {
  const std::string_view text = cell.raw();
  return cell.quoting == Quoting::csv && !text.empty() && !is_space(text.front()) && !is_space(text.back()) &&
         text.find_first_of(",;|\t\r\n") == std::string_view::npos &&
         (is_letter(text.front()) || looks_like_value(text));
}

std::string_view uncommented(std::string_view cell) {
  return cell.starts_with('#') && cell.size() > 1 ? trimmed(cell.substr(1)) : cell;
}

std::string counted(std::size_t count, const std::string& noun) {
  return std::to_string(count) + " " + noun + (count == 1 ? "" : "s");
}

class Detector {
 public:
  /// `text` is all that there will be if `is_all`.
  Detector(std::string_view text, bool is_all, const std::string& name, const SourceOptions& options)
      : padded_(text), is_all_(is_all), name_(name), options_(options) {
    if (is_all) padded_ += '\n';
    size_ = padded_.size();
    padded_.append(kPadding, ' ');
    for (const std::string_view wanted : wanted_names(options)) known_.insert(lowered(wanted));
    for (const std::string& column : options.columns) known_.insert(lowered(column));
  }

  /// Absent if no row has come yet.
  std::optional<CsvDialect> detect() {
    Split split = choose_split();
    std::optional<Split> rest = split_as_earlier(split);
    if (rest) split = std::move(*rest);
    dialect_.delimiter = split.delimiter;
    const std::size_t first_row = rest                       ? use_earlier_names(split)
                                  : options_.columns.empty() ? read_header(split)
                                                             : use_given_names(split);
    if (first_row == split.lines.size() && !is_all_) return std::nullopt;
    if (dialect_.names.size() > kMaxColumns) {
      throw InputError(name_ + " has more than the limit of " + counted(kMaxColumns, "column"));
    }
    dialect_.decimals = choose_decimals(split, first_row);
    describe();
    study_quotes(split, first_row);
    look_for_more_header(split, first_row);
    return dialect_;
  }

 private:
  [[nodiscard]] Line make_line(const CsvRecord& record) const {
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
  [[nodiscard]] bool starts_with_quoted_names(const std::vector<Line>& lines) const {
    if (lines.empty() || lines.front().has_bare_values || lines.front().quotes_words) return false;
    if (lines.size() == 1)
      return lines.front().has_bare_cells || !is_all_ || known_.empty() || lines.front().known_names > 0;
    return std::none_of(lines.begin() + 1, lines.end(), [](const Line& line) { return line.quotes_values; });
  }

  [[nodiscard]] Split split_by(char delimiter) const {
    std::string_view text(padded_.data(), size_);
    if (!is_all_) text = text.substr(0, CsvCutter(delimiter).cut(text));
    Split split{delimiter, {}};
    std::size_t uncommented_lines = 0;
    CsvSplitter splitter(delimiter);
    splitter.start(text);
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
  [[nodiscard]] std::array<std::size_t, 3> score(const Split& split) const {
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
  [[nodiscard]] bool is_one_column_of_values(const Split& split) const {
    if (options_.columns.size() > 1 || split.lines.empty()) return false;
    const auto is_one_value = [](const Line& line) {
      return line.cells.size() == 1 && (line.has_values || spells_null(line.cells.front()));
    };
    const Line& first = split.lines.front();
    const bool may_lead =
        first.cells.size() == 1 &&
        (options_.columns.size() == 1 || first.cells.front().find_first_of(",;|") == std::string::npos);
    return may_lead && std::all_of(split.lines.begin() + 1, split.lines.end(), is_one_value) &&
           std::ranges::any_of(split.lines, [](const Line& line) {
             return line.cells.front().find(',') != std::string::npos;
           });
  }

  [[nodiscard]] Split choose_split() const {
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

  /// Prefers a line with the names that are asked for, then one as wide as the rows, then the first.
  [[nodiscard]] static std::optional<std::size_t> find_header(const Split& split) {
    std::optional<std::size_t> header;
    std::tuple<std::size_t, bool, bool> best;
    bool rows_began = false;
    for (std::size_t i = 0; i < split.lines.size(); ++i) {
      const Line& line = split.lines[i];
      const bool spans = line.has_width(split.width) && line.filled * 2 > split.width;
      const bool is_row = line.has_values && (line.known_names == 0 || rows_began || std::get<0>(best) > 0);
      if (is_row) {
        rows_began = rows_began || (spans && !line.is_comment);
        continue;
      }
      const bool is_title = line.is_comment ? !spans : line.cells.size() == 1 && split.width > 1;
      if ((line.known_names == 0 && (is_title || rows_began)) || (rows_began && std::get<0>(best) > 0))
        continue;
      const std::tuple merit(line.known_names, spans, !line.is_comment);
      if (!header || merit > best || (merit == best && line.is_comment))
        std::tie(header, best) = std::pair(i, merit);
    }
    return header;
  }

  /// If the text is more rows of the table that an earlier run read, with no header. `best` is its own split.
  [[nodiscard]] std::optional<Split> split_as_earlier(const Split& best) const {
    const CsvHeading& heading = options_.earlier.heading;
    if (heading.names.empty() || !options_.columns.empty()) return std::nullopt;
    const auto is_earlier_name = [&](const std::string& cell) {
      return find_column(options_.earlier.columns, cell) ||
             find_column(options_.earlier.columns, uncommented(cell));
    };
    if (const auto header = find_header(best)) {
      const Line& line = best.lines[*header];
      if (line.known_names > 0 || std::ranges::any_of(line.cells, is_earlier_name)) return std::nullopt;
    }
    Split split = split_by(options_.delimiter.value_or(heading.delimiter));
    const std::size_t first = first_of_table(split, heading.names.size());
    if (first == split.lines.size() || !split.lines[first].has_width(heading.names.size()))
      return std::nullopt;
    return split;
  }

  /// These three return the index of the first row.
  std::size_t use_earlier_names(const Split& split) {
    dialect_.names = options_.earlier.heading.names;
    return start_rows(split, first_of_table(split, dialect_.names.size()), false);
  }

  std::size_t read_header(const Split& split) {
    const auto index = find_header(split);
    if (!index) return invent_names(split);
    const Line& header = split.lines[*index];
    std::size_t width = header.reach;
    for (std::size_t i = *index + 1; i < split.lines.size(); ++i) {
      width = std::max(width, std::min(split.lines[i].reach, header.cells.size()));
    }
    std::map<std::string, std::size_t> uses;
    for (std::size_t i = 0; i < width; ++i) {
      std::string name = header.cells[i];
      if (i == 0 && header.is_comment && !known_.contains(lowered(name)))
        name = std::string(uncommented(name));
      if (name.empty()) name = "c" + std::to_string(i + 1);
      for (std::size_t use = 0; (use = ++uses[name]) > 1;) name += "_" + std::to_string(use);
      dialect_.names.push_back(name);
    }
    return start_rows(split, *index, true);
  }

  std::size_t use_given_names(const Split& split) {
    dialect_.names = options_.columns;
    const std::vector<Line>& lines = split.lines;
    const auto fits = [&](const Line& line) { return line.has_width(dialect_.names.size()); };
    const std::size_t first = first_of_table(split, dialect_.names.size());
    if (first == lines.size() && !is_all_) return first;
    if (std::ranges::none_of(lines, fits) && !std::ranges::all_of(lines, &Line::is_comment)) {
      throw OptionError("--columns has " + counted(dialect_.names.size(), "name") + ", but " + name_ +
                        " has " + counted(split.width, "column"));
    }
    const bool has_header = first < lines.size() && !lines[first].has_values &&
                            (lines[first].known_names == dialect_.names.size() ||
                             (first + 1 < lines.size() && lines[first + 1].has_values &&
                              lines[first].filled == dialect_.names.size()));
    if (has_header) dialect_.notes.push_back(name_ + ": --columns replaces the header");
    return start_rows(split, first, has_header);
  }

  std::size_t invent_names(const Split& split) {
    const std::size_t first = first_of_table(split, split.width);
    if (first == split.lines.size()) return start_rows(split, first, false);
    const bool by_schema = options_.schema.size() == split.width;
    std::set<std::string> names;
    for (std::size_t i = 0; i < split.width; ++i) {
      dialect_.names.push_back(by_schema ? options_.schema[i].name : "c" + std::to_string(i + 1));
      names.insert(lowered(dialect_.names.back()));
    }
    if (!by_schema && split.width <= kMaxColumns) {
      const std::string advice =
          name_ + " has no header; name its " + counted(split.width, "column") + " with --columns";
      const bool uses_none =
          std::ranges::none_of(known_, [&](const auto& name) { return names.contains(name); });
      if (!known_.empty() && uses_none) throw OptionError(advice);
      dialect_.notes.push_back(advice + ", or call them c1, c2...");
    }
    return start_rows(split, first, false);
  }

  /// Passes over comments, and over titles: lines of words that are narrower than the table.
  static std::size_t first_of_table(const Split& split, std::size_t width) {
    const auto is_above = [&](const Line& line) {
      if (line.is_comment) return !line.has_values || !line.has_width(width);
      return !line.has_values && line.cells.size() < width;
    };
    return std::ranges::find_if_not(split.lines, is_above) - split.lines.begin();
  }

  std::size_t start_rows(const Split& split, std::size_t first, bool is_header) {
    const auto end = split.lines.begin() + static_cast<std::ptrdiff_t>(first);
    const auto titles =
        std::count_if(split.lines.begin(), end, [](const Line& line) { return !line.is_comment; });
    if (titles > 0)
      dialect_.notes.push_back(name_ + ": skipped " + counted(titles, "line") + " above the table");
    if (!is_header) {
      dialect_.data_offset = first == 0 ? 0 : split.lines[first - 1].extent.end + 1;
      return first;
    }
    const Extent extent = split.lines[first].extent;
    dialect_.header = padded_.substr(extent.begin, extent.end - extent.begin);
    dialect_.data_offset = extent.end + 1;
    return first + 1;
  }

  [[nodiscard]] Decimals choose_decimals(const Split& split, std::size_t first_row) const {
    if (options_.decimal_mark) return *options_.decimal_mark == ',' ? Decimals::comma : Decimals::point;
    bool points = false;
    bool commas = false;
    for (std::size_t i = first_row; i < split.lines.size(); ++i) {
      for (const std::string& cell : split.lines[i].cells) {
        const char mark = evident_decimal_mark(cell);
        points = points || mark == '.';
        commas = commas || mark == ',';
      }
    }
    if (points) return commas && split.delimiter != ',' ? Decimals::unsure : Decimals::point;
    if (commas && split.delimiter != ',') return Decimals::comma;
    return commas || split.delimiter == ';' ? Decimals::either : Decimals::unsure;
  }

  void study_quotes(const Split& split, std::size_t first_row) {
    const std::span<const Line> rows = std::span(split.lines).subspan(first_row);
    const Line* header = dialect_.header.empty() ? nullptr : &split.lines[first_row - 1];
    // A row that spells the header has quotes just to differ from it.
    const auto quotes_idly = [&](const Line& row) {
      return (row.quotes_words || row.quotes_values) && (header == nullptr || row.cells != header->cells);
    };
    dialect_.quotes_nulls =
        (header != nullptr && header->quotes_words) || std::ranges::any_of(rows, quotes_idly);
    if (header != nullptr && !header->has_bare_cells && !dialect_.quotes_nulls) dialect_.header.clear();

    std::size_t number_columns = 0;
    for (std::size_t i = 0; i < dialect_.names.size(); ++i) {
      const auto is_text_in = [&](const std::vector<Column>& columns) {
        const auto found = find_column(columns, dialect_.names[i]);
        return found && columns[*found].type == Type::text;
      };
      if (is_text_in(options_.schema) || is_text_in(options_.widened)) continue;
      const auto is_filled = [i](const Line& row) { return i < row.reach && !row.cells[i].empty(); };
      const auto is_word = [&](const Line& row) { return is_filled(row) && !looks_like_value(row.cells[i]); };
      if (std::ranges::any_of(rows, is_filled) && std::ranges::none_of(rows, is_word)) ++number_columns;
    }
    dialect_.is_mostly_numbers = number_columns * 2 > dialect_.names.size();
  }

  /// Lines of words under the header, such as units or tickers, where the rows after them have values.
  void look_for_more_header(const Split& split, std::size_t first_row) {
    constexpr std::size_t kMostHeaderLines = 8;
    const std::span<const Line> lines = std::span(split.lines).subspan(first_row);
    const std::size_t count = std::ranges::find(lines, true, &Line::has_values) - lines.begin();
    if (count == 0 || count > kMostHeaderLines || count == lines.size()) return;
    const auto is_word_in = [this](std::size_t column) {
      return [this, column](const Line& line) {
        const std::string_view cell = column < line.cells.size() ? line.cells[column] : std::string_view();
        return !spells_null(cell) && cell != "-" && !looks_like_value(cell) && !parse_boolean(cell) &&
               std::ranges::count(options_.nulls, cell) == 0 && !same_but_for_case(cell, "nan");
      };
    };
    const Line& row = lines[count];
    const std::span<const Line> rows =
        lines.subspan(count).first(std::max<std::size_t>((lines.size() - count) / 2, 1));
    for (std::size_t i = 0; row.cells.size() > 1 && i < row.cells.size(); ++i) {
      if (looks_like_value(row.cells[i]) && std::ranges::none_of(rows, is_word_in(i)) &&
          std::ranges::any_of(lines.first(count), is_word_in(i)))
        return advise_on_header(lines[count - 1], row);
    }
  }

  void advise_on_header(const Line& last, const Line& row) {
    std::vector<std::string> names = dialect_.names;
    // Zeek's header begins with a cell that names no column, and pandas names its index on a line of its own.
    if (last.is_comment && names.size() == row.cells.size() + 1) names.erase(names.begin());
    if (last.reach == 1 && last.cells.size() > 1 && !last.is_comment && !names.empty())
      names.front() = last.cells.front();
    std::string list;
    for (const std::string& name : names) list += (list.empty() ? "" : ",") + escaped(name);
    dialect_.doubtful_until =
        options_.skipped.top + 1 + std::count(padded_.data(), &padded_[last.extent.end], '\n');
    const std::string line = std::to_string(dialect_.doubtful_until);
    dialect_.header_advice = "if the header goes on to line " + line + ", give --skip-lines " + line;
    if (options_.columns.empty()) dialect_.header_advice += " --columns '" + list + "'";
    dialect_.notes.push_back(name_ + " has words under its header where the rows have values; " +
                             dialect_.header_advice);
  }

  void describe() {
    if (dialect_.names.size() > 1) {
      const char delimiter = dialect_.delimiter;
      dialect_.traits.push_back("separated by " + (delimiter == '\t' ? "tabs" : cite({&delimiter, 1})));
    }
    if (dialect_.decimals == Decimals::comma) dialect_.traits.emplace_back("decimal commas");
    if (dialect_.header.empty()) dialect_.traits.emplace_back("no header");
  }

  std::string padded_;
  std::size_t size_ = 0;
  bool is_all_;
  const std::string& name_;
  const SourceOptions& options_;
  std::set<std::string> known_;  // In lower case.
  CsvDialect dialect_;
};

/// False if the deadline passed.
bool await_line(Lookahead& bytes, std::size_t enough, Deadline deadline) {
  for (std::size_t seen = bytes.seen().size(); seen < enough; seen = bytes.seen().size()) {
    const Flow flow = bytes.look_further(deadline);
    if (flow != Flow::data || bytes.seen().find('\n', seen) != std::string::npos) return flow != Flow::idle;
  }
  return true;
}

bool is_held_up_by_quote(std::string_view text) {
  return std::ranges::any_of(kDelimiters, [text](char delimiter) {
    CsvCutter cutter(delimiter);
    return cutter.holds_up_records(text.substr(cutter.cut(text)));
  });
}

}  // namespace

bool looks_like_value(std::string_view text) {
  std::string scratch;
  const NumberKind kind = parse_number(text, Decimals::either, scratch).kind;
  return (kind != NumberKind::none && kind != NumberKind::non_finite) || parse_usual_time(text);
}

CsvDialect detect_csv_dialect(Lookahead& bytes, const std::string& name, const SourceOptions& options) {
  Deadline give_up_at = kForever;
  bool gave_up = false;
  for (std::size_t enough = kFirstLook;;) {
    Flow flow = Flow::data;
    while (flow == Flow::data && bytes.seen().size() < enough) flow = bytes.look_further(kNoWait);
    const std::string_view text = bytes.seen().substr(0, enough);
    if (flow == Flow::end || flow == Flow::interrupted || text.size() >= kMaxRecordBytes || gave_up) {
      // Only the true end of the input completes a last line that has no line feed.
      const bool is_whole = flow == Flow::end && !bytes.is_damaged();
      const std::string_view lines = is_whole ? text : text.substr(0, text.rfind('\n') + 1);
      CsvDialect dialect = *Detector(lines, true, name, options).detect();
      dialect.data_offset = std::min(dialect.data_offset, lines.size());
      return dialect;
    }
    if (auto dialect = Detector(text, false, name, options).detect()) return *dialect;
    if (flow == Flow::data) {
      enough *= 4;
    } else {
      if (is_held_up_by_quote(text))
        give_up_at = std::min(give_up_at, std::chrono::steady_clock::now() + kQuotePatience);
      gave_up = !await_line(bytes, enough, give_up_at);
    }
  }
}

}  // namespace weir::detail
