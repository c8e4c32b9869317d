#include "io/csv/csv_syntax.hpp"

#include <algorithm>
#include <utility>

namespace weir::detail {
namespace {

constexpr std::size_t kNone = std::string_view::npos;

bool ends_cell(char c, char delimiter) { return c == delimiter || c == '\n'; }

bool opens_cell(std::string_view text, std::size_t quote, char delimiter) {
  while (quote > 0 && !ends_cell(text[quote - 1], delimiter)) {
    if (!is_space(text[--quote])) return false;
  }
  return true;
}

struct Closing {
  enum Kind : std::uint8_t { found, stray, undecided } kind;
  std::size_t quote;     // When undecided, where to look on from.
  std::size_t cell_end;  // When found.
};

/// Looks from `from`, which is inside quotes, for the quote that ends them.
Closing find_closing(std::string_view text, std::size_t from, char delimiter) {
  for (;;) {
    const std::size_t quote = text.find('"', from);
    if (quote == kNone) return {Closing::undecided, text.size(), 0};
    std::size_t next = quote + 1;
    if (next < text.size() && text[next] == '"') {
      from = next + 1;
      continue;
    }
    while (next < text.size() && !ends_cell(text[next], delimiter) && is_space(text[next])) ++next;
    if (next == text.size()) return {Closing::undecided, quote, 0};
    return {ends_cell(text[next], delimiter) ? Closing::found : Closing::stray, quote, next};
  }
}

}  // namespace

std::size_t CsvCutter::cut(std::string_view text) {
  std::size_t whole = 0;
  std::size_t at = resume_;
  while (at < text.size()) {
    if (open_quote_ != kNone) {
      const Closing closing = find_closing(text, at, delimiter_);
      if (closing.kind == Closing::undecided) {
        at = closing.quote;
        break;
      }
      at = closing.kind == Closing::found ? closing.cell_end : open_quote_ + 1;
      open_quote_ = kNone;
    }
    const std::size_t quote = std::min(text.find('"', at), text.size());
    if (const std::size_t last = text.substr(at, quote - at).rfind('\n'); last != kNone)
      whole = at + last + 1;
    if (quote < text.size() && opens_cell(text, quote, delimiter_)) open_quote_ = quote;
    at = std::min(quote + 1, text.size());
  }
  resume_ = at - whole;
  if (open_quote_ != kNone) open_quote_ -= whole;
  return whole;
}

bool CsvCutter::holds_up_records(std::string_view text) const {
  if (open_quote_ == kNone) return false;
  text.remove_prefix(open_quote_);
  const std::size_t end = text.rfind('\n');
  const std::size_t begin = end == kNone ? kNone : text.substr(0, end).rfind('\n');
  if (begin == kNone) return false;
  return static_cast<std::size_t>(std::ranges::count(text.substr(begin, end - begin), delimiter_)) + 1 >=
         width_;
}

std::size_t CsvCutter::give_up(std::string_view text) {
  if (open_quote_ == kNone) return 0;
  resume_ = std::exchange(open_quote_, kNone) + 1;
  return cut(text);
}

void CsvSplitter::start(std::string_view text) {
  if (marks_room_ <= text.size() + kPadding) {
    marks_room_ = 1 + text.size() + text.size() / 4 + kPadding;
    marks_ = std::make_unique_for_overwrite<std::uint32_t[]>(marks_room_);
  }
  marks_[0] = ~std::uint32_t{0};  // As if a line feed came just before the text.
  cells_.resize(std::min(scan_(text, delimiter_, &marks_[1]), kLastCell) + 1);
  text_ = text;
  next_ = 0;
  mark_ = &marks_[1];
  line_feeds_ = 0;
}

CsvRecord CsvSplitter::take_record() {
  const char* const text = text_.data();
  const std::uint32_t* mark = mark_;
  Cell* const cells = cells_.data();
  Cell* cell = cells;
  bool has_stray_quote = false;
  for (std::uint32_t start = next_;; start = *mark++ + 1) {
    if (text[*mark] != '"') {
      *cell = {text + start, *mark - start, Quoting::none};
    } else if (*mark == start && text[mark[1]] == '"' && ends_cell(text[mark[1] + 1], delimiter_)) {
      *cell = {text + start + 1, mark[1] - start - 1, Quoting::csv};
      mark += 2;
    } else {
      *cell = {text + start, *mark - start, Quoting::none};
      mark = take_quoted(mark, *cell, has_stray_quote);
    }
    if (quotes_nulls_ && cell->size == 0) cell->quoting = Quoting::none;
    if (text[*mark] == '\n') break;
    if (cell != &cells_.back()) ++cell;
  }
  if (cell->quoting == Quoting::none && cell->raw().ends_with('\r')) --cell->size;
  const Extent extent{std::exchange(next_, *mark + 1), *mark};
  mark_ = mark + 1;
  ++line_feeds_;
  return {cells, static_cast<std::size_t>(cell - cells) + 1, extent, has_stray_quote};
}

PlainRecords CsvSplitter::take_plain(std::size_t width, std::string_view header, std::size_t most) {
  const char* const text = text_.data();
  const char delimiter = delimiter_;
  const std::uint32_t* mark = mark_;
  std::uint32_t next = next_;
  std::size_t count = 0;
  for (; count < most && next < text_.size() && text[next] > ' ' && *mark != next; ++count, mark += width) {
    std::size_t delimiters = 0;
    while (text[mark[delimiters]] == delimiter) ++delimiters;
    const std::uint32_t end = mark[delimiters];
    if (delimiters + 1 != width || text[end] != '\n') break;
    if (header.starts_with(text[next]) && std::string_view(text + next, end - next) == header) break;
    next = end + 1;
  }
  next_ = next;
  line_feeds_ += count;
  return {text, std::exchange(mark_, mark), width, count};
}

const std::uint32_t* CsvSplitter::take_quoted(const std::uint32_t* mark, Cell& cell, bool& has_stray_quote) {
  const std::string_view text = text_;
  const std::uint32_t quote = *mark;
  if (opens_cell(text, quote, delimiter_)) {
    const Closing closing = find_closing(text, quote + 1, delimiter_);
    if (closing.kind == Closing::found) {
      cell = {text.data() + quote + 1, static_cast<std::uint32_t>(closing.quote - quote - 1), Quoting::csv};
      for (++mark; *mark < closing.quote; ++mark) {
        if (text[*mark] == '"') cell.quoting = Quoting::csv_escaped;
        if (text[*mark] == '\n') ++line_feeds_;
      }
      return mark + 1;
    }
    // Most programs that write tabs quote nothing, so there a cell may well start with a quotation.
    if (delimiter_ != '\t') has_stray_quote = true;
  }
  while (text[*mark] == '"') ++mark;
  cell.size += *mark - quote;
  return mark;
}

std::vector<std::string> cells_of_line(std::string_view line, char delimiter) {
  const std::string padded = std::string(line) + '\n' + std::string(kPadding, ' ');
  CsvSplitter splitter(delimiter);
  splitter.start({padded.data(), line.size() + 1});
  const CsvRecord record = splitter.take_record();
  std::vector<std::string> cells(record.count);
  std::string scratch;
  for (std::size_t i = 0; i < record.count; ++i) cells[i] = trimmed(decode_cell(record.cells[i], scratch));
  return cells;
}

}  // namespace weir::detail
