// What a capture says about its events, in its first block.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/capture/bytes.hpp"
#include "io/table/spelling.hpp"
#include "rows/layout.hpp"
#include "rows/unnest.hpp"

namespace weir::detail {

struct CaptureHeader {
  /// Whether a column of the recorded run came from UNNEST, and so has no values of its own.
  [[nodiscard]] bool is_of_elements(std::size_t column) const {
    const std::string& called = columns[column].name;
    return spelling && called.find(kElementMark) != std::string::npos &&
           std::ranges::count(spelling->columns, called, &SpelledColumn::name) == 0;
  }

  using Settings = std::map<std::string, std::string, std::less<>>;

  std::vector<Column> columns{};  ///< As the recorded run had them.
  /// Whether events carry a time. Under the system clock they do, with no time column.
  bool has_clock = false;
  std::optional<std::size_t> time_column{};
  /// Nanoseconds in one unit of a numeric time: 1, 1000, 1000000 or 1000000000.
  std::optional<Time> time_unit{};
  /// Whatever else a replay needs, by the name and in the spelling of the command's options.
  Settings settings{};
  /// If set, events are stored as their text spelled them, and not as values of `columns`.
  std::optional<Spelling> spelling{};

  std::string name{};  ///< Of one of several inputs, like the next.
  bool is_lookup = false;
  /// With any, the events of this header are only the order of theirs: see `header_of_inputs`.
  std::vector<CaptureHeader> inputs{};

  /// `inputs`, or else just this.
  [[nodiscard]] std::span<const CaptureHeader> each_input() const noexcept {
    return inputs.empty() ? std::span(this, 1) : std::span(inputs);
  }
};

/// For a capture of named inputs. Its own events have one column: the place in `inputs` of each of theirs.
CaptureHeader header_of_inputs(std::vector<CaptureHeader> inputs);

/// The setting that names the column which was joined to the clock's dates.
inline constexpr std::string_view kTimeOfDaySetting = "time-of-day";

inline constexpr std::size_t kMostCaptureColumns = 65535;

/// Throws std::invalid_argument for a header that `decode_header` would refuse.
void encode_header(const CaptureHeader& header, std::string& payload);

/// Throws Damage.
CaptureHeader decode_header(std::string_view payload, std::uint32_t version);

/// As in a header, and in a block of columns. The second throws Damage.
void append_spelled_column(std::string& payload, const SpelledColumn& column);
SpelledColumn take_spelled_column(ByteCursor& cursor);

}  // namespace weir::detail
