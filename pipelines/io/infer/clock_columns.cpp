// Which columns of a table hold times, and in what unit.
#include <algorithm>
#include <array>

#include "io/bytes/ascii.hpp"
#include "io/bytes/encoding.hpp"
#include "io/infer/inference.hpp"
#include "io/infer/input_table.hpp"
#include "io/time/civil.hpp"
#include "io/time/format_advice.hpp"

namespace weir::detail {
namespace {

std::size_t zeros_of(Time unit) { return std::to_string(unit).size() - 1; }

bool is_called_time(std::string_view name) { return lowered(name).find("time") != std::string::npos; }

/// A format that names a day, but no year.
bool lacks_year(std::string_view format) {
  const auto has_any = [format](std::initializer_list<std::string_view> codes) {
    return std::ranges::any_of(codes,
                               [format](std::string_view code) { return format.find(code) != format.npos; });
  };
  return has_any({"%m", "%b", "%B", "%d", "%e", "%j"}) && !has_any({"%Y", "%y", "%F", "%D"});
}

}  // namespace

void InputTable::choose_clock(const SourceOptions& options) {
  const auto read_as_times = [&](std::size_t index) {
    ColumnFacts& column = columns_[index];
    Type& type = info_.columns[index].type;
    const bool is_fixed =
        column.is_given || column.is_inherited || find_column(options.widened, info_.columns[index].name);
    const bool is_joined = time_of_day_ && index == info_.time_column;
    if (!time_.format.empty() || is_joined || (is_fixed && !type.is_number())) {
      type = Type::timestamp;
    } else if (!is_fixed) {
      type = time_column_type(column.evidence, time_.unit.has_value());
    }
    column.types = {type};
    column.may_be_text = column.may_be_code = false;
  };

  if (options.time_column) {
    find_clock(options);
  } else if (options.guess_time_column) {
    guess_clock();
  }
  info_.has_clock = info_.has_clock || info_.time_column;
  if (time_of_day_) info_.time_of_day = info_.columns[*time_of_day_].name;
  if (info_.time_column) read_as_times(*info_.time_column);
  if (const auto hint = options.time_hint ? find_column(info_.columns, *options.time_hint) : std::nullopt) {
    if (!columns_[*hint].is_given && (!info_.time_column || !info_.columns[*hint].type.is_number()))
      read_as_times(*hint);
  }
  if (const std::string advice = advice_on_two_columns(); !advice.empty()) info_.notes.push_back(advice);
  if (lacks_year(time_.format)) {
    info_.notes.push_back(std::string("--time-format has no year, so its times fall in 1970") +
                          (time_.zone.empty() ? "" : ", and --time-zone does not apply to them"));
  }
}

void InputTable::find_clock(const SourceOptions& options) {
  const std::string& name = options.time_column.value();
  info_.time_column = find_column(info_.columns, name);
  if (!options.time_of_day) return;
  // The comma may be part of one column's name.
  for (const char* comma : {",", ", "}) {
    if (const auto whole = find_column(info_.columns, name + comma + *options.time_of_day)) {
      info_.time_column = whole;
      return;
    }
  }
  if (!info_.time_column) return;
  time_of_day_ = find_column(info_.columns, *options.time_of_day);
  if (!time_of_day_)
    throw OptionError("there is no column " + cite(*options.time_of_day) + " for the time of day");
  if (time_of_day_ == info_.time_column || columns_[*time_of_day_].filler != Filler::record ||
      columns_[*info_.time_column].filler != Filler::record)
    throw OptionError(
        "a date and its time of day must be two columns of the input, and no elements of an array");
}

/// A column that never changes is more likely the date of the file.
void InputTable::guess_clock() {
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    const Evidence& seen = columns_[i].evidence;
    const auto time_of_day = holds_dates(seen, time_.format) ? find_time_of_day() : std::nullopt;
    const bool is_pair = time_of_day && is_called_time(info_.columns[*time_of_day].name) &&
                         time_.format.empty() && (holds_times(seen) || is_digits(seen.first_value));
    if (is_pair) time_of_day_ = time_of_day;
    if (!is_pair && (!holds_times(seen) || (seen.values > 1 && !seen.varies))) continue;
    info_.time_column = i;
    // The date may also come second.
    if (is_pair || !holds_times_of_day(seen) || !find_dates() || *find_dates() < i ||
        !is_called_time(info_.columns[i].name))
      return;
  }
}

