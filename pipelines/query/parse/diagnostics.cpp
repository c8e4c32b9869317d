#include "query/parse/diagnostics.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <ranges>

#include "io/bytes/ascii.hpp"
#include "io/output/escape.hpp"
#include "weir/query/error.hpp"

namespace weir::detail {
namespace {

constexpr std::size_t kLongestName = 80;
constexpr std::size_t kContext = 100;  // Bytes shown on each side of the caret.
constexpr std::size_t kMostListed = 24;

std::string flat(std::string_view text) {
  std::string line(text);
  std::ranges::replace_if(line, is_space, ' ');
  return printable(line);
}

std::string shortened(std::string_view text) {
  return text.size() <= kLongestName ? flat(text) : flat(text.substr(0, kLongestName)) + "...";
}

// Swapping two neighbours counts as one edit, since that is the commonest slip.
std::size_t edits_between(std::string_view a, std::string_view b) {
  std::vector<std::size_t> older(b.size() + 1);
  std::vector<std::size_t> old(b.size() + 1);
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), std::size_t{0});
  for (std::size_t i = 1; i <= a.size(); ++i) {
    older.swap(old);
    old.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({old[j] + 1, row[j - 1] + 1, old[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        row[j] = std::min(row[j], older[j - 2] + 1);
    }
  }
  return row.back();
}

}  // namespace

std::string Excerpt::brief() const {
  std::string line = shortened(text());
  line.erase(std::unique(line.begin(), line.end(), [](char a, char b) { return a == ' ' && b == ' '; }),
             line.end());
  return line;
}

void Excerpt::fail(const std::string& cause) const {
  const std::size_t line_start = begin == 0 ? 0 : query.rfind('\n', begin - 1) + 1;
  const std::size_t line_end = std::min(query.find('\n', begin), query.size());
  const std::size_t from = std::max(line_start, begin - std::min(begin, kContext));
  const std::size_t to = std::min(line_end, begin + kContext);
  const std::string before = (from > line_start ? "..." : "") + flat(query.substr(from, begin - from));
  const std::size_t marked = display_width(flat(query.substr(begin, std::min(end, to) - begin)));

  std::string message;
  if (line_start != 0 || line_end + 1 < query.size()) {
    message = "line " + std::to_string(1 + std::ranges::count(query.substr(0, begin), '\n')) + ": ";
  }
  message += cause + "\n  " + before + flat(query.substr(begin, to - begin)) + (to < line_end ? "..." : "");
  message += "\n  " + std::string(display_width(before), ' ') + '^' +
             std::string(std::max<std::size_t>(marked, 1) - 1, '~');
  throw QueryError(message, begin);
}

std::string suggest(std::string_view name, const std::vector<std::string>& names, std::string_view plural) {
  const std::string wanted = lowered(name.substr(0, kLongestName));
  const std::string* nearest = nullptr;
  std::size_t least = kLongestName + 1;
  for (const std::string& other : names) {
    const std::size_t edits = edits_between(wanted, lowered(std::string_view(other).substr(0, kLongestName)));
    if (edits < least) {
      least = edits;
      nearest = &other;
    }
  }
  if (nearest == nullptr) return "";
  if (least <= std::max<std::size_t>((wanted.size() + nearest->size()) / 5, 1))
    return "; did you mean " + in_quotes(*nearest) + "?";
  const auto shown = names | std::views::take(kMostListed) | std::views::transform(shortened);
  return fmt::format("; the {} are {}{}", plural, fmt::join(shown, ", "),
                     names.size() > kMostListed ? ", ..." : "");
}

std::string in_quotes(std::string_view name) { return "'" + shortened(name) + "'"; }

}  // namespace weir::detail
