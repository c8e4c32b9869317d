#include "io/csv/csv_dialect.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <tuple>

#include "io/bytes/ascii.hpp"
#include "io/bytes/encoding.hpp"
#include "io/csv/csv_sample.hpp"
#include "io/time/civil.hpp"

namespace weir::detail {
namespace {

constexpr std::size_t kFirstLook = std::size_t{64} << 10U;

std::string counted(std::size_t count, const std::string& noun) {
  return std::to_string(count) + " " + noun + (count == 1 ? "" : "s");
}

class Detector {
  using Line = CsvSample::Line;
  using Split = CsvSample::Split;

 public:
  Detector(std::string_view text, bool is_all, const std::string& name, const SourceOptions& options)
      : sample_(text, is_all, options), name_(name), options_(options) {}

  /// Absent if no row has come yet.
  std::optional<CsvDialect> detect() {
    Split split = sample_.choose_split();
    std::optional<Split> rest = split_as_earlier(split);
    if (rest) split = std::move(*rest);
    dialect_.delimiter = split.delimiter;
    const std::size_t first_row = rest                       ? use_earlier_names(split)
                                  : options_.columns.empty() ? read_header(split)
                                                             : use_given_names(split);
    if (first_row == split.lines.size() && !sample_.is_all()) return std::nullopt;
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
    Split split = sample_.split_by(options_.delimiter.value_or(heading.delimiter));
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
      if (i == 0 && header.is_comment && !sample_.known().contains(lowered(name)))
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
    if (first == lines.size() && !sample_.is_all()) return first;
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
          std::ranges::none_of(sample_.known(), [&](const auto& name) { return names.contains(name); });
      if (!sample_.known().empty() && uses_none) throw OptionError(advice);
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
    dialect_.header = sample_.text().substr(extent.begin, extent.end - extent.begin);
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
    const bool is_shifted = last.is_comment && names.size() == row.cells.size() + 1;
    if (is_shifted) names.erase(names.begin());
    if (last.reach == 1 && last.cells.size() > 1 && !last.is_comment && !names.empty())
      names.front() = last.cells.front();
    std::string list;
    for (const std::string& name : names) list += (list.empty() ? "" : ",") + escaped(name);
    dialect_.doubtful_until =
        options_.skipped.top + 1 + std::ranges::count(sample_.text().substr(0, last.extent.end), '\n');
    const std::string line = std::to_string(dialect_.doubtful_until);
    if (is_shifted) ++dialect_.doubtful_until;  // The first row is too short for such a header.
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

  CsvSample sample_;
  const std::string& name_;
  const SourceOptions& options_;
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
