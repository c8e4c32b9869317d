#include "io/json/json_framing.hpp"

#include <algorithm>

#include "io/bytes/ascii.hpp"
#include "io/infer/keyed_syntax.hpp"
#include "io/table/json_items.hpp"
#include "io/time/civil.hpp"
#include "io/time/epoch.hpp"

namespace weir::detail {
namespace {

/// Follows brackets and strings through records that are not bound to lines.
class JsonNesting {
 public:
  explicit JsonNesting(JsonFraming framing, bool in_array = false) noexcept
      : has_arrays_(has_array_rows(framing)), in_array_(in_array) {}

  /// Takes one byte, and says whether it belongs to a record rather than to the array around them.
  bool take(char c) noexcept {
    if (in_string_) {
      // No string holds a line feed, so a lost quote does not turn the rest of the input inside out.
      in_string_ = c != '\n' && (after_backslash_ || c != '"');
      after_backslash_ = !after_backslash_ && c == '\\';
      return true;
    }
    if (depth_ == 0) {
      const bool is_frame = c == ']' || (c == '[' && !(has_arrays_ && in_array_));
      if (is_frame) in_array_ = c == '[';
      const bool separates = is_frame || c == ',' || (in_word_ ? c == '\n' : is_space(c));
      in_word_ = !separates && c != '[' && (in_word_ || (c != '{' && c != '"'));
      if (separates || in_word_) return in_word_;
    }
    if (c == '"') in_string_ = true;
    if (c == '{' || (c == '[' && has_arrays_)) ++depth_;
    if (c == '}' || (c == ']' && has_arrays_)) --depth_;
    return true;
  }

  [[nodiscard]] bool in_record() const noexcept { return depth_ > 0 || in_string_ || in_word_; }
  [[nodiscard]] bool in_array() const noexcept { return in_array_; }

 private:
  bool has_arrays_;
  bool in_array_;
  std::size_t depth_ = 0;
  bool in_string_ = false;
  bool after_backslash_ = false;
  bool in_word_ = false;  // Something other than a record, which will be a bad row.
};

class JsonLineCutter final : public LineCutter {
 public:
  explicit JsonLineCutter(JsonFraming framing) noexcept : framing_(framing) {}

  [[nodiscard]] bool is_whole(std::string_view text) const override {
    if (framing_ == JsonFraming::prefixed) text.remove_prefix(std::min(text.find('{'), text.size()));
    JsonNesting nesting(framing_, true);
    for (const char c : text) nesting.take(c);
    return trimmed(text).ends_with(framing_ == JsonFraming::array_lines ? ']' : '}') && !nesting.in_record();
  }

 private:
  JsonFraming framing_;
};

class NestingCutter final : public RecordCutter {
 public:
  explicit NestingCutter(JsonFraming framing) noexcept : nesting_(framing) {}

  std::size_t cut(std::string_view text) override {
    std::size_t whole = 0;
    for (std::size_t i = resume_; i < text.size(); ++i) {
      nesting_.take(text[i]);
      if (!nesting_.in_record()) whole = i + 1;
    }
    resume_ = text.size() - whole;
    return whole;
  }

  [[nodiscard]] std::string_view unfinished() const override {
    return nesting_.in_array() ? "the JSON array is cut short" : "";
  }

