#include "io/logs/log_detection.hpp"

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "io/bytes/ascii.hpp"
#include "io/json/json_syntax.hpp"
#include "io/logs/fix.hpp"
#include "io/logs/logfmt.hpp"
#include "io/table/json_items.hpp"

namespace weir::detail {
namespace {

constexpr std::string_view kCellMarks = ",;|\t";

/// Without blank lines and comments.
std::vector<std::string_view> first_lines(std::string_view text) {
  constexpr std::size_t kEnough = 40;
  std::vector<std::string_view> lines;
  for (std::size_t begin = 0, end = 0; begin < text.size() && lines.size() < kEnough; begin = end + 1) {
    end = std::min(text.find('\n', begin), text.size());
    const std::string_view line = trimmed(text.substr(begin, end - begin));
    if (!line.empty() && !is_log_comment(line)) lines.push_back(line);
  }
  return lines;
}

std::size_t count_marks(std::string_view line) {
  return std::ranges::count_if(line, [](char c) { return kCellMarks.find(c) != std::string_view::npos; });
}

/// Whether `line` could be the header of a table that has `row`.
bool could_head(std::string_view line, std::string_view row, std::span<const std::string_view> wanted) {
  if (line.starts_with('"') && line.ends_with('"')) return true;  // Its marks and spaces may be in its names.
  const std::size_t marks = count_marks(line);
  bool has_value = false;
  for (std::size_t begin = 0, end = 0; begin <= line.size(); begin = end + 1) {
    end = std::min(line.find_first_of(kCellMarks, begin), line.size());
    const std::string_view cell = trimmed(line.substr(begin, end - begin));
    if (std::ranges::any_of(wanted, [&](std::string_view name) { return same_but_for_case(name, cell); }))
      return true;
    has_value = has_value || (!cell.empty() && is_digit(cell.front())) ||
                cell.find_first_of("=\x01") != std::string_view::npos;
  }
  return !has_value && marks <= count_marks(row) && (marks > 0 || line.find(' ') == std::string_view::npos);
}

std::optional<InputFormat> format_of_line(std::string_view line) {
  if (looks_like_logfmt(line)) return InputFormat::logfmt;
  // Either may be quoted within the other.
  const std::size_t fix = line.find("8=FIX");
  const std::size_t json = std::min(line.find("{\""), start_of_array_row(line));
  if (!line.starts_with('{') && json < fix && make_json_syntax(JsonFraming::prefixed)->walk(line))
    return InputFormat::jsonl;
  return looks_like_fix(line) ? std::optional(InputFormat::fix) : std::nullopt;
}

bool is_prose(std::string_view line) {
  const auto spaces = static_cast<std::size_t>(std::ranges::count(line, ' '));
  return spaces >= 2 && spaces > 2 * count_marks(line) && std::ranges::any_of(line, is_digit);
}

}  // namespace

std::optional<InputFormat> detect_log(std::string_view opening, const SourceOptions& options) {
  if (opening.find_first_of("={[") == std::string_view::npos) return std::nullopt;
  std::string room;
  const std::vector<std::string_view> lines = first_lines(padded_copy(opening, room));
  std::vector<std::optional<InputFormat>> formats;
  formats.reserve(lines.size());
  for (const std::string_view line : lines) formats.push_back(format_of_line(line));

  for (const InputFormat format : {InputFormat::logfmt, InputFormat::jsonl, InputFormat::fix}) {
    // An engine's log may have more events than messages, but nothing else looks like FIX.
    const auto count = static_cast<std::size_t>(std::ranges::count(formats, format));
    if (count == 0 || (count * 2 < lines.size() && format != InputFormat::fix)) continue;
    const auto first = lines.begin() + (std::ranges::find(formats, format) - formats.begin());
    const auto is_header = [&](std::string_view line) {
      return could_head(line, *first, wanted_names(options));
    };
    if (std::none_of(lines.begin(), first, is_header)) return format;
  }
  return std::nullopt;
}

bool is_free_text(std::string_view opening) {
  constexpr std::size_t kTop = 4;  // A header would be among these.
  const std::vector<std::string_view> lines = first_lines(opening);
  if (lines.empty() || !is_prose(lines.front())) return false;
  for (std::size_t i = 1; i < kTop && i + 1 < lines.size(); ++i) {
    if (!is_prose(lines[i]) && count_marks(lines[i]) > 0 && could_head(lines[i], lines[i + 1], {}))
      return false;
  }
  return static_cast<std::size_t>(std::ranges::count_if(lines, is_prose)) * 2 >= lines.size();
}

}  // namespace weir::detail
