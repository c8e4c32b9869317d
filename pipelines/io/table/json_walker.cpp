#include "io/table/json_walker.hpp"

#include <array>
#include <cstring>
#include <utility>

#include "io/bytes/ascii.hpp"
#include "io/bytes/encoding.hpp"
#include "io/bytes/json_escapes.hpp"
#include "io/bytes/limits.hpp"
#include "io/bytes/swar.hpp"

namespace weir::detail {
namespace {

static_assert(kMaxNesting == 64 && kMaxNameBytes == 1024, "the messages state these limits");
constexpr std::string_view kTooDeep = "the JSON is nested deeper than the limit of 64";
constexpr std::string_view kLongName = "a key, with those of its parents, is over the limit of 1024 bytes";

constexpr std::size_t kShapePadding = 8;

/// Both may be read 8 bytes too far.
bool same_bytes(const char* left, const char* right, std::size_t size) {
  for (; size >= 8; size -= 8, left += 8, right += 8) {
    if (swar::load(left) != swar::load(right)) return false;
  }
  return ((swar::load(left) ^ swar::load(right)) & ((std::uint64_t{1} << (8 * size)) - 1)) == 0;
}

inline const char* skip_digits(const char* at, const char* end) {
  for (std::size_t run = 8; run == 8 && at < end; at += run) {
    const std::uint64_t values = swar::load(at) ^ swar::each_byte('0');
    run = swar::bytes_before((values | (values + swar::each_byte(0x80 - 10))) & swar::each_byte(0x80));
  }
  return std::min(at, end);
}

}  // namespace

std::string dotted_name(std::span<const JsonMember> members, const JsonMember& member) {
  std::string scratch;
  std::string name =
      member.parent == JsonMember::kTop ? "" : dotted_name(members, members[member.parent]) + ".";
  return name += decode_cell(member.key, scratch);
}

bool JsonWalker::walk(std::string_view record) {
  begin_ = record.data();
  end_ = begin_ + record.size();
  members_.clear();
  const char* at = skip_spaces(begin_);
  at = is_at(at, '{') ? take_object(at, JsonMember::kTop, 1, 0) : expected(at, "an object");
  if (at == nullptr) return false;
  at = skip_spaces(at);
  if (is_at(at, ',')) at = skip_spaces(at + 1);  // As in lines copied from an array.
  return at == end_ || expected(at, "the end of the line") != nullptr;
}

bool JsonWalker::enter(std::string_view text, char bracket) {
  begin_ = text.data();
  end_ = begin_ + text.size();
  cursor_ = skip_spaces(begin_);
  closing_ = bracket == '[' ? ']' : '}';
  is_at_first_ = true;
  failed_at_ = nullptr;
  return is_at(cursor_, bracket) || expected(cursor_, bracket == '[' ? "an array" : "an object") != nullptr;
}

bool JsonWalker::next(JsonMember& item) {
  const bool is_first = std::exchange(is_at_first_, false);
  const char* at = skip_spaces(cursor_ + (is_first ? 1 : 0));
  if (is_at(at, closing_)) {
    at = skip_spaces(at + 1);
    return at != end_ && expected(at, "nothing more") != nullptr;
  }
  if (!is_first && !is_at(at, ','))
    return expected(at, closing_ == ']' ? "',' or ']'" : "',' or '}'") != nullptr;
  if (!is_first) at = skip_spaces(at + 1);
  if (closing_ == '}') {
    at = is_at(at, '"') ? take_string(at, item.key) : expected(at, "a key in quotes");
    if (at == nullptr) return false;
    at = skip_spaces(at);
    if (!is_at(at, ':')) return expected(at, "':'") != nullptr;
    at = skip_spaces(at + 1);
  }
  item.is_object = is_at(at, '{');
  cursor_ = take_value(at, item.value, kUnlisted, 1, 0);
  return cursor_ != nullptr;
}

std::string JsonWalker::objection() const {
  if (!exceeded_.empty()) return std::string(exceeded_);
  if (failed_at_ >= end_) return "the JSON ends where " + std::string(expected_) + " should come";
  return "bad JSON at byte " + std::to_string(failed_at_ - begin_ + 1) + ": expected " +
         std::string(expected_) + ", not " + cite(std::string_view(failed_at_, end_).substr(0, 16));
}

inline const char* JsonWalker::skip_spaces(const char* at) const noexcept {
  while (*at <= ' ' && at < end_ && is_space(*at)) ++at;
  return at;
}

inline const char* JsonWalker::take_string(const char* at, Cell& cell) {
  const char* const first = ++at;
  Quoting quoting = Quoting::json;
  while (at < end_) {
    const std::uint64_t bytes = swar::load(at);
    const std::uint64_t controls = (bytes - swar::each_byte(' ')) & ~bytes & swar::each_byte(0x80);
    const std::uint64_t stops = swar::find_byte(bytes, '"') | swar::find_byte(bytes, '\\') | controls;
    at += swar::bytes_before(stops);
    if (stops == 0 || at >= end_) continue;
    if (*at == '"') {
      cell = {first, static_cast<std::uint32_t>(at - first), quoting};
      return at + 1;
    }
    quoting = Quoting::json_escaped;
    at = take_escape(at);
    if (at == nullptr) return nullptr;
  }
  return expected(end_, "a closing quote");
}

[[gnu::noinline]] const char* JsonWalker::take_escape(const char* at) {
  if (*at != '\\') return expected(at, "a closing quote");
  const std::size_t size = escape_size({at, end_});
  return size > 0 ? at + size : expected(at, "a valid escape");
}

inline const char* JsonWalker::take_number(const char* at) {
  const auto take_digits = [&](const char* from) {
    const char* stop = skip_digits(from, end_);
    return stop > from ? stop : expected(from, "a digit");
  };
  at = take_digits(at);
  if (at != nullptr && is_at(at, '.')) at = take_digits(at + 1);
  if (at != nullptr && at < end_ && lower(*at) == 'e') {
    at = take_digits(at + (is_at(at + 1, '-') || is_at(at + 1, '+') ? 2 : 1));
  }
  return at;
}

[[gnu::noinline]] const char* JsonWalker::take_word(const char* at) {
  constexpr std::array<std::string_view, 6> kWords{"true", "false", "null", "NaN", "Infinity", "-Infinity"};
  for (const std::string_view word : kWords) {
    if (std::string_view(at, end_).starts_with(word)) return at + word.size();
  }
  return expected(at, "a value");
}

inline const char* JsonWalker::take_value(const char* at, Cell& cell, std::uint32_t self, std::size_t depth,
                                          std::size_t name_size) {
  if (at == end_) return expected(at, "a value");
  if (*at == '"') return take_string(at, cell);
  const char* const digits = *at == '-' ? at + 1 : at;
  const char* const end = digits < end_ && is_digit(*digits) ? take_number(digits)
                          : *at == '{'                       ? take_object(at, self, depth + 1, name_size)
                          : *at == '['                       ? take_array(at, depth + 1)
                                                             : take_word(at);
  if (end != nullptr) cell = {at, *at == 'n' ? 0 : static_cast<std::uint32_t>(end - at), Quoting::none};
  return end;
}

void JsonWalker::copy_shape(JsonShape& shape) const {
  shape.text.clear();
  shape.holes.clear();
  const char* at = begin_;
  for (const JsonMember& member : members_) {
    if (member.is_object) continue;
    std::uint32_t depth = 1;
    for (std::uint32_t up = member.parent; up != JsonMember::kTop; up = members_[up].parent) ++depth;
    const Cell& value = member.value;
    const std::size_t quote = value.is_json_string() ? 1 : 0;
    const std::string_view gap(at, value.data - quote);
    shape.text += gap;
    shape.holes.push_back({static_cast<std::uint32_t>(gap.size()), depth});
    at = value.data + (quote + value.size > 0 ? quote + value.size : std::strlen("null"));
  }
  shape.text.append(at, end_).append(kShapePadding, ' ');
}

[[gnu::flatten]] bool JsonWalker::match(std::string_view record, const JsonShape& shape) {
  const char* at = begin_ = record.data();
  const char* const end = end_ = begin_ + record.size();
  const char* text = shape.text.data();
  for (const JsonShape::Hole& hole : shape.holes) {
    if (end - at <= hole.gap || !same_bytes(at, text, hole.gap) || at[hole.gap] == '{') return false;
    text += hole.gap;
    at = take_value(at + hole.gap, *hole.cell, kUnlisted, hole.depth, 0);
    if (at == nullptr) return false;
  }
  const std::ptrdiff_t rest = shape.text.data() + shape.text.size() - kShapePadding - text;
  return end - at == rest && same_bytes(at, text, rest);
}

[[gnu::noinline]] const char* JsonWalker::take_object(const char* at, std::uint32_t self, std::size_t depth,
                                                      std::size_t name_size) {
  if (depth > kMaxNesting) return exceeded(at, kTooDeep);
  at = skip_spaces(at + 1);
  if (is_at(at, '}')) return at + 1;
  for (;; at = skip_spaces(at + 1)) {
    Cell key;
    if (!is_at(at, '"')) return expected(at, "a key in quotes");
    at = take_string(at, key);
    if (at == nullptr) return nullptr;
    if (self != kUnlisted && name_size + key.size > kMaxNameBytes) return exceeded(at, kLongName);
    at = skip_spaces(at);
    if (!is_at(at, ':')) return expected(at, "':'");
    at = skip_spaces(at + 1);

    const auto index = self == kUnlisted ? kUnlisted : static_cast<std::uint32_t>(members_.size());
    if (index != kUnlisted) members_.push_back({key, {}, self, is_at(at, '{')});
    Cell value;
    at = take_value(at, value, index, depth, name_size + key.size + 1);
    if (at == nullptr) return nullptr;
    if (index != kUnlisted) members_[index].value = value;
    at = skip_spaces(at);
    if (!is_at(at, ',')) return is_at(at, '}') ? at + 1 : expected(at, "',' or '}'");
  }
}

[[gnu::noinline]] const char* JsonWalker::take_array(const char* at, std::size_t depth) {
  if (depth > kMaxNesting) return exceeded(at, kTooDeep);
  at = skip_spaces(at + 1);
  if (is_at(at, ']')) return at + 1;
  for (;; at = skip_spaces(at + 1)) {
    Cell ignored;
    at = take_value(at, ignored, kUnlisted, depth, 0);
    if (at == nullptr) return nullptr;
    at = skip_spaces(at);
    if (!is_at(at, ',')) return is_at(at, ']') ? at + 1 : expected(at, "',' or ']'");
  }
}

const char* JsonWalker::expected(const char* at, std::string_view what) noexcept {
  failed_at_ = at;
  expected_ = what;
  exceeded_ = {};
  return nullptr;
}

const char* JsonWalker::exceeded(const char* at, std::string_view limit) noexcept {
  failed_at_ = at;
  exceeded_ = limit;
  return nullptr;
}

}  // namespace weir::detail
