// Waits until what was written is on the disk, so that a checkpoint can rely on it. Both throw WriteError.
#pragma once

#include <string>

namespace weir::cli {

/// Its directory too, since the file may be new.
void sync_file(int descriptor, const std::string& path);

void sync_standard_output();

}  // namespace weir::cli
