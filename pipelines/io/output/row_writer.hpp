// Writes a query's rows as a table, CSV or JSON Lines.
#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "io/output/numbers.hpp"
#include "io/output/output_file.hpp"
#include "rows/layout.hpp"
#include "weir/base/codec.hpp"

namespace weir::detail {

enum class OutputFormat : std::uint8_t { table, csv, jsonl, none, parquet, arrow };

struct OutputStyle {
  OutputFormat format = OutputFormat::csv;
  TimeStyle time{};
  /// Begin each row with `_time`, `_op` and `_partial`, in place of any columns of those names.
  bool meta = false;
  /// In CSV, put an apostrophe before text that a spreadsheet would run as a formula.
  bool escape_formulas = false;
  /// False continues what another writer began.
  bool header = true;
};

/// Both operations throw WriteError.
class RowWriter {
 public:
  virtual ~RowWriter() = default;
  virtual void write(const OutputRow& row) = 0;
  /// Hands the file every row that was held back. Flushing the file is left to its owner.
  virtual void flush() {}
  /// As `flush`, when no more rows will come.
  virtual void finish() {}
  /// How many rows held only nulls, in a format where readers skip those as blank.
  [[nodiscard]] virtual std::uint64_t blank_rows() const { return 0; }

  /// Whatever bears on the bytes that it has yet to write, for a writer of the same columns and style.
  virtual void save(Saver& /*saver*/) const {}
  virtual void load(Loader& /*saved*/) {}
};

/// `file` must outlive the writer. Parquet and Arrow have theirs in io/arrow/.
std::unique_ptr<RowWriter> make_row_writer(OutputFile& file, std::span<const OutputColumn> columns,
                                           const OutputStyle& style);

}  // namespace weir::detail
