#include "io/logs/fix_message.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "io/bytes/ascii.hpp"

namespace weir::detail {
namespace {

constexpr std::string_view kBeginString = "8=FIX";
constexpr std::array<std::string_view, 3> kSeparators{"\x01", "|", "^A"};
constexpr std::uint32_t kBeginStringTag = 8;
constexpr std::uint32_t kBodyLengthTag = 9;
constexpr std::uint32_t kChecksumTag = 10;
constexpr std::size_t kMostTagDigits = 9;

/// Whether a field with this tag is raw data, whose size the field with the tag `before` gives.
constexpr bool is_sized_by(std::uint32_t tag, std::uint32_t before) noexcept {
  if (tag == 89) return before == 93;
  const bool is_encoded_text =
      (tag >= 349 && tag <= 365 && tag % 2 == 1) || tag == 446 || tag == 619 || tag == 622;
  return before + 1 == tag && (tag == 91 || tag == 96 || tag == 213 || is_encoded_text);
}

std::size_t digits_at(std::string_view text, std::size_t from, std::size_t most) noexcept {
  const std::string_view part = text.substr(from, most);
  return static_cast<std::size_t>(std::ranges::find_if_not(part, is_digit) - part.begin());
}

}  // namespace

FixMessage::FixMessage(std::string_view text) noexcept : text_(text) {
  for (std::size_t at = 0; (at = text.find(kBeginString, at)) != std::string_view::npos; ++at) {
    const std::string_view version = text.substr(at + kBeginString.size());
    const std::size_t size = version.find_first_not_of("T.0123456789SP");
    if (size == 0 || size == std::string_view::npos || !is_digit(version[size - 1])) continue;
    for (const std::string_view separator : kSeparators) {
      if (!version.substr(size).starts_with(separator)) continue;
      separator_ = separator;
      begin_ = at_ = at;
      state_ = State::open;
      return;
    }
  }
}

bool FixMessage::next(FixField& field) noexcept {
  if (state_ != State::open) return false;
  const std::size_t digits = digits_at(text_, at_, kMostTagDigits);
  if (at_ + digits == text_.size()) return stop(State::cut_short);
  if (digits == 0 || text_[at_ + digits] != '=') return stop(State::bad_field);
  field.name = text_.substr(at_, digits);
  std::from_chars(field.name.begin(), field.name.end(), field.tag);
  const std::size_t from = at_ + digits + 1;
  if (field.tag == kChecksumTag) return take_checksum(field, from);
  if (field.tag == kBeginStringTag && count_ > 0) return stop(State::interrupted);
  if (field.tag == kBodyLengthTag && count_ > 1) {
    // What was cut ran into the next message's first field.
    const std::size_t next = text_.substr(0, at_).rfind(kBeginString);
    if (next != std::string_view::npos && next >= last_at_) {
      at_ = next;
      return stop(State::interrupted);
    }
  }

  std::uint32_t data_size = 0;
  if (is_sized_by(field.tag, last_.tag)) std::from_chars(last_.value.begin(), last_.value.end(), data_size);
  const std::size_t end = text_.find(separator_, from + data_size);
  if (end == std::string_view::npos) return stop(State::cut_short);
  field.value = text_.substr(from, end - from);
  last_ = field;
  last_at_ = at_;
  at_ = end + separator_.size();
  ++count_;
  return true;
}

/// Some logs leave out the last separator.
bool FixMessage::take_checksum(FixField& field, std::size_t from) noexcept {
  constexpr std::size_t kDigits = 3;
  field.value = text_.substr(from, digits_at(text_, from, kDigits));
  const std::string_view after = text_.substr(from + field.value.size());
  const bool is_closed = after.starts_with(separator_);
  if (field.value.size() < kDigits && !is_closed)
    return stop(after.size() < separator_.size() ? State::cut_short : State::bad_field);
  at_ = from + field.value.size() + (is_closed ? separator_.size() : 0);
  state_ = State::whole;
  return true;
}

FixRecord first_fix_record(std::string_view line) noexcept {
  FixMessage message(line);
  for (FixField field; message.next(field);) {
  }
  const std::size_t size = line.size() - message.rest().size();
  const FixRecord whole_line{line.size(), false};
  switch (message.state()) {
    case FixMessage::State::interrupted: return {size, true};
    case FixMessage::State::whole:
      // A bare message may be all that comes for a while. One with a prefix is on a line, which will end.
      if (trimmed(message.prefix()).empty() && line.substr(0, size).ends_with(message.separator()))
        return {size, true};
      break;
    case FixMessage::State::bad_field: break;
    case FixMessage::State::absent:
    case FixMessage::State::open:
    case FixMessage::State::cut_short: return whole_line;
  }
  const FixMessage next(message.rest());
  if (next.state() == FixMessage::State::absent) return whole_line;
  return {message.state() == FixMessage::State::whole ? size : size + next.prefix().size(), true};
}

}  // namespace weir::detail
