// Rows that go where they cannot be taken back, and that must yet arrive once though the run is killed.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "io/output/row_writer.hpp"
#include "weir/base/codec.hpp"

namespace weir::detail {

/// `flush` starts to send what may go, and `finish` waits until that has arrived.
class Outbox : public RowWriter {
 public:
  /// Before the first row. `key` has places in `columns`.
  virtual void begin(std::span<const OutputColumn> columns, std::span<const std::size_t> key,
                     const OutputStyle& style) = 0;

  /// Of the rows that go only once a checkpoint has them, since a resumed run might not give them again.
  [[nodiscard]] virtual std::size_t held_bytes() = 0;
  virtual void save_unsent(Saver& saver) = 0;
  /// What was last saved will now survive a kill.
  virtual void release() = 0;
  /// Before the first row. Throws CheckpointError.
  virtual void load_unsent(Loader& saved) = 0;

  /// Those that are known to have arrived, from earlier runs too.
  [[nodiscard]] virtual std::uint64_t rows_sent() const noexcept = 0;
};

}  // namespace weir::detail
