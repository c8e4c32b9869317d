// --follow: an input file as a log that has no end.
#pragma once

#include <string>

#include "input/plan.hpp"
#include "io/bytes/followed_log.hpp"

namespace weir::cli {

/// Lookups, standard input and pipes are read as ever.
bool can_follow(const NamedPath& named);

/// Has `file` read the log at `path`, from the top of `part`. Throws OptionError and InputError.
void follow(StoredInput& file, const std::string& path, RegularFile part);

/// For a run with no state.
PrepareFile follow_from_top(const Arguments& arguments);

}  // namespace weir::cli
