#include "io/infer/input_table.hpp"

#include <algorithm>
#include <utility>

#include "io/bytes/ascii.hpp"
#include "io/bytes/encoding.hpp"
#include "io/infer/inference.hpp"

namespace weir::detail {
namespace {

/// Two that differ only in their aliases read the same rows.
std::vector<Unnesting> distinct(const std::vector<Unnesting>& unnestings) {
  std::vector<Unnesting> kept;
  for (const Unnesting& unnesting : unnestings) {
    if (std::ranges::count(kept, gate_of(unnesting), gate_of) == 0) kept.push_back(unnesting);
  }
  return kept;
}

std::string list_of(std::span<const Column> columns) {
  constexpr std::size_t kMost = 12;
  std::string list;
  for (const Column& column : columns.first(std::min(columns.size(), kMost))) {
    list += (list.empty() ? "" : ", ") + cite(column.name);
  }
  return columns.size() > kMost ? list + "..." : list;
}

}  // namespace

InputTable::InputTable(SourceInfo info, std::span<const SurveyedInput> inputs, const SourceOptions& options)
    : info_(std::move(info)),
      unnestings_(distinct(options.unnestings)),
      time_(options.time),
      nulls_(options.nulls),
      compared_(options.column_uses.compared),
      wants_every_key_(options.every_column) {
  for (const Column& column : options.earlier.columns) add_column(column.name);
  for (const SurveyedInput& input : inputs) add_input(input.survey, options);
  add_expected_columns(inputs, options);
  add_element_columns(inputs, options);
  choose_types(options);
  choose_clock(options);
  check_element_clock();
  choose_time_unit(inputs, options);
  keep_differences_exact(options);
  check_coverage(inputs);
  info_.time_zone = time_.zone;
  if (options.keeps_spelling) describe_spelling(inputs, options);
}

std::size_t InputTable::add_column(std::string_view name) {
  info_.columns.push_back({std::string(name)});
  columns_.emplace_back();
  return columns_.size() - 1;
}

void InputTable::add_input(const Survey& survey, const SourceOptions& options) {
  InputFacts input{{}, {}, survey.decimals(), survey.is_open_ended()};
  const std::size_t earlier = columns_.size();
  for (const SurveyedField& field : survey.fields()) {
    auto column = find_column(std::span(info_.columns).first(earlier), field.name);
    // One input may have both `U` and `u`, and those are two columns.
    if (column && info_.columns[*column].name != field.name &&
        (survey.find_field(info_.columns[*column].name) || input.field_of(*column) != kAbsent)) {
      column.reset();
    }
    // Rows of `select *` have gone out without this key, so the parser is to take it for one that came late.
    if (!column && options.earlier.is_known() && wants_every_key_ && input.is_open_ended &&
        !survey.is_wanted(field.name)) {
      input.fields.emplace_back();
      continue;
    }
    if (!column) column = add_column(field.name);
    columns_[*column].evidence.add(field.evidence);
    input.field_of_column.resize(columns_.size(), kAbsent);
    input.field_of_column[*column] = input.fields.size();
    input.fields.push_back(field.name);
  }
  inputs_.push_back(std::move(input));
}

void InputTable::add_expected_columns(std::span<const SurveyedInput> inputs, const SourceOptions& options) {
  const bool is_open_ended = std::ranges::any_of(inputs_, &InputFacts::is_open_ended);
  const bool is_empty = columns_.empty() && std::ranges::all_of(inputs, [](const SurveyedInput& input) {
                          return input.survey.records() == 0;
                        });
  info_.is_blank = is_empty;
  const bool may_show_more = std::ranges::any_of(inputs, [](const SurveyedInput& input) {
    return input.survey.is_open_ended() && !input.survey.is_complete();
  });

  for (const Column& column : options.schema) {
    if (find_column(info_.columns, column.name) || owner_of(column.name, unnestings_) != nullptr) continue;
    if (options.shares_schema && !is_empty && !(may_show_more && info_.live)) continue;
    if (!is_open_ended && !is_empty) {
      throw OptionError("--schema: there is no column " + cite(column.name) + "; the input has " +
                        list_of(info_.columns));
    }
    add_column(column.name);
  }
  if (options.retractions && (is_open_ended || is_empty) && !find_column(info_.columns, kOpColumn)) {
    add_column(kOpColumn);
  }
  if (!is_empty && !may_show_more) return;
  for (const std::string_view name : wanted_names(options)) {
    const auto is_alike = [&](const Column& column) { return same_but_for_case(column.name, name); };
    if (std::ranges::any_of(info_.columns, is_alike) || owner_of(name, unnestings_) != nullptr) continue;
    add_column(name);
    if (!is_empty) info_.notes.push_back("no row so far has " + cite(name) + "; it is null until one does");
  }
}

void InputTable::choose_types(const SourceOptions& options) {
  for (const std::string_view name : wanted_names(options)) {
    if (const auto column = find_column(info_.columns, name)) columns_[*column].is_named = true;
  }
  const auto mark = [this](const std::vector<std::string>& names, bool ColumnFacts::*use) {
    for (const std::string& name : names) {
      if (const auto column = find_column(info_.columns, name)) columns_[*column].*use = true;
    }
  };
  if (options.amounts) mark(*options.amounts, &ColumnFacts::is_amount);
  mark(options.column_uses.ordered, &ColumnFacts::is_ordered);
  mark(options.column_uses.keys, &ColumnFacts::is_key);
  const auto has_quoted_decimals = [](const ColumnFacts& column) {
    const Evidence& seen = column.evidence;
    return seen[Evidence::real] > 0 && seen.numbers_in_strings + seen[Evidence::dash] == seen.values;
  };
  const auto has_bare_numbers = [](const ColumnFacts& column) {
    return column.evidence.numbers() > column.evidence.numbers_in_strings;
  };
  const bool quotes_numbers =
      std::ranges::any_of(columns_, has_quoted_decimals) || std::ranges::none_of(columns_, has_bare_numbers);
  for (ColumnFacts& column : columns_) {
    // A number that turns out to be text is reported, but text that should be a number sorts wrongly.
    const bool assume_amount = !options.amounts && column.evidence.values == 0;
    column.types = plausible_types(column.evidence, {column.is_amount || assume_amount, quotes_numbers,
                                                     column.is_ordered && !column.is_key});
  }
  for (const std::string& name : options.texts) {
    // As text, an amount would sort wrongly in silence.
    const auto column = find_column(info_.columns, name);
    if (column && !columns_[*column].is_amount) columns_[*column].prefer(Type::text);
  }
  choose_element_types();

  const auto fix_type = [&](std::string_view name, Type type, bool is_given) {
    if (const auto column = find_column(info_.columns, name)) {
      columns_[*column].types = {type};
      columns_[*column].is_given = is_given;
    }
  };
  if (options.retractions) fix_type(kOpColumn, Type::text, true);
  for (const Column& column : options.widened) fix_type(column.name, column.type, false);
  inherit_types(options);
  for (const Column& column : options.schema) fix_type(column.name, column.type, true);
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    ColumnFacts& column = columns_[i];
    info_.columns[i].type = column.types.front();
    column.may_be_text = !column.is_given && !column.is_amount && column.evidence.decimals() == 0;
    // Only a run that can start again can still make it text.
    column.may_be_code = info_.can_reopen && column.is_named && !column.is_given && !column.is_inherited &&
                         !column.is_amount && (column.is_key || !column.is_ordered);
    if (column.is_named && column.evidence.values == 0 && (column.was_guessed || !column.is_inherited))
      info_.guessed.push_back(info_.columns[i].name);
  }
}

