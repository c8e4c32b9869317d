#include "weir/query/either.hpp"

#include <algorithm>

#include "query/parse/diagnostics.hpp"

namespace weir::detail {
namespace {

struct Alternatives {
  struct Held {
    std::size_t place;
    const void* event;
  };

  [[nodiscard]] Held held_in(const void* variant) const {
    for (std::size_t place = 0;; ++place) {
      if (const void* event = all.at(place).held_in(variant)) return {place, event};
    }
  }

  void for_each_row(const void* events, const ColumnCells& cells, const auto& use) const {
    for (std::size_t i = 0; i < cells.count; ++i)
      use(held_in(static_cast<const Byte*>(events) + i * event_bytes), cells.rows + i * cells.width);
  }

  std::vector<Alternative> all;
  std::size_t event_bytes;
};
using SharedAlternatives = std::shared_ptr<const Alternatives>;

HostField place_field(const SharedAlternatives& among) {
  return {{"_input", Type::integer, false},
          [among](const void* events, const ColumnCells& cells, TextBuffer& /*text*/) {
            among->for_each_row(events, cells, [&](auto held, Word* row) { row[cells.slot] = held.place; });
          },
          [among](void* event, const Word* row, Slot slot) {
            if (is_null(row, slot) || row[slot] >= among->all.size())
              throw std::invalid_argument("it must be from 0 to " + std::to_string(among->all.size() - 1));
            among->all[row[slot]].become(event);
          }};
}

/// `parts` has each alternative's field, or null.
HostField shared_field(const SharedAlternatives& among, Column column,
                       const std::vector<const HostField*>& parts) {
  bool writable = true;
  for (const HostField* part : parts) {
    if (part != nullptr && part->column.type != column.type) {
      throw std::invalid_argument("either: " + in_quotes(column.name) + " is both a " + name_of(column.type) +
                                  " and a " + name_of(part->column.type));
    }
    column.nullable |= part == nullptr || part->column.nullable;
    writable &= part == nullptr || part->write;
  }
  HostField field{std::move(column), nullptr, nullptr};
  field.read = [among, parts](const void* events, const ColumnCells& cells, TextBuffer& text) {
    among->for_each_row(events, cells, [&](auto held, Word* row) {
      if (parts[held.place] == nullptr) return set_null(row, cells.slot);
      parts[held.place]->read(held.event, {row, cells.width, 1, cells.slot}, text);
    });
  };
  if (!writable) return field;
  field.write = [among, parts](void* variant, const Word* row, Slot slot) {
    const auto [place, event] = among->held_in(variant);
    if (parts[place] != nullptr) parts[place]->write(const_cast<void*>(event), row, slot);
  };
  return field;
}

/// Null if there is none. The time goes by no name.
const HostField* field_like(const EventFields& fields, const std::string& name, bool is_time) {
  for (std::size_t at = 0; at < fields.all.size(); ++at) {
    if ((at == fields.time) == is_time && (is_time || fields.all[at].column.name == name))
      return &fields.all[at];
  }
  return nullptr;
}

}  // namespace

HostFields fields_of_either(std::vector<Alternative> alternatives, std::size_t event_bytes) {
  const auto among = std::make_shared<const Alternatives>(Alternatives{std::move(alternatives), event_bytes});
  HostFields merged{{event_bytes}};
  merged.add(place_field(among), false);  // A replay sets the fields in their order.
  for (const Alternative& one : among->all) {
    if (one.fields.time.has_value() != among->all.front().fields.time.has_value())
      throw std::invalid_argument("either: every type of event must have a time, or none");
    for (std::size_t at = 0; at < one.fields.all.size(); ++at) {
      const Column& column = one.fields.all[at].column;
      const bool is_time = at == one.fields.time;
      if (column.name != "_input" && field_like(merged, column.name, is_time) != nullptr) continue;
      std::vector<const HostField*> parts(among->all.size());
      std::ranges::transform(among->all, parts.begin(), [&](const Alternative& other) {
        return field_like(other.fields, column.name, is_time);
      });
      merged.add(shared_field(among, column, parts), is_time);
    }
  }
  return merged;
}

}  // namespace weir::detail
