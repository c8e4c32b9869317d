// `weir.Stream`: a weir::Stream that takes and gives Arrow.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "host/column_source.hpp"
#include "host/result_columns.hpp"
#include "io/arrow/batch_builder.hpp"
#include "io/arrow/memory_table.hpp"
#include "results.hpp"
#include "settings.hpp"

namespace weir::python {

/// Rows that an exception kept from being given come with those of the next call.
class LiveStream {
 public:
  LiveStream(const std::string& text, const std::string& schema, const cli::Arguments& arguments,
             const std::optional<std::string>& checkpoint);

  /// If a value does not fit the schema, and bad rows are not skipped, it takes nothing of the table.
  Results push(MemoryTable& table, const std::function<void()>& check_interrupt);
  /// As the option --until would spell it.
  Results advance_to(const std::string& time);
  Results stop(Incomplete incomplete);
  void save(const std::string& path) { stream_.save(path); }

  [[nodiscard]] const std::vector<Column>& columns() const noexcept { return reading_.schema; }
  /// As --stats writes them.
  [[nodiscard]] std::string stats() const;

 private:
  StreamRows columns_of(MemoryTable& table);
  BatchBuilder& builder(std::string zone = "UTC");
  void keep(const StreamRows& rows);
  Results take_kept();

  cli::Settings settings_;
  Stream stream_;
  std::optional<std::string> clock_;
  SourceOptions reading_;
  ResultColumns pushed_;
  std::uint64_t misfits_ = 0;

  std::vector<OutputColumn> output_;
  ColumnSource given_;
  std::optional<BatchBuilder> builder_;  // Made with the first push, whose zone the results have.
  std::vector<std::shared_ptr<const ArrayData>> kept_;
};

}  // namespace weir::python
