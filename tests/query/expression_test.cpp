// Compiled expressions: one row at a time, by column, and in a Routine.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <limits>
#include <random>

#include "query/check/checker.hpp"
#include "query/compile.hpp"
#include "query/expression/preparer.hpp"
#include "query/expression/routine.hpp"

namespace weir::detail {
namespace {

constexpr std::int64_t kHighest = std::numeric_limits<std::int64_t>::max();
constexpr std::int64_t kLowest = std::numeric_limits<std::int64_t>::min();

/// Columns are named for their type: i, r, s and b. Those that end in 0 cannot be null.
class Table final : public Names {
 public:
  explicit Table(std::size_t padding = 0, bool sql = false) : checker_({sql, 1000, false}, constants_) {
    for (const char* name : {"i0", "i1", "i2", "r0", "r1", "s0", "s1", "b0", "b1"}) {
      for (std::size_t i = 0; i < padding; ++i) add_slot(width);
      const Type type = name[0] == 'i'   ? Type::integer
                        : name[0] == 'r' ? Type::real
                        : name[0] == 's' ? Type::text
                                         : Type::boolean;
      names_.emplace_back(name);
      columns.push_back({Code::read, type, name[1] != '0', RowOf::event, add_slot(width)});
    }
  }

  Expression column(const Syntax& name) override {
    Expression read = columns[std::ranges::find(names_, name.text) - names_.begin()];
    read.place = name.place;
    return read;
  }
  Expression aggregate(const Syntax& call) override { call.place.fail("no aggregates here"); }

  Expression checked(const std::string& text) {
    return checker_.check(
        parse_query(queries_.emplace_back("select " + text + " from T")).selects[0].items[0].value, *this);
  }
  Assignment assigned(const std::string& text) { return {checked(text), add_slot(width)}; }

  std::size_t width = 1;
  std::vector<Expression> columns;

 private:
  std::vector<std::string> names_;
  std::deque<std::string> queries_;
  TextBuffer constants_;
  ExpressionChecker checker_;
};

class Dice {
 public:
  explicit Dice(unsigned seed) : random_(seed) {}

  std::size_t below(std::size_t bound) { return random_() % bound; }

  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }

  /// In a form, I, R, S and B stand for an expression of that type, and X for one of any one type.
  std::string expression(char type, std::size_t depth) {
    const std::string_view form = depth == 0 || below(6) == 0 ? leaf(type) : branch(type);
    const char any = pick({'I', 'I', 'R', 'S', 'B'});
    std::string text = "(";
    for (const char c : form) {
      const char wanted = c == 'T' ? type : c == 'X' ? any : c;
      text += std::isupper(c) != 0 ? expression(wanted, depth - 1) : std::string(1, c);
    }
    return text + ")";
  }

  /// Some tables have no nulls, and some have nothing that can overflow.
  std::vector<Word> rows(const Table& table, std::size_t count, TextBuffer& text) {
    const auto null_odds = pick<std::size_t>({3, 40, 1'000'000});
    const auto wild_odds = pick<std::size_t>({10, 300, 1'000'000});
    std::vector<Word> words(count * table.width);
    for (std::size_t row = 0; row < count; ++row) {
      for (const Expression& column : table.columns) {
        const bool null = column.nullable && below(null_odds) == 0;
        write_value(&words[row * table.width], column.slot(),
                    {null ? 0 : value(column.type, below(wild_odds) == 0, text), null});
      }
    }
    return words;
  }

 private:
  const char* leaf(char type) {
    if (below(25) == 0 && type != 'S') return type == 'B' ? "cast(null as bool)" : "null";
    if (type == 'I') return pick({"i0", "i1", "i2", "i1", "0", "2", "-3"});
    if (type == 'R') return pick({"r0", "r1", "r1", "1.5", "-0.0", "0/0"});
    if (type == 'S') return pick({"s0", "s1", "s1", "'1'", "'%0_'", "'0000000002'", "cast(null as string)"});
    return pick({"b0", "b1", "b1", "true", "false"});
  }

