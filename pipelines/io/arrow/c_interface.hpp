// The structures of Arrow's C data and stream interfaces. Their layout is fixed by Arrow's specification, and
// so are the guards, which let Arrow's own headers stand beside this one.
#pragma once

#include <cstdint>
#include <utility>

extern "C" {

#ifndef ARROW_C_DATA_INTERFACE
#define ARROW_C_DATA_INTERFACE

struct ArrowSchema {
  const char* format;
  const char* name;
  const char* metadata;
  std::int64_t flags;
  std::int64_t n_children;
  ArrowSchema** children;
  ArrowSchema* dictionary;
  void (*release)(ArrowSchema*);
  void* private_data;
};

struct ArrowArray {
  std::int64_t length;
  std::int64_t null_count;  // -1 if nobody has counted.
  std::int64_t offset;
  std::int64_t n_buffers;
  std::int64_t n_children;
  const void** buffers;
  ArrowArray** children;
  ArrowArray* dictionary;
  void (*release)(ArrowArray*);
  void* private_data;
};

#endif

#ifndef ARROW_C_STREAM_INTERFACE
#define ARROW_C_STREAM_INTERFACE

struct ArrowArrayStream {
  int (*get_schema)(ArrowArrayStream*, ArrowSchema*);
  int (*get_next)(ArrowArrayStream*, ArrowArray*);
  const char* (*get_last_error)(ArrowArrayStream*);
  void (*release)(ArrowArrayStream*);
  void* private_data;
};

#endif
}

namespace weir::detail {

inline constexpr std::int64_t kArrowOrdered = 1;
inline constexpr std::int64_t kArrowNullable = 2;

/// One of those structures, released when this goes unless someone has moved it away.
template <class Struct>
class Released : public Struct {
 public:
  Released() noexcept : Struct{} {}
  /// Moves it here, as the specification allows.
  explicit Released(Struct& other) noexcept : Struct(other) { other.release = nullptr; }
  Released(Released&& other) noexcept : Released(static_cast<Struct&>(other)) {}
  Released& operator=(Released&& other) noexcept {
    std::swap(static_cast<Struct&>(*this), static_cast<Struct&>(other));
    return *this;
  }
  ~Released() {
    if (this->release != nullptr) this->release(this);
  }
};

}  // namespace weir::detail
