// Inputs held in memory, and what a source makes of them as lines of text. Shared with the fuzzers.
#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "io/source/stored_input.hpp"
#include "support/memory_stream.hpp"

namespace weir::detail::harness {

inline constexpr std::size_t kAllAtOnce = ~std::size_t{0};

/// Each read gives at most `piece` bytes.
inline StoredInput file_of(const std::string& bytes, const std::string& name = "in",
                           std::size_t piece = kAllAtOnce) {
  return {name, [bytes, piece] { return std::make_unique<MemoryStream>(bytes, piece); }, false};
}

inline StoredInput pipe_of(const std::string& bytes, std::size_t piece = kAllAtOnce) {
  return {"in", file_of(bytes, "in", piece).open, true};
}

inline InputLayout layout_of_all(const SourceInfo& info) {
  InputLayout layout;
  layout.columns.resize(info.columns.size());
  for (Slot& slot : layout.columns) slot = add_slot(layout.width);
  if (info.has_clock) layout.time = add_slot(layout.width);
  return layout;
}

/// Each type looks different: 1, 1.0, '1', true, t1.
inline std::string spell(const Word* row, Slot slot, Type type) {
  if (is_null(row, slot)) return "null";
  switch (type.kind) {
    case TypeKind::integer: return std::to_string(integer_of(row[slot]));
    case TypeKind::text: return "'" + std::string(text_of(row[slot])) + "'";
    case TypeKind::boolean: return row[slot] != 0 ? "true" : "false";
    case TypeKind::timestamp: return "t" + std::to_string(integer_of(row[slot]));
    case TypeKind::decimal:
    case TypeKind::wide_decimal: return "a " + std::string(name_of(type));
    case TypeKind::real: break;
  }
  std::array<char, 32> digits{};
  const std::string text(digits.data(), std::to_chars(digits.begin(), digits.end(), real_of(row[slot])).ptr);
  return text.find_first_of(".en") == std::string::npos ? text + ".0" : text;
}

/// "ts long, px double"
inline std::string spell_columns(const SourceInfo& info) {
  std::string text;
  for (const Column& column : info.columns) {
    text += (text.empty() ? "" : ", ") + column.name + " " + std::string(name_of(column.type));
  }
  return text;
}

/// Its bound values, then "@" and its time if it has one.
inline std::string spell_row(const Word* row, const SourceInfo& info, const InputLayout& layout) {
  std::string text;
  for (std::size_t i = 0; i < layout.columns.size(); ++i) {
    if (layout.columns[i] == kNoSlot) continue;
    text += (text.empty() ? "" : " ") + spell(row, layout.columns[i], info.columns[i].type);
  }
  return layout.time == kNoSlot ? text : text + " @" + std::to_string(integer_of(row[layout.time]));
}

inline std::string spell_fault(const Source& source) {
  const Fault& fault = source.fault();
  return "bad line " + std::to_string(source.origin(0).line) + (fault.column.empty() ? "" : " ") +
         fault.column + ": " + fault.cause;
}

using Lines = std::vector<std::string>;

/// A line for each row, good or bad, and for the error that ends the input, if one does.
inline Lines read_rest(Source& source, const InputLayout& layout, bool with_origins = false) {
  Lines lines;
  try {
    for (Batch batch; (batch = source.read(kForever)).step != Step::end;) {
      if (batch.step == Step::bad_row) lines.push_back(spell_fault(source));
      for (std::size_t i = 0; i < batch.count; ++i) {
        lines.push_back(spell_row(batch.rows + i * layout.width, source.info(), layout));
        if (!with_origins) continue;
        const Origin origin = source.origin(i);
        lines.back() +=
            " " + std::string(origin.file) + ":" + std::to_string(origin.line) + " " + source.raw(i);
      }
    }
  } catch (const InputError& error) {
    lines.push_back(std::string("input error: ") + error.what());
  }
  return lines;
}

/// The columns, then every row; or the error that opening gives.
inline Lines read_all(const std::vector<StoredInput>& inputs, const SourceOptions& options = {},
                      bool with_origins = false) {
  try {
    const auto source = open_stored(inputs, options);
    const InputLayout layout = layout_of_all(source->info());
    source->bind(layout);
    Lines lines = read_rest(*source, layout, with_origins);
    lines.insert(lines.begin(), spell_columns(source->info()));
    return lines;
  } catch (const InputError& error) {
    return {std::string("input error: ") + error.what()};
  } catch (const OptionError& error) {
    return {std::string("option error: ") + error.what()};
  }
}

inline Lines read_text(const std::string& bytes, const SourceOptions& options = {}) {
  return read_all({file_of(bytes)}, options);
}

inline std::string repeated(const std::string& text, std::size_t times) {
  std::string result;
  for (std::size_t i = 0; i < times; ++i) result += text;
  return result;
}

/// Sets options in one expression.
struct With : SourceOptions {
  With& types(std::string_view text) { return schema = parse_schema(text), *this; }
  With& names(std::string_view text) { return columns = parse_column_names(text), *this; }
  With& clock(const char* name, std::optional<Time> unit = {}) {
    return time_column = name, time.unit = unit, *this;
  }
  With& naming(std::string_view text) { return named = parse_column_names(text), *this; }
  With& summing(std::string_view text) { return amounts = named = parse_column_names(text), *this; }
  With& threads(unsigned count) { return parse_threads = count, *this; }
};

}  // namespace weir::detail::harness
