// Plans UNNEST. The reader of an input does it if it can, since only that can infer types and set the clock.
// Otherwise it is done between two buses, and the elements are text.
#include <algorithm>

#include "query/parse/unnests.hpp"
#include "query/plan/planners.hpp"

namespace weir::detail {
namespace {

std::optional<std::size_t> field_called(const Relation& rows, const std::string& name) {
  const auto found =
      std::ranges::find(rows.fields, name, [](const Field& field) { return field.column.name; });
  return found == rows.fields.end() ? std::nullopt : std::optional<std::size_t>(found - rows.fields.begin());
}

void require_array(const Syntax& array, Type type) {
  if (type != Type::text) {
    array.place.fail("UNNEST needs a JSON array, which is a string, but " + array.place.brief() + " is a " +
                     name_of(type));
  }
}

/// `*` has the element under its alias, and `d.*` has its keys.
void add_starred(Relation& rows, const UnnestSyntax& unnest) {
  const std::string prefix = unnest.name + ".";
  for (std::size_t i = 0, count = rows.fields.size(); i < count; ++i) {
    Field field = rows.fields[i];
    const std::string name = field.column.name;
    const bool is_key =
        unnest.star && name.starts_with(prefix) && name.find(kElementMark, prefix.size()) == name.npos;
    if (name != unnest.name && !is_key) continue;
    field.column.name = is_key ? name.substr(prefix.size()) : unnest.alias;
    field.table = is_key ? unnest.alias : "";
    field.needs_table = is_key;
    field.in_star = true;
    rows.fields.push_back(std::move(field));
  }
}

void require_parts(const Relation& rows, const UnnestSyntax& unnest) {
  std::vector<std::string> keys;
  for (const Field& field : rows.fields) {
    if (field.column.name.starts_with(unnest.name + "."))
      keys.push_back(field.column.name.substr(unnest.name.size() + 1));
  }
  for (const Syntax& part : unnest.parts) {
    if (rows.find(part)) continue;
    const std::string key = part.text.substr(std::min(unnest.name.size() + 1, part.text.size()));
    part.place.fail("no element of " + unnest.array.place.brief() + " has the key " + in_quotes(key) +
                    (keys.empty() ? "; they are not objects" : suggest(key, keys, "keys")));
  }
  if (unnest.star && keys.empty())
    unnest.star->fail("no element of " + unnest.array.place.brief() +
                      " has shown a key; name those to select");
}

Relation unnested_on_bus(Draft& draft, const UnnestSyntax& unnest, const Relation& from,
                         const std::string& label) {
  if (unnest.star)
    unnest.star->fail("the keys of these elements are not known beforehand; name those to select");
  const Statement none;
  Planning step(draft, none, from, true);
  const Expression array = step.over_event(unnest.array, "UNNEST");
  require_array(unnest.array, array.type);
  ElementSlots elements{step.slot_for(array), unnest.name, unnest.array.place.brief()};
  step.close();

  Relation rows{.bus = draft.add_bus(), .fields = from.fields, .carried = from.carried};
  rows.is_lookup = from.is_lookup;
  const auto hand_on = [&draft, source = from.bus, reader = draft.program.buses[from.bus].readers.size(),
                        target = rows.bus](Field& field) {
    field.slot = LazySlot([&draft, source, reader, target, slot = field.slot] {
      const SlotCopy copy{slot(), draft.add_bus_slot(target)};
      draft.program.buses[source].readers[reader].copies.push_back(copy);
      return copy.to;
    });
  };
  std::ranges::for_each(rows.fields, hand_on);
  std::ranges::for_each(rows.carried, hand_on, &Carried::field);

  const auto add_part = [&](const std::string& name) {
    const Slot slot = draft.add_bus_slot(rows.bus);
    elements.parts.push_back({name, Type::text, slot});
    rows.fields.push_back(
        {.column = {name, Type::text}, .slot = LazySlot(slot), .table = label, .in_star = false});
  };
  add_part(unnest.name);
  for (const Syntax& part : unnest.parts) {
    if (part.text != unnest.name) add_part(part.text);
  }
  add_starred(rows, unnest);
  draft.program.buses[from.bus].readers.push_back(
      {.kind = Reader::Kind::bus, .target = rows.bus, .gate = from.gate, .elements = std::move(elements)});
  draft.add_account({"unnest", std::nullopt, rows.bus});
  draft.explain("rows", "one for each element of " + unnest.array.place.brief() + ", whose values are text");
  return rows;
}

/// Passes only the rows of one unnesting, and hides the columns of the others. False if there are none such.
bool choose_unnesting(Relation& rows, const Unnesting& unnesting) {
  const std::string gate = gate_of(unnesting);
  const std::optional<std::size_t> found = field_called(rows, gate);
  if (!found) return false;
  rows.gate = rows.fields[*found].slot();

  std::vector<Unnesting> all;
  for (const Field& field : rows.fields) {
    if (field.column.name.starts_with(kGatePrefix)) all.push_back(unnesting_behind(field.column.name));
  }
  for (Field& field : rows.fields) {
    const Unnest* owner = owner_of(field.column.name, all);
    if (owner == nullptr) continue;
    field.in_star = false;
    if (std::ranges::count(unnesting, owner->name, &Unnest::name) == 0) field.column.name.insert(0, 1, '\0');
  }
  return true;
}

}  // namespace

Relation plan_unnests(Draft& draft, std::span<const UnnestSyntax> unnests, Relation rows,
                      const std::string& label) {
  for (const UnnestSyntax& unnest : unnests) rows = unnested_on_bus(draft, unnest, rows, label);
  return rows;
}

Relation records_of(Relation input) {
  choose_unnesting(input, {});
  return input;
}

Relation plan_input_unnests(Draft& draft, const Statement& select, Relation input) {
  const Unnesting unnesting = unnesting_of(select);
  const Slot entered = input.gate;
  const std::size_t done = choose_unnesting(input, unnesting) ? unnesting.size() : 0;
  std::string arrays;
  for (const UnnestSyntax& unnest : std::span(select.unnests).first(done)) {
    require_array(unnest.array, input.fields[input.require(unnest.array)].column.type);
    require_parts(input, unnest);
    arrays += (arrays.empty() ? "" : " and ") + unnest.array.place.brief();
  }
  for (const UnnestSyntax& unnest : std::span(select.unnests).first(done)) add_starred(input, unnest);
  if (done > 0) {
    draft.add_account({"unnest", std::nullopt, input.bus, entered, input.gate});
    draft.explain("rows", "one for each element of " + arrays + ", as the input is read");
  }
  return plan_unnests(draft, std::span(select.unnests).subspan(done), std::move(input), select.label());
}

}  // namespace weir::detail
