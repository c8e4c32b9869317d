// Lets percentiles of one argument share the bag or sketch of the first. Two member pointers of one type can
// be told apart only at run time, so the others keep their places in the state, and leave them unused.
#pragma once

#include <array>
#include <limits>
#include <tuple>

#include "weir/aggregates/aggregate.hpp"
#include "weir/aggregates/approx_percentile.hpp"
#include "weir/aggregates/percentile.hpp"

namespace weir::detail {

/// Whether `One` may have the same argument as another of `All`.
template <class One, class... All>
concept MayShareBag =
    (std::same_as<decltype(One::kernel), Percentile> ||
     std::same_as<decltype(One::kernel),
                  ApproxPercentile>)&&std::equality_comparable<decltype(decltype(One::input)::get)> &&
    (std::size_t{std::same_as<One, All>} + ...) > 1;

/// Stands in for `Members`, the TypedMembers of `Aggregates`.
template <class Members, class... Aggregates>
class SharedPercentiles : public Members {
 public:
  // NOLINTNEXTLINE(google-explicit-constructor): an AggregateSet is made from its members in braces.
  SharedPercentiles(const Members& members) : Members(members) {
    for_each_index([&](auto at) {
      if constexpr (kMayShare<at>) {
        Readers& readers = readers_[first_like<at>()];
        readers.fractions[readers.count] = std::get<at>(this->all).kernel.fraction;
        readers.indices[readers.count++] = at;
      }
    });
  }

  WEIR_INLINE void each(const auto& use) const {
    for_each_index([&](auto at) {
      if (!kMayShare<at> || readers_[at].count != 0) use(std::get<at>(this->all), Members::kOffsets[at]);
    });
  }

  [[nodiscard]] WEIR_INLINE auto values(const Summary& summary) const {
    std::array<double, kCount> percentiles;
    percentiles.fill(std::numeric_limits<double>::quiet_NaN());
    for_each_index([&](auto at) {
      if constexpr (kMayShare<at>) {
        using Kernel = decltype(At<at>::kernel);
        const Readers& readers = readers_[at];
        if (readers.count == 0) return;
        Kernel::results(as<typename Kernel::State>(summary.running + Members::kOffsets[at].running),
                        {readers.fractions.data(), readers.count},
                        [&](std::size_t i, double value) { percentiles[readers.indices[i]] = value; });
      }
    });
    return [&]<std::size_t... kAt>(std::index_sequence<kAt...>) {
      return std::make_tuple(value<kAt>(summary, percentiles[kAt])...);
    }(std::make_index_sequence<kCount>{});
  }

 private:
  static constexpr std::size_t kCount = sizeof...(Aggregates);
  template <std::size_t kAt>
  using At = std::tuple_element_t<kAt, std::tuple<Aggregates...>>;
  template <std::size_t kAt>
  static constexpr bool kMayShare = MayShareBag<At<kAt>, Aggregates...>;

  /// The percentiles that read one aggregate's bag: none, if it reads another's itself.
  struct Readers {
    std::size_t count = 0;
    std::array<double, kCount> fractions{};
    std::array<std::size_t, kCount> indices{};
  };

  WEIR_INLINE static void for_each_index(const auto& use) {
    [&]<std::size_t... kAt>(std::index_sequence<kAt...>) {
      (use(std::integral_constant<std::size_t, kAt>{}), ...);
    }(std::make_index_sequence<kCount>{});
  }

  template <std::size_t kAt, std::size_t kOther = 0>
  [[nodiscard]] std::size_t first_like() const {
    if constexpr (kOther == kAt) {
      return kAt;
    } else {
      if constexpr (std::same_as<At<kOther>, At<kAt>>) {
        if (std::get<kOther>(this->all).input.get == std::get<kAt>(this->all).input.get) return kOther;
      }
      return first_like<kAt, kOther + 1>();
    }
  }

  template <std::size_t kAt>
  [[nodiscard]] WEIR_INLINE auto value(const Summary& summary, double percentile) const {
    if constexpr (kMayShare<kAt>) {
      return percentile;
    } else {
      return Members::template value<kAt>(summary);
    }
  }

  std::array<Readers, kCount> readers_{};
};

}  // namespace weir::detail
