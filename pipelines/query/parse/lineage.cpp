#include "query/parse/lineage.hpp"

#include <algorithm>
#include <set>

#include "io/bytes/ascii.hpp"
#include "query/parse/unnests.hpp"

namespace weir::detail {
namespace {

std::vector<const StreamSyntax*> streams_of(const Statement& select) {
  std::vector<const StreamSyntax*> streams{&select};
  for (const JoinSyntax& join : select.joins) streams.push_back(&join.right);
  return streams;
}

bool is_named(const SelectItem& item, const Statement& select, const std::string& name) {
  if (item.alias || item.value.kind != Syntax::Kind::name)
    return item.alias && same_but_for_case(*item.alias, name);
  return same_but_for_case(item.value.text, name) ||
         std::ranges::any_of(streams_of(select), [&](const StreamSyntax* stream) {
           return same_but_for_case(after_label(item.value.text, stream->label()).value_or(""), name);
         });
}

bool is_star(const SelectItem& item) { return item.value.kind == Syntax::Kind::star; }

void add_new(std::vector<Descent>& sources, const std::vector<Descent>& more) {
  std::ranges::copy_if(more, std::back_inserter(sources),
                       [&](const Descent& one) { return std::ranges::count(sources, one) == 0; });
}

}  // namespace

std::optional<std::string> after_label(const std::string& name, const std::string& label) {
  const bool fits = name.size() > label.size() && name[label.size()] == '.' &&
                    same_but_for_case(name.substr(0, label.size()), label);
  return fits ? std::optional(name.substr(label.size() + 1)) : std::nullopt;
}

const Syntax& spelled_out(const Syntax& key, const Statement& select) {
  for (std::size_t i = 0; i < select.items.size(); ++i) {
    const SelectItem& item = select.items[i];
    if (key.kind == Syntax::Kind::name
            ? item.alias && same_but_for_case(*item.alias, key.text) && time_within(item.value) != nullptr
            : key.kind == Syntax::Kind::integer && key.text == std::to_string(i + 1))
      return item.value;
  }
  return key;
}

bool is_bucket_call(const Syntax& syntax) noexcept {
  return syntax.kind == Syntax::Kind::call && (syntax.text == "time_bucket" || syntax.text == "date_trunc");
}

const Syntax* time_within(const Syntax& syntax) noexcept {
  if (is_bucket_call(syntax)) return syntax.args.size() < 2 ? nullptr : &syntax.args[1];
  if ((syntax.is("+") || syntax.is("-")) && syntax.args[1].kind == Syntax::Kind::duration)
    return syntax.args.data();
  return syntax.is("+") && syntax.args[0].kind == Syntax::Kind::duration ? &syntax.args[1] : nullptr;
}

bool Lineage::is_unnested_later(const std::string& name, const Statement& select) const {
  const auto has_it = [&](const UnnestSyntax& unnest) {
    return is_part_of(name, unnest.name) ||
           is_part_of(after_label(name, select.label()).value_or(""), unnest.name);
  };
  const std::size_t by_reader = scopes_.query_of(select) == nullptr ? unnesting_of(select).size() : 0;
  return std::ranges::any_of(std::span(select.unnests).subspan(by_reader), has_it) ||
         std::ranges::any_of(
             select.joins, [&](const JoinSyntax& join) { return std::ranges::any_of(join.unnests, has_it); });
}

std::vector<Descent> Lineage::sources_of(const std::string& name, const Statement& select,
                                         const StreamSyntax* stream) const {
  if (is_unnested_later(name, select)) return {};
  const std::vector<const StreamSyntax*> streams =
      stream != nullptr ? std::vector{stream} : streams_of(select);
  for (const StreamSyntax* one : streams) {
    // With nothing else to read, T.x may well be a nested key.
    const bool has_label = one->alias || !select.joins.empty() || scopes_.query_of(*one) != nullptr;
    if (const auto bare = after_label(name, one->label()); bare && has_label) return column_in(*one, *bare);
  }
  std::vector<Descent> sources;
  for (const StreamSyntax* one : streams) add_new(sources, column_in(*one, name));
  for (Descent& source : sources) source.is_sure = source.is_sure && streams.size() == 1;
  return sources;
}

std::vector<Descent> Lineage::column_in(const StreamSyntax& stream, const std::string& name) const {
  const std::string lower = lowered(name);
  const bool is_bound =
      stream.function && (lower == "window_start" || lower == "window_end" || lower == "window_time");
  const std::string& column = is_bound ? stream.function->time_column.text : name;
  const Query* query = scopes_.query_of(stream);
  std::vector<Descent> sources =
      query != nullptr ? column_in(*query, column) : std::vector<Descent>{{&stream, column}};
  for (Descent& source : sources) {
    if (is_bound) source = {source.input, source.column, source.is_sure, false, true};
  }
  return sources;
}

std::vector<Descent> Lineage::column_in(const Query& query, const std::string& name) const {
  if (const auto known = known_.find({&query, name}); known != known_.end()) return known->second;
  const Statement& first = query.selects.front();
  const auto item =
      std::ranges::find_if(first.items, [&](const SelectItem& one) { return is_named(one, first, name); });
  const auto place = static_cast<std::size_t>(item - first.items.begin());
  std::vector<Descent> sources;
  for (const Statement& select : query.selects) {
    const auto star = std::ranges::find_if(select.items, is_star);
    if (item != first.items.end() &&
        (&select == &first || (star == select.items.end() && place < select.items.size()))) {
      add_new(sources, item_in(select, select.items[place].value));
    } else if (star != select.items.end()) {
      const std::string& label = star->value.text;
      std::string column = label.empty() || select.joins.empty() ? "" : label + ".";
      column += name;
      for (const UnnestSyntax& unnest : select.unnests) {
        if (unnest.star && same_but_for_case(label, unnest.alias))
          column.assign(unnest.name).append(".").append(name);
        if (label.empty() && name == unnest.alias) column = unnest.name;
      }
      add_new(sources, sources_of(column, select, nullptr));
    } else if (const auto own = std::ranges::find_if(
                   select.items, [&](const SelectItem& one) { return is_named(one, select, name); });
               own != select.items.end()) {
      add_new(sources, item_in(select, own->value));
    }
  }
  return known_[{&query, name}] = sources;
}

std::vector<Descent> Lineage::item_in(const Statement& select, const Syntax& item) const {
  if (item.kind == Syntax::Kind::name) return sources_of(item.text, select, nullptr);
  const Syntax* inner = time_within(item);
  std::vector<Descent> sources = inner == nullptr ? std::vector<Descent>{} : item_in(select, *inner);
  for (Descent& source : sources) {
    source.is_copy = false;
    source.is_bucket = source.is_bucket || is_bucket_call(item);
  }
  return sources;
}

std::vector<const StreamSyntax*> Lineage::inputs_under_star(const Statement& select) const {
  std::vector<const StreamSyntax*> inputs;
  std::set<const Query*> seen;
  for (std::vector<const Statement*> left{&select}; !left.empty();) {
    const Statement& one = *left.back();
    left.pop_back();
    for (const StreamSyntax* stream : streams_of(one)) {
      const auto covers = [&](const SelectItem& item) {
        return is_star(item) && (one.joins.empty() || item.value.text.empty() ||
                                 same_but_for_case(item.value.text, stream->label()));
      };
      if (std::ranges::none_of(one.items, covers)) continue;
      const Query* query = scopes_.query_of(*stream);
      if (query == nullptr) inputs.push_back(stream);
      if (query == nullptr || !seen.insert(query).second) continue;
      for (const Statement& inner : query->selects) left.push_back(&inner);
    }
  }
  return inputs;
}

bool Lineage::is_lookup(const StreamSyntax& stream) const {
  if (const Query* query = scopes_.query_of(stream)) return is_lookup(query->selects.front());
  return std::ranges::any_of(lookups_,
                             [&](const std::string& name) { return same_but_for_case(name, stream.stream); });
}

}  // namespace weir::detail
