#include <algorithm>

#include "command.hpp"
#include "console.hpp"
#include "failure.hpp"
#include "input/feed.hpp"
#include "input/rejects.hpp"
#include "io/capture/capture_reader.hpp"
#include "io/output/escape.hpp"
#include "paths.hpp"
#include "signals.hpp"
#include "table.hpp"

namespace weir::cli {
namespace {

constexpr std::string_view kFooter =
    R"help(It reads the whole input, and shows the format, the columns and their types, the span of time, and the
--lateness that would lose no row. Without --time, the clock is the first column that surely holds times.

Example:
  weir describe trades.csv.gz)help";

/// What reading every row has shown.
class Survey {
 public:
  explicit Survey(const Input& input)
      : input_(input),
        info_(input.source->info()),
        layout_(whole_layout(info_.columns.size(), info_.has_clock)),
        columns_(info_.columns.size()) {}

  void read() {
    input_.source->bind(layout_);
    Feed feed(input_);
    for (Batch batch = feed.next(); batch.step != Step::end && batch.step != Step::interrupted;
         batch = feed.next()) {
      if (batch.step == Step::bad_row && bad_rows_++ == 0)
        first_bad_ = describe_fault(input_, 0, input_.source->fault());
      if (batch.step != Step::rows) continue;
      for (std::size_t i = 0; i < batch.count; ++i) add(batch.rows + i * layout_.width);
    }
  }

  void write(OutputFile& out) const {
    const auto fact = [&out](std::string name, const std::string& value) {
      name.resize(10, ' ');
      out.write(name + printable(value) + "\n");
    };
    constexpr const char* kFormats[] = {"CSV", "JSON", "capture"};
    fact("format",
         kFormats[static_cast<int>(info_.format)] + (info_.dialect.empty() ? "" : ", " + info_.dialect));
    if (!input_.recalled.empty()) fact("options", input_.recalled);
    fact("rows", std::to_string(rows_));
    if (bad_rows_ > 0) fact("bad rows", std::to_string(bad_rows_) + "; the first: " + first_bad_);
    fact("time", clock_text());
    if (info_.has_clock && rows_ > 0) {
      fact("span", time_text(earliest_, {}) + " to " + time_text(latest_, {}));
      fact("order", order_text());
    }
    if (columns_.empty()) return;
    out.write("\n");
    std::vector<TableRow> rows;
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      const Column& column = info_.columns[i];
      rows.push_back({column.name, std::string(name_of(column.type)), std::to_string(columns_[i].nulls),
                      columns_[i].first.value_or("")});
    }
    write_table(out, {"column", "type", "nulls", "first value"}, rows);
  }

 private:
  struct ColumnFacts {
    std::uint64_t nulls = 0;
    std::optional<std::string> first;
  };

  static std::string shortened(std::string text) {
    std::size_t size = 48;
    if (text.size() <= size) return text;
    while (size > 0 && (text[size] & 0xC0) == 0x80) --size;  // Not inside a character.
    return text.substr(0, size) + "...";
  }

  void add(const Word* row) {
    ++rows_;
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      const Slot slot = layout_.columns[i];
      if (is_null(row, slot)) {
        ++columns_[i].nulls;
      } else if (!columns_[i].first) {
        columns_[i].first = shortened(value_text(info_.columns[i].type, row[slot], {}));
      }
    }
    if (!info_.has_clock) return;
    const Time time = integer_of(row[layout_.time]);
    if (time < latest_) {
      ++stragglers_;
      worst_delay_ = std::max(worst_delay_, saturate(Int128{latest_} - time));
    }
    earliest_ = std::min(earliest_, time);
    latest_ = std::max(latest_, time);
  }

  [[nodiscard]] std::string clock_text() const {
    if (!info_.has_clock) return "none found; name it with --time COL";
    if (!info_.time_column) return "the system clock";
    const Column& column = info_.columns[*info_.time_column];
    if (column.type == Type::timestamp || !info_.time_unit) return column.name;
    return column.name + ", in " + std::string(name_of_time_unit(*info_.time_unit));
  }

  [[nodiscard]] std::string order_text() const {
    const std::string order =
        stragglers_ == 0 ? "in order of time" : counted(stragglers_, "row") + " out of order";
    return order + "; --lateness " + duration_text(worst_delay_) + " would lose nothing";
  }

  const Input& input_;
  const SourceInfo& info_;
  InputLayout layout_;
  std::vector<ColumnFacts> columns_;
  std::uint64_t rows_ = 0;
  std::uint64_t bad_rows_ = 0;
  std::string first_bad_;
  Time earliest_ = kNever;
  Time latest_ = kDawn;
  std::uint64_t stragglers_ = 0;
  Time worst_delay_ = 0;
};

int describe(const Arguments& arguments) {
  refuse_overwrites(arguments);
  catch_stop_signals();
  const Input input = open_input(arguments, {.scan_whole = true, .guess_time_column = true});
  Survey survey(input);
  Failures failures;
  failures.attempt([&] { survey.read(); });
  for (const std::string& note : input.source->info().notes) console::note(note);
  failures.attempt([&] {
    const auto out = open_output("-");
    survey.write(*out);
    out->close();
  });
  return failures.report();
}

}  // namespace

Command describe_command() {
  return {"describe",     "show an input's format, columns, types and span of time",
          QueryUse::none, {kInputOptions, kTimeOptions},
          kFooter,        describe};
}

}  // namespace weir::cli
