#include "query/plan/expansion.hpp"

#include <algorithm>
#include <charconv>
#include <map>

#include "io/bytes/ascii.hpp"
#include "query/plan/select_planner.hpp"

namespace weir::detail {
namespace {

using Kind = Syntax::Kind;

// An alias that is used twice in the next, and so on, doubles each time.
constexpr std::size_t kMostCopiedNodes = 200'000;
constexpr std::size_t kTallestExpansion = 1000;

bool is_hidden(const SelectItem& item) { return item.alias && item.alias->starts_with('\0'); }

class Expander {
 public:
  Expander(Statement& statement, const Relation& from, bool in_full)
      : statement_(statement), from_(from), in_full_(in_full) {}

  void run() {
    if (in_full_) name_items();
    for (SelectItem& item : statement_.items) {
      const std::string name = own_name(item.value);
      const bool is_bare_name = item.value.kind == Kind::name;
      expand(item.value);
      if (is_bare_name && !item.alias) item.alias = name;
      if (item.alias && item.value.kind != Kind::star) aliases_.emplace(lowered(*item.alias), &item.value);
    }
    expand_keys();
    for (auto* condition : {&statement_.where, &statement_.having, &statement_.qualify}) {
      if (*condition) expand(**condition);
    }
  }

 private:
  [[nodiscard]] bool is_column(const Syntax& name) const {
    return bound_named(name, statement_) || from_.find(name);
  }

  void add_star(const Syntax& star, std::vector<SelectItem>& items) const {
    const std::size_t before = items.size();
    const bool has_table = !star.text.empty();
    for (std::size_t column = 0; column < from_.fields.size(); ++column) {
      const Field& field = from_.fields[column];
      if (field.is_hidden() || !field.in_star ||
          (has_table ? !same_but_for_case(field.table, star.text) : field.needs_table))
        continue;
      Syntax name = column_at(column, star.place);
      name.text = field.table.empty() ? field.column.name : field.table + "." + field.column.name;
      items.push_back({std::move(name), std::nullopt});
    }
    if (has_table && items.size() == before)
      star.place.fail("nothing in FROM is named " + in_quotes(star.text));
    if (!statement_.function) return;
    for (const std::string_view bound : kBoundNames)
      items.push_back({{Kind::name, std::string(bound), star.place}, std::nullopt});
  }

  [[nodiscard]] std::string short_name(const Syntax& item) const {
    if (item.kind != Kind::name) return own_name(item);
    if (bound_named(item, statement_)) return item.text.substr(item.text.rfind('.') + 1);
    const auto column = from_.find(item);
    return column ? item.text.substr(item.text.size() - from_.fields[*column].column.name.size()) : item.text;
  }

  void name_items() {
    std::vector<SelectItem> items;
    for (SelectItem& item : statement_.items) {
      item.value.kind == Kind::star && !item.alias ? add_star(item.value, items)
                                                   : items.push_back(std::move(item));
    }
    std::map<std::string, int> uses;
    for (const SelectItem& item : items) ++uses[item.alias.value_or(short_name(item.value))];
    for (SelectItem& item : items) {
      if (item.alias && item.value.implies_alias && uses[*item.alias] > 1)
        item.alias = item.value.place.text();
      if (item.alias) continue;
      const std::string name = short_name(item.value);
      item.alias = uses[name] == 1 ? name : own_name(item.value);
    }
    statement_.items = std::move(items);
  }

  void put_in(const Syntax& item, Syntax& node) {
    item.walk([&](const Syntax& /*part*/) { ++copied_; });
    if (copied_ > kMostCopiedNodes)
      node.place.fail("with its aliases put in, this select is too long; split it with WITH");
    const bool descending = node.descending;
    const bool nulls_first = node.nulls_first;
    node = item;
    node.descending = descending;
    node.nulls_first = nulls_first;
  }

  void expand(Syntax& node) {
    if (node.kind == Kind::name && is_column(node)) {
      if (in_full_ && !bound_named(node, statement_)) node.column = from_.find(node);
    } else if (node.kind == Kind::name) {
      if (const auto alias = aliases_.find(lowered(node.text)); alias != aliases_.end())
        put_in(*alias->second, node);
    } else {
      for_each_child(node, [&](Syntax& child) {
        expand(child);
        node.height = std::max(node.height, child.height + 1);
      });
      if (node.height - 1 > kTallestExpansion)
        node.place.fail("with its aliases put in, this is too deep; split it with WITH");
    }
  }

  [[nodiscard]] const Syntax& item_numbered(const Syntax& number) const {
    const auto& items = statement_.items;
    std::size_t place = 0;
    std::from_chars(number.text.data(), number.text.data() + number.text.size(), place);
    if (place == 0 || place > items.size() || is_hidden(items[place - 1]))
      number.place.fail("a key cannot be a constant, and the select list has no item " +
                        number.place.brief());
    if (std::ranges::any_of(items.begin(), items.begin() + static_cast<std::ptrdiff_t>(place),
                            [](const SelectItem& item) { return item.value.kind == Kind::star; }))
      number.place.fail("a key cannot be given by its number after *; name it");
    return items[place - 1].value;
  }

  void expand_keys() {
    std::vector<Syntax>& keys = statement_.group_by;
    if (keys.size() == 1 && same_but_for_case(keys[0].place.text(), "all") && !is_column(keys[0])) {
      keys.clear();
      for (const SelectItem& item : statement_.items) {
        const bool is_key = !is_hidden(item) && !has_part(item.value, [](const Syntax& part) {
          return is_aggregate_call(part) || has_over(part);
        }) && has_part(item.value, [](const Syntax& part) {
          return part.kind == Kind::name || part.kind == Kind::star;
        });
        if (is_key) keys.push_back(item.value);
      }
      return;
    }
    for (Syntax& key : keys) key.kind == Kind::integer ? put_in(item_numbered(key), key) : expand(key);
  }

  Statement& statement_;
  const Relation& from_;
  bool in_full_;
  std::map<std::string, const Syntax*> aliases_;
  std::size_t copied_ = 0;
};

}  // namespace

Statement expanded(Statement statement, const Relation& from, bool in_full) {
  Expander(statement, from, in_full).run();
  return statement;
}

bool same_syntax(const Syntax& a, const Syntax& b) {
  if (a.kind != b.kind || a.column != b.column || has_over(a) || has_over(b)) return false;
  if (a.kind == Kind::name)
    return a.column ||
           same_but_for_case(a.text.substr(a.text.rfind('.') + 1), b.text.substr(b.text.rfind('.') + 1));
  const auto same_term = [](const Syntax& one, const Syntax& other) {
    return one.descending == other.descending && one.nulls_first == other.nulls_first &&
           same_syntax(one, other);
  };
  return a.text == b.text && a.span == b.span && a.distinct == b.distinct &&
         a.ignores_nulls == b.ignores_nulls && std::ranges::equal(a.args, b.args, same_syntax) &&
         std::ranges::equal(a.filter, b.filter, same_syntax) &&
         std::ranges::equal(a.order, b.order, same_term);
}

Syntax column_at(std::size_t column, const Excerpt& place) {
  return {.kind = Kind::name, .place = place, .column = column};
}

}  // namespace weir::detail
