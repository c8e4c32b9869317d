#include "weir/state/slots.hpp"

namespace weir::detail {

Slots::Slots(Arena& arena, std::size_t count)
    : block_(arena, count, sizeof(Slot)),
      mask_(count - 1),
      shift_(static_cast<unsigned>(32 - std::countr_zero(count))) {
  WEIR_ASSERT(count == 0 || (std::has_single_bit(count) && count > 1));
  if (count != 0 && !is_mapped(count * sizeof(Slot))) clear();
}

}  // namespace weir::detail
