#include "io/input/csv_format.hpp"

#include "io/input/csv_syntax.hpp"

namespace weir::detail {
namespace {

enum class RecordKind : std::uint8_t { row, filler, bad };

/// Fillers are blank rows, comments, and the header again where files were joined.
RecordKind kind_of(const CsvRecord& record, std::string_view text, const CsvDialect& dialect) {
  const std::size_t width = dialect.names.size();
  const std::string_view line(text.data() + record.extent.begin, record.extent.end - record.extent.begin);
  if (record.is_blank_from(0) || (width > 1 && line == dialect.header)) return RecordKind::filler;
  if (record.count < width && line.front() == '#' && record.is_blank_from(1)) return RecordKind::filler;
  const bool fits = record.count >= width && record.count <= kMaxColumns + 1 && record.is_blank_from(width);
  return fits && !record.has_stray_quote ? RecordKind::row : RecordKind::bad;
}

class CsvParser final : public ChunkParser {
 public:
  CsvParser(const CsvDialect& dialect, const Conversion& conversion)
      : dialect_(dialect), splitter_(dialect.delimiter), builder_(conversion) {}

  void parse(Chunk& chunk) override {
    const std::string_view text = chunk.text();
    const std::size_t width = dialect_.names.size();
    const std::size_t header_size = dialect_.header.size();
    const char header_start = dialect_.header.c_str()[0];
    builder_.start(chunk);
    chunk.line_feeds = splitter_.split(text, [&](const CsvRecord& record) {
      const Cell& first = record.cells[0];
      const bool is_plainly_a_row = record.count == width && !record.has_stray_quote && first.size > 0 &&
                                    first.data[0] > ' ' &&
                                    !(text[record.extent.begin] == header_start &&
                                      record.extent.end - record.extent.begin == header_size);
      if (is_plainly_a_row || admit(record, text)) builder_.add(record.cells, record.extent);
    });
  }

 private:
  [[gnu::noinline]] bool admit(CsvRecord record, std::string_view text) {
    const RecordKind kind = kind_of(record, text, dialect_);
    if (kind == RecordKind::bad) builder_.reject(record.extent, {{}, objection(record), std::nullopt});
    return kind == RecordKind::row;
  }

  [[nodiscard]] std::string objection(const CsvRecord& record) const {
    if (record.has_stray_quote) return "a quote is not closed at the end of its cell";
    const std::string count =
        record.count > kMaxColumns ? "over " + std::to_string(kMaxColumns) : std::to_string(record.count);
    return "the row has " + count + (record.count == 1 ? " cell" : " cells") + " instead of " +
           std::to_string(dialect_.names.size());
  }

  const CsvDialect& dialect_;
  CsvSplitter splitter_;
  RowBuilder builder_;
};

class CsvFormat final : public TextFormat {
 public:
  explicit CsvFormat(CsvDialect dialect) : dialect_(std::move(dialect)) {}

  [[nodiscard]] std::unique_ptr<RecordCutter> make_cutter() const override {
    return std::make_unique<CsvCutter>(dialect_.delimiter);
  }

  [[nodiscard]] std::unique_ptr<ChunkParser> make_parser(const Conversion& conversion) const override {
    return std::make_unique<CsvParser>(dialect_, conversion);
  }

  [[nodiscard]] Survey make_survey(const SourceOptions& options) const override {
    Survey survey(options, dialect_.decimals, false);
    for (const std::string& name : dialect_.names) survey.add_field(name);
    return survey;
  }

  void sample(const Chunk& chunk, Survey& survey) const override {
    CsvSplitter(dialect_.delimiter).split(chunk.text(), [&](const CsvRecord& record) {
      const RecordKind kind = kind_of(record, chunk.text(), dialect_);
      if (kind != RecordKind::filler) survey.add_record();
      if (kind != RecordKind::row) return;
      for (std::size_t i = 0; i < dialect_.names.size(); ++i) survey.add_value(i, record.cells[i]);
    });
  }

 private:
  CsvDialect dialect_;
};

}  // namespace

std::unique_ptr<TextFormat> make_csv_format(CsvDialect dialect) {
  return std::make_unique<CsvFormat>(std::move(dialect));
}

}  // namespace weir::detail
