#include "io/input/survey.hpp"

#include <algorithm>

#include "io/input/ascii.hpp"
#include "io/time/civil.hpp"

namespace weir::detail {
namespace {

bool is_called(const std::optional<std::string>& option, std::string_view name) {
  return option && same_but_for_case(*option, name);
}

}  // namespace

std::vector<std::string_view> wanted_names(const SourceOptions& options) {
  std::vector<std::string_view> names;
  if (options.time_column) names.emplace_back(*options.time_column);
  if (options.time_hint) names.emplace_back(*options.time_hint);
  names.insert(names.end(), options.named.begin(), options.named.end());
  for (const Column& column : options.schema) names.emplace_back(column.name);
  return names;
}

std::optional<Time> Evidence::time_unit() const noexcept {
  const auto* most = std::ranges::max_element(epoch_times);
  if (*most == 0 || *most * 2 < numbers()) return std::nullopt;
  return kTimeUnits[most - epoch_times.begin()].nanoseconds;
}

void Evidence::add(const Evidence& other) {
  if (values == 0) first_value = other.first_value;
  if (first_word.empty()) first_word = other.first_word;
  values += other.values;
  numbers_in_strings += other.numbers_in_strings;
  for (std::size_t i = 0; i < kinds.size(); ++i) kinds[i] += other.kinds[i];
  for (std::size_t i = 0; i < epoch_times.size(); ++i) epoch_times[i] += other.epoch_times[i];
}

std::size_t Survey::add_field(const std::string& name) {
  const bool may_be_time = options_->guess_time_column || is_called(options_->time_column, name) ||
                           is_called(options_->time_hint, name);
  by_name_.emplace(name, fields_.size());
  fields_.push_back({name, {}, may_be_time});
  return fields_.size() - 1;
}

std::optional<std::size_t> Survey::find_field(const std::string& name) const {
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? std::nullopt : std::optional(found->second);
}

void Survey::add_value(std::size_t field, Cell cell) {
  Evidence& evidence = fields_[field].evidence;
  if (narrow_ && evidence.values > 0) return;
  const std::string_view text = trimmed(decode_cell(cell, decoded_));
  if (spells_null(text)) return;
  const Evidence::Kind kind = classify(text, fields_[field]);
  ++evidence.kinds[kind];
  if (cell.is_json_string() && kind <= Evidence::real) ++evidence.numbers_in_strings;
  constexpr std::size_t kEnoughToCite = 100;
  if (evidence.values++ == 0) evidence.first_value = text.substr(0, kEnoughToCite);
  if (kind == Evidence::word && evidence[kind] == 1) evidence.first_word = text.substr(0, kEnoughToCite);
}

Evidence::Kind Survey::classify(std::string_view text, SurveyedField& field) {
  const ParsedNumber number = parse_number(text, decimals_, plain_);
  if (field.may_be_time) {
    const auto* unit = std::ranges::find(kTimeUnits, evident_unit(number.plain), &TimeUnit::nanoseconds);
    if (unit != kTimeUnits.end()) ++field.evidence.epoch_times[unit - kTimeUnits.begin()];
  }
  switch (number.kind) {
    case NumberKind::integer: return Evidence::integer;
    case NumberKind::padded: return Evidence::padded;
    case NumberKind::oversized: return Evidence::oversized;
    case NumberKind::real:
    case NumberKind::ambiguous: return Evidence::real;
    case NumberKind::non_finite: return Evidence::non_finite;
    case NumberKind::none: break;
  }
  if (parse_boolean(text)) return Evidence::boolean;
  const std::string& format = options_->time.format;
  auto time = format.empty() ? parse_usual_time(text) : parse_formatted_time(text, format);
  if (!time || !seconds_of(*time)) return Evidence::word;
  return time->has_date && time->has_time ? Evidence::instant : Evidence::date_or_time;
}

bool Survey::is_wanted(std::string_view name) const {
  const auto matches = [&](std::string_view wanted) { return same_but_for_case(wanted, name); };
  return is_called(options_->time_column, name) || is_called(options_->time_hint, name) ||
         std::ranges::any_of(options_->named, matches) ||
         std::ranges::any_of(options_->schema, matches, &Column::name);
}

bool Survey::lacks(std::string_view name) const {
  if (const auto exact = find_field(std::string(name))) return fields_[*exact].evidence.values == 0;
  const auto alike = std::ranges::find_if(
      fields_, [&](const SurveyedField& field) { return same_but_for_case(field.name, name); });
  return alike == fields_.end() ? open_ended_ : alike->evidence.values == 0;
}

bool Survey::lacks_time() const {
  const auto& name = options_->time_column;
  if (!name || !options_->time.format.empty()) return false;
  return !(options_->time.unit && find_column(options_->schema, *name)) && lacks(*name);
}

bool Survey::lacks_any() const {
  return lacks_time() || std::ranges::any_of(wanted_names(*options_), [&](std::string_view name) {
           return name != kOpColumn && !find_column(options_->schema, name) && lacks(name);
         });
}

}  // namespace weir::detail
