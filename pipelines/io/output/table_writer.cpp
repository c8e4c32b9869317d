#include "io/output/table_writer.hpp"

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "io/output/escape.hpp"

namespace weir::detail {
namespace {

constexpr std::size_t kRowsMeasuredTogether = 1000;
constexpr std::size_t kGap = 2;
/// Longer text is shown whole, but pushes only its own row out of line.
constexpr std::size_t kWidestColumn = 80;
constexpr std::size_t kWidestNumber = 1000;

class TableWriter final : public RowWriter {
 public:
  TableWriter(OutputFile& file, std::span<const OutputField> fields, const OutputStyle& style)
      : file_(file), time_style_(style.time), header_due_(style.header) {
    for (const OutputField& field : fields) {
      const bool numeric = field.type.is_number() || (field.type == Type::timestamp && !style.time.iso);
      const std::string title = printable(field.name);
      columns_.push_back({field, title, numeric, display_width(title)});
    }
  }

  void write(const OutputRow& row) override {
    for (TableColumn& column : columns_) {
      const std::optional<Word> value = column.field.read(row);
      column.fit(cells_.emplace_back(value ? text_for(column.field.type, *value) : "null"));
    }
    if (cells_.size() >= kRowsMeasuredTogether * columns_.size()) flush();
  }

  void flush() override {
    if (!cells_.empty()) finish();
  }

  void finish() override {
    if (std::exchange(header_due_, false)) write_header();
    for (std::size_t i = 0; i < cells_.size(); ++i) {
      const TableColumn& column = columns_[i % columns_.size()];
      add(column, column.indent(cells_[i]), cells_[i]);
    }
    cells_.clear();
  }

  void save(Saver& saver) const override {
    saver.put(header_due_);
    for (const TableColumn& column : columns_)
      saver.put(column.width, column.before_point, column.from_point);
    saver.put(cells_.size());
    for (const std::string& cell : cells_) saver.put_text(cell);
  }

  void load(Loader& saved) override {
    saved.read(header_due_);
    for (TableColumn& column : columns_) {
      const std::size_t widest = std::max(column.width, kWidestNumber);
      saved.read(column.width, column.before_point, column.from_point);
      Loader::require(column.width <= widest && column.from_point <= column.width &&
                      column.before_point <= column.width - column.from_point);
    }
    cells_.resize(saved.count());
    for (std::size_t i = 0; i < cells_.size(); ++i)
      columns_[i % columns_.size()].fit(cells_[i] = saved.text());
  }

 private:
  /// Text lines up on the left, and numbers on their decimal points.
  struct TableColumn {
    OutputField field;
    std::string title;
    bool numeric;
    std::size_t width;
    std::size_t before_point = 0;
    std::size_t from_point = 0;

    static std::size_t point_of(std::string_view number) { return std::min(number.find('.'), number.size()); }

    void fit(std::string_view cell) {
      if (numeric) {
        before_point = std::max(before_point, point_of(cell));
        from_point = std::max(from_point, cell.size() - point_of(cell));
      }
      width =
          std::max(width, numeric ? before_point + from_point : std::min(display_width(cell), kWidestColumn));
    }

    [[nodiscard]] std::size_t indent(std::string_view cell) const {
      return numeric ? width - from_point - point_of(cell) : 0;
    }
  };

  [[nodiscard]] std::string text_for(Type type, Word word) const {
    return type == Type::text ? printable(text_of(word)) : value_text(type, word, time_style_);
  }

  void write_header() {
    for (const TableColumn& column : columns_) {
      add(column, column.numeric ? column.width - display_width(column.title) : 0, column.title);
    }
    for (const TableColumn& column : columns_) add(column, 0, std::string(column.width, '-'));
  }

  /// The last column ends the line.
  void add(const TableColumn& column, std::size_t indent, std::string_view cell) {
    line_.append(indent, ' ').append(cell);
    if (&column != &columns_.back()) {
      line_.append(column.width - std::min(column.width, indent + display_width(cell)) + kGap, ' ');
      return;
    }
    line_.erase(line_.find_last_not_of(' ') + 1);
    file_.write(line_ += '\n');
    line_.clear();
  }

  OutputFile& file_;
  TimeStyle time_style_;
  bool header_due_;
  std::vector<TableColumn> columns_;
  std::vector<std::string> cells_;  // The rows held back, one after another.
  std::string line_;
};

}  // namespace

std::unique_ptr<RowWriter> make_table_writer(OutputFile& file, std::span<const OutputField> fields,
                                             const OutputStyle& style) {
  return std::make_unique<TableWriter>(file, fields, style);
}

}  // namespace weir::detail
