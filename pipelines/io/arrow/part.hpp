// What weir asks of Apache Arrow's own library. That is behind a module which is loaded only when a file
// needs it, so nothing else depends on it. The module is built with weir, so these classes may change freely.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "io/arrow/c_interface.hpp"

namespace weir::detail {

// Their operations throw a std::exception with Arrow's account of the cause.

/// Parquet, or Arrow's IPC format for files.
class PartFile {
 public:
  virtual ~PartFile() = default;
  virtual void schema(ArrowSchema* out) = 0;
  [[nodiscard]] virtual std::string dialect() const = 0;
  /// Once, before `next`. The fields are in order, and none is nested.
  virtual void select(std::span<const int> fields, std::size_t batch_rows) = 0;
  /// False at the end. The batch has been validated.
  virtual bool next(ArrowSchema* schema, ArrowArray* batch) = 0;
  /// From 0 to 1.
  [[nodiscard]] virtual double share_read() const = 0;
};

/// Arrow's IPC format for streams.
class PartStream {
 public:
  virtual ~PartStream() = default;
  /// The most bytes that `take` may be given; 0 once the stream has ended.
  [[nodiscard]] virtual std::size_t wanted() const = 0;
  virtual void take(std::string bytes) = 0;
  /// These two are false until enough has been taken.
  virtual bool schema(ArrowSchema* out) = 0;
  virtual bool next(ArrowArray* batch) = 0;
};

class PartWriter {
 public:
  virtual ~PartWriter() = default;
  virtual void write(ArrowArray* batch) = 0;
  virtual void close() = 0;
};

class ArrowPart {
 public:
  /// What it throws comes out of the writer unchanged.
  using Sink = std::function<void(std::string_view)>;

  virtual ~ArrowPart() = default;
  [[nodiscard]] virtual std::unique_ptr<PartFile> open_path(bool is_parquet,
                                                            const std::string& path) const = 0;
  /// `bytes` outlive the file and its batches.
  [[nodiscard]] virtual std::unique_ptr<PartFile> open_bytes(bool is_parquet,
                                                             std::string_view bytes) const = 0;
  [[nodiscard]] virtual std::unique_ptr<PartStream> open_stream() const = 0;
  /// Parquet, or else a stream.
  [[nodiscard]] virtual std::unique_ptr<PartWriter> create(bool is_parquet, ArrowSchema* schema,
                                                           Sink sink) const = 0;
};

/// Loads the module once. Throws InputError, which begins with `need` and says how to add the module.
const ArrowPart& arrow_part(const std::string& need);

}  // namespace weir::detail

/// The module's one symbol.
extern "C" [[gnu::visibility("default")]] const weir::detail::ArrowPart* weir_arrow_part();
