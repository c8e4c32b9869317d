// One value of any type in a checkpoint.
//
// A type that owns memory has `save_to(saver)` and `load_from(loader, arena)`. A struct that may have padding
// lists its members, in order, in `saved_fields(self, use)`. Any other is its bytes, then zeros to a whole
// word: that is for numbers, structs of 8-byte numbers, and the host's own types.
#pragma once

#include <optional>
#include <tuple>

#include "weir/base/codec.hpp"

namespace weir::detail {

class Arena;

template <class T>
constexpr bool is_saved_as_it_lies() noexcept;

struct BytesSavedAsTheyLie {
  template <class... Fields>
  auto operator()(const Fields&... /*fields*/) const {
    return std::integral_constant<std::size_t,
                                  ((is_saved_as_it_lies<Fields>() ? sizeof(Fields) : 0) + ...)>{};
  }
};

template <class T>
concept SavesItself = requires(const T& value, Saver& saver) { value.save_to(saver); };
template <class T>
concept HasSavedFields = requires(T& value) { T::saved_fields(value, BytesSavedAsTheyLie{}); };
template <class T>
concept Address = std::is_pointer_v<T> || std::is_same_v<T, std::string_view>;

// These two are laid out as the standard library likes.
template <class T>
inline constexpr bool kIsSavedOptional = false;
template <std::default_initializable T>
inline constexpr bool kIsSavedOptional<std::optional<T>> = true;
template <class T>
inline constexpr bool kIsSavedTuple = false;
template <class... Ts>
inline constexpr bool kIsSavedTuple<std::tuple<Ts...>> = true;

/// If so, copying its bytes is all that `save_value` does.
template <class T>
constexpr bool is_saved_as_it_lies() noexcept {
  if constexpr (HasSavedFields<T>) {
    return decltype(T::saved_fields(std::declval<T&>(), BytesSavedAsTheyLie{}))::value == sizeof(T);
  } else {
    return !SavesItself<T> && !Address<T> && !kIsSavedOptional<T> && !kIsSavedTuple<T> && sizeof(T) % 8 == 0;
  }
}

[[noreturn]] void refuse_to_save_address();

template <class T>
void save_value(Saver& saver, const T& value) {
  if constexpr (std::is_empty_v<T>) {
    return;
  } else if constexpr (SavesItself<T>) {
    value.save_to(saver);
  } else if constexpr (Address<T>) {
    refuse_to_save_address();
  } else if constexpr (is_saved_as_it_lies<T>()) {
    static_assert(Plain<T>);
    store(saver.extend(sizeof(T)), value);
  } else if constexpr (HasSavedFields<T>) {
    T::saved_fields(value, [&](const auto&... fields) { (detail::save_value(saver, fields), ...); });
  } else if constexpr (kIsSavedTuple<T>) {
    std::apply([&](const auto&... parts) { (detail::save_value(saver, parts), ...); }, value);
  } else if constexpr (kIsSavedOptional<T>) {
    saver.put(value.has_value());
    if (value) detail::save_value(saver, *value);
  } else {
    static_assert(Plain<T>);
    saver.put_padded(std::addressof(value), sizeof(T));
  }
}

/// `value` must own no memory yet.
template <class T>
void load_value(Loader& loader, T& value, Arena& arena) {
  if constexpr (std::is_empty_v<T>) {
    return;
  } else if constexpr (SavesItself<T>) {
    value.load_from(loader, arena);
  } else if constexpr (Address<T>) {
    refuse_to_save_address();
  } else if constexpr (HasSavedFields<T>) {
    T::saved_fields(value, [&](auto&... fields) { (detail::load_value(loader, fields, arena), ...); });
  } else if constexpr (kIsSavedTuple<T>) {
    std::apply([&](auto&... parts) { (detail::load_value(loader, parts, arena), ...); }, value);
  } else if constexpr (kIsSavedOptional<T>) {
    loader.get<bool>() ? detail::load_value(loader, value.emplace(), arena) : value.reset();
  } else if constexpr (std::is_same_v<T, bool>) {
    loader.read(value);
  } else {
    std::memcpy(static_cast<void*>(std::addressof(value)), loader.take(round_up(sizeof(T))), sizeof(T));
  }
}

}  // namespace weir::detail
