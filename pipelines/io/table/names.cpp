// Column names: matching them, and the options that list them.
#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include "io/bytes/ascii.hpp"
#include "io/bytes/encoding.hpp"
#include "io/table/source.hpp"
#include "weir/base/units.hpp"

namespace weir::detail {
namespace {

constexpr std::array kTypes{Type::integer, Type::real, Type::text, Type::boolean, Type::timestamp};

constexpr std::array<std::pair<std::string_view, Type>, 7> kSqlTypes{{{"int", Type::integer},
                                                                      {"integer", Type::integer},
                                                                      {"bigint", Type::integer},
                                                                      {"float", Type::real},
                                                                      {"text", Type::text},
                                                                      {"varchar", Type::text},
                                                                      {"boolean", Type::boolean}}};

std::optional<Type> find_type(std::string_view name) {
  for (const Type type : kTypes) {
    if (same_but_for_case(name, name_of(type))) return type;
  }
  for (const auto& [alias, type] : kSqlTypes) {
    if (same_but_for_case(name, alias)) return type;
  }
  return std::nullopt;
}

/// `sizes` is empty, or such as "(18, 2)". With none, a decimal is as in a cast.
Type decimal_of(std::string_view sizes, const std::string& option) {
  if (sizes.empty()) return Type::wide_decimal(0);
  const auto number = [](std::string_view text) {
    int value = -1;
    if (is_digits(text)) std::from_chars(text.data(), text.data() + text.size(), value);
    return value;
  };
  const std::string_view inside = sizes.substr(1, sizes.size() - 2);
  const std::size_t comma = inside.find(',');
  const int digits = number(trimmed(inside.substr(0, comma)));
  const int scale = comma == std::string_view::npos ? 0 : number(trimmed(inside.substr(comma + 1)));
  if (digits < 1 || digits > kWideDigits || scale < 0 || scale > digits) {
    throw OptionError(option + ": " + cite("decimal" + std::string(sizes)) +
                      " needs 1 to 38 digits, and at most that many after the point, as in decimal(18,2)");
  }
  return digits <= kNarrowDigits ? Type::decimal(scale) : Type::wide_decimal(scale);
}

/// Splits at the commas that are outside backticks, and not between the sizes of a type.
std::vector<std::string_view> split_list(std::string_view text, const std::string& option, bool has_types) {
  std::vector<std::string_view> items;
  bool in_backticks = false;
  std::size_t start = 0;
  for (std::size_t i = 0; i <= text.size(); ++i) {
    if (i == text.size() || (text[i] == ',' && !in_backticks)) {
      items.push_back(trimmed(text.substr(start, i - start)));
      start = i + 1;
    } else if (text[i] == '(' && !in_backticks && has_types) {
      const std::size_t end = text.find_first_not_of("0123456789,- \t\n", i + 1);
      if (end != std::string_view::npos && text[end] == ')') i = end;
    } else if (text[i] == '`') {
      in_backticks = !in_backticks;
    }
  }
  if (in_backticks) throw OptionError(option + ": a backtick is never closed");
  return items;
}

void add_name(std::vector<std::string>& names, std::string_view name, const std::string& option) {
  if (name.size() >= 2 && name.front() == '`' && name.back() == '`') name = name.substr(1, name.size() - 2);
  if (name.empty()) throw OptionError(option + ": name " + std::to_string(names.size() + 1) + " is empty");
  if (std::ranges::find(names, name) != names.end()) {
    throw OptionError(option + ": " + cite(name) + " comes twice");
  }
  names.emplace_back(name);
}

}  // namespace

std::optional<std::size_t> find_column(std::span<const Column> columns, std::string_view name) {
  std::size_t alike = 0;
  std::size_t found = 0;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (!same_but_for_case(columns[i].name, name)) continue;
    if (columns[i].name == name) return i;
    found = i;
    ++alike;
  }
  return alike == 1 ? std::optional(found) : std::nullopt;
}

std::vector<Column> parse_schema(std::string_view text, const std::string& option) {
  std::vector<std::string> names;
  std::vector<Column> columns;
  for (const std::string_view whole : split_list(text, option, true)) {
    const std::size_t bracket =
        whole.ends_with(')') ? std::min(whole.rfind('('), whole.size()) : whole.size();
    const std::string_view item = trimmed(whole.substr(0, bracket));
    const std::size_t gap = item.find_last_of(" \t\n");
    if (gap == std::string_view::npos) {
      throw OptionError(option + ": " + cite(whole) + " is not a name and a type, such as 'px double'");
    }
    const std::string_view name = item.substr(gap + 1);
    const bool is_decimal = same_but_for_case(name, "decimal") || same_but_for_case(name, "numeric");
    const auto type =
        is_decimal ? decimal_of(whole.substr(bracket), option) : find_type(whole.substr(gap + 1));
    if (!type) {
      throw OptionError(option + ": " + cite(whole.substr(gap + 1)) +
                        " is not a type; use long, double, decimal(18,2), string, bool or timestamp");
    }
    add_name(names, trimmed(item.substr(0, gap)), option);
    columns.push_back({names.back(), *type});
  }
  return columns;
}

std::vector<std::string> parse_column_names(std::string_view text) {
  std::vector<std::string> names;
  for (const std::string_view item : split_list(text, "--columns", false)) add_name(names, item, "--columns");
  return names;
}

}  // namespace weir::detail
