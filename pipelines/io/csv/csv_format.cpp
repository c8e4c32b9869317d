#include "io/csv/csv_format.hpp"

#include <algorithm>

#include "io/csv/csv_syntax.hpp"
#include "io/table/row_builder.hpp"

namespace weir::detail {
namespace {

enum class RecordKind : std::uint8_t { row, blank, filler, bad };

/// Quotes in a record of empty cells hold the empty text, unless they are plainly just a habit.
bool holds_empty_text(const CsvRecord& record, std::string_view line, const CsvDialect& dialect) {
  if (record.count != dialect.names.size() || line.find('"') == std::string_view::npos) return false;
  const auto is_quoted = [](const Cell& cell) { return cell.quoting != Quoting::none; };
  const bool quotes_numbers =
      dialect.is_mostly_numbers && std::all_of(record.cells, record.cells + record.count, is_quoted);
  return record.count == 1 || (!dialect.quotes_nulls && !quotes_numbers);
}

/// A blank row could be one of nulls. Fillers are other empty lines, comments, and the header again where
/// files were joined.
RecordKind kind_of(const CsvRecord& record, std::string_view text, const CsvDialect& dialect) {
  const std::size_t width = dialect.names.size();
  const std::string_view line(text.data() + record.extent.begin, record.extent.end - record.extent.begin);
  if (record.is_blank_from(0) && !holds_empty_text(record, line, dialect))
    return record.count == width ? RecordKind::blank : RecordKind::filler;
  if (width > 1 && line == dialect.header) return RecordKind::filler;
  if (record.count < width && line.front() == '#' && record.is_blank_from(1)) return RecordKind::filler;
  const bool fits = record.count >= width && record.count <= kMaxColumns + 1 && record.is_blank_from(width);
  return fits && !record.has_stray_quote ? RecordKind::row : RecordKind::bad;
}

class CsvParser final : public ChunkParser {
 public:
  CsvParser(const CsvDialect& dialect, const InputConversion& conversion)
      : dialect_(dialect),
        plan_(conversion),
        splitter_(dialect.delimiter, dialect.quotes_nulls),
        builder_(conversion) {}

  void parse(Chunk& chunk) override {
    builder_.start(chunk);
    for (splitter_.start(chunk.text()); !splitter_.done();) {
      const PlainRecords plain =
          splitter_.take_plain(dialect_.names.size(), dialect_.header, RowBuilder::kMostRecords);
      if (plain.count > 0) {
        builder_.add(plain);
        if (plan_.keeps_spelling) spell(plain, chunk.spelled);
        continue;
      }
      const CsvRecord record = splitter_.take_record();
      switch (kind_of(record, chunk.text(), dialect_)) {
        case RecordKind::row:
          builder_.add(record.cells, record.extent);
          if (plan_.keeps_spelling) spell(record, chunk.spelled);
          break;
        case RecordKind::bad: builder_.reject(record.extent, {{}, objection(record), std::nullopt}); break;
        case RecordKind::blank: ++chunk.omissions.blank_rows; break;
        case RecordKind::filler: break;
      }
    }
    builder_.finish();
    chunk.line_feeds = splitter_.line_feeds();
    chunk.row_on_each_line = chunk.line_feeds == chunk.count && chunk.text().ends_with('\n');
  }

 private:
  void spell(std::size_t field, Cell cell, SpelledRecords& spelled) const {
    spelled.add_value(
        {.column = plan_.spelled_columns[field], .style = {ValueStyle::scalar, false, plan_.decimals}}, cell);
  }

  void spell(const CsvRecord& record, SpelledRecords& spelled) const {
    spelled.add_record(record.extent);
    for (std::size_t field = 0; field < dialect_.names.size(); ++field)
      spell(field, record.cells[field], spelled);
  }

  void spell(const PlainRecords& records, SpelledRecords& spelled) const {
    const std::uint32_t* end = records.ends;
    for (std::size_t i = 0; i < records.count; ++i) {
      spelled.add_record({end[-1] + 1, end[records.width - 1]});
      for (std::size_t field = 0; field < records.width; ++field, ++end) {
        const std::uint32_t start = end[-1] + 1;
        spell(field, {records.text + start, *end - start}, spelled);
      }
    }
  }

  [[nodiscard]] std::string objection(const CsvRecord& record) const {
    if (record.has_stray_quote) return "a quote is not closed at the end of its cell";
    const std::string count =
        record.count > kMaxColumns ? "over " + std::to_string(kMaxColumns) : std::to_string(record.count);
    return "the row has " + count + (record.count == 1 ? " cell" : " cells") + " instead of " +
           std::to_string(dialect_.names.size());
  }

  const CsvDialect& dialect_;
  const InputConversion& plan_;
  CsvSplitter splitter_;
  RowBuilder builder_;
};

class CsvFormat final : public TextFormat {
 public:
  explicit CsvFormat(CsvDialect dialect) : dialect_(std::move(dialect)) {}

  [[nodiscard]] std::unique_ptr<RecordCutter> make_cutter() const override {
    return std::make_unique<CsvCutter>(dialect_.delimiter, dialect_.names.size());
  }

  [[nodiscard]] std::unique_ptr<ChunkParser> make_parser(const InputConversion& conversion) const override {
    return std::make_unique<CsvParser>(dialect_, conversion);
  }

  [[nodiscard]] Survey make_survey(const SourceOptions& options) const override {
    Survey survey(options, dialect_.decimals, false);
    for (const std::string& name : dialect_.names) survey.add_field(name);
    return survey;
  }

  void sample(const Chunk& chunk, Survey& survey) const override {
    CsvSplitter splitter(dialect_.delimiter);
    for (splitter.start(chunk.text()); !splitter.done();) {
      const CsvRecord record = splitter.take_record();
      const RecordKind kind = kind_of(record, chunk.text(), dialect_);
      if (kind == RecordKind::row || kind == RecordKind::bad) survey.add_record();
      if (kind != RecordKind::row) continue;
      for (std::size_t i = 0; i < dialect_.names.size(); ++i) survey.add_value(i, record.cells[i]);
    }
  }

 private:
  CsvDialect dialect_;
};

}  // namespace

std::unique_ptr<TextFormat> make_csv_format(CsvDialect dialect) {
  return std::make_unique<CsvFormat>(std::move(dialect));
}

}  // namespace weir::detail
