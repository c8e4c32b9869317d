#include "io/capture/form.hpp"

#include "io/bytes/ascii.hpp"
#include "io/bytes/swar.hpp"

namespace weir::detail {
namespace {

char mark_of(ValueStyle style) noexcept { return style.decimals == Decimals::comma ? ',' : '.'; }

}  // namespace

std::optional<StoredValue> store_number(std::string_view text, ValueStyle style) noexcept {
  const bool is_negative = text.starts_with('-');
  text.remove_prefix(is_negative ? 1 : 0);
  Word digits = 0;
  std::size_t whole = text.size();
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (is_digit(text[i])) {
      digits = digits * 10 + static_cast<Word>(text[i] - '0');
    } else if (text[i] == mark_of(style) && whole == text.size() && i + 1 < text.size()) {
      whole = i;
    } else {
      return std::nullopt;
    }
  }
  const std::size_t decimals = whole == text.size() ? 0 : text.size() - whole - 1;
  const bool fits = whole + decimals <= swar::kMostDigits && integer_of(digits) >= 0;
  if (whole == 0 || !fits || (whole > 1 && text.front() == '0') || (is_negative && digits == 0))
    return std::nullopt;
  return StoredValue{{decimals, style}, is_negative ? 0 - digits : digits};
}

void spell_number(StoredValue number, std::string& text) {
  const bool is_negative = integer_of(number.word) < 0;
  const std::size_t decimals = number.form.shape();
  text = std::to_string(is_negative ? 0 - number.word : number.word);
  if (text.size() <= decimals) text.insert(0, decimals + 1 - text.size(), '0');
  if (decimals > 0) text.insert(text.size() - decimals, 1, mark_of(number.form.style()));
  if (is_negative) text.insert(0, 1, '-');
}

}  // namespace weir::detail
