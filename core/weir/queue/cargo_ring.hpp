// A ring whose items may each bring any number of bytes.
#pragma once

#include <array>

#include "weir/base/counter.hpp"
#include "weir/queue/spsc_ring.hpp"

namespace weir::detail {

/// The bytes lie in two holds, which are filled in turn. One is used again once the consumer has freed the
/// last item in it, so cargo needs no memory order of its own. Only an item larger than a hold allocates.
template <class T, class Sync = RealSync>
class CargoRing : public SpscRing<T, Sync> {
 public:
  CargoRing(std::size_t capacity, std::size_t hold_bytes) : SpscRing<T, Sync>(capacity) {
    for (Hold& hold : holds_) hold.bytes = std::vector<Byte>(hold_bytes);
  }

  // ---- Producer thread only.

  /// The next slot to fill, or null when there is no room for it or for its cargo.
  [[nodiscard]] WEIR_INLINE T* claim(std::size_t cargo_bytes = 0) noexcept {
    T* item = SpscRing<T, Sync>::claim();
    return cargo_bytes == 0 || fits(cargo_bytes) || change_holds() ? item : nullptr;
  }

  /// Between `claim` and `commit`. The bytes are a multiple of 8. Null if there are none.
  WEIR_INLINE Byte* take_cargo(std::size_t bytes) {
    if (bytes == 0) return nullptr;
    if (!fits(bytes)) [[unlikely]] {
      enlarge(bytes);
    }
    Hold& hold = holds_[filling_];
    hold.needed_until = this->committed() + 1;
    return hold.bytes.data() + std::exchange(used_, used_ + bytes);
  }

  // ---- Any thread.

  [[nodiscard]] std::uint64_t grown() const noexcept { return grown_.get(); }

 private:
  struct Hold {
    std::vector<Byte> bytes;
    std::uint64_t needed_until = 0;  // So many items must have been freed.
  };

  [[nodiscard]] bool fits(std::size_t bytes) const noexcept {
    return bytes <= holds_[filling_].bytes.size() - used_;
  }

  /// True if an empty hold is now being filled.
  [[gnu::noinline]] bool change_holds() noexcept {
    if (used_ == 0) return true;
    if (this->see_freed() < holds_[filling_ ^ 1U].needed_until) return false;
    filling_ ^= 1U;
    used_ = 0;
    return true;
  }

  WEIR_COLD void enlarge(std::size_t bytes) {
    WEIR_ASSERT(used_ == 0);
    holds_[filling_].bytes = std::vector<Byte>(2 * bytes);
    grown_.add();
  }

  std::array<Hold, 2> holds_;
  unsigned filling_ = 0;
  std::size_t used_ = 0;
  Counter grown_;
};

}  // namespace weir::detail