  const char* branch(char type) {
    if (below(4) == 0) {
      return pick({"case when B then T end", "case when B then T when B then T else T end",
                   "case X when X then T when X then T else T end", "coalesce(T, T)", "coalesce(T, T, T)",
                   "least(T)", "least(T, T, T)", "greatest(T, T)"});
    }
    if (type == 'I') {
      return pick({"I + I", "I - I", "I * I", "I % I", "I % 3", "-I", "abs(I)", "round(I, I)", "floor(I)",
                   "cast(X as long)", "cast(cast(R as timestamp) as long)"});
    }
    if (type == 'R') {
      return pick({"R + I", "R - R", "I * R", "I / I", "R % R", "-R", "round(R)", "round(R, I % 3)",
                   "ceil(R)", "sqrt(R)", "power(R, I)", "cast(X as double)"});
    }
    if (type == 'S') return pick({"S || S", "cast(X as string)"});
    return pick({"B and B",
                 "B and B and B",
                 "B or B",
                 "B or B or B",
                 "not B",
                 "X = X",
                 "X != X",
                 "X < X",
                 "X >= X",
                 "I > R",
                 "X is X",
                 "X is not null",
                 "X in (X)",
                 "X in (X, X, X)",
                 "X not in (X, X)",
                 "X between X and X",
                 "X not between X and X",
                 "X in (X : X]",
                 "X not in [X : X)",
                 "S like S",
                 "S like S escape S",
                 "cast(X as bool)"});
  }

  Word value(Type type, bool wild, TextBuffer& text) {
    if (type == Type::integer)
      return word_of(wild ? pick({kHighest, kLowest}) : static_cast<std::int64_t>(below(7)) - 3);
    if (type == Type::real) {
      return word_of(wild ? pick({std::numeric_limits<double>::quiet_NaN(), 1e300})
                          : pick({0.0, -0.0, 1.5, -2.0, 3.0}));
    }
    if (type == Type::text)
      return text.add(wild ? pick({"", "%"}) : pick({"0", "1", "1       ", "0        "}));
    return below(2);
  }

