#include "latency/tape.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>

#include "console.hpp"
#include "run/bound_query.hpp"
#include "stream/bad_rows.hpp"

namespace weir::cli {
namespace {

std::uint64_t splitmix64(std::uint64_t& state) noexcept {
  std::uint64_t bits = state += 0x9E3779B97F4A7C15;
  bits = (bits ^ (bits >> 30U)) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ (bits >> 27U)) * 0x94D049BB133111EB;
  return bits ^ (bits >> 31U);
}

void refuse_file_options(const Arguments& arguments) {
  for (const OptionGroup& group : {kInputOptions, kTimeOptions, kNamedInputOptions}) {
    for (const OptionSpec& option : group.options) {
      if (arguments.has(option.name) && !(option.name == "time" && arguments.find("time") == "ts"))
        throw OptionError("--" + std::string(option.name) + " describes a FILE, and none is named");
    }
  }
}

CompiledQuery compile_for_trades(Arguments arguments, const std::string& query) {
  SourceInfo input;
  input.columns = {{"ts", Type::integer, false},
                   {"sym", Type::text, false},
                   {"px", Type::real, false},
                   {"qty", Type::integer, false}};
  const QueryOutline outline = outline_query(query);
  input.has_clock = outline.needs_clock || outline.can_be_late || outline.used_as_time ||
                    arguments.find("time") || arguments.find("speed");
  if (input.has_clock) input.time_column = 0;
  input.time_unit = 1;
  arguments.options.erase("speed");  // Here it may be a list.
  return compile_for(input, query, {.lateness = Settings(arguments).lateness.value_or(0)}).query;
}

/// The trades of the benchmarks: 1000 symbols, and 100 trades to each millisecond of `ts`.
Tape generate_trades(const Arguments& arguments, const std::string& query, std::size_t events) {
  constexpr Time kEpoch = 1'700'000'000'000'000'000;
  constexpr Time kMillisecond = 1'000'000;
  refuse_file_options(arguments);
  Tape tape{compile_for_trades(arguments, query), "generated trades"};
  for (const std::string& hint : tape.query.hints) console::note(hint);

  const InputLayout& layout = tape.query.input;
  tape.words.resize(events * layout.width);
  std::uint64_t state = 1;
  for (std::size_t i = 0; i < events; ++i) {
    const std::uint64_t draw = splitmix64(state);
    const Word ts = word_of(kEpoch + static_cast<Time>(i / 100) * kMillisecond);
    const Word values[] = {ts, short_text("S" + std::to_string((draw & 0xFFFFFFFFU) % 1000)),
                           word_of(100 + static_cast<double>(((draw >> 32U) & 0xFFFFU) % 10000) / 100),
                           1 + (draw >> 48U) % 1000};
    Word* row = &tape.words[i * layout.width];
    for (std::size_t column = 0; column < std::size(values); ++column) {
      if (layout.columns[column] != kNoSlot) row[layout.columns[column]] = values[column];
    }
    if (layout.time != kNoSlot) row[layout.time] = ts;
  }
  return tape;
}

/// The source's text lasts only until its next batch, so the tape takes its own copy.
void append(Tape& tape, const BoundQuery& bound, const Word* row) {
  Word* copy = &*tape.words.insert(tape.words.end(), row, row + tape.width());
  const std::vector<Column>& columns = bound.input.source->info().columns;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const Slot slot = bound.layout.columns[i];
    if (slot != kNoSlot && columns[i].type.may_point() && is_long_text(row[slot]))
      copy[slot] = tape.text.add(text_of(row[slot]));
  }
}

/// Stops early, and returns the column, if a type turns out to be too narrow.
std::optional<Column> fill(Tape& tape, const BoundQuery& bound, std::size_t events) {
  Source& source = *bound.input.source;
  const auto is_full = [&] { return tape.size() - tape.lookup_rows == events; };
  while (!is_full()) {
    const Batch batch = source.read(kForever);
    if (batch.step == Step::end) break;
    if (batch.step == Step::bad_row) {
      const Fault& fault = source.fault();
      if (fault.wider && source.info().can_reopen) return fault.wider;
      throw InputError(describe_fault(source, 0, fault));
    }
    if (batch.step != Step::rows) continue;
    for (std::size_t i = 0; i < batch.count && !is_full(); ++i) {
      append(tape, bound, batch.rows + i * tape.width());
      if (bound.input.parts[source.input_of(i)].is_lookup) ++tape.lookup_rows;
    }
  }
  return std::nullopt;
}

Tape read_files(const Arguments& arguments, const std::string& query, std::size_t events) {
  std::vector<std::string> files = input_paths(arguments);
  std::ranges::replace(files, "-", "standard input");
  const std::string origin = fmt::to_string(fmt::join(files, ", "));
  Arguments unpaced = arguments;
  const bool replays = unpaced.options.erase("speed") > 0;
  for (InputNeeds needs = needs_of(query);;) {
    const BoundQuery bound = bind_query(unpaced, query, needs);
    if (replays) bound.input.require_clock("--speed");
    Tape tape{bound.query, origin};
    const std::optional<Column> wider = fill(tape, bound, events);
    if (!wider) return tape;
    needs.widened.push_back(*wider);
  }
}

std::vector<double> times_of(const Tape& tape) {
  const auto time_at = [&](std::size_t i) {
    return integer_of(tape.words[i * tape.width() + tape.query.input.time]);
  };
  std::vector<double> times(tape.size());
  const std::size_t first = tape.lookup_rows;
  for (std::size_t i = first + 1; i < times.size(); ++i)
    times[i] = std::max(times[i - 1], static_cast<double>(Int128{time_at(i)} - time_at(first)));
  return times;
}

}  // namespace

Tape load_tape(const Arguments& arguments, const std::string& query, std::size_t events) {
  Tape tape = (arguments.files.empty() && !arguments.has("input") ? generate_trades : read_files)(
      arguments, query, events);
  if (arguments.find("speed")) tape.times = times_of(tape);
  return tape;
}

}  // namespace weir::cli
