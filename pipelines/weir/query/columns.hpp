// The columns of a query's input and of its results.
#pragma once

#include <memory>
#include <string>

#include "weir/options.hpp"
#include "weir/query/word.hpp"
#include "weir/time.hpp"

namespace weir::detail {

struct ArrowForm;

struct Column {
  std::string name;
  Type type = Type::text;
  bool nullable = true;
  std::shared_ptr<const ArrowForm> form{};  ///< If it came as Arrow, so that it can leave as it came.
};

struct OutputColumn {
  std::string name;
  Type type = Type::text;
  Slot slot = kNoSlot;
};

/// A result. It and its text are valid during the call that is given it.
struct OutputRow {
  const Word* words = nullptr;
  Time time = kDawn;  ///< The clock, or kDawn if there is none.
  Op op = Op::insert;
  bool partial = false;
  bool by_timer = false;
};

}  // namespace weir::detail