  std::mt19937 random_;
};

std::string shown(const Word* row, const Assignment& one) {
  if (is_null(row, one.slot)) return row[one.slot] == 0 ? "null" : "a null that is not 0";
  if (one.value.type == Type::text) return in_quotes(text_of(row[one.slot]));
  if (one.value.type == Type::real && std::isnan(real_of(row[one.slot]))) return "NaN";
  return std::to_string(integer_of(row[one.slot]));
}

std::string shown(const Word* row, const Preparation& steps) {
  if (row[steps.passes] == 0) return "dropped";
  const bool retracts = steps.retracts != kNoSlot && row[steps.retracts] != 0;
  std::string text = steps.where && !retracts ? std::to_string(row[steps.selected]) : "";
  for (const auto* stage : {&steps.identity, &steps.for_windows, &steps.for_select}) {
    for (const Assignment& one : *stage) text += " " + shown(row, one);
  }
  return text;
}

/// For each row, what it is given or why it fails. All go through one buffer, as a host's events do.
std::vector<std::string> one_by_one(const Preparation& steps, const Table& table,
                                    const std::vector<Word>& rows) {
  Preparer preparer(steps, table.width, {});
  std::vector<Word> row(table.width);
  std::vector<std::string> results;
  for (std::size_t at = 0; at < rows.size(); at += table.width) {
    for (const Expression& column : table.columns)
      write_value(row.data(), column.slot(), read_value(&rows[at], column.slot()));
    try {
      preparer.prepare(row.data());
      results.push_back(shown(row.data(), steps));
    } catch (const EvaluationError& error) {
      results.emplace_back(error.what());
    }
  }
  return results;
}

std::vector<std::string> in_batches(const Preparation& steps, std::size_t width, std::vector<Word> rows) {
  Preparer preparer(steps, width, {});
  std::vector<std::string> results;
  while (results.size() * width < rows.size()) {
    Word* first = &rows[results.size() * width];
    const std::size_t count = std::min(rows.size() / width - results.size(), Preparer::kMostRows);
    const std::size_t ready = preparer.prepare(first, count);
    for (std::size_t row = 0; row < ready; ++row) results.push_back(shown(first + row * width, steps));
    if (ready != count) results.push_back(preparer.fault());
  }
  return results;
}

Preparation random_preparation(Dice& dice, Table& table, std::string& log) {
  const auto written = [&](char type) {
    std::string text = dice.expression(type, 1 + dice.below(3));
    log += text + "\n";
    return text;
  };
  const auto any = [&] { return table.assigned(written(dice.pick({'I', 'R', 'S', 'B'}))); };
  Preparation steps;
  steps.passes = add_slot(table.width);
  if (dice.below(4) == 0) {
    steps.identity.push_back(table.assigned(written('B') + " is true"));
    steps.retracts = steps.identity[0].slot;
  }
  if (dice.below(2) == 0) steps.filter = table.checked(written('B'));
  steps.for_windows.push_back(any());
  if (dice.below(4) == 0) steps.required = {steps.for_windows[0].slot, table.columns[2].slot()};
  if (dice.below(3) == 0) {
    steps.where = table.checked(written('B'));
    steps.selected = add_slot(table.width);
  }
  steps.for_select.push_back(any());
  return steps;
}

TEST(Expressions, ColumnsAgreeWithRowsOnValuesAndErrors) {
  constexpr unsigned kCases = 1500;
  std::size_t compiled = 0;
  std::size_t failing = 0;
  for (unsigned seed = 0; seed < kCases; ++seed) {
    Dice dice(seed);
    Table table(dice.pick<std::size_t>({0, 0, 9, 60}), dice.below(2) == 0);
    std::string log;
    Preparation steps;
    try {
      steps = random_preparation(dice, table, log);
    } catch (const QueryError&) {  // A constant did not convert.
      continue;
    }
    TextBuffer text;
    const std::vector<Word> rows = dice.rows(table, 1 + dice.below(200), text);
    const std::vector<std::string> expected = one_by_one(steps, table, rows);
    ASSERT_EQ(in_batches(steps, table.width, rows), expected) << "seed " << seed << "\n" << log;
    ++compiled;
    failing += std::ranges::any_of(expected, [](const std::string& result) {
      return result.find(" is not a ") != std::string::npos || result.ends_with("integer");
    });
  }
  EXPECT_GT(compiled, kCases / 2);
  EXPECT_GT(failing, kCases / 20);
  EXPECT_LT(failing, compiled / 2);
}

/// What `text` comes to where i0 and i1 are as given and i2 is null. Every way of running it must agree.
std::string outcome(const std::string& text, std::int64_t i0, std::int64_t i1 = kHighest) {
  Table table;
  Preparation steps;
  steps.passes = add_slot(table.width);
  steps.for_windows = {table.assigned(text)};
  std::vector<Word> row(table.width);
  row[table.columns[0].slot()] = word_of(i0);
  row[table.columns[1].slot()] = word_of(i1);
  set_null(row.data(), table.columns[2].slot());
  std::vector<Word> rows;
  for (int i = 0; i < 8; ++i) rows.insert(rows.end(), row.begin(), row.end());

  std::string result;
  try {
    std::vector<Word> target(table.width);
    Routine routine(std::nullopt, steps.for_windows, {});
    routine.run({row.data()}, target.data());
    result = " " + shown(target.data(), steps.for_windows[0]);
  } catch (const EvaluationError& error) {
    result = error.what();
  }
  EXPECT_EQ(one_by_one(steps, table, rows), std::vector(8, result)) << text;
  EXPECT_EQ(in_batches(steps, table.width, rows), std::vector(8, result)) << text;
  return result.substr(result.find_first_not_of(' '));
}

TEST(Expressions, WhatIsNotReachedDoesNotFail) {
  EXPECT_EQ(outcome("i0 > 5 and i1 + 1 > 0", 1), "0");
  EXPECT_EQ(outcome("i0 < 5 or i1 + 1 > 0", 1), "1");
  EXPECT_EQ(outcome("case when i0 = 1 then 7 when i1 + 1 > 0 then 8 else i1 + 2 end", 1), "7");
  EXPECT_EQ(outcome("case i0 when 2 then i1 + 1 else 9 end", 1), "9");
  EXPECT_EQ(outcome("coalesce(i2, i0, i1 + 1)", 1), "1");
  EXPECT_EQ(outcome("i0 in (i2, 1, i1 + 1)", 1), "1");
  EXPECT_EQ(outcome("i2 in (i1 + 1)", 1), "null");
  EXPECT_EQ(outcome("i2 + (i1 + 1)", 1), "null");
  EXPECT_EQ(outcome("least(i0, i2, i1 + 1)", 1), "null");
}

TEST(Expressions, WhatIsReachedFailsAndTheFirstFailureIsNamed) {
  for (const char* text : {"i2 > 5 and i1 + 1 > 0", "case when i2 > 5 and i0 = 1 and i1 + 1 > 0 then 1 end",
                           "i2 > 5 or i1 + 1 > 0", "(i1 + 1) + i2", "i0 in (i2, i1 + 1)",
                           "i2 between 0 and i1 + 1", "(i1 + 1) * (i1 + 2)"}) {
    EXPECT_EQ(outcome(text, 1), "i1 + 1 overflows a 64-bit integer") << text;
  }
}

TEST(Expressions, AConstantDivisorGivesTheSameRemainder) {
  const std::int64_t edges[] = {1,        2,  3,  7,    100,  1'000'000'007, kHighest / 2, kHighest - 1,
                                kHighest, -1, -2, -100, -101, kLowest + 1,   kLowest};
  for (const std::int64_t divisor : edges) {
    for (const std::int64_t value : edges) {
      EXPECT_EQ(outcome("i0 % " + std::to_string(divisor), value),
                std::to_string(divisor == -1 ? 0 : value % divisor))
          << value << " % " << divisor;
    }
  }
  EXPECT_EQ(outcome("i0 % 0", 5), "null");
}

TEST(Expressions, LongProgramsRun) {
  std::string values = "i0";
  std::string sum = "i0";
  for (int i = 1; i < 900; ++i) sum += " + 1";
  for (int i = 1; i < 20'000; ++i) values += ", " + std::to_string(i);
  EXPECT_EQ(outcome(sum, 1), "900");
  EXPECT_EQ(outcome("greatest(" + values + ")", 1), "19999");
  EXPECT_EQ(outcome("i1 in (" + values + ")", 0, 19'999), "1");
}

TEST(Routine, ReadsAnAbsentRowAsNullAndAssignsOnlyIfItPasses) {
  Table table;
  const std::vector items{table.assigned("i0"), table.assigned("i0 + 1"), table.assigned("coalesce(i0, 5)")};
  Routine routine = [&] {
    const Routine original(table.checked("not (i0 is 3)"), items, {});
    return Routine(original);
  }();
  std::vector<Word> event(table.width);
  std::vector<Word> target(table.width);
  const auto results = [&] {
    return shown(target.data(), items[0]) + " " + shown(target.data(), items[1]) + " " +
           shown(target.data(), items[2]);
  };
  EXPECT_TRUE(routine.run({}, target.data()));
  EXPECT_EQ(results(), "null null 5");
  event[table.columns[0].slot()] = 3;
  EXPECT_FALSE(routine.run({event.data()}, target.data()));
  EXPECT_EQ(results(), "null null 5");
  event[table.columns[0].slot()] = 8;
  EXPECT_TRUE(routine.run({event.data()}, target.data()));
  EXPECT_EQ(results(), "8 9 8");
}

}  // namespace
}  // namespace weir::detail
