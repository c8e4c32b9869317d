#include "state/inputs.hpp"

#include <algorithm>

#include "io/time/epoch.hpp"
#include "state/saved_types.hpp"

namespace weir::cli {
namespace {

void save_names(Saver& saver, const std::vector<std::string>& names) {
  saver.put(names.size());
  for (const std::string& name : names) saver.put_text(name);
}

std::vector<std::string> load_names(Loader& saved) {
  std::vector<std::string> names(saved.count());
  for (std::string& name : names) name = saved.text();
  return names;
}

}  // namespace

void save_readings(Saver& saver, const Input& input) {
  saver.put(input.parts.size());
  for (const InputPart& part : input.parts) {
    const SourceInfo& info = part.source->info();
    std::vector<Column> columns = info.columns;
    // That one is the system clock's, and not the input's.
    if (part.settings.system_time && info.time_column == columns.size() - 1) columns.pop_back();
    saver.put_text(part.name);
    save_columns(saver, columns);
    saver.put(info.time_unit.value_or(0));
    save_names(saver, info.guessed);
    save_names(saver, info.heading.names);
    saver.put(static_cast<unsigned char>(info.heading.delimiter));
  }
}

void load_readings(Loader& saved, InputNeeds& needs) {
  for (std::size_t left = saved.count(); left > 0; --left) {
    EarlierReading& reading = needs.earlier[std::string(saved.text())];
    reading.columns = load_columns(saved);
    if (const auto unit = saved.get<Time>(); unit != 0) {
      Loader::require(std::ranges::count(kTimeUnits, unit, &TimeUnit::nanoseconds) > 0);
      reading.time_unit = unit;
    }
    reading.guessed = load_names(saved);
    reading.heading.names = load_names(saved);
    reading.heading.delimiter = static_cast<char>(saved.get<unsigned char>());
  }
}

}  // namespace weir::cli
