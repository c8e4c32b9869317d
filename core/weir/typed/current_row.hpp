// `get` of a local engine: the row of what one key holds now.
#pragma once

#include <optional>

#include "weir/operators/keyed/linked_body.hpp"
#include "weir/runtime/partition.hpp"
#include "weir/windows/window.hpp"

namespace weir::detail {

/// The output of an operator's `show`.
template <class Row>
struct ShownRow {
  void row(const Row& shown) { caught.emplace(shown); }

  std::optional<Row> caught;
};

/// Takes whatever is given for a key that the pipeline does not have, so that there is only one error.
struct AnyKey {
  AnyKey(const auto&... /*given*/) noexcept {}  // NOLINT(google-explicit-constructor)
};

template <class Job>
struct KeyOfJob {
  using type = AnyKey;
};
template <class Job>
  requires requires { typename decltype(Job::shape)::Keys; }
struct KeyOfJob<Job> {
  using type = typename decltype(Job::shape)::Keys::Probe;
};

template <class Job>
concept Keyed = requires { requires !decltype(Job::shape)::Keys::is_global(); };

template <class Job>
concept OneWindowOfAggregates = requires { requires decltype(Job::shape)::kGroupRows; };

/// Beside the linked store, the totals of a batch window are those of its last release.
template <class Job>
concept LinkedBatches = requires {
  requires BatchWindow<decltype(Job::window)>;
  requires std::same_as<typename Job::Operator, LinkedOperator<decltype(Job::shape)>>;
};

template <class Job>
auto current_row([[maybe_unused]] auto& feed, [[maybe_unused]] const typename KeyOfJob<Job>::type& key) {
  static_assert(OneWindowOfAggregates<Job>, "get: needs a pipeline of one stage, with aggregate()");
  constexpr bool kTotalsLag = OneWindowOfAggregates<Job> && LinkedBatches<Job>;
  static_assert(!kTotalsLag,
                "get: expr_batch, and a batch window with on_snapshot(), have no aggregates of the events "
                "that wait");
  ShownRow<typename Job::Row> out;
  if constexpr (OneWindowOfAggregates<Job> && !kTotalsLag) {
    // Otherwise a key that is refused for what it holds would hold it for ever. Before the first event
    // nothing is held, and a poll could start a timer.
    if (Job::timing() == Timing::system && feed.clock() != kDawn) feed.poll();
    feed.drain();
    if (std::exception_ptr error = feed.error()) std::rethrow_exception(error);
    feed.own_operator().show(key, feed.clock(), out);
  }
  return out.caught;
}

}  // namespace weir::detail
