#include "io/time/zones.hpp"

#include <cctz/time_zone.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <string>

#include "io/bytes/ascii.hpp"
#include "io/time/civil.hpp"
#include "io/time/epoch.hpp"

namespace weir::detail {
namespace {

// cctz would open any path, and "localtime" would make results depend on the host.
bool may_name_zone(std::string_view name) {
  const auto fits = [](char c) {
    return is_letter(c) || is_digit(c) || std::string_view("/_+-").find(c) != std::string_view::npos;
  };
  return !name.empty() && is_letter(name.front()) && std::ranges::all_of(name, fits) &&
         !name.ends_with("localtime") && name.find("//") == std::string_view::npos;
}

std::shared_ptr<const Zone> load_zone(const std::string& name) {
  cctz::time_zone rules;
  if (!cctz::load_time_zone(name, &rules)) return nullptr;
  const auto offset_at = [&](cctz::time_point<cctz::seconds> time) {
    return rules.lookup(time).offset * kSecond;
  };
  const cctz::time_point<cctz::seconds> first{cctz::seconds{kDawn / kSecond}};
  std::vector<Zone::Change> changes;
  cctz::time_zone::civil_transition next;
  for (auto time = first; rules.next_transition(time, &next);) {
    const auto at = rules.lookup(next.to).trans;
    if (at <= time || to_time(at) == kNever) break;
    time = at;
    changes.push_back({to_time(at), offset_at(at)});
  }
  return std::make_shared<const Zone>(offset_at(first), changes);
}

}  // namespace

std::shared_ptr<const Zone> find_zone(std::string_view name) {
  static std::mutex mutex;
  static std::map<std::string, std::shared_ptr<const Zone>> known;
  const std::optional<int> offset = parse_offset(name);
  const std::string key = offset ? " " + std::to_string(*offset) : std::string(name);
  if (!offset && !may_name_zone(name)) return nullptr;

  const std::scoped_lock lock(mutex);
  if (const auto found = known.find(key); found != known.end()) return found->second;
  auto zone = offset ? std::make_shared<const Zone>(*offset * kSecond) : load_zone(key);
  if (zone) known.emplace(key, zone);
  return zone;
}

}  // namespace weir::detail
