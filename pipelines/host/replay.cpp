#include "io/capture/capture_source.hpp"
#include "query/parse/diagnostics.hpp"
#include "weir/query/capture.hpp"

namespace weir::detail {
namespace {

struct Filling {
  const HostField* field;
  Slot slot;
};

/// A capture of text takes its types from the fields, as it otherwise would from a query.
SourceOptions options_for(const HostFields& fields) {
  SourceOptions options;
  options.format = InputFormat::capture;
  options.open_capture = capture_opener();
  options.parse_threads = 0;
  for (std::size_t at = 0; at < fields.all.size(); ++at) {
    const HostField& field = fields.all[at];
    if (!field.write) {
      throw std::invalid_argument("replay: the field " + in_quotes(field.column.name) +
                                  " can be read but not set; give it a setter, as in " +
                                  (at == fields.time ? "time" : "add") + "(name, get, set)");
    }
    options.named.push_back(field.column.name);
    if (at != fields.time) options.widened.push_back(field.column);
  }
  options.amounts = options.named;
  return options;
}

std::vector<Filling> match_fields(const std::string& path, const SourceInfo& info, const HostFields& fields,
                                  InputLayout& layout) {
  layout = {1, std::vector<Slot>(info.columns.size(), kNoSlot)};
  if (info.has_clock) layout.time = add_slot(layout.width);
  std::vector<Filling> fillings;
  for (std::size_t at = 0; at < fields.all.size(); ++at) {
    const HostField& field = fields.all[at];
    if (at == fields.time && info.has_clock) {
      fillings.push_back({&field, layout.time});
      continue;
    }
    const std::optional<std::size_t> column = find_column(info.columns, field.column.name);
    if (!column) throw std::invalid_argument(path + " has no column " + in_quotes(field.column.name));
    if (info.columns[*column].type != field.column.type) {
      throw std::invalid_argument(path + ": the column " + in_quotes(field.column.name) + " is a " +
                                  name_of(info.columns[*column].type) + ", but its field is a " +
                                  name_of(field.column.type));
    }
    Slot& slot = layout.columns[*column];
    if (slot == kNoSlot) slot = add_slot(layout.width);
    fillings.push_back({&field, slot});
  }
  return fillings;
}

[[noreturn]] void refuse(Origin origin, const std::string& column, const std::string& cause) {
  throw std::runtime_error(std::string(origin.file) + ", event " + std::to_string(origin.line) + ", column " +
                           in_quotes(column) + ": " + cause);
}

}  // namespace

Incomplete replay_capture(const std::string& path, const HostFields& fields, const ReplayTarget& target) {
  const std::unique_ptr<Source> source = open_source({&path, 1}, options_for(fields));
  InputLayout layout;
  const std::vector<Filling> fillings = match_fields(path, source->info(), fields, layout);
  source->bind(layout);
  for (Batch batch; (batch = source->read(kForever)).step != Step::end;) {
    if (batch.step == Step::bad_row) refuse(source->origin(0), source->fault().column, source->fault().cause);
    if (batch.step == Step::clock) target.advance_to(batch.clock);
    for (std::size_t i = 0; i < batch.count; ++i) {
      for (const auto& [field, slot] : fillings) {
        try {
          field->write(target.event, batch.rows + i * layout.width, slot);
        } catch (const std::exception& error) {
          refuse(source->origin(i), field->column.name, error.what());
        }
      }
      if (!target.push()) return Incomplete::discard;
    }
  }
  return source->stop_mode().value_or(Incomplete::emit);
}

}  // namespace weir::detail