std::optional<std::size_t> InputTable::find_dates() const {
  const auto found = std::ranges::find_if(
      columns_, [this](const ColumnFacts& column) { return holds_dates(column.evidence, time_.format); });
  return found == columns_.end() ? std::nullopt : std::optional<std::size_t>(found - columns_.begin());
}

/// A length of time is spelled the same, and digits may be anything, so a column's name counts too.
std::optional<std::size_t> InputTable::find_time_of_day() const {
  std::optional<std::size_t> unnamed;
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    const Evidence& seen = columns_[i].evidence;
    const std::string name = lowered(info_.columns[i].name);
    const bool is_compact = (name == "time" || name == "<time>") && is_digits(seen.first_value) &&
                            seen.first_value.size() >= 5 && seen.first_value.size() <= 6;
    if (is_compact || (holds_times_of_day(seen) && is_called_time(name))) return i;
    if (!unnamed && holds_times_of_day(seen)) unnamed = i;
  }
  return unnamed;
}

std::string InputTable::advice_on_two_columns() const {
  if (!info_.time_column || info_.time_of_day) return "";
  const Evidence& seen = columns_[*info_.time_column].evidence;
  const auto date = holds_dates(seen, time_.format) ? info_.time_column : find_dates();
  const auto time = holds_times_of_day(seen) ? info_.time_column : find_time_of_day();
  if (!date || !time || (date != info_.time_column && time != info_.time_column)) return "";
  const std::string& first = info_.columns[*date].name;
  const std::string& second = info_.columns[*time].name;
  const std::string descriptor = name_in_query(first) + ", " + name_in_query(second);
  std::string option = escaped(first + "," + second);
  if (descriptor.find('`') != std::string::npos) option = "'" + option + "'";
  return cite(first) + " holds dates and " + cite(second) +
         " times of day, but the clock is just one of them; " + "join them with --time " + option +
         " or DESCRIPTOR(" + descriptor + ")";
}

void InputTable::choose_time_unit(std::span<const SurveyedInput> inputs, const SourceOptions& options) {
  info_.time_unit = time_.unit;
  if (time_.unit) return;
  auto index = info_.time_column;
  const bool is_clock = index && info_.columns[*index].type.is_number();
  if (!is_clock) index = options.time_hint ? find_column(info_.columns, *options.time_hint) : std::nullopt;
  if (!index || !info_.columns[*index].type.is_number()) return;

  const std::string name = cite(info_.columns[*index].name);
  const Evidence& seen = columns_[*index].evidence;
  if (seen.numbers() == 0 && !options.earlier.time_unit &&
      std::ranges::all_of(inputs, [](const auto& input) { return input.survey.is_complete(); })) {
    info_.time_unit = time_.unit = 1;  // No row has a time, so any unit will do.
    return;
  }
  std::optional<Time> unit =
      options.earlier.time_unit ? options.earlier.time_unit : finest_unit(inputs, *index);
  if (!unit && !is_clock) return;
  if (!unit) {
    const std::string pair = advice_on_two_columns();
    throw OptionError("the unit of time column " + name + " is not evident" +
                      (seen.values > 0 ? " from " + cite(seen.first_value) : "") + "; " +
                      advice_on_digits(seen.first_value) + (pair.empty() ? "" : "\n  " + pair));
  }
  info_.time_unit = time_.unit = unit;
  unit_column_ = index;
  const bool is_inherited = options.earlier.time_unit.has_value();
  if (!is_inherited) {
    info_.notes.push_back("reading " + name + " as " + std::string(name_of_time_unit(*unit)) +
                          " since 1970; --time-unit overrides this");
  }
  if (const auto format = format_of_digits(seen.first_value); format && !is_inherited) {
    info_.notes.push_back(cite(seen.first_value) + " also spells a date; if " + name + " holds such, give " +
                          time_format_option(*format));
  }
  if (!columns_[*index].was_guessed) convert_coarser_units(inputs, is_inherited);
}