void InputTable::inherit_types(const SourceOptions& options) {
  for (std::size_t i = 0; i < options.earlier.columns.size(); ++i) {
    const Column& earlier = options.earlier.columns[i];
    ColumnFacts& column = columns_[i];
    column.is_inherited = true;
    column.was_guessed = std::ranges::count(options.earlier.guessed, earlier.name) > 0;
    if (column.was_guessed && column.evidence.values > 0) {
      Type shown = column.types.front();
      const bool is_clock = options.time_column && find_column(info_.columns, *options.time_column) == i;
      if (is_clock)
        shown = time_.format.empty() && !options.time_of_day
                    ? time_column_type(column.evidence, time_.unit.has_value())
                    : Type::timestamp;
      if (find_column(options.schema, earlier.name)) shown = earlier.type;
      const bool shows_other_unit = is_clock && shown.is_number() && !time_.unit &&
                                    column.evidence.time_unit() != options.earlier.time_unit;
      if (shown != earlier.type || shows_other_unit) info_.misguessed = Column{earlier.name, shown};
    }
    column.types = {earlier.type};
  }
}

void InputTable::check_coverage(std::span<const SurveyedInput> inputs) {
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (inputs_[i].is_open_ended || inputs[i].survey.records() == 0) continue;
    for (std::size_t column = 0; column < columns_.size(); ++column) {
      if (inputs_[i].field_of(column) != kAbsent || columns_[column].filler != Filler::record) continue;
      const std::string lack = inputs[i].name + " has no column " + cite(info_.columns[column].name);
      if (column == info_.time_column || column == time_of_day_)
        throw InputError(lack + " to take its times from");
      if (columns_[column].is_named) info_.notes.push_back(lack + "; it is null there");
    }
  }
}

