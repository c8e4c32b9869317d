#include "io/infer/survey.hpp"

#include <algorithm>

#include "io/bytes/ascii.hpp"
#include "io/bytes/limits.hpp"
#include "io/time/civil.hpp"

namespace weir::detail {
namespace {

bool is_called(const std::optional<std::string>& option, std::string_view name) {
  return option && same_but_for_case(*option, name);
}

Specimen* find_specimen(Evidence& evidence, unsigned sort) {
  const auto found = std::ranges::find(evidence.specimens, sort, &std::pair<unsigned, Specimen>::first);
  return found == evidence.specimens.end() ? nullptr : &found->second;
}

}  // namespace

std::vector<std::string_view> wanted_names(const SourceOptions& options) {
  std::vector<std::string_view> names;
  if (options.time_column) names.emplace_back(*options.time_column);
  if (options.time_of_day) names.emplace_back(*options.time_of_day);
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
  varies |= other.varies || (values > 0 && other.values > 0 && first_value != other.first_value);
  if (values == 0) first_value = other.first_value;
  marks.add(other.marks);
  spellings.add(other.spellings);
  if (first_word.empty()) first_word = other.first_word;
  values += other.values;
  numbers_in_strings += other.numbers_in_strings;
  for (std::size_t i = 0; i < kinds.size(); ++i) kinds[i] += other.kinds[i];
  for (std::size_t i = 0; i < epoch_times.size(); ++i) epoch_times[i] += other.epoch_times[i];
  for (const auto& [sort, specimen] : other.specimens) {
    if (Specimen* alike = find_specimen(*this, sort)) {
      alike->count += specimen.count;
    } else {
      specimens.emplace_back(sort, specimen);
    }
  }
}

std::size_t Survey::add_field(const std::string& name) {
  const auto is_it = [&](const std::string& used) { return same_but_for_case(used, name); };
  const auto has_it = [&](const auto& pair) { return is_it(pair.first) || is_it(pair.second); };
  const bool may_be_time = options_->guess_time_column || options_->keeps_spelling ||
                           is_called(options_->time_column, name) || is_called(options_->time_hint, name) ||
                           (options_->time_of_day && name.find(',') != std::string::npos) ||
                           std::ranges::any_of(options_->column_uses.differences, has_it);
  by_name_.emplace(name, fields_.size());
  fields_.push_back({name, {}, may_be_time, false, std::ranges::any_of(options_->column_uses.keys, is_it)});
  return fields_.size() - 1;
}

std::optional<std::size_t> Survey::field_for_key(const std::string& name, bool is_object) {
  std::optional<std::size_t> field = find_field(name);
  if (!field && ((fields_.size() < kMaxColumns && !is_object) || is_wanted(name))) {
    field = add_field(name);
    fields_[*field].is_object = true;
    if (const auto objects = objects_.find(name); objects != objects_.end() && objects->second > 0)
      add_values(*field, ValueStyle{ValueStyle::object}.cell("{}"), decimals_, objects->second);
  }
  if (field && !is_object) fields_[*field].is_object = false;
  overflowed_ = overflowed_ || (!field && !is_object);
  return field;
}

std::uint64_t& Survey::objects_under(const std::string& name) {
  // Keys that are really data must not fill memory.
  return objects_.size() < kMaxColumns || objects_.contains(name) ? objects_[name] : uncounted_;
}

void Survey::require_every_key(const std::string& name) const {
  if (!overflowed_) return;
  throw InputError(name + " has more than the limit of " + std::to_string(kMaxColumns) +
                   " keys; name the ones to read");
}

std::optional<std::size_t> Survey::find_field(const std::string& name) const {
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? std::nullopt : std::optional(found->second);
}

void Survey::add_values(std::size_t field, Cell cell, Decimals decimals, std::uint64_t count) {
  Evidence& evidence = fields_[field].evidence;
  if (narrow_ && evidence.values > 0) return;
  const std::string_view text = trimmed(decode_cell(cell, decoded_));
  if (spells_null(text) || std::ranges::count(options_->nulls, text) > 0) return;
  const ParsedNumber number = parse_number(text, decimals, plain_);
  const Evidence::Kind kind = classify(text, number);
  const auto evident = fields_[field].may_be_time ? evident_unit(number.plain) : std::nullopt;
  const std::size_t unit =
      std::ranges::find(kTimeUnits, evident, &TimeUnit::nanoseconds) - kTimeUnits.begin();

  constexpr std::size_t kEnoughToCite = 100;
  const std::string_view cited = text.substr(0, kEnoughToCite);
  if (evidence.values == 0) evidence.first_value = cited;
  if (kind == Evidence::word && evidence[kind] == 0) evidence.first_word = cited;
  // Values that a capture counts as one may differ.
  evidence.varies = evidence.varies || count > 1 || cited != evidence.first_value;
  const char mark = kind <= Evidence::real ? decimal_mark_in(text, decimals) : '\0';
  evidence.marks.add(decimals, mark);
  if (fields_[field].is_key && kind <= Evidence::real && number.kind != NumberKind::ambiguous)
    evidence.spellings.add(number.real, kind != Evidence::long_integer, cited);
  evidence.values += count;
  evidence.kinds[kind] += count;
  if (cell.is_json_string() && kind <= Evidence::real) evidence.numbers_in_strings += count;
  if (evident) evidence.epoch_times[unit] += count;
  if (!options_->keeps_spelling) return;

  const unsigned marking =
      mark == '\0' ? 0 : static_cast<unsigned>(decimals) << 8U | static_cast<unsigned>(mark);
  const auto sort = static_cast<unsigned>(marking << 16U | unit << 8U | std::size_t{kind} << 1U |
                                          (cell.is_json_string() ? 1U : 0U));
  if (Specimen* alike = find_specimen(evidence, sort)) {
    alike->count += count;
  } else {
    const ValueStyle style{ValueStyle::scalar, cell.is_json_string(), decimals};
    evidence.specimens.emplace_back(sort, Specimen{std::string(text), style, count});
  }
}

void Survey::add_mark(std::size_t field, const Specimen& specimen) {
  const Decimals decimals = specimen.style.decimals;
  if (parse_number(specimen.text, decimals, plain_).kind != NumberKind::none)
    fields_[field].evidence.marks.add(decimals, decimal_mark_in(specimen.text, decimals));
}

Evidence::Kind Survey::classify(std::string_view text, const ParsedNumber& number) const {
  switch (number.kind) {
    case NumberKind::integer: return is_beyond_double(number) ? Evidence::long_integer : Evidence::integer;
    case NumberKind::padded: return Evidence::padded;
    case NumberKind::oversized: return Evidence::oversized;
    case NumberKind::real:
      if (is_beyond_double(number)) return Evidence::beyond_double;
      return is_padded_decimal(number) ? Evidence::padded_real : Evidence::real;
    case NumberKind::ambiguous: return Evidence::real;
    case NumberKind::non_finite: return Evidence::non_finite;
    case NumberKind::none: break;
  }
  if (text == "-") return Evidence::dash;
  if (parse_boolean(text)) return Evidence::boolean;
  const std::string& format = options_->time.format;
  auto time = format.empty() ? parse_usual_time(text) : parse_formatted_time(text, format);
  if (!time || !seconds_of(*time)) return Evidence::word;
  return time->has_date && time->has_time ? Evidence::instant : Evidence::date_or_time;
}

bool Survey::is_wanted(std::string_view name) const {
  const auto matches = [&](std::string_view wanted) { return same_but_for_case(wanted, name); };
  return is_called(options_->time_column, name) || is_called(options_->time_hint, name) ||
         is_called(options_->time_of_day, name) || std::ranges::any_of(options_->named, matches) ||
         std::ranges::any_of(options_->schema, matches, &Column::name);
}

bool Survey::lacks(std::string_view name) const {
  if (const auto exact = find_field(std::string(name))) return fields_[*exact].evidence.values == 0;
  const auto alike = std::ranges::find_if(
      fields_, [&](const SurveyedField& field) { return same_but_for_case(field.name, name); });
  if (alike != fields_.end()) return alike->evidence.values == 0;
  return open_ended_ || owner_of(name, options_->unnestings) != nullptr;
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
