// Time zones by name, from the system's copy of the IANA database.
#pragma once

#include <memory>
#include <string_view>

#include "weir/windows/zone.hpp"

namespace weir::detail {

/// By an IANA name, or an offset such as "+02:00". Null if there is none. Any thread may ask, and a name
/// always gives the same object.
std::shared_ptr<const Zone> find_zone(std::string_view name);

/// The rest of a sentence whose subject is a name that `find_zone` does not know.
inline constexpr const char* kNotAZone =
    " is not a zone; use an IANA name such as America/New_York, or an offset such as +02:00";

}  // namespace weir::detail