void InputTable::describe_spelling(std::span<const SurveyedInput> inputs, const SourceOptions& options) {
  Spelling& spelling = info_.spelling.emplace();
  spelling.is_open_ended = std::ranges::any_of(inputs_, &InputFacts::is_open_ended);
  spelling.is_complete = std::ranges::all_of(inputs, [](const SurveyedInput& input) {
    return input.survey.is_complete() && !input.survey.is_narrowed();
  });
  spelling.time_format = options.time.format;
  spelling.time_zone = options.time.zone;
  spelling.query = options.query;

  // The columns that the options and the query added are left out, since another query would not have them.
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    bool is_seen = false;
    for (std::size_t input = 0; input < inputs.size(); ++input) {
      const std::size_t field = inputs_[input].field_of(i);
      is_seen = is_seen || (field != kAbsent && !inputs[input].survey.fields()[field].is_object);
    }
    if (!is_seen || columns_[i].filler != Filler::record) continue;
    columns_[i].spelled_column = static_cast<std::uint32_t>(spelling.columns.size());
    spelling.columns.push_back({info_.columns[i].name});
    for (const auto& [sort, specimen] : columns_[i].evidence.specimens)
      spelling.columns.back().specimens.push_back(specimen);
  }
  describe_readings();
}

void InputTable::describe_readings() {
  if (!info_.spelling) return;
  info_.spelling->readings.clear();
  for (const ColumnFacts& column : columns_)
    info_.spelling->readings.push_back({column.is_given, column.may_be_text});
}

void InputTable::settle_as(std::span<const ColumnReading> readings) {
  for (std::size_t i = 0; i < std::min(readings.size(), columns_.size()); ++i)
    columns_[i].may_be_text = readings[i].may_be_text && !columns_[i].is_given;
  is_settled_ = true;
}

void InputTable::settle(const Source::Suits& suits) {
  if (is_settled_) return;
  std::vector<std::size_t> doubtful;
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    if (columns_[i].is_named && columns_[i].types.size() > 1) doubtful.push_back(i);
  }
  std::size_t tries_left = 4096;
  bool suited = false;
  for (std::size_t changes = 0; changes <= doubtful.size() && !suited; ++changes) {
    suited = try_types(doubtful, changes, suits, tries_left);
  }
  if (!suited) return add_cautions();  // One of them may say why.

  for (std::size_t i = 0; i < columns_.size(); ++i) {
    ColumnFacts& column = columns_[i];
    column.may_be_code &= info_.columns[i].type == Type::real;
    if (!column.is_named || !(column.may_be_text || column.may_be_code) ||
        info_.columns[i].type == Type::text)
      continue;
    const Type type = std::exchange(info_.columns[i].type, Type::text);
    if (!suits(info_.columns)) column.may_be_text = column.may_be_code = false;
    info_.columns[i].type = type;
  }
  describe_readings();
  add_cautions();
}

