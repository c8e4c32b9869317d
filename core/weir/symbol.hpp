#pragma once

#include <algorithm>
#include <array>
#include <compare>
#include <concepts>
#include <cstddef>
#include <stdexcept>
#include <string>
#include <string_view>

namespace weir {
namespace detail {

[[noreturn]] void throw_too_long_for_symbol(std::string_view text, std::size_t capacity);

}  // namespace detail

/// Text of up to `kCapacity` bytes that lives inside an event, and can be its key. A zero byte ends it.
template <std::size_t kCapacity = 16>
class BasicSymbol {
 public:
  constexpr BasicSymbol() noexcept = default;

  /// Throws std::length_error if the text does not fit: cutting it short could merge two keys.
  constexpr BasicSymbol(std::string_view text) {
    text = text.substr(0, text.find('\0'));
    if (text.size() > kCapacity) detail::throw_too_long_for_symbol(text, kCapacity);
    std::copy(text.begin(), text.end(), bytes_.begin());
  }
  /// An array that the text fills needs no zero byte.
  template <std::size_t kSize>
  constexpr BasicSymbol(const char (&text)[kSize]) : BasicSymbol(std::string_view(text, kSize)) {}
  template <std::convertible_to<const char*> Pointer>
    requires(!std::is_bounded_array_v<Pointer>)
  constexpr BasicSymbol(const Pointer& text)
      : BasicSymbol(std::string_view(static_cast<const char*>(text))) {}
  BasicSymbol(const std::string& text) : BasicSymbol(std::string_view(text)) {}

  [[nodiscard]] constexpr std::string_view view() const noexcept {
    const std::string_view all(bytes_.data(), kCapacity);
    return all.substr(0, all.find('\0'));
  }

  friend constexpr bool operator==(const BasicSymbol&, const BasicSymbol&) = default;
  friend constexpr std::strong_ordering operator<=>(const BasicSymbol& a, const BasicSymbol& b) noexcept {
    return a.view() <=> b.view();
  }

  template <class Traits>
  friend std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out,
                                                      const BasicSymbol& symbol) {
    return out << symbol.view();
  }

 private:
  std::array<char, kCapacity> bytes_{};
};

using Symbol = BasicSymbol<>;

}  // namespace weir
