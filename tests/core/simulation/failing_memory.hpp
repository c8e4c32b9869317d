// Stands in for operator new and for the blocks that window state is made of.
#pragma once

#include <cstdint>

namespace weir::test {

/// Lets `successes` more allocations through, then fails one.
void fail_allocation_after(unsigned successes) noexcept;

/// Calls the failure off. True if it had come.
bool stop_failing_allocation() noexcept;

std::int64_t live_allocations() noexcept;

}  // namespace weir::test
