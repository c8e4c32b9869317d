#include "query/parse/unnests.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "io/bytes/ascii.hpp"
#include "query/parse/lineage.hpp"
#include "query/parse/tokens.hpp"

namespace weir::detail {
namespace {

class ElementNamer {
 public:
  explicit ElementNamer(Statement& select) : select_(select) {}

  void run(std::vector<Syntax>& order) {
    move_to_first_stream();
    for (UnnestSyntax& unnest : select_.unnests) declare(unnest, true);
    for (JoinSyntax& join : select_.joins) {
      if (join.on) rename(*join.on);
      for (UnnestSyntax& unnest : join.unnests) declare(unnest, false);
    }
    if (!select_.unnests.empty()) check_first_stream();
    if (select_.function) {
      rename(select_.function->time_column);
      for (Syntax& key : select_.function->partition_by) rename(key);
    }
    for (SelectItem& item : select_.items) name_item(item);
    Statement::for_each_clause(select_, [this](Syntax& clause) { rename(clause); });
    for (Syntax& term : order) {
      const auto is_its_alias = [&](const SelectItem& item) { return item.alias == term.text; };
      if (term.kind != Syntax::Kind::name || std::ranges::none_of(select_.items, is_its_alias)) rename(term);
    }
  }

 private:
  struct Declared {
    UnnestSyntax* unnest;
    std::string qualifier;
  };
  struct Meaning {
    const Declared* declared;
    std::string suffix;
  };

  /// The left side of any join may as well be unnested before it, where its elements can have types and
  /// times.
  void move_to_first_stream() {
    for (JoinSyntax& join : select_.joins) {
      while (!join.unnests.empty()) {
        const Syntax& array = join.unnests.front().array;
        const auto is_its_element = [&](const UnnestSyntax& one) {
          return suffix_after(array.text, one).has_value();
        };
        const bool is_plain = select_.filters.empty() && !select_.function;
        if (!is_plain || array.kind != Syntax::Kind::name ||
            (!after_label(array.text, select_.label()) &&
             std::ranges::none_of(select_.unnests, is_its_element)))
          break;
        select_.unnests.push_back(std::move(join.unnests.front()));
        join.unnests.erase(join.unnests.begin());
      }
    }
  }

  void check_first_stream() const {
    const Excerpt& place = select_.unnests.front().place;
    if (!select_.windows.empty()) {
      place.fail(
          "UNNEST cannot follow a data window; put the window after it, as in "
          "FROM (SELECT d.px FROM T, UNNEST(data) AS d)#length(10)");
    }
    if (!select_.joins.empty() && (select_.function || !select_.filters.empty()))
      place.fail(
          "beside a join, UNNEST cannot follow a filter or a window function; put those two in a subquery");
  }

  void declare(UnnestSyntax& unnest, bool is_of_first_stream) {
    for (const Declared& earlier : declared_) {
      if (same_but_for_case(earlier.unnest->alias, unnest.alias))
        unnest.place.fail("two UNNESTs are named " + in_quotes(unnest.alias) + "; rename one with AS");
    }
    Syntax& array = unnest.array;
    rename(array);
    const bool is_column = is_of_first_stream && array.kind == Syntax::Kind::name;
    if (is_column) array.text = after_label(array.text, select_.label()).value_or(array.text);
    unnest.name = (is_column ? array.text : unnest.alias) + std::string(kElementMark);
    const auto is_taken = [&](const Declared& earlier) { return earlier.unnest->name == unnest.name; };
    while (std::ranges::any_of(declared_, is_taken)) unnest.name += '\'';
    const bool needs_label = is_of_first_stream && !select_.joins.empty() && !select_.label().empty();
    declared_.push_back({&unnest, needs_label ? select_.label() + "." : ""});
  }

