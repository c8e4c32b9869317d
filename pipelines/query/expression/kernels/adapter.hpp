// Makes a Kernel of a plain function.
#pragma once

#include <optional>
#include <utility>

#include "query/expression/action.hpp"
#include "query/expression/kernel.hpp"

namespace weir::detail::expr {

/// How a parameter or a result is kept in a word.
template <class T>
struct Codec {
  static constexpr Storage kUnlessAny = std::is_same_v<T, double>   ? Storage::real
                                        : std::is_same_v<T, String> ? Storage::text
                                                                    : Storage::integer;
  static constexpr auto kStorage = std::is_same_v<T, Word> ? std::nullopt : std::optional{kUnlessAny};
  static T decode(Word word) noexcept { return std::bit_cast<T>(word); }
};

template <class T>
struct Codec<std::optional<T>> : Codec<T> {};

template <class State>
struct Codec<const State&> {
  using Source = Codec<typename State::Source>;
  static constexpr auto kStorage = Source::kStorage;

  static const State& decode(Word address) noexcept { return *reinterpret_cast<const State*>(address); }
  static std::shared_ptr<const void> compile(Word constant) {
    std::optional<State> state = State::from(Source::decode(constant));
    return state ? std::make_shared<const State>(std::move(*state)) : nullptr;
  }
};

template <auto kFunction, bool kTakesCall, class Result, class... Params>
class Adapter {
 public:
  static constexpr Kernel kernel() {
    Kernel made{.arity = kArity,
                .takes = {Codec<Params>::kStorage...},
                .gives = Codec<Result>::kStorage,
                .is_predicate = kIsPredicate,
                .gives_null = kGivesNull,
                .may_fail = kTakesCall,
                .actions = {action_of<Apply<Constants::none>>()}};
    if constexpr (kArity > 1) {
      made.actions[1] = action_of<Apply<Constants::first>>();
      made.actions[2] = action_of<Apply<Constants::all_but_first>>();
    }
    std::size_t position = 0;
    (note_state<Params>(made, position++), ...);
    return made;
  }

 private:
  static constexpr std::size_t kArity = sizeof...(Params);
  static constexpr bool kIsPredicate = std::is_same_v<Result, bool>;
  static constexpr bool kGivesNull = requires(Result result) { result.has_value(); };
  static_assert(kArity >= 1 && kArity <= kMostOperands);
  static_assert((std::is_reference_v<Params> + ...) <= 1, "a kernel has at most one state");

  template <class Param>
  static constexpr void note_state(Kernel& made, std::size_t position) {
    if constexpr (std::is_reference_v<Param>) made.compiled = position;
    if constexpr (requires { std::remove_cvref_t<Param>::from; }) made.compile = Codec<Param>::compile;
  }

  template <Constants kConstants, class Positions = std::index_sequence_for<Params...>>
  class Apply;

  template <Constants kConstants, std::size_t... kAt>
  class Apply<kConstants, std::index_sequence<kAt...>> {
   public:
    WEIR_INLINE Apply(const Step& step, Machine& machine)
        : call_(step, machine),
          constants_{(is_among(kConstants, kAt) ? step.operands[kAt].constant : 0)...},
          columns_{(is_among(kConstants, kAt) ? nullptr : locate(machine, step.operands[kAt].at))...},
          results_(kIsPredicate ? nullptr : locate(machine, step.result)) {}

    WEIR_INLINE auto operator()(RowOffset row) const {
      const Result result = call(Codec<Params>::decode(operand<kAt>(row))...);
      if constexpr (kIsPredicate) {
        return result;
      } else if constexpr (kGivesNull) {
        if (result) results_[row] = std::bit_cast<Word>(*result);
        return result.has_value();
      } else {
        results_[row] = std::bit_cast<Word>(result);
      }
    }

   private:
    template <std::size_t kPosition>
    [[nodiscard]] WEIR_INLINE Word operand(RowOffset row) const {
      if constexpr (is_among(kConstants, kPosition)) {
        return constants_[kPosition];
      } else {
        return columns_[kPosition][row];
      }
    }

    [[nodiscard]] WEIR_INLINE Result call(Params... args) const {
      if constexpr (kTakesCall) {
        return kFunction(call_, args...);
      } else {
        return kFunction(args...);
      }
    }

    Call call_;
    Word constants_[kArity];
    const Word* columns_[kArity];
    Word* results_;
  };
};

template <auto kFunction, class Result, class... Params>
constexpr Kernel adapt(Result (* /*signature*/)(Params...)) {
  return Adapter<kFunction, false, Result, Params...>::kernel();
}

template <auto kFunction, class Result, class... Params>
constexpr Kernel adapt(Result (* /*signature*/)(Call, Params...)) {
  return Adapter<kFunction, true, Result, Params...>::kernel();
}

/// A function has one Kernel, so that two names for it give equal expressions.
template <auto kFunction>
inline constexpr Kernel kKernelOf = adapt<kFunction>(kFunction);

template <auto... kFunctions>
inline constexpr const Kernel* kKernels[] = {&kKernelOf<kFunctions>...};

}  // namespace weir::detail::expr
