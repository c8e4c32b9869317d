#include "io/source/keyed_input.hpp"

#include "io/bytes/ascii.hpp"
#include "io/infer/keyed_format.hpp"
#include "io/json/json_syntax.hpp"
#include "io/logs/fix.hpp"
#include "io/logs/log_detection.hpp"
#include "io/logs/logfmt.hpp"
#include "io/logs/pattern.hpp"

namespace weir::detail {
namespace {

bool is_said_to_be_table(const SourceOptions& options) {
  return options.format == InputFormat::csv || options.delimiter || !options.columns.empty();
}

bool starts_with_any(std::string_view text, std::string_view marks) {
  return text.substr(0, 1).find_first_of(marks) == 0;
}

JsonFraming framing_of(Lookahead& bytes, const SourceOptions& options) {
  // An array's first element shows what its rows are.
  while (trimmed(bytes.seen().substr(size_of_top_comments(bytes.seen()))) == "[" &&
         bytes.look_further(kForever) == Flow::data) {
  }
  const JsonFraming framing = detect_json_framing(bytes.seen());
  const bool has_prefix = framing == JsonFraming::lines && options.format &&
                          detect_log(bytes.seen(), options) == InputFormat::jsonl;
  return has_prefix ? JsonFraming::prefixed : framing;
}

KeyedInput json_input(JsonFraming framing, std::string_view opening, const SourceOptions& options) {
  return {InputFormat::jsonl, std::string(name_of(framing)),
          make_keyed_format([framing, names = options.columns] { return make_json_syntax(framing, names); }),
          is_bound_to_lines(framing) ? 0 : size_of_top_comments(opening)};
}

}  // namespace

std::optional<KeyedInput> find_keyed_format(const StoredInput& stored, Lookahead& bytes, InputFormat kind,
                                            const SourceOptions& options) {
  if (options.pattern) {
    if (stored.messages) throw OptionError("--pattern: the messages of " + stored.name + " are JSON");
    if (options.format || is_said_to_be_table(options))
      throw OptionError(
          "--pattern says how to read a line, so leave out --input-format, --columns and --delimiter");
    return KeyedInput{InputFormat::pattern, "", make_keyed_format(pattern_syntax(*options.pattern))};
  }
  JsonFraming framing = JsonFraming::prefixed;
  if (kind == InputFormat::jsonl)
    framing = stored.messages ? JsonFraming::messages : framing_of(bytes, options);
  if (kind == InputFormat::csv && !is_said_to_be_table(options))
    kind = detect_log(bytes.seen(), options).value_or(kind);
  if (kind == InputFormat::csv) return std::nullopt;
  if (!options.columns.empty() && !has_array_rows(framing))
    throw OptionError("--columns: " + stored.name + " is " + std::string(name_of(kind)) +
                      ", which names its own");
  if (kind == InputFormat::jsonl) return json_input(framing, bytes.seen(), options);
  return KeyedInput{kind, "",
                    make_keyed_format(kind == InputFormat::fix ? make_fix_syntax : make_logfmt_syntax)};
}

std::optional<std::string> advice_on_free_text(const std::string& name, std::string_view opening,
                                               const SourceOptions& options) {
  if (is_said_to_be_table(options) || !is_free_text(opening)) return std::nullopt;
  return name +
         " does not look like a table; --pattern makes columns of any text, as in --pattern '(?P<ts>\\S+) "
         "(?P<rest>.*)'";
}

std::optional<std::string> advice_on_text_above_json(const std::string& name, std::string_view opening,
                                                     const SourceOptions& options) {
  constexpr std::uint64_t kMostLines = 40;
  if (is_said_to_be_table(options)) return std::nullopt;
  for (std::uint64_t lines = 1; lines <= kMostLines; ++lines) {
    const std::size_t end = opening.find('\n');
    if (end == std::string_view::npos) break;
    opening.remove_prefix(end + 1);
    if (!starts_with_any(opening, "[{") || !starts_with_any(trimmed(opening.substr(1)), "[{\"")) continue;
    return name + " has JSON below other text; give --skip-lines " +
           std::to_string(options.skipped.top + lines);
  }
  return std::nullopt;
}

void add_types_of_format(InputFormat kind, const Survey& survey, SourceOptions& options) {
  // A capture does not say what it was recorded from, but each FIX message names its version.
  const auto version =
      kind == InputFormat::capture && survey.is_open_ended() ? survey.find_field("8") : std::nullopt;
  if (kind != InputFormat::fix &&
      !(version && survey.fields()[*version].evidence.first_value.starts_with("FIX")))
    return;
  std::vector<std::string_view> names = wanted_names(options);
  for (const SurveyedField& field : survey.fields()) names.emplace_back(field.name);
  for (const std::string_view name : names) {
    if (const auto type = fix_price_type(name))
      options.widened.insert(options.widened.begin(), {std::string(name), *type});
  }
}

}  // namespace weir::detail
