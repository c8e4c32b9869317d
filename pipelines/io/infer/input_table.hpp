// The one set of typed columns that all the text inputs of a run share.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "io/infer/survey.hpp"
#include "io/table/cell_converter.hpp"
#include "io/table/source.hpp"

namespace weir::detail {

struct SurveyedInput {
  std::string name;
  Survey survey;
};

class InputTable {
 public:
  /// Completes `info` with the columns and the clock. Throws InputError and OptionError.
  InputTable(SourceInfo info, std::span<const SurveyedInput> inputs, const SourceOptions& options);

  [[nodiscard]] const SourceInfo& info() const noexcept { return info_; }
  void settle(const Source::Suits& suits);
  /// In place of `settle`: takes what it found in an earlier run with the same columns.
  void settle_as(std::span<const ColumnReading> readings);
  /// For the columns of the records, or else for those of the `Unnest` with the name `element`.
  [[nodiscard]] InputConversion conversion(std::size_t input, const InputLayout& layout,
                                           std::string_view element = {}) const;
  [[nodiscard]] const std::vector<Unnesting>& unnestings() const noexcept { return unnestings_; }

 private:
  static constexpr std::size_t kAbsent = ~std::size_t{0};

  enum class Filler : std::uint8_t { record, element, gate };

  struct ColumnFacts {
    void prefer(Type type) {
      std::erase(types, type);
      types.insert(types.begin(), type);
    }

    Filler filler = Filler::record;
    Evidence evidence;
    std::vector<Type> types;  // The plausible ones, likeliest first.
    bool is_given = false;
    bool is_inherited = false;  // Its type is that of an earlier run.
    bool was_guessed = false;   // By that run.
    bool is_named = false;
    bool is_amount = false;
    bool is_ordered = false;
    bool is_key = false;
    bool is_exact_time = false;
    bool may_be_text = false;
    bool may_be_code = false;  // As in ColumnBinding.
    std::uint32_t spelled_column = SpelledValue::kByName;
  };

  struct InputFacts {
    std::vector<std::string> fields;
    std::vector<std::size_t> field_of_column;  // May stop short of the last columns.
    Decimals decimals = Decimals::point;
    bool is_open_ended = false;
    std::size_t coarser_by = 0;  // As in CellRewrites.

    [[nodiscard]] std::size_t field_of(std::size_t column) const noexcept {
      return column < field_of_column.size() ? field_of_column[column] : kAbsent;
    }
  };

  std::size_t add_column(std::string_view name);
  void add_input(const Survey& survey, const SourceOptions& options);
  void add_expected_columns(std::span<const SurveyedInput> inputs, const SourceOptions& options);
  void add_element_columns(std::span<const SurveyedInput> inputs, const SourceOptions& options);
  void choose_types(const SourceOptions& options);
  void inherit_types(const SourceOptions& options);
  void choose_element_types();
  void check_element_clock() const;
  void check_coverage(std::span<const SurveyedInput> inputs);
  void describe_spelling(std::span<const SurveyedInput> inputs, const SourceOptions& options);
  void describe_readings();
  bool try_types(std::span<const std::size_t> doubtful, std::size_t changes, const Source::Suits& suits,
                 std::size_t& tries_left);
  [[nodiscard]] ColumnBinding binding_of(std::size_t column, const InputFacts& input, std::size_t field,
                                         Slot slot) const;

  // In clock_columns.cpp.
  void choose_clock(const SourceOptions& options);
  void find_clock(const SourceOptions& options);
  void guess_clock();
  [[nodiscard]] std::optional<std::size_t> find_dates() const;
  [[nodiscard]] std::optional<std::size_t> find_time_of_day() const;
  [[nodiscard]] std::string advice_on_two_columns() const;
  void choose_time_unit(std::span<const SurveyedInput> inputs, const SourceOptions& options);
  [[nodiscard]] const Evidence* evidence_in(std::span<const SurveyedInput> inputs, std::size_t input,
                                            std::size_t column) const;
  [[nodiscard]] std::optional<Time> finest_unit(std::span<const SurveyedInput> inputs,
                                                std::size_t column) const;
  void convert_coarser_units(std::span<const SurveyedInput> inputs, bool is_inherited);
  void keep_differences_exact(const SourceOptions& options);

  // In cautions.cpp.
  void add_cautions();
  [[nodiscard]] std::string caution_on_text(std::size_t column) const;
  void caution_on_comparison(const std::string& name, const std::string& literal);

  SourceInfo info_;
  std::vector<ColumnFacts> columns_;
  std::vector<InputFacts> inputs_;
  std::vector<Unnesting> unnestings_;
  TimeOptions time_;
  std::optional<std::size_t> time_of_day_;  // The column that is joined to the clock's.
  std::optional<std::size_t> unit_column_;  // The one whose unit of time was inferred.
  std::vector<std::string> nulls_;
  ColumnUses::Pairs compared_;
  bool wants_every_key_;
  bool is_settled_ = false;
};

}  // namespace weir::detail
