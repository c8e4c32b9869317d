#include "io/infer/keyed_syntax.hpp"

#include <algorithm>

#include "io/bytes/ascii.hpp"

namespace weir::detail {

std::size_t LineCutter::cut(std::string_view text) {
  const std::size_t last = text.substr(resume_).rfind('\n');
  const std::size_t whole = last == std::string_view::npos ? 0 : resume_ + last + 1;
  resume_ = text.size() - whole;
  return whole;
}

std::uint64_t split_lines(std::string_view text, Comments comments, std::vector<Extent>& records) {
  std::uint64_t lines = 0;
  for (std::size_t begin = 0, end = 0; begin < text.size(); begin = end + 1) {
    end = std::min(text.find('\n', begin), text.size());
    lines += end < text.size() ? 1 : 0;
    const std::string_view line = trimmed(text.substr(begin, end - begin));
    if (!line.empty() && (!is_log_comment(line) || comments == Comments::kept))
      records.push_back({static_cast<std::uint32_t>(begin), static_cast<std::uint32_t>(end)});
  }
  return lines;
}

void KeyedSyntax::add_prefix(std::string_view text) {
  text = trimmed(text.substr(0, text.find_last_not_of(" \t:,;|-=<>") + 1));
  if (text.starts_with('[') && text.find(']') == text.size() - 1) text = text.substr(1, text.size() - 2);
  if (!text.empty()) add(kPrefixColumn, cell_of(text));
}

void KeyedSyntax::add_all(std::span<const JsonMember> members, std::uint32_t parent) {
  const auto first = static_cast<std::uint32_t>(members_.size());
  for (JsonMember member : members) {
    member.parent = member.parent == JsonMember::kTop ? parent : first + member.parent;
    members_.push_back(member);
  }
}

}  // namespace weir::detail
