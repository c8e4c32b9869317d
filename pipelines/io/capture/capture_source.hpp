// A capture as an input like any other.
#pragma once

#include <functional>

#include "io/capture/header.hpp"
#include "io/table/source.hpp"

namespace weir::detail {

/// For `SourceOptions::open_capture`. `on_header`, if given, sees the header of each capture that is opened.
///
/// Events keep their recorded times, unless `SourceOptions::time_column` names another column. Then times
/// come from that column, and the recorded clock moves are left out. An origin's line is the event's number.
CaptureOpener capture_opener(std::function<void(const CaptureHeader&)> on_header = {});

}  // namespace weir::detail
