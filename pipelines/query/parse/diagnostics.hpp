// Errors that show their place in the query.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace weir::detail {

/// A stretch of the query's text. It knows the whole text, so that any stage can point at it.
struct Excerpt {
  std::string_view query;
  std::size_t begin = 0;
  std::size_t end = 0;

  [[nodiscard]] std::string_view text() const { return query.substr(begin, end - begin); }
  [[nodiscard]] Excerpt through(const Excerpt& last) const { return {query, begin, last.end}; }

  /// The text on one line, cut short if it is long, and safe to print.
  [[nodiscard]] std::string brief() const;

  /// Throws QueryError.
  [[noreturn]] void fail(const std::string& cause) const;
};

/// "; did you mean 'px'?" for the nearest of `names`, or else the list of them, introduced by `plural`.
std::string suggest(std::string_view name, const std::vector<std::string>& names, std::string_view plural);

std::string in_quotes(std::string_view name);

}  // namespace weir::detail
