#include "io/capture/capture_reader.hpp"
#include "io/input/file_stream.hpp"
#include "query/parse/diagnostics.hpp"
#include "weir/query/capture.hpp"

namespace weir::detail {
namespace {

struct Filling {
  const HostField* field;
  Slot slot;
};

std::vector<Filling> match_fields(const CaptureReader& reader, const HostFields& fields,
                                  InputLayout& layout) {
  const CaptureHeader& header = reader.header();
  layout = {1, std::vector<Slot>(header.columns.size(), kNoSlot)};
  if (header.has_clock) layout.time = add_slot(layout.width);
  std::vector<Filling> fillings;
  for (std::size_t at = 0; at < fields.all.size(); ++at) {
    const HostField& field = fields.all[at];
    const std::string name = in_quotes(field.column.name);
    if (!field.write) {
      throw std::invalid_argument("replay: the field " + name +
                                  " can be read but not set; give it a setter, as in " +
                                  (at == fields.time ? "time" : "add") + "(name, get, set)");
    }
    if (at == fields.time && header.has_clock) {
      fillings.push_back({&field, layout.time});
      continue;
    }
    const std::optional<std::size_t> column = find_column(header.columns, field.column.name);
    if (!column) throw std::invalid_argument(reader.name() + " has no column " + name);
    if (header.columns[*column].type != field.column.type) {
      throw std::invalid_argument(reader.name() + ": the column " + name + " is a " +
                                  std::string(name_of(header.columns[*column].type)) +
                                  ", but its field is a " + std::string(name_of(field.column.type)));
    }
    Slot& slot = layout.columns[*column];
    if (slot == kNoSlot) slot = add_slot(layout.width);
    fillings.push_back({&field, slot});
  }
  return fillings;
}

}  // namespace

Incomplete replay_capture(const std::string& path, const HostFields& fields, const ReplayTarget& target) {
  CaptureReader reader(std::make_unique<FileStream>(path, -1), FileStream::name_of(path));
  InputLayout layout;
  const std::vector<Filling> fillings = match_fields(reader, fields, layout);
  reader.bind(layout);
  for (Batch batch; (batch = reader.read(kForever)).step != Step::end;) {
    if (batch.step == Step::clock) target.advance_to(batch.clock);
    for (std::size_t i = 0; i < batch.count; ++i) {
      for (const auto& [field, slot] : fillings) {
        try {
          field->write(target.event, batch.rows + i * layout.width, slot);
        } catch (const std::exception& error) {
          throw std::runtime_error(reader.name() + ", event " + std::to_string(reader.position() + i + 1) +
                                   ", column " + in_quotes(field->column.name) + ": " + error.what());
        }
      }
      if (!target.push()) return Incomplete::discard;
    }
  }
  return reader.stop_mode().value_or(Incomplete::emit);
}

}  // namespace weir::detail
