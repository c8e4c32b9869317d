// Runs a simulation's trial for each seed, and names the first that breaks a promise.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <span>
#include <string>
#include <vector>

#include "core/simulation/failing_memory.hpp"

namespace weir::test {

struct Violation {
  const char* promise;
};

inline void require(bool holds, const char* promise) {
  if (!holds) throw Violation{promise};
}

/// `arguments` are [FIRST_SEED [COUNT]], and `Trial::run` gives a place in `fault_names`. `prepare`, if
/// given, makes what is kept from one trial to the next, which is no leak. Returns the exit status.
template <class Trial>
int simulate(std::span<char*> arguments, std::uint64_t usual_count, std::span<const char* const> fault_names,
             void (*prepare)(const Trial&) = nullptr) {
  const std::uint64_t first = arguments.empty() ? 0 : std::stoull(arguments[0]);
  const std::uint64_t count = arguments.empty()      ? usual_count
                              : arguments.size() > 1 ? std::stoull(arguments[1])
                                                     : 1;
  std::vector<std::uint64_t> outcomes(fault_names.size());
  for (std::uint64_t seed = first; seed < first + count; ++seed) {
    try {
      if (prepare != nullptr) prepare(Trial(seed));
      const std::int64_t allocations = live_allocations();
      ++outcomes[static_cast<std::size_t>(Trial(seed).run())];
      require(live_allocations() == allocations, "an engine frees all that it took");
    } catch (const Violation& violation) {
      stop_failing_allocation();
      std::cerr << "seed " << seed << " (" << Trial(seed).describe() << ") breaks: " << violation.promise
                << '\n';
      return EXIT_FAILURE;
    }
  }
  for (std::size_t i = 0; i < outcomes.size(); ++i)
    std::cout << fault_names[i] << ": " << outcomes[i] << '\n';
  if (count < 1000 || std::ranges::count(outcomes, 0) == 0) return EXIT_SUCCESS;
  std::cerr << "one kind of fault never came to pass\n";
  return EXIT_FAILURE;
}

}  // namespace weir::test