const Evidence* InputTable::evidence_in(std::span<const SurveyedInput> inputs, std::size_t input,
                                        std::size_t column) const {
  const std::size_t field = inputs_[input].field_of(column);
  return field == kAbsent ? nullptr : &inputs[input].survey.fields()[field].evidence;
}

std::optional<Time> InputTable::finest_unit(std::span<const SurveyedInput> inputs, std::size_t column) const {
  std::optional<Time> finest;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const Evidence* own = evidence_in(inputs, i, column);
    if (const auto unit = own != nullptr ? own->time_unit() : std::nullopt)
      finest = std::min(*unit, finest.value_or(*unit));
  }
  return finest;
}

/// The windows of an earlier run hold times in its unit, so a later file cannot have a finer one.
void InputTable::convert_coarser_units(std::span<const SurveyedInput> inputs, bool is_inherited) {
  const std::size_t column = unit_column_.value();
  const Time unit = time_.unit.value();
  const std::string unit_name(name_of_time_unit(unit));
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const Evidence* own = evidence_in(inputs, i, column);
    if (own == nullptr || own->numbers() == 0 || own->time_unit() == unit) continue;
    const Time own_unit = own->time_unit().value_or(0);
    if (own_unit > unit && columns_[column].filler == Filler::record) {
      inputs_[i].coarser_by = zeros_of(own_unit / unit);
      const std::string note = "some files have " + cite(info_.columns[column].name) + " in " +
                               std::string(name_of_time_unit(own_unit)) + ", which is converted to " +
                               unit_name;
      info_.note_once(note);
    } else if (!is_inherited) {
      throw InputError(inputs[i].name + ": times such as " + cite(own->first_value) + " are not in " +
                       unit_name + ", as those of the other inputs are; give --time-unit if they share one");
    } else if (own_unit != 0 && column == info_.time_column) {
      throw InputError("times such as " + cite(own->first_value) + " are not in " + unit_name +
                       ", as those before the checkpoint were; give that --time-unit if they are");
    }
  }
}

/// A double has too few digits for the difference of two times since 1970.
void InputTable::keep_differences_exact(const SourceOptions& options) {
  const auto unit_of = [this](std::optional<std::size_t> column) -> std::optional<Time> {
    if (!column || !info_.columns[*column].type.is_number()) return std::nullopt;
    return column == info_.time_column ? time_.unit : columns_[*column].evidence.time_unit();
  };
  for (const auto& [left, right] : options.column_uses.differences) {
    const std::array sides{find_column(info_.columns, left), find_column(info_.columns, right)};
    const std::optional<Time> unit = unit_of(sides[0]) ? unit_of(sides[0]) : unit_of(sides[1]);
    for (const std::optional<std::size_t> side : sides) {
      if (!unit || unit == 1 || !side || info_.columns[*side].type != Type::real) continue;
      ColumnFacts& column = columns_[*side];
      const Type exact = Type::decimal(static_cast<int>(zeros_of(*unit)));
      if (const std::string& name = info_.columns[*side].name;
          column.is_given && column.evidence.time_unit()) {
        const std::string note = cite(name) + " is declared a double, which has too few digits for exact " +
                                 "differences of times; for those, give " + schema_option(name, exact);
        info_.note_once(note);
      }
      if (column.is_given || column.is_inherited || column.evidence[Evidence::non_finite] > 0 ||
          find_column(options.widened, info_.columns[*side].name))
        continue;
      column.is_exact_time = true;
      column.prefer(info_.columns[*side].type = exact);
    }
  }
}

}  // namespace weir::detail
