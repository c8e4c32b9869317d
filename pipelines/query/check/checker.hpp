// Gives an expression its types, inserting the conversions that they call for.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "query/expression/expression.hpp"
#include "query/parse/syntax.hpp"

namespace weir::detail {

class TimeParser;

namespace expr {
struct Scalar;
}

/// What names and aggregates mean in one part of a query.
class Names {
 public:
  virtual Expression column(const Syntax& name) = 0;
  virtual Expression aggregate(const Syntax& call) = 0;
  /// A call with OVER, which most parts of a query cannot have.
  virtual Expression window(const Syntax& call);

 protected:
  ~Names() = default;
};

enum class UtcUse : std::uint8_t { reads_text, shows_clock };
using OnUtcUse = std::function<void(const Excerpt& place, UtcUse use)>;

struct Dialect {
  /// With a window function, a bucket, OVER or a SQL join, BETWEEN and CASE treat null as SQL does, and not
  /// as Esper does.
  bool sql = false;
  /// A timestamp meets a number as a count of this many nanoseconds,
  std::optional<Time> time_unit;
  bool fractional_times = false;  ///< which is a double if this is set.
  /// Reads the times in the query's text, if those that name no zone are not in UTC.
  std::shared_ptr<const TimeParser> local_times{};
  OnUtcUse on_utc_use{};  ///< Optional: is told of each expression that goes by UTC all the same.
};

/// One with OVER is not.
[[nodiscard]] bool is_aggregate_call(const Syntax& syntax);

/// As in "px is a double", for errors.
[[nodiscard]] std::string described(const Expression& value);

/// Unlike braces, this does not copy.
[[nodiscard]] std::vector<Expression> just(Expression value);

class ExpressionChecker {
 public:
  /// `constants` backs the long text of every expression that this makes.
  ExpressionChecker(const Dialect& dialect, TextBuffer& constants) noexcept
      : dialect_(dialect), constants_(constants) {}

  /// Throws QueryError.
  [[nodiscard]] Expression check(const Syntax& syntax, Names& names) const;
  [[nodiscard]] Expression condition(const Syntax& syntax, Names& names) const;

  /// `user` names what needs the value, for the error if it cannot be had.
  [[nodiscard]] Expression as_number(Expression value, std::string_view user) const;
  [[nodiscard]] Expression as_real(Expression value, std::string_view user) const;
  [[nodiscard]] Expression as_timestamp(Expression value) const;

  /// Makes a node, or the constant that it comes to.
  [[nodiscard]] Expression make(Code code, Type type, std::vector<Expression> args, const Excerpt& place,
                                Word detail = 0) const;
  /// Likewise, for a row of the table of scalars. The arguments must have types that it has a kernel for.
  [[nodiscard]] Expression make(const expr::Scalar& scalar, Type type, std::vector<Expression> args,
                                const Excerpt& place) const;

  using Operands = std::vector<Expression*>;
  /// Decimals that are compared may differ by more than 38 digits, and those that are multiplied keep their
  /// scales.
  enum class Meeting : std::uint8_t { as_values, compared, multiplied };
  /// Converts the operands to one type, which it returns.
  Type unify(const Operands& operands, Meeting meeting = Meeting::as_values) const;
  [[nodiscard]] Expression converted(Expression value, Type type) const;

  /// A long that is in the order of a number or a time, or in the reverse order. A wide decimal stays one.
  [[nodiscard]] Expression as_mark(Expression value, bool descending) const;
  /// A duration, or a number of the input's units of time. Absent for anything else.
  [[nodiscard]] std::optional<Time> span_of(const Syntax& syntax) const;

 private:
  [[nodiscard]] Expression literal(const Syntax& syntax) const;
  [[nodiscard]] Expression operation(const Syntax& syntax, Names& names) const;
  /// Absent unless the zone of `local_times` is wrong for the literals of this operation.
  [[nodiscard]] std::optional<Expression> on_wall_clock(const Syntax& syntax, Names& names) const;
  /// A string that is a constant becomes the time that it spells in that zone, if it spells one.
  void read_as_local_time(Expression& value) const;
  /// For an argument that `scalar` takes as a time.
  void note_utc_clock(const expr::Scalar& scalar, const Expression& time, const Excerpt& place) const;
  [[nodiscard]] Expression shift(const Syntax& syntax, const expr::Scalar& scalar, Names& names) const;
  [[nodiscard]] Expression range(const Syntax& syntax, std::vector<Expression> args) const;
  [[nodiscard]] Expression choice(const Syntax& syntax, std::vector<Expression> args) const;
  [[nodiscard]] Expression function(const Syntax& syntax, Names& names) const;
  [[nodiscard]] Expression bucket(const Syntax& syntax, Names& names) const;
  [[nodiscard]] Expression cast(const Syntax& syntax, Names& names) const;

  /// Converts the arguments as the scalar's signature asks. `user` names it in errors.
  [[nodiscard]] Expression apply(const expr::Scalar& scalar, std::vector<Expression> args,
                                 const std::string& user, const Excerpt& place) const;
  [[nodiscard]] Expression folded(Expression node) const;
  [[nodiscard]] Expression with_unit(std::string_view conversion, Type type, Expression value,
                                     Time unit) const;

  [[nodiscard]] std::vector<Expression> check_all(const Syntax& syntax, Names& names) const;
  /// Those arguments of a choice or a coalesce that it can give.
  static Operands results_among(Code code, std::vector<Expression>& args);
  [[nodiscard]] Time time_unit(const Excerpt& place) const;

  [[nodiscard]] Type type_named(const Syntax& cast, Names& names) const;
  [[nodiscard]] std::optional<Expression> exact_literal(const Syntax& number) const;
  /// Absent for a double that is more than literals and longs.
  [[nodiscard]] std::optional<Expression> as_exact(const Expression& value) const;
  /// If one is a decimal and all can be exact, makes them so.
  [[nodiscard]] bool make_exact(const Operands& operands) const;
  [[nodiscard]] Type unify_exact(const Operands& operands, Meeting meeting) const;

  Dialect dialect_;
  TextBuffer& constants_;
};

}  // namespace weir::detail
