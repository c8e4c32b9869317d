#include "io/typed/shared_columns.hpp"

#include <algorithm>

#include "io/bytes/encoding.hpp"
#include "rows/arrow_form.hpp"

namespace weir::detail {
namespace {

std::optional<Type> type_for_both(Type a, Type b) {
  if (a == b) return a;
  if (!a.is_number() || !b.is_number()) return std::nullopt;
  if (a == Type::real || b == Type::real) return Type::real;
  return Type::wide_decimal(std::max(a.scale, b.scale));
}

bool has_no_type(const Column& column) { return column.form && column.form->format == "n"; }

void add_columns_of(const TypedReader& reader, std::vector<Column>& columns, const SourceOptions& options) {
  const std::vector<Column>& own = reader.info().columns;
  for (const Column& column : own) {
    const auto known = find_column(columns, column.name);
    // One input may have both `U` and `u`, and those are two columns.
    if (!known || &own[find_column(own, columns[*known].name).value_or(0)] != &column) {
      columns.push_back(column);
      continue;
    }
    Column& shared = columns[*known];
    shared.nullable |= column.nullable;
    if (has_no_type(shared)) shared = {shared.name, column.type, true, column.form};
    if (has_no_type(column)) continue;
    if (find_column(options.schema, column.name) || !options.uses(column.name)) continue;
    const bool is_fixed = *known < options.earlier.columns.size();
    if (is_fixed && shared.type == Type::timestamp && column.type == Type::text) continue;
    const std::optional<Type> both = type_for_both(shared.type, column.type);
    const bool is_rescaled =
        both && both->is_decimal() && shared.type.is_decimal() && both->scale == shared.type.scale;
    if (!both || (is_fixed && both != shared.type && !is_rescaled)) {
      throw InputError(reader.name() + " holds " + cite(column.name) + " as " + name_of(column.type) +
                       ", and " + (is_fixed ? "the input before the checkpoint" : "an earlier file") +
                       " as " + name_of(shared.type) + "; --schema gives it one type");
    }
    if (!is_fixed) shared.type = *both;
  }
}

/// Null unless all the readers agree on it.
std::shared_ptr<const ArrowForm> shared_form(std::span<const std::unique_ptr<TypedReader>> readers,
                                             const Column& shared) {
  std::shared_ptr<const ArrowForm> form;
  for (const auto& reader : readers) {
    const auto place = find_column(reader->info().columns, shared.name);
    if (!place) continue;
    const Column& own = reader->info().columns[*place];
    if (has_no_type(own) && !has_no_type(shared)) continue;
    if (!own.form || own.type != shared.type) return nullptr;
    if (!form) form = own.form;
    if (form->format == own.form->format) continue;
    const std::string zone = own.form->format.substr(own.form->format.starts_with("ts") ? 3 : 0);
    if (!form->format.starts_with("ts") || form->format.substr(3) != zone) return nullptr;
    form = std::make_shared<ArrowForm>(ArrowForm{"tsn" + zone});
  }
  return form;
}

}  // namespace

std::vector<Column> shared_columns(std::span<const std::unique_ptr<TypedReader>> readers,
                                   const SourceOptions& options) {
  std::vector<Column> columns = options.earlier.columns;
  for (const auto& reader : readers) add_columns_of(*reader, columns, options);
  for (Column& column : columns) {
    column.form = shared_form(readers, column);
    column.nullable |= std::ranges::any_of(
        readers, [&](const auto& reader) { return !find_column(reader->info().columns, column.name); });
  }
  const auto hint = options.time_hint ? find_column(columns, *options.time_hint) : std::nullopt;
  if (hint && !options.hint_keeps_type && columns[*hint].type == Type::text)
    columns[*hint] = {columns[*hint].name, Type::timestamp};
  for (const Column& declared : options.schema) {
    const auto column = find_column(columns, declared.name);
    if (!column && !options.shares_schema)
      throw OptionError("--schema: " + readers.front()->name() + " has no column " + cite(declared.name));
    if (column && columns[*column].type != declared.type)
      columns[*column] = {columns[*column].name, declared.type};
  }
  return columns;
}

}  // namespace weir::detail
