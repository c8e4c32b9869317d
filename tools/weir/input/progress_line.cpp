#include "input/progress_line.hpp"

#include <algorithm>
#include <cmath>
#include <string>

#include "console.hpp"

namespace weir::cli {
namespace {

using namespace std::chrono_literals;

constexpr auto kQuietStart = 500ms;  // A short run shows none.
constexpr auto kPeriod = 200ms;

/// "950", "12.3k", "40.0M".
std::string rounded(double count) {
  if (count < 1e3) return std::to_string(std::llround(count));
  const bool millions = count >= 1e6;
  const auto tenths = std::llround(count / (millions ? 1e5 : 1e2));
  return std::to_string(tenths / 10) + "." + std::to_string(tenths % 10) + (millions ? "M" : "k");
}

}  // namespace

ProgressLine::ProgressLine()
    : next_(console::is_terminal() ? started_ + kQuietStart : Clock::time_point::max()) {}

ProgressLine::~ProgressLine() { console::clear_status(); }

void ProgressLine::show(Clock::time_point now, std::uint64_t rows, detail::Progress progress) {
  next_ = now + kPeriod;
  const double seconds = std::chrono::duration<double>(now - started_).count();
  const auto count = static_cast<double>(rows);
  std::string line = rounded(count) + " rows read, " + rounded(count / seconds) + "/s";
  if (progress.total > 0 && progress.bytes > 0) {
    const double done =
        std::min(1.0, static_cast<double>(progress.bytes) / static_cast<double>(progress.total));
    line += ", " + std::to_string(static_cast<int>(100 * done)) + "%, about " +
            std::to_string(std::llround(std::ceil(seconds * (1 - done) / done))) + " s left";
  }
  console::show_status(line);
}

}  // namespace weir::cli
