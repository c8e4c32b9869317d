// Chooses the reader for text that is not a table.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "io/infer/text_format.hpp"
#include "io/source/stored_input.hpp"

namespace weir::detail {

struct KeyedInput {
  InputFormat kind = InputFormat::jsonl;
  std::string trait;  ///< May be empty.
  std::unique_ptr<TextFormat> format;
  std::size_t data_offset = 0;  ///< Where the records start.
};

/// Absent for delimited text. `kind` is what `open_content` made of `bytes`. Throws OptionError.
std::optional<KeyedInput> find_keyed_format(const StoredInput& stored, Lookahead& bytes, InputFormat kind,
                                            const SourceOptions& options);

/// For text that is about to be read as a table, though it looks like none: what to tell the user.
std::optional<std::string> advice_on_free_text(const std::string& name, std::string_view opening,
                                               const SourceOptions& options);

/// Likewise, where JSON begins a few lines down.
std::optional<std::string> advice_on_text_above_json(const std::string& name, std::string_view opening,
                                                     const SourceOptions& options);

/// Puts first in `options.widened` the types that the format itself gives to columns that were seen or are
/// named.
void add_types_of_format(InputFormat kind, const Survey& survey, SourceOptions& options);

}  // namespace weir::detail
