// Arrow arrays that weir owns, and how it lends them out.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <future>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "io/arrow/forms.hpp"

namespace weir::detail {

/// Bytes that grow at their end. Unlike a vector's, they are not zeroed first.
class ArrowBuffer {
 public:
  void make_room(std::size_t bytes) {
    if (room_ - size_ < bytes) grow(std::max(size_ + bytes, 2 * size_));
  }
  /// Room for `bytes` more, which count as written.
  char* extend(std::size_t bytes) {
    make_room(bytes);
    return bytes_.get() + std::exchange(size_, size_ + bytes);
  }
  template <class T>
  void append(std::span<const T> values) {
    if (!values.empty()) std::memcpy(extend(values.size_bytes()), values.data(), values.size_bytes());
  }

  [[nodiscard]] std::size_t size() const noexcept { return size_; }
  [[nodiscard]] const char* data() const noexcept { return bytes_.get(); }
  /// When no more is to be written. It waits for the thread that faults in the pages of a large one.
  void finish() noexcept { faulting_ = {}; }

 private:
  struct Free {
    void operator()(char* bytes) const noexcept { std::free(bytes); }
  };

  void grow(std::size_t bytes);

  std::unique_ptr<char, Free> bytes_;
  std::size_t size_ = 0;
  std::size_t room_ = 0;
  std::future<int> faulting_;
};

/// Immutable once shared, so it can be lent any number of times.
struct ArrayData {
  std::size_t length = 0;
  std::size_t null_count = 0;
  std::vector<const void*> buffers{};
  std::vector<std::shared_ptr<const ArrayData>> children{};
  std::shared_ptr<const ArrayData> dictionary{};
  std::vector<ArrowBuffer> owned{};  ///< What `buffers` point to, unless someone else keeps that.
};

Released<ArrowArray> lend(std::shared_ptr<const ArrayData> array);
/// As a struct.
Released<ArrowSchema> lend(std::span<const ArrowField> fields);
/// Each of `batches` is a struct of `fields`.
Released<ArrowArrayStream> lend(std::vector<ArrowField> fields,
                                std::vector<std::shared_ptr<const ArrayData>> batches);

}  // namespace weir::detail
