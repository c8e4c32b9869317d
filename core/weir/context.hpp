#pragma once

#include <array>
#include <cstdint>

#include "weir/state/array.hpp"
#include "weir/time.hpp"

namespace weir {

namespace detail {
template <class Shape, class Rule>
class ProcessBody;
}

/// What the functions of `process` and `on_timer` act through. All of it takes effect when they return.
template <class Out>
class Context {
 public:
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;

  /// Gives the next stage an event.
  void push(const Out& event) {
    Bytes bytes{};
    detail::store(bytes.data(), event);
    pushed_.push_back(bytes);
  }

  /// Sets the key's one timer, in nanoseconds or as a time point. The end of time cancels it.
  void wake_at(detail::TimeLike auto time) noexcept {
    wake_ = detail::to_time(time);
    wakes_ = true;
  }

  /// Destroys the key's state and its timer. The key's next event meets a new state.
  void forget() noexcept { forgets_ = true; }

  /// The clock, or 0 if there is none.
  [[nodiscard]] std::int64_t now() const noexcept { return now_ == detail::kDawn ? 0 : now_; }

 private:
  template <class Shape, class Rule>
  friend class detail::ProcessBody;
  using Bytes = std::array<detail::Byte, sizeof(Out)>;

  Context(detail::Array<Bytes>& pushed, detail::Time now) noexcept : pushed_(pushed), now_(now) {}

  detail::Array<Bytes>& pushed_;
  detail::Time now_;
  detail::Time wake_ = detail::kNever;
  bool wakes_ = false;
  bool forgets_ = false;
};

}  // namespace weir
