// Rows as their text spelled them. The type of a column of text depends on the query: "9" in quotes is a
// number to `max` and a string to `like`. So a capture keeps spellings, and its reader infers types again.
#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

#include "io/table/cell.hpp"
#include "io/table/number.hpp"

namespace weir::detail {

/// All besides its text that bears on how a value is read.
struct ValueStyle {
  enum Kind : std::uint8_t { null, scalar, object };

  Kind kind = null;
  bool in_string = false;  ///< A JSON one.
  Decimals decimals = Decimals::point;

  /// The cell that has decoded `text` in this style.
  [[nodiscard]] Cell cell(std::string_view text) const noexcept {
    if (kind == null) return {};
    return {text.data(), static_cast<std::uint32_t>(text.size()), in_string ? Quoting::json : Quoting::csv};
  }
};

/// One value, standing for `count` that inference cannot tell from it.
struct Specimen {
  std::string text;
  ValueStyle style;
  std::uint64_t count = 0;
};

struct SpelledColumn {
  std::string name;
  bool is_object =
      false;  ///< It has held only JSON objects, so it is a column just to a query that names it.
  std::vector<Specimen> specimens{};
};

/// How the run that is recorded reads a column, besides its type.
struct ColumnReading {
  bool is_declared = false;
  bool may_be_text = false;
};

/// What is known of text before its first row is read.
struct Spelling {
  std::vector<SpelledColumn> columns{};
  bool is_open_ended = false;  ///< Rows name their own columns.
  bool is_complete = false;    ///< `columns` and their specimens cover every row.
  std::string time_format{};
  std::string time_zone{};
  std::string query{};                    ///< That of the run, if it has one.
  std::vector<ColumnReading> readings{};  ///< For the first of the run's columns, or all.
};

/// A value of a spelled row, which is such values back to back. Those of a null may be left out.
struct SpelledValue {
  static constexpr std::uint32_t kByName = ~std::uint32_t{0};

  std::uint32_t column = kByName;  ///< In `Spelling::columns`.
  std::string_view name{};         ///< Only with kByName.
  ValueStyle style{};
  std::string_view text{};

  void append_to(std::string& row) const {
    const Head head{column, static_cast<std::uint32_t>(text.size()), static_cast<std::uint32_t>(name.size()),
                    style};
    row.append(reinterpret_cast<const char*>(&head), sizeof head);
    if (!name.empty()) row += name;
    row += text;
  }

  static SpelledValue take_from(std::string_view& row) noexcept {
    Head head;
    std::memcpy(&head, row.data(), sizeof head);
    const char* const name = row.data() + sizeof head;
    row.remove_prefix(sizeof head + head.name_size + head.text_size);
    return {head.column, {name, head.name_size}, head.style, {name + head.name_size, head.text_size}};
  }

 private:
  struct Head {
    std::uint32_t column = 0;
    std::uint32_t text_size = 0;
    std::uint32_t name_size = 0;
    ValueStyle style;
  };
};

}  // namespace weir::detail
