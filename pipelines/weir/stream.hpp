// A query whose schema is given at run time, which takes and gives batches of columns.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "weir/base/needs_exceptions.hpp"
#include "weir/checkpoint_error.hpp"
#include "weir/options.hpp"
#include "weir/query/error.hpp"
#include "weir/time.hpp"

namespace weir {

/// A view of values that someone else keeps: std::int64_t for long and timestamp (in nanoseconds), double,
/// std::string_view for string, and std::uint8_t for bool. A decimal is its units, as in weir::Decimal:
/// std::int64_t for up to 18 digits, and __int128 for more.
class StreamColumn {
 public:
  /// `nulls` is empty, or has a byte for each value: not 0 where it is null.
  template <std::ranges::contiguous_range Values>
  StreamColumn(const Values& values, std::span<const std::uint8_t> nulls = {}) noexcept
      : values_(std::span<const std::ranges::range_value_t<Values>>(values)), nulls_(nulls) {}

  [[nodiscard]] std::size_t size() const {
    return std::visit([](auto values) { return values.size(); }, values_);
  }
  template <class T>
  [[nodiscard]] bool holds() const noexcept {
    return std::holds_alternative<std::span<const T>>(values_);
  }
  /// Throws std::bad_variant_access unless it holds `T`. In a result, a null is NaN, 0 or "".
  template <class T>
  [[nodiscard]] std::span<const T> values() const {
    return std::get<std::span<const T>>(values_);
  }
  [[nodiscard]] std::span<const std::uint8_t> nulls() const noexcept { return nulls_; }
  [[nodiscard]] bool is_null(std::size_t row) const noexcept { return !nulls_.empty() && nulls_[row] != 0; }

 private:
  std::variant<std::span<const std::int64_t>, std::span<const double>, std::span<const std::string_view>,
               std::span<const std::uint8_t>, std::span<const detail::Int128>>
      values_;
  std::span<const std::uint8_t> nulls_;
};

/// Results, valid until the stream's next `push`, `advance_to` or `stop` begins. Another stream may take
/// them.
struct StreamRows {
  std::size_t size = 0;
  std::span<const StreamColumn> columns;  ///< As `Stream::schema` lists them.
  std::span<const std::int64_t> time;     ///< For each row, as in QueryRow, like the next two.
  std::span<const Op> op;
  std::span<const std::uint8_t> partial;
};

struct StreamField {
  std::string name;
  std::string type;  ///< As a schema spells it.
};

/// An input row that was left out. It is valid during the call that is given it.
struct StreamReject {
  std::uint64_t row = 0;  ///< Counting from 1, over all pushes.
  bool is_late = false;
  std::string_view column;  ///< Empty if the fault is in the row as a whole.
  std::string_view cause;
};

struct StreamOptions {
  /// The column that is the clock: a timestamp, or a long that counts `time_unit`. A DESCRIPTOR names it too.
  std::string time{};
  std::chrono::nanoseconds lateness{};
  /// A row that would move the clock further is a bad row.
  std::optional<std::chrono::nanoseconds> max_jump{};
  /// Otherwise a bad row ends the input: `push` throws std::runtime_error, naming the row and the cause.
  bool skip_bad_rows = false;
  /// Is told of each row that is skipped or late, in the order of the input. It may not use the stream.
  std::function<void(const StreamReject&)> on_reject{};
  Options engine{};
  /// Of a clock that is a long: a second, a millisecond, a microsecond or a nanosecond.
  std::chrono::nanoseconds time_unit{1};
};

/// One thread at a time may use it. Each operation returns all the rows that have become due.
///
/// Once one has thrown anything but std::invalid_argument or CheckpointError, only `stop` is left. It gives
/// the rows that the input until then calls for.
class Stream {
 public:
  /// `schema` is such as "ts timestamp, sym string, px double". Throws QueryError, and
  /// std::invalid_argument for a fault in the schema or the options.
  Stream(std::string_view query, std::string_view schema, StreamOptions options = {});
  Stream(Stream&& other) noexcept;
  Stream& operator=(Stream&& other) noexcept;
  ~Stream();

  /// Goes on from what `save` wrote. Throws as the constructor does, and CheckpointError if the file cannot
  /// be read, is damaged, or is of another query, schema or lateness.
  [[nodiscard]] static Stream resume(const std::string& path, std::string_view query, std::string_view schema,
                                     StreamOptions options = {});

  /// The columns of the results.
  [[nodiscard]] const std::vector<StreamField>& schema() const noexcept;

  /// A column for each in the schema, all of one size. Otherwise this throws std::invalid_argument, and
  /// takes nothing.
  StreamRows push(std::span<const StreamColumn> columns);
  StreamRows push(std::initializer_list<StreamColumn> columns) {
    return push(std::span(columns.begin(), columns.size()));
  }
  StreamRows advance_to(std::int64_t time);
  StreamRows stop(Incomplete incomplete = Incomplete::emit);

  /// As `Engine`'s. A stream that is destroyed gives no rows, so that is all that has to follow a last save.
  void save(const std::string& path);
  void start_save(const std::string& path);
  void finish_save();

  [[nodiscard]] Report report() const;
  /// The bad rows so far, which the report does not count.
  [[nodiscard]] std::uint64_t skipped() const noexcept;

 private:
  class Impl;
  explicit Stream(std::unique_ptr<Impl> impl) noexcept;

  std::unique_ptr<Impl> impl_;
};

}  // namespace weir
