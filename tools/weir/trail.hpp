// Lets a run that starts again prove that it gives what has gone out for good already.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string_view>

#include "weir/base/codec.hpp"
#include "weir/base/hash.hpp"

namespace weir::cli {

/// The run that started again gives something else.
class Diverged : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A digest of a sequence of items, each made of any number of parts.
class Trail {
 public:
  void add(std::uint64_t part) noexcept { digest_ = detail::mix(part, digest_) + 1; }
  void add(std::string_view part) noexcept {
    add(part.size());
    add(detail::mix_bytes(part.data(), part.size()));
  }

  /// False if this was the last item to retrace, and any of them was not as before.
  [[nodiscard]] bool end_item() noexcept { return ++items_ != length_ || digest_ == expected_; }

  /// The items so far must come again.
  void retrace() noexcept {
    if (!is_retracing()) {
      length_ = items_;
      expected_ = digest_;
    }
    items_ = digest_ = 0;
  }

  /// Whether the next item has gone out before.
  [[nodiscard]] bool is_retracing() const noexcept { return items_ < length_; }
  [[nodiscard]] std::uint64_t items() const noexcept { return items_; }
  /// How many items had gone out before.
  [[nodiscard]] std::uint64_t length() const noexcept { return length_; }

  void save(detail::Saver& saver) const { saver.put(items_, digest_, length_, expected_); }
  void load(detail::Loader& saved) { saved.read(items_, digest_, length_, expected_); }

 private:
  std::uint64_t items_ = 0;
  std::uint64_t digest_ = 0;
  std::uint64_t length_ = 0;
  std::uint64_t expected_ = 0;
};

}  // namespace weir::cli
