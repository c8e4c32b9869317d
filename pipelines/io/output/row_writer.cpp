#include "io/output/row_writer.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "io/output/field.hpp"
#include "io/output/line_writer.hpp"
#include "io/output/table_writer.hpp"
#include "weir/base/assert.hpp"

namespace weir::detail {
namespace {

class NoWriter final : public RowWriter {
 public:
  void write(const OutputRow& /*row*/) override {}
};

}  // namespace

std::vector<OutputField> fields_of(std::span<const OutputColumn> columns, bool meta) {
  std::vector<OutputField> fields;
  if (meta) {
    fields = {{"_time", Type::timestamp, OutputField::Origin::clock},
              {"_op", Type::text, OutputField::Origin::op},
              {"_partial", Type::boolean, OutputField::Origin::partial}};
  }
  const std::size_t added = fields.size();
  for (const OutputColumn& column : columns) {
    const bool replaced =
        std::ranges::count(std::span{fields}.first(added), column.name, &OutputField::name) > 0;
    if (!replaced) fields.push_back({column.name, column.type, OutputField::Origin::slot, column.slot});
  }
  return fields;
}

std::unique_ptr<RowWriter> make_row_writer(OutputFile& file, std::span<const OutputColumn> columns,
                                           const OutputStyle& style) {
  const std::vector<OutputField> fields = fields_of(columns, style.meta);
  switch (style.format) {
    case OutputFormat::table: return make_table_writer(file, fields, style);
    case OutputFormat::csv: return make_csv_writer(file, fields, style);
    case OutputFormat::jsonl: return make_jsonl_writer(file, fields, style);
    case OutputFormat::none:
    case OutputFormat::parquet:
    case OutputFormat::arrow: break;
  }
  WEIR_ASSERT(style.format == OutputFormat::none);
  return std::make_unique<NoWriter>();
}

}  // namespace weir::detail
