#include "query/run/row_shape.hpp"

namespace weir::detail {

bool Projector::compute(const Word* event) {
  text_.clear();
  const Scope scope{{event, frame_.data()}, text_};
  if (projection_->having && !evaluate(*projection_->having, scope).is_true()) return false;
  for (const Assignment& item : projection_->items)
    write_value(frame_.data(), item.slot, evaluate(item.value, scope));
  return true;
}

}  // namespace weir::detail
