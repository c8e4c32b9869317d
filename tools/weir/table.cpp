#include "table.hpp"

#include <algorithm>

#include "io/output/row_writer.hpp"

namespace weir::cli {
namespace {

bool is_count(const std::string& cell) {
  constexpr std::size_t kMostDigits = 18;
  return !cell.empty() && cell.size() <= kMostDigits && cell.find_first_not_of("0123456789") == cell.npos &&
         (cell[0] != '0' || cell.size() == 1);
}

}  // namespace

void write_table(OutputFile& file, const TableRow& titles, const std::vector<TableRow>& rows) {
  std::size_t width = 0;
  std::vector<OutputColumn> columns;
  for (std::size_t i = 0; i < titles.size(); ++i) {
    const bool counts = std::ranges::all_of(rows, [i](const TableRow& row) { return is_count(row[i]); });
    columns.push_back({titles[i], counts ? Type::integer : Type::text, add_slot(width)});
  }
  const auto writer = make_row_writer(file, columns, {.format = OutputFormat::table});
  std::vector<Word> words(width);
  TextBuffer text;
  for (const TableRow& row : rows) {
    for (std::size_t i = 0; i < columns.size(); ++i) {
      words[columns[i].slot] = columns[i].type == Type::text ? text.add(row[i]) : std::stoull(row[i]);
    }
    writer->write({words.data()});
  }
  writer->finish();
}

}  // namespace weir::cli
