// Gathers spelled rows into the columns of one block, and gains columns as their names come.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/capture/dictionary.hpp"
#include "io/capture/form.hpp"
#include "io/capture/header.hpp"

namespace weir::detail {

/// A block holds only the columns that its events have, so keys that come and go cost nothing meanwhile.
class SpelledEncoder {
 public:
  /// `header` has a spelling.
  explicit SpelledEncoder(const CaptureHeader& header);

  /// Not while `full`. Throws std::length_error past kMostCaptureColumns.
  void add_event(std::string_view row, Time time);
  [[nodiscard]] bool full() const noexcept;

  /// What a block of columns must say before the events, if anything.
  [[nodiscard]] std::string_view new_columns() const noexcept { return new_columns_; }
  /// Appends the columns of the events, and starts afresh. `times` is empty without a clock.
  void encode(std::span<const Word> times, std::string& payload);

  void save(Saver& saver) const;
  /// The columns are then those of the capture that goes on, whose numbers need not be the header's.
  void load(Loader& saved);

 private:
  static constexpr std::uint32_t kNone = ~std::uint32_t{0};

  struct KnownColumn {
    bool is_object = false;
    std::uint32_t place = kNone;  // In `gathered_`.
  };

  struct HeaderColumn {
    std::string name;
    std::uint32_t number = kNone;  // In the capture, once it has been looked up.
  };

  struct Gathered {
    std::uint32_t column;
    Dictionary dictionary;
    std::vector<Word> forms{};  // These two stop at the column's last value.
    std::vector<Word> words{};
  };

  [[nodiscard]] std::vector<std::string_view> names() const;
  std::uint32_t column_named(std::string_view name, bool is_object);
  std::uint32_t renumber(std::uint32_t column, bool is_object);
  Gathered& gather(std::uint32_t column);
  void add_value(const SpelledValue& value);
  void put(Gathered& gathered, StoredValue value) const;
  static void pad(Gathered& gathered, std::size_t events);

  std::vector<KnownColumn> columns_;
  std::map<std::string, std::uint32_t, std::less<>> by_name_;
  std::vector<HeaderColumn> renumbered_;  // Only after `load`.
  std::string new_columns_;
  std::uint32_t clock_column_ = kNone;  // If its values are stored as the times that they meant.

  std::vector<Gathered> gathered_;  // Reused, so only the first `width_` are this block's.
  std::size_t width_ = 0;
  std::size_t events_ = 0;
  std::size_t text_bytes_ = 0;
  std::vector<SpelledValue> values_;
};

}  // namespace weir::detail
