#include "run/result_forms.hpp"

#include <algorithm>

#include "query/keying.hpp"

namespace weir::cli {
namespace {

/// Null unless all the streams agree on it.
std::shared_ptr<const ArrowForm> form_of_clocks(const Input& input) {
  std::shared_ptr<const ArrowForm> form;
  for (const InputPart& part : input.parts) {
    if (part.is_lookup) continue;
    const SourceInfo& own = part.source->info();
    const auto its = own.time_column ? own.columns[*own.time_column].form : nullptr;
    if (!its || (form && form->format != its->format)) return nullptr;
    form = its;
  }
  return form;
}

}  // namespace

ResultForms result_forms(const BoundQuery& bound) {
  const std::vector<Column>& columns = bound.input.source->info().columns;
  const InputPart& stream = bound.input.first_stream();
  const SourceInfo& own = stream.source->info();
  ResultForms forms{
      .zone = zone_of_results(own.columns, own.time_column, arrow_zone(stream.settings.source.time.zone))};
  for (const std::optional<std::size_t> column : keying_of(bound.query, columns).copied_columns)
    forms.copied.push_back(!column                     ? nullptr
                           : *column == columns.size() ? form_of_clocks(bound.input)
                                                       : columns[*column].form);
  return forms;
}

std::string zone_of_results(std::span<const Column> columns, std::optional<std::size_t> clock,
                            const std::string& otherwise) {
  const auto has_zone = [](const Column& column) { return column.form && zone_of(column.form->format); };
  const auto found = clock && has_zone(columns[*clock])
                         ? columns.begin() + static_cast<std::ptrdiff_t>(*clock)
                         : std::ranges::find_if(columns, has_zone);
  return found == columns.end() ? otherwise : std::string(zone_of(found->form->format).value_or(""));
}

OutputStyle arrow_style(const Settings& settings) {
  return {.format = settings.format.value_or(OutputFormat::arrow),
          .time = {.iso = settings.time_output != TimeOutput::ns},
          .meta = settings.meta};
}

}  // namespace weir::cli
