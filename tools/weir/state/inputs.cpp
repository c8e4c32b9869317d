#include "state/inputs.hpp"

#include "state/saved_types.hpp"

namespace weir::cli {

void save_readings(Saver& saver, const Input& input) {
  saver.put(input.parts.size());
  for (const InputPart& part : input.parts) {
    const SourceInfo& info = part.source->info();
    std::vector<Column> columns = info.columns;
    // That one is the system clock's, and not the input's.
    if (part.settings.system_time && info.time_column == columns.size() - 1) columns.pop_back();
    saver.put_text(part.name);
    save_columns(saver, columns);
    saver.put(info.time_unit.value_or(0), info.guessed.size());
    for (const std::string& name : info.guessed) saver.put_text(name);
  }
}

void load_readings(Loader& saved, InputNeeds& needs) {
  for (std::size_t left = saved.count(); left > 0; --left) {
    EarlierReading& reading = needs.earlier[std::string(saved.text())];
    reading.columns = load_columns(saved);
    if (const auto unit = saved.get<Time>(); unit != 0) {
      Loader::require(unit == 1 || unit == 1'000 || unit == 1'000'000 || unit == 1'000'000'000);
      reading.time_unit = unit;
    }
    reading.guessed.resize(saved.count());
    for (std::string& name : reading.guessed) name = saved.text();
  }
}

}  // namespace weir::cli
