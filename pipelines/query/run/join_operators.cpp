#include "query/run/any_operator.hpp"
#include "weir/operators/join/asof_join.hpp"
#include "weir/operators/join/pair_join.hpp"

namespace weir::detail {
namespace {

class JoinShape {
 public:
  using Event = RowRef;

  JoinShape(const Stage& stage, const JoinPlan& plan, const TextReserve& text)
      : keys(stage.keys),
        events(stage.events),
        projector_(stage.output, text, !plan.rules.keeps_unmatched),
        condition_(plan.condition, {}, text, {.rows_are_present = true, .target_is_clear = false}),
        has_condition_(plan.condition.has_value()),
        key_flags_(((Word{1} << keys.parts()) - 1) << JoinPlan::kFirstKey) {}

  static bool is_right(RowRef event) noexcept { return event.words[JoinPlan::kIsRight] != 0; }
  static Time time_of(RowRef event) noexcept { return integer_of(event.words[JoinPlan::kTime]); }
  [[nodiscard]] bool has_null_key(RowRef event) const noexcept { return (event.words[0] & key_flags_) != 0; }

  bool joins(RowRef left, RowRef right) {
    return !has_condition_ || condition_.run({left.words, nullptr, right.words}, nullptr);
  }

  void emit_pair(RowOutput& out, RowRef left, const RowRef* right, const RowInfo& info) {
    const Word* frame = projector_.begin(info);
    projector_.finish(left.words, right == nullptr ? nullptr : right->words);
    out.row({frame, info.time, info.op, info.partial, out.by_timer()});
  }

  RowKeys keys;
  RowEvents events;

 private:
  Projector projector_;
  Routine condition_;
  bool has_condition_;
  Word key_flags_;
};

}  // namespace

std::unique_ptr<AnyOperator> make_join_operator(const OperatorParts& parts) {
  const auto& plan = std::get<JoinPlan>(parts.stage.window);
  const auto make = [&]<class Op>(std::type_identity<Op>) {
    return erase_operator([&] {
      return Op(parts.arena, parts.capacity, {parts.stage, plan, parts.text}, plan.rules);
    });
  };
  return plan.gives_all_pairs ? make(std::type_identity<PairJoin<JoinShape>>{})
                              : make(std::type_identity<AsofJoin<JoinShape>>{});
}

}  // namespace weir::detail
