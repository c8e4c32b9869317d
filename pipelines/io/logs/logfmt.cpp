#include "io/logs/logfmt.hpp"

#include <algorithm>
#include <array>

#include "io/bytes/ascii.hpp"
#include "io/bytes/encoding.hpp"
#include "io/bytes/json_escapes.hpp"
#include "io/bytes/limits.hpp"

namespace weir::detail {
namespace {

/// The value of a key that has none, with the padding that every value has.
constexpr std::array<char, 4 + kPadding> kFlagValue{"true"};

bool is_flag(const JsonMember& member) { return member.value.data == kFlagValue.data(); }

class LogfmtSyntax final : public KeyedSyntax {
 public:
  bool walk(std::string_view record) override {
    members_.clear();
    for (rest_ = trimmed(record); !rest_.empty(); rest_ = trimmed(rest_)) {
      if (!take_pair()) return false;
    }
    return !std::ranges::all_of(members_, is_flag) || refuse("the line has no key=value");
  }

 private:
  template <class Stops>
  std::string_view take_until(Stops stops) {
    const std::string_view taken(rest_.begin(), std::ranges::find_if(rest_, stops));
    rest_.remove_prefix(taken.size());
    return taken;
  }

  bool take_pair() {
    const std::string_view start = rest_;
    const std::string_view key =
        take_until([](char c) { return static_cast<unsigned char>(c) <= ' ' || c == '=' || c == '"'; });
    const bool has_value = rest_.starts_with('=');
    if (key.empty() || !(has_value || rest_.empty() || is_space(rest_.front())))
      return refuse("expected key=value, not " + cite(start));
    if (key.size() > kMaxNameBytes)
      return refuse("a key is over the limit of " + std::to_string(kMaxNameBytes) + " bytes");
    if (!has_value) {
      add(key, cell_of(kFlagValue.data()));
      return true;
    }
    rest_.remove_prefix(1);
    if (rest_.starts_with('"')) return take_quoted(key);
    add(key, cell_of(take_until(is_space)));
    return true;
  }

  /// Writers escape as JSON does. A value with any other backslash, such as C:\data, is taken as it stands.
  bool take_quoted(std::string_view key) {
    bool has_escapes = false;
    bool are_valid = true;
    std::size_t end = 1;
    for (; end < rest_.size() && rest_[end] != '"'; ++end) {
      if (rest_[end] != '\\') continue;
      has_escapes = true;
      are_valid = are_valid && escape_size(rest_.substr(end)) > 0;
      ++end;
    }
    if (end >= rest_.size() || (end + 1 < rest_.size() && !is_space(rest_[end + 1])))
      return refuse("the quote after " + cite(key) + " is not closed at the end of its value");
    add(key,
        cell_of(rest_.substr(1, end - 1), has_escapes && are_valid ? Quoting::json_escaped : Quoting::json));
    rest_.remove_prefix(end + 1);
    return true;
  }

  std::string_view rest_;
};

bool is_usual_key(std::string_view key) {
  const auto is_usual = [](char c) {
    return is_letter(c) || is_digit(c) || std::string_view("_.-/@").find(c) != std::string_view::npos ||
           (c & 0x80) != 0;
  };
  return !is_digit(key.front()) && std::ranges::all_of(key, is_usual);
}

}  // namespace

std::unique_ptr<KeyedSyntax> make_logfmt_syntax() { return std::make_unique<LogfmtSyntax>(); }

bool looks_like_logfmt(std::string_view line) {
  LogfmtSyntax syntax;
  if (!syntax.walk(line)) return false;
  const std::span<const JsonMember> members = syntax.members();
  const JsonMember& first = members.front();
  if (is_flag(first) || !is_usual_key(first.key.raw())) return false;
  // In a=1,b=2 and in a=1; b=2 something other than a space is what separates.
  const std::string_view value = first.value.is_json_string() ? "" : first.value.raw();
  const std::size_t mark = value.find_last_of(",;|");
  if (mark != std::string_view::npos && (members.size() == 1 || mark + 1 == value.size())) return false;
  return static_cast<std::size_t>(std::ranges::count_if(members, is_flag)) * 2 <= members.size();
}

}  // namespace weir::detail
