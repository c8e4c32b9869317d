// What a host tells an engine, and what it is told in return.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace weir {

/// What a worker does when it has nothing to do.
enum class Wait : std::uint8_t {
  sleep,  ///< Spins briefly, then sleeps. Idles cheaply; waking it costs the feeder a system call.
  spin,   ///< Never enters the kernel. Needs a CPU for each worker and one for the feeder.
};

struct Options {
  /// Threads that own the window state. With 0, everything runs inside `push`.
  int workers = 0;
  /// The workers' CPUs, in turn: any that the kernel allows, whether or not the caller runs there.
  /// When empty, the least crowded of the caller's; but a spinning worker keeps off a pinned caller's.
  std::vector<int> cpus{};
  Wait wait = Wait::sleep;
  /// Slots in each ring, a power of two. Larger rings absorb longer bursts and use more cache.
  std::size_t ring_size = 4096;
  /// Keys alive at once, over all workers, that fit without growing.
  std::size_t reserve_keys = 1024;
  /// Events held at once that fit without growing. Each worker has room for them all.
  std::size_t reserve_events = 16384;
  /// How many `Producer` handles may exist at once. Their memory is taken with the first.
  int producers = 8;
  /// Bytes of window state, over all workers, past which the engine fails. 0 is no limit.
  std::size_t memory_limit = 0;
  /// How many events each `Producer` can be ahead of `poll`, at the least.
  std::size_t producer_capacity = 4096;
};

enum class Push : std::uint8_t { accepted, full, closed };

/// What `stop` does with windows that have not closed.
enum class Incomplete : std::uint8_t { emit, discard };

enum class Op : std::uint8_t { insert, remove };

struct WorkerReport {
  std::uint64_t ring_depth = 0;  ///< Events waiting in its ring.
  std::uint64_t keys = 0;        ///< Keys that have state.
  std::uint64_t bytes = 0;       ///< Memory taken for window state.
  int cpu = -1;                  ///< The CPU that it is pinned to; -1 for an inline engine.
};

/// The counts mean what those of a `Report` do, for the rows that reach this stage and those that it gives.
struct StageReport {
  std::string name{};  ///< As `explain` shows it.
  std::uint64_t accepted = 0;
  std::uint64_t filtered = 0;
  std::uint64_t late = 0;
  std::uint64_t discarded = 0;
  std::uint64_t rows = 0;
};

struct Report {
  std::uint64_t accepted = 0;           ///< Events taken in, the filtered and the late among them.
  std::uint64_t filtered = 0;           ///< Events that the filter kept from the window.
  std::uint64_t late = 0;               ///< Events whose windows had all closed.
  std::uint64_t discarded = 0;          ///< Events left unreleased by `Incomplete::discard` or a failure.
  std::uint64_t rows = 0;               ///< Rows delivered to the sink.
  std::uint64_t partial_rows = 0;       ///< Those of `rows` that the stop released.
  std::uint64_t grown = 0;              ///< Allocations made because the reserve ran out.
  std::vector<WorkerReport> workers{};  ///< One for each worker; an inline engine has one.
  /// Only for a pipeline of several stages, in their order. Then `filtered` and `discarded` above are sums.
  std::vector<StageReport> stages{};
  std::string error{};       ///< The message of the failure that closed the engine; empty if there is none.
  std::uint64_t jumped = 0;  ///< Those of `accepted` that `max_jump` kept out.
};

}  // namespace weir
