#include "io/kafka/address.hpp"

#include <algorithm>
#include <cctype>

#include "io/bytes/encoding.hpp"
#include "io/bytes/errors.hpp"

namespace weir::detail {

TopicAddress TopicAddress::parse(std::string_view text) {
  // These two do not quote it, since it may hold a password.
  if (text.find_first_of("@?") != text.npos)
    throw OptionError("a kafka:// address takes no user, password or property; put those in --kafka-config");
  const std::string_view rest = text.substr(kKafkaScheme.size());
  const std::size_t slash = rest.find('/');
  if (slash == 0 || slash == rest.npos) throw OptionError("a topic is written kafka://HOST:PORT/TOPIC");
  check_topic_name(rest.substr(slash + 1), "the name of a topic");
  return {std::string(rest.substr(0, slash)), std::string(rest.substr(slash + 1))};
}

void check_topic_name(std::string_view name, std::string_view what) {
  constexpr std::size_t kLongest = 249;
  const auto fits = [](unsigned char c) { return std::isalnum(c) != 0 || c == '.' || c == '_' || c == '-'; };
  if (name.empty() || name.size() > kLongest || name == "." || name == ".." ||
      !std::ranges::all_of(name, fits)) {
    throw OptionError(std::string(what) + " takes 1 to " + std::to_string(kLongest) +
                      " letters, digits, dots, dashes and underscores, not " + cite(name));
  }
}

}  // namespace weir::detail
