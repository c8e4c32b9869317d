// Any text is either refused with a QueryError that points into it, or runs over a few awkward rows
// and accounts for them.
#include <cstdlib>
#include <limits>

#include "query/row_engine.hpp"

namespace weir::detail {
namespace {

constexpr Time kMillisecond = 1'000'000;
constexpr std::size_t kRows = 12;
constexpr std::size_t kMostResults = 2000;  // A short query can rightly ask for billions.

struct Enough {};

QueryInput input_for(std::size_t variant) {
  QueryInput input;
  input.columns = {{"ts", Type::integer, false}, {"id", Type::integer},  {"sym", Type::text},
                   {"px", Type::real},           {"qty", Type::integer}, {"xt", Type::integer},
                   {"ok", Type::boolean},        {"_op", Type::text}};
  input.has_clock = true;
  input.time_column = 0;
  input.time_unit = kMillisecond;
  input.lateness = variant % 2 == 0 ? 0 : 900 * kMillisecond;
  input.snapshots = variant % 3 == 0;
  if (variant % 5 == 0) {
    input.id_column = 1;
    input.op_column = 7;
  }
  return input;
}

std::vector<Word> rows_for(const InputLayout& layout, TextBuffer& text) {
  constexpr const char* kSymbols[] = {"A", "a symbol too long for a word", ""};
  constexpr double kPrices[] = {10.25, -0.0, std::numeric_limits<double>::quiet_NaN(), 1e300, 9};
  constexpr std::int64_t kSizes[] = {3, 0, -1, 7, 5, 2, std::numeric_limits<std::int64_t>::min()};
  std::vector<Word> rows(kRows * layout.width);
  for (std::size_t i = 0; i < kRows; ++i) {
    Word* row = &rows[i * layout.width];
    const auto millis = static_cast<std::int64_t>(i * 700 - i % 3 * 1000);
    const Word values[] = {word_of(millis),
                           i % 5,
                           text.add(kSymbols[i % 3]),
                           word_of(kPrices[i % 5]),
                           word_of(kSizes[i % 7]),
                           word_of(millis + 300),
                           i % 2,
                           text.add(i % 4 == 3 ? "remove" : "insert")};
    row[layout.time] = word_of(millis * kMillisecond);
    for (std::size_t column = 0; column < std::size(values); ++column) {
      const Slot slot = layout.columns[column];
      if (slot != kNoSlot) row[slot] = values[column];
      if (slot != kNoSlot && column == i && column != 0) set_null(row, slot);
    }
  }
  return rows;
}

// Forced updates, and steps that `having` rejects, can be billions too, and no sink could cut them short.
bool may_work_without_rows(const CompiledQuery& query) {
  const auto says = [&](const char* words) { return query.explanation.find(words) != std::string::npos; };
  if (!says("hop(") && !says("cumulate(") && !says("even if it is empty"))
    return query.window_name.find_first_of("\"'") != std::string::npos;
  return says("\nhaving") || says("on each row") || says("\nstage");
}

void run(const CompiledQuery& query, bool snapshots) {
  std::size_t results = 0;
  const auto reading = [&results](const std::vector<OutputColumn>& columns) {
    return [&results, &columns](const OutputRow& row) {
      if (++results > kMostResults) throw Enough{};
      for (const OutputColumn& column : columns) {
        if (is_null(row.words, column.slot) && row.words[column.slot] != 0) std::abort();
        if (column.type != Type::text || is_null(row.words, column.slot)) continue;
        const std::string copy(text_of(row.words[column.slot]));
        if (copy.size() <= kShortText && row.words[column.slot] != short_text(copy)) std::abort();
      }
    };
  };
  if (may_work_without_rows(query)) return;
  RowEngine engine(query, {.reserve_keys = 2, .reserve_events = 2},
                   {reading(query.output), nullptr, reading(query.held)});
  TextBuffer text;
  std::vector<Word> rows = rows_for(query.input, text);
  std::uint64_t bad = 0;
  for (std::size_t i = 0; i < kRows; ++i) {
    try {
      engine.push(&rows[i * query.input.width], 1);
    } catch (const BadRow&) {
      ++bad;
    }
  }
  if (snapshots) engine.snapshot();
  try {
    const Report report = engine.stop(Incomplete::emit);
    if ((report.accepted + bad != kRows && !engine.is_satisfied()) || report.discarded != 0) std::abort();
  } catch (const Enough&) {
    return;
  } catch (const std::runtime_error&) {  // An aggregate or an item overflowed.
    return;
  }
}

}  // namespace
}  // namespace weir::detail

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace weir::detail;
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  try {
    outline_query(text);
    const QueryInput input = input_for(size);
    run(compile_query(text, input), input.snapshots);
  } catch (const weir::QueryError& error) {
    if (error.offset() > size || std::string_view(error.what()).find('^') == std::string_view::npos)
      std::abort();
  }
  return 0;
}