 private:
  JsonNesting nesting_;
  std::size_t resume_ = 0;
};

/// Or could, with more text. The end of an empty array counts.
bool starts_json_value(std::string_view text) {
  return text.empty() || text.find_first_of("0123456789-\"[]{") == 0 || text.starts_with("null") ||
         text.starts_with("true") || text.starts_with("false");
}

/// Whether `line` is an array of which some element is not.
bool is_array_row(std::string_view line) {
  if (line.ends_with(',')) line.remove_suffix(1);
  std::string room;
  JsonWalker walker;
  if (!walker.enter(padded_copy(line, room), '[')) return false;
  bool has_other = false;
  for (JsonMember element; walker.next(element);)
    has_other = has_other || element.value.is_json_string() || !element.value.raw().starts_with('[');
  return has_other && walker.is_whole();
}

}  // namespace

std::size_t size_of_top_comments(std::string_view opening) {
  std::size_t size = 0;
  for (std::size_t begin = 0, end = 0; (end = opening.find('\n', begin)) != std::string_view::npos;
       begin = end + 1) {
    const std::string_view line = trimmed(opening.substr(begin, end - begin));
    if (line.empty()) continue;
    if (!is_log_comment(line)) break;
    size = end + 1;
  }
  return size;
}

JsonFraming detect_json_framing(std::string_view opening) {
  opening = trimmed(opening.substr(size_of_top_comments(opening)));
  const std::size_t end = opening.find('\n');
  const std::string_view first_line = trimmed(opening.substr(0, end));
  if (first_line.starts_with('[')) {
    const std::string_view inside = trimmed(opening.substr(1));
    if (inside.empty() || inside.front() == '{' || inside.front() == ']') return JsonFraming::objects;
    if (inside.front() != '[')
      return is_array_row(first_line) ? JsonFraming::array_lines : JsonFraming::lines;
    if (!starts_json_value(trimmed(inside.substr(1)))) return JsonFraming::lines;
    // One line may be the whole of a large array, in which a stray element is just a bad row.
    const bool has_more = end != std::string_view::npos;
    return has_more && is_array_row(first_line) ? JsonFraming::array_lines : JsonFraming::arrays;
  }
  const bool continues = first_line.starts_with('{') && !first_line.ends_with('}') &&
                         end != std::string_view::npos && trimmed(opening.substr(end)).starts_with('"');
  return first_line == "{" || continues ? JsonFraming::objects : JsonFraming::lines;
}

std::size_t start_of_array_row(std::string_view line) {
  const std::size_t gap = trimmed(line).ends_with(']') ? line.find(" [") : std::string_view::npos;
  if (gap == std::string_view::npos) return gap;
  std::string_view prefix = trimmed(line.substr(0, gap));
  if (prefix.ends_with(':')) prefix.remove_suffix(1);
  const bool is_time = parse_usual_time(prefix) || evident_unit(prefix);
  // In `12:00:00 [main] {"a": 1} [x]`, the brackets hold no JSON.
  return is_time && starts_json_value(line.substr(gap + 2)) ? gap + 1 : std::string_view::npos;
}

std::string_view name_of(JsonFraming framing) {
  switch (framing) {
    case JsonFraming::lines: return "one object a line";
    case JsonFraming::objects: return "an array or a run of objects";
    case JsonFraming::messages: return "one object a message";
    case JsonFraming::prefixed: return "a prefix and one row a line";
    case JsonFraming::array_lines: return "one array a line";
    case JsonFraming::arrays: break;
  }
  return "an array of arrays";
}

std::unique_ptr<RecordCutter> make_json_cutter(JsonFraming framing) {
  if (is_bound_to_lines(framing)) return std::make_unique<JsonLineCutter>(framing);
  return std::make_unique<NestingCutter>(framing);
}

std::uint64_t split_json(const Chunk& chunk, JsonFraming framing, std::vector<Extent>& records) {
  const std::string_view text = chunk.text();
  if (is_bound_to_lines(framing))
    return split_lines(text, framing == JsonFraming::messages ? Comments::kept : Comments::skipped, records);
  const auto emit = [&](std::size_t begin, std::size_t end) {
    records.push_back({static_cast<std::uint32_t>(begin), static_cast<std::uint32_t>(end)});
  };
  JsonNesting nesting(framing, chunk.is_in_array);
  std::size_t begin = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const bool was_inside = nesting.in_record();
    const bool belongs = nesting.take(text[i]);
    if (!was_inside) begin = i;
    if (was_inside && !nesting.in_record()) emit(begin, belongs ? i + 1 : i);
  }
  if (nesting.in_record()) emit(begin, text.size() - 1);
  return std::ranges::count(text, '\n');
}

}  // namespace weir::detail
