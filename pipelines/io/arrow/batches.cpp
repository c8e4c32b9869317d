#include "io/arrow/batches.hpp"

#include <numeric>
#include <utility>

#include "io/bytes/errors.hpp"

namespace weir::detail {

ArrowBatch batch_of(Released<ArrowArray> array, std::vector<ArrowField> fields, std::span<const int> places,
                    std::size_t width) {
  if (std::cmp_not_equal(array.n_children, fields.size()) || fields.size() != places.size())
    throw InputError("an Arrow batch does not have the columns of its schema");
  const auto owner = std::make_shared<std::pair<Released<ArrowArray>, std::vector<ArrowField>>>(
      std::move(array), std::move(fields));
  const auto& [whole, own_fields] = *owner;
  ArrowBatch batch{static_cast<std::size_t>(whole.length), std::vector<ArrowSlice>(width), owner};
  for (std::size_t i = 0; i < places.size(); ++i) {
    if (whole.children[i]->length < whole.offset + whole.length)
      throw InputError("a column of an Arrow batch is shorter than the batch");
    batch.columns[places[i]] = {whole.children[i], &own_fields[i].form,
                                static_cast<std::size_t>(whole.offset)};
  }
  return batch;
}

ArrowBatch batch_of(Released<ArrowArray> array, const std::vector<ArrowField>& fields) {
  std::vector<int> places(fields.size());
  std::iota(places.begin(), places.end(), 0);
  return batch_of(std::move(array), fields, places, fields.size());
}

}  // namespace weir::detail
