// Types and columns in a checkpoint. A type is its kind and its scale.
#pragma once

#include <vector>

#include "arguments.hpp"
#include "weir/base/codec.hpp"
#include "weir/query/columns.hpp"

namespace weir::cli {

void save_type(Saver& saver, Type type);
Type load_type(Loader& saved);

void save_columns(Saver& saver, const std::vector<Column>& columns);
std::vector<Column> load_columns(Loader& saved);

}  // namespace weir::cli
