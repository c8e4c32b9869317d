#include "io/typed/retyper.hpp"

#include "io/bytes/limits.hpp"
#include "io/output/numbers.hpp"
#include "io/time/epoch.hpp"

namespace weir::detail {

Retyper::Retyper(const TimeOptions& time)
    : unit_(time.format.empty() ? time.unit : std::nullopt),
      conversion_{.fields = {},
                  .bindings = {},
                  .always_null = {},
                  .spelled_columns = {},
                  .time_unit = time.unit.value_or(1),
                  .times = TimeParser(time)} {}

void Retyper::add(Slot slot, Type from, const Column& to) {
  changes_.push_back({from, {.slot = slot, .type = to.type, .name = to.name}});
}

std::optional<Fault> Retyper::change(Word* row) {
  for (const auto& [from, to] : changes_) {
    if (is_null(row, to.slot)) continue;
    Word& word = row[to.slot];
    if (from == Type::integer && to.type == Type::real) {
      word = word_of(static_cast<double>(integer_of(word)));
      continue;
    }
    if (const Int128 time = Int128{integer_of(word)} * unit_.value_or(0);
        from == Type::integer && to.type == Type::timestamp && unit_ && is_event_time(time)) {
      word = word_of(static_cast<Time>(time));
      continue;
    }
    std::string text = value_text(from, word, {.iso = !to.type.is_number(), .unit = conversion_.time_unit});
    const auto size = static_cast<std::uint32_t>(text.size());
    text.append(kPadding, '\0');
    if (auto fault = converter_.store(to, {text.data(), size, Quoting::csv}, Decimals::point, row, text_))
      return fault;
  }
  return std::nullopt;
}

}  // namespace weir::detail
