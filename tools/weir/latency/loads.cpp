#include "latency/loads.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <span>
#include <stdexcept>
#include <string>

#include "console.hpp"
#include "settings.hpp"

namespace weir::cli {
namespace {

constexpr double kMostRate = 1e9;
constexpr int kMostEvents = 100'000'000;
constexpr std::size_t kMostEventsUnasked = 1'000'000;
constexpr double kLongestReplayUnaskedNs = 10e9;
constexpr double kLongestReplayNs = 7 * 24 * 3600e9;

std::optional<std::size_t> count_of(const Arguments& arguments, std::string_view option, int least,
                                    int most) {
  const auto text = arguments.find(option);
  if (!text) return std::nullopt;
  return parse_count(*text, option, least, most);
}

double parse_rate(const std::string& text) {
  double rate = NAN;
  const char* end = text.data() + text.size();
  const std::string_view suffix(std::from_chars(text.data(), end, rate).ptr, end);
  rate *= suffix.empty() ? 1 : suffix == "k" || suffix == "K" ? 1e3 : suffix == "M" ? 1e6 : NAN;
  if (!(rate >= 1 && rate <= kMostRate))
    throw OptionError(
        fmt::format("--rate takes events a second from 1 to 1000M, such as 250k, not '{}'", text));
  return std::round(rate);
}

double parse_speed(const std::string& text) {
  Arguments one;
  one.options["speed"] = text;
  return Settings(one).speed.value_or(1);
}

std::vector<double> parse_rising(const std::string& list, double (*parse)(const std::string&)) {
  std::vector<double> values;
  for (std::size_t start = 0; start <= list.size();) {
    const std::size_t end = std::min(list.find(',', start), list.size());
    values.push_back(parse(list.substr(start, end - start)));
    start = end + 1;
  }
  std::ranges::sort(values);
  values.erase(std::unique(values.begin(), values.end()), values.end());
  return values;
}

Load replay(const Tape& tape, std::size_t first, std::size_t events, double speed) {
  const double span_ns = (tape.times[first + events - 1] - tape.times[first]) / speed;
  if (span_ns < 1) {
    throw std::runtime_error(
        fmt::format("at --speed {}x the {} to time would all be due at once; give another speed or more "
                    "--events, or use --rate",
                    speed, counted(events, "event")));
  }
  if (span_ns > kLongestReplayNs)
    throw OptionError(
        fmt::format("at --speed {}x the events would take over a week; time fewer --events", speed));
  return {static_cast<double>(events) * 1e9 / span_ns, events, speed};
}

}  // namespace

LoadPlan::LoadPlan(const Arguments& arguments)
    : replays_(arguments.find("speed").has_value()),
      sweeps_(arguments.find("sweep") == "true"),
      paces_(replays_ ? parse_rising(arguments.options.at("speed"), parse_speed)
                      : parse_rising(arguments.find("rate").value_or(sweeps_ ? "125k" : "1M"), parse_rate)),
      events_(count_of(arguments, "events", 1, kMostEvents)),
      warmup_(count_of(arguments, "warmup", 0, kMostEvents)),
      rounds_(count_of(arguments, "rounds", 1, 100'000)
                  .value_or(replays_  ? 1
                            : sweeps_ ? 3
                                      : 10)) {
  if (replays_ && arguments.find("rate"))
    throw OptionError("--rate spaces the events evenly and --speed as they were recorded; give only one");
  while (sweeps_ && !replays_ && 2 * paces_.back() <= kMostRate) paces_.push_back(2 * paces_.back());
}

std::size_t LoadPlan::events_at(double pace) const noexcept {
  if (replays_) return events_.value_or(kMostEventsUnasked);
  return events_.value_or(
      std::clamp<std::size_t>(static_cast<std::size_t>(pace / 10), 1, kMostEventsUnasked));
}

// A recording often opens with its worst burst, so a replay times it from the start.
std::size_t LoadPlan::usual_warmup() const noexcept { return replays_ ? 0 : 150'000; }

std::size_t LoadPlan::events_to_read() const noexcept {
  return warmup_.value_or(usual_warmup()) + events_at(paces_.back());
}

std::size_t LoadPlan::warmup(const Tape& tape) const {
  const std::size_t events = tape.size() - tape.lookup_rows;
  const bool is_short = events < events_to_read();
  const std::size_t warmup =
      warmup_.value_or(is_short ? std::min(usual_warmup(), events / 2) : usual_warmup());
  if (events <= warmup) {
    throw std::runtime_error(tape.origin + " has only " + counted(events, "event") +
                             ", which leaves none to time");
  }
  return tape.lookup_rows + warmup;
}

/// The same at every speed, so that all meet the same bursts.
std::size_t LoadPlan::events_to_replay(const Tape& tape, std::size_t first) const {
  const std::span<const double> times = std::span{tape.times}.subspan(first);
  if (events_) return times.size();
  const double last = times.front() + kLongestReplayUnaskedNs * paces_.front();
  const auto events = static_cast<std::size_t>(std::ranges::upper_bound(times, last) - times.begin());
  if (events < times.size() || events == kMostEventsUnasked)
    console::note("the replay ends after " + counted(events, "event") + "; --events N makes it longer");
  return events;
}

std::vector<Load> LoadPlan::loads(const Tape& tape) const {
  const std::size_t first = warmup(tape);
  const std::size_t left = tape.size() - first;
  if (left < events_at(paces_.back()) && (events_ || !replays_)) {
    console::note(fmt::format("{} has only {}, so a round times at most {}", tape.origin,
                              counted(tape.size(), "event"), left));
  }
  std::vector<Load> loads;
  loads.reserve(paces_.size());
  const std::size_t replayed = replays_ ? events_to_replay(tape, first) : 0;
  for (const double pace : paces_)
    loads.push_back(replays_ ? replay(tape, first, replayed, pace)
                             : Load{pace, std::min(events_at(pace), left)});
  for (double speed = 2 * paces_.back(); replays_ && sweeps_ && 2 * loads.back().rate <= kMostRate;
       speed *= 2)
    loads.push_back(replay(tape, first, replayed, speed));
  return loads;
}

}  // namespace weir::cli
