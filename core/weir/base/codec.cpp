#include "weir/base/codec.hpp"

#include <algorithm>
#include <new>
#include <string>

#include "weir/base/mapped_memory.hpp"
#include "weir/base/saved_value.hpp"

namespace weir::detail {

Saver::~Saver() {
  if (begin_ != nullptr) unmap_block(begin_, static_cast<std::size_t>(limit_ - begin_));
}

void Saver::grow(std::size_t bytes) {
  const std::size_t used = size();
  const auto capacity = static_cast<std::size_t>(limit_ - begin_);
  const std::size_t wanted = std::bit_ceil(std::max(used + bytes, kLeastMapped));
  try {
    begin_ = begin_ == nullptr ? map_block(wanted) : enlarge_mapped_block(begin_, capacity, wanted);
  } catch (const std::bad_alloc&) {
    throw CheckpointError("there is no memory for a checkpoint of " + std::to_string(used + bytes) +
                          " bytes");
  }
  end_ = begin_ + used;
  limit_ = begin_ + wanted;
}

void require_same(std::string_view what, std::string_view then, std::string_view now) {
  if (then == now) return;
  const auto shown = [](std::string_view one) { return std::string(one.empty() ? "none" : one); };
  throw CheckpointError("the checkpoint was made with a different " + std::string(what) +
                        "\n  then: " + shown(then) + "\n  now:  " + shown(now));
}

void Loader::refuse() {
  throw CheckpointError("the checkpoint is damaged: its state does not hold together");
}

void refuse_to_save_address() {
  throw CheckpointError(
      "a key or a value is a pointer or a view, which would mean nothing to another process");
}

}  // namespace weir::detail
