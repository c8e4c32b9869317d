#include "query/clock_finder.hpp"

#include <algorithm>

#include "io/bytes/ascii.hpp"
#include "query/plan/expansion.hpp"
#include "query/plan/select_planner.hpp"

namespace weir::detail {
namespace {

bool sounds_like_time(const std::string& column) {
  const std::string name = lowered(column);
  return name == "ts" || name.ends_with("_ts") || name.ends_with("time") || name.ends_with("timestamp");
}

}  // namespace

void ClockFinder::note_time(const Syntax& time, const Statement& select, Evidence evidence) {
  const Syntax* name = &time;
  while (const Syntax* inner = time_within(*name)) name = inner;
  if (name->kind != Syntax::Kind::name) return;
  for (const Descent& source : lineage_.sources_of(name->text, select, nullptr)) {
    const Evidence weight = source.is_bucket                  ? Evidence::certain
                            : sounds_like_time(source.column) ? std::max(evidence, Evidence::named_so)
                                                              : evidence;
    // Equal keys look like equal times, so without a telling name those need --time.
    if (!is_chosen_(*source.input) || weight <= std::max(evidence_, Evidence::equated)) continue;
    evidence_ = weight;
    column_ = source.column;
  }
}

bool ClockFinder::note_bucket(const Syntax& key, const Statement& select) {
  const auto is_of_bucket = [](const Descent& source) { return source.is_bucket; };
  const bool is_bucket =
      key.kind == Syntax::Kind::name
          ? bound_named(key, select) ||
                std::ranges::any_of(lineage_.sources_of(key.text, select, nullptr), is_of_bucket)
          : time_within(key) != nullptr && has_part(key, is_bucket_call);
  if (!is_bucket || !select.windows.empty()) return false;
  can_be_late_ = true;
  if (!bound_named(key, select)) note_time(key, select, Evidence::certain);
  return true;
}

void ClockFinder::note_over(const OverSyntax& over, const Statement& select) {
  const auto is_bucket = [&](const Syntax& key) { return note_bucket(spelled_out(key, select), select); };
  if (std::ranges::any_of(over.partition_by, is_bucket) || over.order_by.empty()) return;
  can_be_late_ = true;
  if (!over.order_by.front().descending)
    note_time(spelled_out(over.order_by.front(), select), select, Evidence::shifted);
}

void ClockFinder::note_join(const JoinSyntax& join, const Statement& select) {
  if (select.unidirectional || lineage_.is_lookup(join.right)) return;
  can_be_late_ = true;
  for (const Syntax& name : join.shared)
    note_time(name, select,
              join.as_of && &name == &join.shared.back() ? Evidence::certain : Evidence::equated);
  std::vector<const Syntax*> conjuncts;
  if (const auto& condition = join.by_comma ? select.where : join.on) split_conjuncts(*condition, conjuncts);
  for (const Syntax* conjunct : conjuncts) {
    if (!is_ordering(*conjunct) && !conjunct->is("=")) continue;
    const bool is_shifted = join.as_of ? is_ordering(*conjunct) : has_part(*conjunct, [](const Syntax& part) {
      return part.kind == Syntax::Kind::duration || is_bucket_call(part);
    });
    const Evidence evidence = is_shifted                ? Evidence::shifted
                              : conjunct->is("between") ? Evidence::compared
                                                        : Evidence::equated;
    conjunct->walk([&](const Syntax& part) {
      if (part.kind == Syntax::Kind::name) note_time(part, select, evidence);
    });
  }
}

}  // namespace weir::detail
