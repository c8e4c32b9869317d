// Reads a value of the host's event through a getter: a member pointer, or a const callable.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <functional>
#include <optional>
#include <type_traits>

#include "weir/base/bytes.hpp"
#include "weir/symbol.hpp"

namespace weir::detail {

/// What the getter names, which may be an array.
template <class Get, class Event>
using FieldOf = std::remove_cvref_t<std::invoke_result_t<const Get&, const Event&>>;

template <class T>
struct ArrayAsSymbol {
  using type = T;
};
template <std::size_t kSize>
struct ArrayAsSymbol<char[kSize]> {
  using type = BasicSymbol<kSize>;
};

/// What a pipeline sees of it.
template <class Get, class Event>
using ValueOf = typename ArrayAsSymbol<FieldOf<Get, Event>>::type;

template <class T>
struct WithoutOptional {
  using type = T;
};
template <class T>
struct WithoutOptional<std::optional<T>> {
  using type = T;
};

/// Whether a packed struct could misalign the member. No type tells which structs are packed.
template <class Get, class Event>
concept LooseMember = std::is_member_object_pointer_v<Get> && requires(const Event& event, Get get) {
  event.*get;
} && Plain<FieldOf<Get, Event>> && alignof(FieldOf<Get, Event>) > 1;

/// As std::invoke, but a member that may be misaligned is copied, since no reference may be bound to it.
template <class Get, class Event>
WEIR_INLINE decltype(auto) field_of(const Get& get, const Event& event) {
  if constexpr (LooseMember<Get, Event>) {
    using Field = FieldOf<Get, Event>;
    const void* place = __builtin_addressof(event.*get);
    if constexpr (std::is_scalar_v<Field>) {
      using Loose [[gnu::aligned(1)]] = Field;  // Unlike bytes, it is known not to alias other types.
      Field value = *static_cast<const Loose*>(place);
      return value;
    } else {
      return load<Field>(static_cast<const Byte*>(place));
    }
  } else {
    return std::invoke(get, event);
  }
}

/// Lets `change` alter a member that may be misaligned.
template <class Event, class Member>
void change_member(Event& event, Member member, const auto& change) {
  if constexpr (LooseMember<Member, Event>) {
    auto value = field_of(member, event);
    change(value);
    store(reinterpret_cast<Byte*>(__builtin_addressof(event.*member)), value);
  } else {
    change(event.*member);
  }
}

/// Clears all that follows the first zero byte, a word at a time: where text ends is too erratic for a
/// branch.
template <std::size_t kSize>
WEIR_INLINE BasicSymbol<kSize> symbol_of(const char (&text)[kSize]) noexcept {
  static_assert(std::endian::native == std::endian::little);
  constexpr std::uint64_t kOnes = 0x0101010101010101U;
  std::array<char, kSize> bytes;
  bool ended = false;
#pragma GCC unroll 4
  for (std::size_t at = 0; at < kSize; at += sizeof kOnes) {
    const std::size_t size = std::min(sizeof kOnes, kSize - at);
    std::uint64_t word = 0;
    std::memcpy(&word, text + at, size);
    const std::uint64_t zeros = (word - kOnes) & ~word & (kOnes << 7U);  // Exact up to the first.
    word &= (zeros ^ (zeros - 1)) & (std::uint64_t{ended} - 1);
    std::memcpy(bytes.data() + at, &word, size);
    ended |= zeros != 0;
  }
  return std::bit_cast<BasicSymbol<kSize>>(bytes);
}

template <class Get, class Event>
WEIR_INLINE decltype(auto) value_of(const Get& get, const Event& event) {
  if constexpr (std::is_same_v<ValueOf<Get, Event>, FieldOf<Get, Event>>) {
    return detail::field_of(get, event);
  } else {
    return detail::symbol_of(detail::field_of(get, event));
  }
}

}  // namespace weir::detail