/// Tries each way to give exactly `changes` of the columns another type than their likeliest.
bool InputTable::try_types(std::span<const std::size_t> doubtful, std::size_t changes,
                           const Source::Suits& suits, std::size_t& tries_left) {
  if (tries_left == 0) return false;
  if (changes == 0) {
    --tries_left;
    return suits(info_.columns);
  }
  for (; doubtful.size() >= changes; doubtful = doubtful.subspan(1)) {
    const std::vector<Type>& types = columns_[doubtful.front()].types;
    Type& type = info_.columns[doubtful.front()].type;
    for (const Type other : std::span(types).subspan(1)) {
      type = other;
      if (try_types(doubtful.subspan(1), changes - 1, suits, tries_left)) return true;
    }
    type = types.front();
  }
  return false;
}

ColumnBinding InputTable::binding_of(std::size_t column, const InputFacts& input, std::size_t field,
                                     Slot slot) const {
  const ColumnFacts& facts = columns_[column];
  return {
      .field = field,
      .slot = slot,
      .type = info_.columns[column].type,
      .inferred = !facts.is_given,
      .may_be_text = facts.may_be_text,
      .name = info_.columns[column].name,
      .may_be_code = facts.may_be_code,
      .is_key = facts.is_key,
      .is_exact_time = facts.is_exact_time,
      .has_long_integers = facts.evidence[Evidence::long_integer] > 0 && (facts.is_key || !facts.is_ordered),
      .marks = facts.evidence.marks,
      .is_coarse_time = input.coarser_by > 0 && column == unit_column_};
}

InputConversion InputTable::conversion(std::size_t input, const InputLayout& layout,
                                       std::string_view element) const {
  const InputFacts& facts = inputs_[input];
  InputConversion plan{.fields = facts.fields,
                       .fields_seen = facts.fields.size(),
                       .bindings = {},
                       .always_null = {},
                       .wants_every_key = wants_every_key_,
                       .keeps_spelling = info_.spelling.has_value(),
                       .spelled_columns = std::vector<std::uint32_t>(info_.spelling ? facts.fields.size() : 0,
                                                                     SpelledValue::kByName),
                       .width = layout.width,
                       .time_slot = layout.time,
                       .time_unit = time_.unit.value_or(1),
                       .decimals = facts.decimals,
                       .times = TimeParser(time_),
                       .rewrites = {nulls_, facts.coarser_by, false, !time_.format.empty()},
                       .is_unit_inferred = unit_column_ && unit_column_ == info_.time_column};
  if (unit_column_) plan.coarse_spelled_column = columns_[*unit_column_].spelled_column;
  const auto field_for = [&](std::size_t column, bool may_come) {
    if (facts.field_of(column) != kAbsent || !may_come) return facts.field_of(column);
    const std::string& name = info_.columns[column].name;
    const auto added = std::find(plan.fields.begin() + std::ssize(facts.fields), plan.fields.end(), name);
    const auto field = static_cast<std::size_t>(added - plan.fields.begin());
    if (added == plan.fields.end()) plan.fields.push_back(name);
    return field;
  };
  if (time_of_day_ && layout.time != kNoSlot && element.empty()) {
    if (const std::size_t field = field_for(*time_of_day_, facts.is_open_ended); field != kAbsent) {
      plan.bindings.push_back(binding_of(*time_of_day_, facts, field, kNoSlot));
      plan.bindings.back().is_time_of_day = plan.rewrites.joins_time_of_day = true;
    }
  }
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    const Column& column = info_.columns[i];
    if (plan.keeps_spelling && facts.field_of(i) != kAbsent)
      plan.spelled_columns[facts.field_of(i)] = columns_[i].spelled_column;
    const Unnest* owner = owner_of(column.name, unnestings_);
    if (columns_[i].filler == Filler::gate || (owner == nullptr ? !element.empty() : owner->name != element))
      continue;
    const bool is_clock = i == info_.time_column && layout.time != kNoSlot;
    Slot slot = i < layout.columns.size() ? layout.columns[i] : kNoSlot;
    const bool is_only_clock = is_clock && slot == kNoSlot;
    if (is_only_clock) slot = layout.time;
    if (slot == kNoSlot) continue;

    const std::size_t field = field_for(i, facts.is_open_ended || owner != nullptr);
    if (field == kAbsent) {
      plan.always_null.push_back(slot);
    } else {
      ColumnBinding& binding = plan.bindings.emplace_back(binding_of(i, facts, field, slot));
      binding.is_clock = is_clock;
      binding.is_only_clock = is_only_clock;
    }
  }
  return plan;
}

}  // namespace weir::detail
