// What an operator is loaded from. Each worker reads what every worker saved, and keeps its own keys.
#pragma once

#include <span>

#include "weir/base/codec.hpp"
#include "weir/base/hash.hpp"
#include "weir/state/arena.hpp"

namespace weir::detail {

/// The keys that belong to one of several workers.
struct Share {
  static constexpr Share all() noexcept { return {0, 1}; }
  static constexpr Share none() noexcept { return {1, 1}; }

  [[nodiscard]] bool has(std::uint64_t hash) const noexcept { return worker_of(hash, workers) == worker; }
  /// Whether it takes what belongs to no key, such as the counts so far.
  [[nodiscard]] bool is_first() const noexcept { return worker == 0; }

  std::size_t worker;
  std::size_t workers;
};

/// Its events go to the workers by other keys than those of its windows. See RowRoute.
template <class Shape>
concept HasRoute = requires { &Shape::route; };

struct Resuming {
  [[nodiscard]] Resuming with(Share other) const noexcept { return {parts, other, clock, arena}; }

  template <class Shape>
  [[nodiscard]] bool has_key(const Shape& shape, const auto& keys, const Byte* stored) const {
    if (share.workers == 1) return share.is_first();
    if constexpr (HasRoute<Shape>) {
      return share.has(shape.route.hash_of_key(keys, stored));
    } else {
      return share.has(keys.hash(keys.view(stored)));
    }
  }
  /// For `load_entries` into a table whose keys are, or start with, the shape's.
  [[nodiscard]] auto own_keys(const auto& shape) const {
    return [this, &shape](const Byte* stored) { return has_key(shape, shape.keys, stored); };
  }

  template <class Shape>
  [[nodiscard]] bool has_event(const Shape& shape, const auto& event) const {
    if constexpr (HasRoute<Shape>) {
      return share.has(shape.route.hash_of_event(event));
    } else {
      return share.has(shape.keys.hash(shape.keys.probe(event)));
    }
  }

  /// Every row that was due had been delivered.
  void require_not_due(Time due) const { Loader::require(due > clock); }

  std::span<Loader> parts;  ///< One for each worker that saved. The operator reads on in each.
  Share share;
  Time clock;
  Arena& arena;
};

/// Whether several workers each have a piece of one window, as with `unique` split by its own key.
template <class Shape>
bool has_split_windows([[maybe_unused]] const Shape& shape) noexcept {
  if constexpr (HasRoute<Shape>) return !shape.route.is_within(shape.keys);
  return false;
}

}  // namespace weir::detail
