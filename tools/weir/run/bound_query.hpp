// A query compiled for an input that is open, and ready to be read.
#pragma once

#include <optional>
#include <string>

#include "input/input.hpp"
#include "stream/binding.hpp"

namespace weir::cli {

struct BoundQuery : Binding {
  /// Of its rows. `usual` is the format if the command line has none.
  [[nodiscard]] OutputStyle output_style(OutputFormat usual, bool has_header) const;

  Input input;
  std::optional<Time> until{};
};

/// QUERY itself, or what its .sql file holds. Throws OptionError.
std::string load_query(const std::string& argument);

/// Throws QueryError for bad syntax.
inline InputNeeds needs_of(const std::string& text) {
  return {.query = outline_query(text), .knows_amounts = true, .query_text = text};
}

/// `needs` began as `needs_of(text)`. Shows notes and hints. Throws QueryError, OptionError and
/// InputError.
BoundQuery bind_query(const Arguments& arguments, const std::string& text, const InputNeeds& needs);

}  // namespace weir::cli
