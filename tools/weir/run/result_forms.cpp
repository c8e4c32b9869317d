#include "run/result_forms.hpp"

#include <algorithm>

#include "query/keying.hpp"

namespace weir::cli {

ResultForms result_forms(const BoundQuery& bound) {
  const std::vector<Column>& columns = bound.input.source->info().columns;
  const InputPart& stream = bound.input.first_stream();
  const SourceInfo& own = stream.source->info();
  const std::string& zone = stream.settings.source.time.zone;
  ResultForms forms{.zone = zone_of_results(own.columns, own.time_column, zone.empty() ? "UTC" : zone)};
  for (const std::optional<std::size_t> column : keying_of(bound.query, columns).copied_columns)
    forms.copied.push_back(column ? columns[*column].form : nullptr);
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
