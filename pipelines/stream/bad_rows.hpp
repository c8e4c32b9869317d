// What becomes of rows that cannot be used.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <utility>

#include "io/table/source.hpp"
#include "weir/base/codec.hpp"

namespace weir::detail {

/// A row as it stood in the input.
struct RawRow {
  Origin origin;
  std::string text;
};

/// A row that was left out, as bad or as late.
struct Reject {
  bool is_late = false;
  const RawRow& row;
  std::string_view column;  ///< Empty if the fault is in the row as a whole.
  std::string_view cause;
};

using RejectSink = std::function<void(const Reject&)>;

/// A bad row where bad rows are not skipped.
class RefusedRow : public InputError {
 public:
  using InputError::InputError;
};

class BadRows {
 public:
  /// `list` may be null.
  BadRows(const Source& source, bool skips, RejectSink list)
      : source_(source), skips_(skips), list_(std::move(list)) {}

  /// Row `index` of the source's last batch is bad. Throws RefusedRow, unless bad rows are skipped.
  void add(std::size_t index, const Fault& fault);

  void save(Saver& saver) const;
  void load(Loader& saved);

  [[nodiscard]] bool are_listed() const noexcept { return list_ != nullptr; }
  [[nodiscard]] std::uint64_t count() const noexcept { return count_; }
  /// As `describe_fault` gave it.
  [[nodiscard]] const std::string& first() const noexcept { return first_; }

 private:
  const Source& source_;
  bool skips_;
  RejectSink list_;
  std::uint64_t count_ = 0;
  std::string first_;
};

/// "trades.csv, line 7", or "row 7" where there is no file.
std::string place_of(const Origin& origin);

/// "trades.csv, line 7, column px: the cause", for row `index` of the source's last batch.
std::string describe_fault(const Source& source, std::size_t index, const Fault& fault);

}  // namespace weir::detail