  /// What follows the alias. Letter case counts where a column or the stream may have the same name.
  [[nodiscard]] std::optional<std::string> suffix_after(std::string name, const UnnestSyntax& unnest) const {
    if (!unnest.table.empty() && !is_part_of(name, unnest.alias))
      name = after_label(name, unnest.table).value_or(name);
    if (is_part_of(name, unnest.alias)) return name.substr(unnest.alias.size());
    const auto key = after_label(name, unnest.alias);
    if (!key || same_but_for_case(unnest.alias, select_.label())) return std::nullopt;
    return "." + *key;
  }

  [[nodiscard]] std::optional<Meaning> meaning_of(const Syntax& name) const {
    for (const Declared& declared : declared_) {
      const auto suffix = suffix_after(name.text, *declared.unnest);
      if (suffix && !suffix->starts_with('[')) return Meaning{&declared, *suffix};
    }
    return std::nullopt;
  }

  /// For `d`, `d.price` and `d[1]`.
  [[nodiscard]] std::optional<Meaning> part_meant_by(const Syntax& node) const {
    if (node.kind == Syntax::Kind::name) return meaning_of(node);
    if (!node.is("element") || node.args[0].kind != Syntax::Kind::name) return std::nullopt;
    std::optional<Meaning> whole = meaning_of(node.args[0]);
    const Syntax& index = node.args[1];
    if (!whole || !whole->suffix.empty()) return std::nullopt;
    if (index.kind == Syntax::Kind::text && !index.text.empty())
      return Meaning{whole->declared, "." + index.text};
    constexpr std::size_t kMostDigits = 9;
    const bool is_position = index.kind == Syntax::Kind::integer && is_digits(index.text) &&
                             !index.text.starts_with('0') && index.text.size() <= kMostDigits;
    return is_position ? std::optional(Meaning{whole->declared, "[" + index.text + "]"}) : std::nullopt;
  }

  void name_item(SelectItem& item) const {
    if (item.value.kind == Syntax::Kind::star) {
      const auto whole = meaning_of(item.value);
      if (whole && whole->suffix.empty()) whole->declared->unnest->star = item.value.place;
      return;
    }
    const auto part = item.alias ? std::nullopt : part_meant_by(item.value);
    if (!part) return;
    item.alias = item.value.kind != Syntax::Kind::name ? std::string(item.value.place.text())
                 : part->suffix.empty()                ? part->declared->unnest->alias
                                                       : part->suffix.substr(1);
    item.value.implies_alias = true;
  }

  void rename(Syntax& node) {
    if (node.kind == Syntax::Kind::call && node.text == "unnest")
      unsupported(node.place, "UNNEST outside FROM; write FROM T, UNNEST(data) AS d");
    // An element that is the time is read as one, so it needs no cast.
    if (!select_.group_by.empty() && is_bucket_call(node) && node.args.size() > 1 &&
        node.args[1].kind == Syntax::Kind::cast && part_meant_by(node.args[1].args[0]))
      node.args[1] = Syntax(node.args[1].args[0]);

    const std::optional<Meaning> part = part_meant_by(node);
    if (!part) {
      if (node.is("element") && node.args[1].kind == Syntax::Kind::text) node.text = "member";
      return for_each_child(node, [this](Syntax& child) { rename(child); });
    }
    UnnestSyntax& unnest = *part->declared->unnest;
    node.kind = Syntax::Kind::name;
    node.args.clear();
    node.text = unnest.name + part->suffix;
    if (std::ranges::count(unnest.parts, node.text, &Syntax::text) == 0) unnest.parts.push_back(node);
    node.text.insert(0, part->declared->qualifier);
  }

  Statement& select_;
  std::vector<Declared> declared_;
};

}  // namespace

void name_elements(Statement& select, std::vector<Syntax>& order) { ElementNamer(select).run(order); }

Unnesting unnesting_of(const Statement& select) {
  Unnesting unnesting;
  for (const UnnestSyntax& unnest : select.unnests) {
    if (unnest.array.kind != Syntax::Kind::name) break;
    unnesting.push_back({unnest.array.text, unnest.name, unnest.alias});
  }
  return unnesting;
}

}  // namespace weir::detail
