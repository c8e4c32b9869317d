// The fields of one FIX message, and where it ends.
#pragma once

#include <cstdint>
#include <string_view>

namespace weir::detail {

struct FixField {
  std::uint32_t tag = 0;
  std::string_view name;  ///< The tag's digits.
  std::string_view value;
};

/// Steps through the first message in a line, or in as much of a line as has come.
class FixMessage {
 public:
  enum class State : std::uint8_t {
    absent,
    open,         ///< There may be more fields.
    whole,        ///< Its checksum has been given.
    cut_short,    ///< The text ends within it.
    interrupted,  ///< Another message begins within it.
    bad_field,
  };

  explicit FixMessage(std::string_view text) noexcept;

  /// False once the state is not `open`.
  bool next(FixField& field) noexcept;

  [[nodiscard]] State state() const noexcept { return state_; }
  [[nodiscard]] std::string_view prefix() const noexcept { return text_.substr(0, begin_); }
  /// What follows the last field that was given, or if it is `interrupted`, the other message.
  [[nodiscard]] std::string_view rest() const noexcept { return text_.substr(at_); }
  [[nodiscard]] std::string_view separator() const noexcept { return separator_; }

 private:
  bool stop(State state) noexcept {
    state_ = state;
    return false;
  }
  bool take_checksum(FixField& field, std::size_t from) noexcept;

  std::string_view text_;
  std::string_view separator_;
  State state_ = State::absent;
  std::size_t begin_ = 0;
  std::size_t at_ = 0;
  std::size_t last_at_ = 0;  // Where the last field began.
  std::size_t count_ = 0;
  FixField last_;
};

/// The size of the first record of `line`, which has no line feed. That is all of it, unless the record is
/// known to end sooner. Then more text would not change the answer, and `is_final` is set.
struct FixRecord {
  std::size_t size = 0;
  bool is_final = false;
};
FixRecord first_fix_record(std::string_view line) noexcept;

}  // namespace weir::detail
