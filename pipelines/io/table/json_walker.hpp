// Checks one JSON object and lists its values under their dotted keys, or steps through an array or object.
//
// A general parser would not do: values must stay as they are written, so that a time with nine
// decimals or an id of twenty digits loses nothing, and logs hold NaN and Infinity without quotes.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/table/cell.hpp"

namespace weir::detail {

struct JsonMember {
  static constexpr std::uint32_t kTop = ~std::uint32_t{0};

  Cell key;
  Cell value;  ///< Empty for null, and the JSON text of an array or object.
  std::uint32_t parent = kTop;
  bool is_object = false;
};

/// Of one of a record's `members`, such as "data.tags.status".
std::string dotted_name(std::span<const JsonMember> members, const JsonMember& member);

/// A record with its values cut out. A log has few shapes, and to check a record against one is to
/// compare some bytes where `walk` would parse keys, spaces and brackets.
struct JsonShape {
  struct Hole {
    std::uint32_t gap = 0;  ///< The bytes of `text` before the value.
    std::uint32_t depth = 0;
    Cell* cell = nullptr;  ///< Where the value goes.
  };

  std::string text;  ///< The gaps, what follows the last value, and 8 bytes of padding.
  std::vector<Hole> holes;
};

class JsonWalker {
 public:
  /// False if `record`, which is followed by kPadding bytes, is not one object.
  bool walk(std::string_view record);

  /// Parents come before their members. What is inside arrays is not listed.
  [[nodiscard]] std::span<const JsonMember> members() const noexcept { return members_; }

  /// Of the record that `walk` last accepted. The holes are for its members that are not objects.
  void copy_shape(JsonShape& shape) const;

  /// Whether `walk` would accept `record` and find this shape. Fills the holes' cells as far as it gets.
  bool match(std::string_view record, const JsonShape& shape);

  /// Starts on the items of `text`, which is followed by kPadding bytes. False unless it opens with
  /// `bracket`.
  bool enter(std::string_view text, char bracket);
  /// The next element of that array, or member of that object. False after the last, and at a fault.
  bool next(JsonMember& item);
  /// Once `next` is false, whether all of the text was good.
  [[nodiscard]] bool is_whole() const noexcept { return failed_at_ == nullptr; }

  /// Why `walk`, `enter` or `next` failed.
  [[nodiscard]] std::string objection() const;

 private:
  static constexpr std::uint32_t kUnlisted = JsonMember::kTop - 1;

  // Each of these starts at the first byte of what it takes, and returns the end, or null.
  const char* take_object(const char* at, std::uint32_t self, std::size_t depth, std::size_t name_size);
  const char* take_array(const char* at, std::size_t depth);
  const char* take_value(const char* at, Cell& cell, std::uint32_t self, std::size_t depth,
                         std::size_t name_size);
  const char* take_string(const char* at, Cell& cell);
  const char* take_escape(const char* at);
  const char* take_number(const char* at);
  const char* take_word(const char* at);

  [[nodiscard]] const char* skip_spaces(const char* at) const noexcept;
  [[nodiscard]] bool is_at(const char* at, char c) const noexcept { return at < end_ && *at == c; }
  const char* expected(const char* at, std::string_view what) noexcept;
  const char* exceeded(const char* at, std::string_view limit) noexcept;

  const char* begin_ = nullptr;
  const char* end_ = nullptr;
  const char* cursor_ = nullptr;  // For `next`: after the last item, or on the opening bracket.
  char closing_ = 0;
  bool is_at_first_ = false;
  std::vector<JsonMember> members_;
  const char* failed_at_ = nullptr;
  std::string_view expected_;
  std::string_view exceeded_;
};

}  // namespace weir::detail
