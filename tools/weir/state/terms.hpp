// What must be the same for a run to go on from a checkpoint, besides what the engine checks for itself.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "input/input.hpp"
#include "query/compile.hpp"
#include "weir/base/codec.hpp"

namespace weir::cli {

/// Each is what a message calls it, and its value. One that a checkpoint does not list was empty.
using Terms = std::vector<std::pair<std::string, std::string>>;

/// Those that the command line decides.
Terms terms_of_options(const Input& input);
/// Those that the query and the data decide.
Terms terms_of_results(const Input& input, const CompiledQuery& query);

void save_terms(Saver& saver, const Terms& terms);
Terms load_terms(Loader& saved);

/// Throws CheckpointError, naming the first that differs.
void require_same(const Terms& then, const Terms& now);

}  // namespace weir::cli
