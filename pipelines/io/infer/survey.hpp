// What a sample of one input shows about its columns.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "io/infer/key_spellings.hpp"
#include "io/table/cell.hpp"
#include "io/table/column_marks.hpp"
#include "io/table/number.hpp"
#include "io/table/source.hpp"
#include "io/time/epoch.hpp"

namespace weir::detail {

/// How many values of a column were of each kind. Nulls are not counted.
struct Evidence {
  enum Kind : std::uint8_t {
    integer,
    long_integer,  ///< One that a double would round.
    padded,
    oversized,
    padded_real,
    beyond_double,  ///< Such as 1234e567.
    real,
    non_finite,
    dash,  ///< Among numbers it is a null.
    boolean,
    instant,  ///< A date with a time.
    date_or_time,
    word,
  };

  std::array<std::uint64_t, word + 1> kinds{};
  std::uint64_t values = 0;
  std::uint64_t numbers_in_strings = 0;
  std::array<std::uint64_t, kTimeUnits.size()> epoch_times{};  ///< By the unit that makes them one.
  std::string first_value;
  std::string first_word;
  bool varies = false;
  ColumnMarks marks;
  KeySpellings spellings;  ///< Only for a key.
  /// Only with `SourceOptions::keeps_spelling`. The number tells each sort of value from the others.
  std::vector<std::pair<unsigned, Specimen>> specimens;

  [[nodiscard]] std::uint64_t operator[](Kind kind) const noexcept { return kinds[kind]; }
  [[nodiscard]] std::uint64_t numbers() const noexcept {
    return kinds[integer] + kinds[long_integer] + kinds[padded] + kinds[oversized] + decimals();
  }
  [[nodiscard]] std::uint64_t decimals() const noexcept {
    return kinds[padded_real] + kinds[beyond_double] + kinds[real];
  }
  /// The unit that at least half the numbers point to.
  [[nodiscard]] std::optional<Time> time_unit() const noexcept;

  void add(const Evidence& other);
};

struct SurveyedField {
  std::string name;
  Evidence evidence;
  bool may_be_time = false;  ///< Only then is `epoch_times` counted.
  bool is_object = false;    ///< It has held nothing but JSON objects.
  bool is_key = false;
};

class Survey {
 public:
  /// With `open_ended`, records name their own fields, as in JSON.
  Survey(const SourceOptions& options, Decimals decimals, bool open_ended)
      : options_(&options), decimals_(decimals), open_ended_(open_ended) {}

  std::size_t add_field(const std::string& name);
  /// For a JSON key, each time that it holds an object or anything else for the first time. An object is
  /// a column only if it is asked for, and so is any key past the limit.
  std::optional<std::size_t> field_for_key(const std::string& name, bool is_object);
  /// For a key that has no field, where to count its objects. They are values of the field if it gets one.
  std::uint64_t& objects_under(const std::string& name);
  [[nodiscard]] std::optional<std::size_t> find_field(const std::string& name) const;
  void add_value(std::size_t field, Cell cell) {
    add_values(field, cell, decimals_, 1);
    if (!options_->unnestings.empty()) add_elements(field, cell, 1);
  }
  /// As if the cell came `count` times, from an input with these `decimals`.
  void add_values(std::size_t field, Cell cell, Decimals decimals, std::uint64_t count);
  /// Takes only the decimal mark of a value.
  void add_mark(std::size_t field, const Specimen& specimen);
  /// If the query unnests the field, shows the cell's elements to their own fields.
  void add_elements(std::size_t field, Cell cell, std::uint64_t count);
  void add_record() noexcept { ++records_; }

  /// From now on, looks only at fields that have shown no value.
  void narrow() noexcept { narrow_ = true; }
  /// Says that the whole input was seen.
  void complete() noexcept { complete_ = true; }

  /// Whether the query or an option names it.
  [[nodiscard]] bool is_wanted(std::string_view name) const;
  /// Whether more input could still tell the type of the time column, or of any wanted one.
  [[nodiscard]] bool lacks_time() const;
  [[nodiscard]] bool lacks_any() const;

  [[nodiscard]] const std::vector<SurveyedField>& fields() const noexcept { return fields_; }
  [[nodiscard]] std::uint64_t records() const noexcept { return records_; }
  [[nodiscard]] Decimals decimals() const noexcept { return decimals_; }
  [[nodiscard]] bool is_open_ended() const noexcept { return open_ended_; }
  [[nodiscard]] bool is_complete() const noexcept { return complete_; }
  [[nodiscard]] bool is_narrowed() const noexcept { return narrow_; }
  /// Throws InputError if the input called `name` had more keys than there is room for.
  void require_every_key(const std::string& name) const;

 private:
  void add_elements_of(const Unnest& unnest, Cell cell, std::uint64_t count);
  void add_part(const std::string& name, Cell cell, bool is_object, std::uint64_t count);
  [[nodiscard]] bool lacks(std::string_view name) const;
  [[nodiscard]] Evidence::Kind classify(std::string_view text, const ParsedNumber& number) const;

  const SourceOptions* options_;
  Decimals decimals_;
  bool open_ended_;
  bool narrow_ = false;
  bool complete_ = false;
  bool overflowed_ = false;
  std::uint64_t records_ = 0;
  std::vector<SurveyedField> fields_;
  std::unordered_map<std::string, std::size_t> by_name_;
  std::unordered_map<std::string, std::uint64_t> objects_;
  std::uint64_t uncounted_ = 0;
  std::string decoded_;
  std::string plain_;
};

/// Every column name that the options hold.
std::vector<std::string_view> wanted_names(const SourceOptions& options);

}  // namespace weir::detail
