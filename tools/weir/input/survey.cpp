#include "input/survey.hpp"

#include <algorithm>
#include <utility>

#include "console.hpp"
#include "input/reading.hpp"
#include "io/capture/capture_reader.hpp"
#include "io/output/escape.hpp"
#include "io/time/epoch.hpp"
#include "outputs.hpp"
#include "signals.hpp"
#include "stream/bad_rows.hpp"
#include "table.hpp"

namespace weir::cli {
namespace {

std::string shortened(std::string text) {
  constexpr std::size_t kLongest = 48;
  if (text.size() <= kLongest) return text;
  std::size_t size = kLongest;
  while (size > 0 && (text[size] & 0xC0) == 0x80) --size;  // Not inside a character.
  return text.substr(0, size) + "...";
}

}  // namespace

Survey::Survey(Input input)
    : input_(std::move(input)),
      layout_(whole_layout(info().columns.size(), info().has_clock)),
      columns_(info().columns.size()) {
  failures_.attempt([this] { read(); });
}

void Survey::read() {
  input_.source->bind(layout_);
  Reading reading(input_);
  for (Batch batch; !interrupted_ && (batch = reading.next()).step != Step::end;) {
    interrupted_ = batch.step == Step::interrupted;
    if (batch.step == Step::rows) {
      for (std::size_t i = 0; i < batch.count; ++i) add(batch.rows + i * layout_.width);
    } else if (batch.step == Step::bad_row && bad_rows_++ == 0) {
      first_bad_ = describe_fault(*input_.source, 0, input_.source->fault());
    }
  }
}

void Survey::add(const Word* row) {
  ++rows_;
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    const Slot slot = layout_.columns[i];
    if (is_null(row, slot)) {
      ++columns_[i].nulls;
    } else if (!columns_[i].first) {
      columns_[i].first = shortened(value_text(info().columns[i].type, row[slot], {}));
      columns_[i].first_word = row[slot];
    } else {
      columns_[i].varies |= row[slot] != columns_[i].first_word;
    }
  }
  if (layout_.time == kNoSlot) return;
  const Time time = integer_of(row[layout_.time]);
  disorder_.add(time);
  earliest_ = std::min(earliest_, time);
}

bool Survey::is_worth_another_clock() const {
  return info().has_clock && bad_rows_ > rows_ && info().can_reopen && caught_signal() == 0;
}

std::optional<std::string> Survey::fullest_time_column() const {
  std::optional<std::string> fullest;
  std::uint64_t fewest_nulls = rows_;
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    const Column& column = info().columns[i];
    const ColumnFacts& facts = columns_[i];
    if (facts.nulls < fewest_nulls && (facts.varies || facts.nulls > 0 || rows_ == 1) &&
        (column.type == Type::timestamp || evident_unit(*facts.first))) {
      fewest_nulls = facts.nulls;
      fullest = column.name;
    }
  }
  return fullest;
}

int Survey::report(bool is_lookup, bool is_first) {
  for (const std::string& note : info().notes) console::note(note);
  input_.show_omissions();
  failures_.attempt([&] {
    const auto out = standard_output();
    if (!is_first) out->write("\n");
    write(*out, is_lookup);
    out->close();
  });
  if (interrupted_) console::warning("this describes only what was read before the signal");
  return failures_.report();
}

void Survey::write(OutputFile& out, bool is_lookup) const {
  const auto fact = [&out](std::string name, const std::string& value) {
    constexpr std::size_t kNameWidth = 10;
    name.resize(kNameWidth, ' ');
    out.write(name + printable(value) + "\n");
  };
  if (const std::string& name = input_.parts.front().name; !name.empty())
    fact(is_lookup ? "lookup" : "input", name);
  fact("format", std::string(name_of(info().format)) + (info().dialect.empty() ? "" : ", " + info().dialect));
  if (!input_.recalled.empty()) fact("options", input_.recalled);
  fact("rows", std::to_string(rows_));
  if (bad_rows_ > 0) fact("bad rows", std::to_string(bad_rows_) + "; the first: " + first_bad_);
  if (!is_lookup) fact("time", clock_text());
  if (info().has_clock && rows_ > 0) {
    fact("span", time_text(earliest_, {}) + " to " + time_text(disorder_.latest, {}));
    const std::string lateness =
        "; --lateness " + duration_text(disorder_.worst_delay) + " would lose nothing";
    fact("order", disorder_.stragglers == 0
                      ? "in order of time" + lateness
                      : counted(disorder_.stragglers, "row") + " out of order" + lateness + ", and " +
                            reorder_option(disorder_.worst_delay) + " would sort them");
  }
  if (columns_.empty()) return;

  std::vector<TableRow> rows;
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    const Column& column = info().columns[i];
    rows.push_back({column.name, detail::name_of(column.type), std::to_string(columns_[i].nulls),
                    columns_[i].first.value_or("")});
  }
  out.write("\n");
  write_table(out, {"column", "type", "nulls", "first value"}, rows);
}

std::string Survey::clock_text() const {
  if (!info().has_clock) return "none found; name it with --time COL";
  if (!info().time_column) return "the system clock";
  const Column& column = info().columns[*info().time_column];
  if (info().time_of_day) return column.name + "," + *info().time_of_day;
  if (column.type == Type::timestamp || !info().time_unit) return column.name;
  return column.name + ", in " + std::string(name_of_time_unit(*info().time_unit));
}

}  // namespace weir::cli
