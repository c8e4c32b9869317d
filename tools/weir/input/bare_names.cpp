#include "input/bare_names.hpp"

#include <algorithm>
#include <set>

#include "arguments.hpp"
#include "io/bytes/ascii.hpp"
#include "query/parse/lineage.hpp"

namespace weir::cli {
namespace {

class BareNameFinder {
 public:
  BareNameFinder(const Query& whole, const std::vector<std::string>& lookups)
      : scopes_(whole), lineage_(scopes_, lookups) {
    add(whole);
  }

  std::vector<BareName> found;

 private:
  void add(const Query& query) {
    if (!visited_.insert(&query).second) return;
    for (const Statement& select : query.selects) {
      if (const Query* stage = scopes_.query_of(select)) add(*stage);
      std::vector<const StreamSyntax*> left{&select};
      for (const JoinSyntax& join : select.joins) {
        for (const Syntax& name : join.shared) add_shared(name, select, left);
        left.push_back(&join.right);
        if (const Query* stage = scopes_.query_of(join.right)) add(*stage);
        if (join.on) add(*join.on, select);
      }
      Statement::for_each_clause(select, [&](const Syntax& clause) { add(clause, select); });
    }
  }

  /// The right side of USING surely has the name, and one of the streams to its `left` does too.
  void add_shared(const Syntax& shared, const Statement& select,
                  const std::vector<const StreamSyntax*>& left) {
    BareName name;
    for (const StreamSyntax* stream : left) {
      for (const Descent& source : lineage_.sources_of(shared.text, select, stream)) {
        if (!source.is_copy) continue;
        name.column = source.column;
        name.streams.push_back(source.input->stream);
      }
    }
    if (!name.streams.empty()) found.push_back(std::move(name));
  }

  void add(const Syntax& clause, const Statement& select) {
    clause.walk([&](const Syntax& part) {
      const auto is_its_alias = [&](const SelectItem& item) {
        return item.alias && item.value.place.end <= part.place.begin &&
               same_but_for_case(*item.alias, part.text);
      };
      if (part.kind != Syntax::Kind::name || std::ranges::any_of(select.items, is_its_alias)) return;
      if (same_but_for_case(part.place.text(), "all")) return;
      BareName name;
      for (const Descent& source : lineage_.sources_of(part.text, select, nullptr)) {
        if (source.is_sure || !source.is_copy) continue;
        name.column = source.column;
        name.streams.push_back(source.input->stream);
      }
      if (!name.streams.empty()) found.push_back(std::move(name));
    });
  }

  Scopes scopes_;
  Lineage lineage_;
  std::set<const Query*> visited_;
};

}  // namespace

std::vector<BareName> bare_names(std::string_view query, const std::vector<std::string>& lookups) {
  const Query whole = parse_query(query);
  return BareNameFinder(whole, lookups).found;
}

}  // namespace weir::cli
