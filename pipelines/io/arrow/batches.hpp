// Arrow's batches of columns, from wherever they come.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "io/arrow/forms.hpp"
#include "io/bytes/byte_stream.hpp"

namespace weir::detail {

/// The values of `array` from its `start`th on.
struct ArrowSlice {
  const ArrowArray* array = nullptr;  ///< Null if the column was not read.
  const ArrowForm* form = nullptr;    ///< It may be a dictionary where the field is not.
  std::size_t start = 0;
};

struct ArrowBatch {
  std::size_t rows = 0;
  std::vector<ArrowSlice> columns{};    ///< By field.
  std::shared_ptr<const void> owner{};  ///< Of all that they point to.
};

/// The children of `array`, a struct, are `fields`. They go to `places`, among `width` columns.
ArrowBatch batch_of(Released<ArrowArray> array, std::vector<ArrowField> fields, std::span<const int> places,
                    std::size_t width);
/// The same, where it has every column.
ArrowBatch batch_of(Released<ArrowArray> array, const std::vector<ArrowField>& fields);

class ArrowBatches {
 public:
  ArrowBatches() = default;
  ArrowBatches(const ArrowBatches&) = delete;
  ArrowBatches& operator=(const ArrowBatches&) = delete;
  virtual ~ArrowBatches() = default;

  [[nodiscard]] virtual const std::vector<ArrowField>& fields() const = 0;
  /// Goes back to the first batch, and from now on need only give these fields, which are in order. False,
  /// changing nothing, if it cannot go back.
  virtual bool start_again(std::span<const int> /*fields*/) { return false; }
  /// Throws InputError.
  virtual Flow next(ArrowBatch& batch, Deadline deadline) = 0;
  [[nodiscard]] virtual Progress progress() const { return {}; }
};

}  // namespace weir::detail
