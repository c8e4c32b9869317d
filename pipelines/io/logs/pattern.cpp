#include "io/logs/pattern.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <utility>

#include "io/bytes/ascii.hpp"
#include "io/bytes/encoding.hpp"

namespace weir::detail {
namespace {

/// Older releases of RE2 know only (?P<name>, where most other engines have (?<name>.
std::string with_python_groups(std::string pattern) {
  for (std::size_t i = 0; i + 3 < pattern.size(); i += pattern[i] == '\\' ? 2 : 1) {
    if (pattern.compare(i, 3, "(?<") == 0 && (is_letter(pattern[i + 3]) || pattern[i + 3] == '_'))
      pattern.insert(i + 2, "P");
  }
  return pattern;
}

RE2::Options quiet_options(RE2::Options::Encoding encoding) {
  RE2::Options options;
  options.set_log_errors(false);
  options.set_encoding(encoding);
  return options;
}

struct LinePattern {
  explicit LinePattern(const std::string& text)
      : on_utf8(text, quiet_options(RE2::Options::EncodingUTF8)),
        on_bytes(text, quiet_options(RE2::Options::EncodingLatin1)) {}

  RE2 on_utf8;
  RE2 on_bytes;  // Nothing in the other matches a byte that is not UTF-8.
};

class PatternSyntax final : public KeyedSyntax {
 public:
  explicit PatternSyntax(std::shared_ptr<const LinePattern> pattern)
      : pattern_(std::move(pattern)), groups_(static_cast<std::size_t>(names().rbegin()->first) + 1) {}

  std::uint64_t split(const Chunk& chunk, std::vector<Extent>& records) const override {
    return split_lines(chunk.text(), Comments::kept, records);
  }

  [[nodiscard]] std::vector<std::string> fixed_keys() const override {
    std::vector<std::string> keys;
    for (const auto& [number, name] : names()) {
      if (std::ranges::count(keys, name) == 0) keys.push_back(name);
    }
    return keys;
  }

  bool walk(std::string_view record) override {
    if (record.ends_with('\r')) record.remove_suffix(1);
    const std::string_view without_padding = record.substr(0, record.find_last_not_of(" \t") + 1);
    if (!matches(record) && (without_padding == record || !matches(without_padding)))
      return refuse("the line does not match --pattern");
    members_.clear();
    for (const auto& [number, name] : names()) {
      const re2::StringPiece group = groups_[static_cast<std::size_t>(number)];
      if (!group.empty()) add(name, cell_of({group.data(), group.size()}));
    }
    return true;
  }

 private:
  bool matches(std::string_view line) {
    const RE2& expression = is_utf8(line) ? pattern_->on_utf8 : pattern_->on_bytes;
    return expression.Match({line.data(), line.size()}, 0, line.size(), RE2::UNANCHORED, groups_.data(),
                            static_cast<int>(groups_.size()));
  }

  [[nodiscard]] const std::map<int, std::string>& names() const {
    return pattern_->on_utf8.CapturingGroupNames();
  }

  std::shared_ptr<const LinePattern> pattern_;
  std::vector<re2::StringPiece> groups_;
};

}  // namespace

MakeSyntax pattern_syntax(const std::string& pattern) {
  const auto compiled = std::make_shared<const LinePattern>(with_python_groups(pattern));
  if (!compiled->on_utf8.ok()) throw OptionError("--pattern: " + escaped(compiled->on_utf8.error()));
  if (compiled->on_utf8.CapturingGroupNames().empty())
    throw OptionError("--pattern has no named group, such as (?P<status>\\d+), so it gives no column");
  return [compiled] { return std::make_unique<PatternSyntax>(compiled); };
}

}  // namespace weir::detail
