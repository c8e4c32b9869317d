#include "query/run/graph/unnester.hpp"

#include "io/table/element_reader.hpp"
#include "weir/base/assert.hpp"

namespace weir::detail {

Unnester::Unnester(const ElementSlots& slots, const TextReserve& reserve) : slots_(slots) {
  std::vector<ColumnBinding> bindings;
  bindings.reserve(slots.parts.size());
  for (const OutputColumn& part : slots.parts) bindings.push_back({.slot = part.slot, .name = part.name});
  reader_ = std::make_unique<ElementReader>(slots.name, InputConversion{.fields = {},
                                                                        .bindings = std::move(bindings),
                                                                        .always_null = {},
                                                                        .spelled_columns = {},
                                                                        .times = TimeParser({})});
  array_.reserve(reserve);
  values_.reserve(reserve);
}

Unnester::~Unnester() = default;

void Unnester::open(const Word* row) {
  array_.clear();
  if (const auto objection = reader_->open(row, slots_.array, array_))
    throw EvaluationError(slots_.spelling + ": " + *objection);
}

bool Unnester::has_next() const noexcept { return reader_->has_next(); }

void Unnester::take_next(Word* row) {
  values_.clear();
  [[maybe_unused]] const std::optional<Fault> fault = reader_->take_next(row, values_);
  WEIR_ASSERT(!fault);  // Any value can be text.
}

}  // namespace weir::detail
