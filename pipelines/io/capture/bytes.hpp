// The values that a capture is made of, put into bytes and taken out again.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>

namespace weir::detail {

static_assert(std::endian::native == std::endian::little, "a capture's numbers are copied as they are");

/// What is wrong with a block. The reader adds the file and the place.
class Damage : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

template <class Number>
Number load(const char* bytes) noexcept {
  Number value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

template <class Number>
void store(char* bytes, std::type_identity_t<Number> value) noexcept {
  std::memcpy(bytes, &value, sizeof value);
}

/// The caller names the type, so that the width in the file is plain at each call.
template <class Number, class Value>
void append(std::string& bytes, Value value) {
  const auto number = static_cast<Number>(value);
  bytes.append(reinterpret_cast<const char*>(&number), sizeof number);
}

inline void append_string(std::string& bytes, std::string_view text) {
  append<std::uint32_t>(bytes, text.size());
  bytes += text;
}

/// Throws Damage sooner than read past the end.
class ByteCursor {
 public:
  explicit ByteCursor(std::string_view bytes) noexcept : rest_(bytes) {}

  std::string_view take_bytes(std::size_t size) {
    if (size > rest_.size()) throw Damage("its contents run past its end");
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }

  template <class Number>
  Number take() {
    return load<Number>(take_bytes(sizeof(Number)).data());
  }

  std::string_view take_string() { return take_bytes(take<std::uint32_t>()); }

  [[nodiscard]] bool at_end() const noexcept { return rest_.empty(); }
  void expect_end() const {
    if (!at_end()) throw Damage("it is longer than its contents");
  }

 private:
  std::string_view rest_;
};

}  // namespace weir::detail
