#include "io/kafka/properties.hpp"

#include <librdkafka/rdkafka.h>

#include <algorithm>
#include <array>
#include <memory>

#include "io/bytes/ascii.hpp"
#include "io/bytes/encoding.hpp"
#include "io/bytes/errors.hpp"
#include "io/bytes/file_stream.hpp"

namespace weir::detail {
namespace {

bool is_secret(std::string_view key) {
  constexpr std::string_view kSigns[] = {"password", "passphrase", "secret",    "username",
                                         ".pem",     ".config",    "extensions"};
  return std::ranges::any_of(kSigns, [key](std::string_view sign) { return key.find(sign) != key.npos; });
}

std::string read_properties(const std::string& path) {
  constexpr std::size_t kMostBytes = std::size_t{1} << 20U;
  std::string text;
  std::array<char, 4096> piece{};
  try {
    FileStream file(path, -1);
    while (const std::size_t size = file.read(piece, kForever).size) {
      if (text.append(piece.data(), size).size() > kMostBytes) throw InputError(path + " is over 1 MiB");
    }
  } catch (const InputError& error) {
    throw OptionError(std::string("--kafka-config: ") + error.what());
  }
  return text;
}

}  // namespace

void KafkaProperties::add_file(const std::string& path) {
  const std::string text = read_properties(path);
  for (std::size_t begin = 0, end = 0, number = 1; begin < text.size(); begin = end + 1, ++number) {
    end = std::min(text.find('\n', begin), text.size());
    const std::string_view line = trimmed(std::string_view(text).substr(begin, end - begin));
    // What looks like a key may be the second line of a password.
    if (!line.empty() && !line.starts_with('#')) add(line, path + ", line " + std::to_string(number), false);
  }
}

void KafkaProperties::add_option(std::string_view assignment) { add(assignment, "--kafka", true); }

void KafkaProperties::add(std::string_view assignment, const std::string& place, bool may_name_unknown) {
  const std::size_t equals = assignment.find('=');
  const std::string key(trimmed(assignment.substr(0, equals)));
  // In "sasl.password:c2VjcmV0==", what seems to be the key is not to be quoted.
  if (equals == assignment.npos || key.find_first_of(": \t") != key.npos)
    throw OptionError(place + ": expected KEY=VALUE");
  const std::string value(trimmed(assignment.substr(equals + 1)));

  const std::unique_ptr<rd_kafka_conf_t, void (*)(rd_kafka_conf_t*)> trial(rd_kafka_conf_new(),
                                                                           rd_kafka_conf_destroy);
  std::array<char, 512> quotes_value{};
  switch (
      rd_kafka_conf_set(trial.get(), key.c_str(), value.c_str(), quotes_value.data(), quotes_value.size())) {
    case RD_KAFKA_CONF_OK: break;
    case RD_KAFKA_CONF_UNKNOWN:
      throw OptionError(place + ": librdkafka has no " +
                        (may_name_unknown ? "property " + cite(key) : "such property"));
    case RD_KAFKA_CONF_INVALID: throw OptionError(place + ": librdkafka does not take that value for " + key);
  }
  values_[key] = value;
  if (!is_secret(key) || value.empty()) return;
  secrets_.push_back(value);
  std::ranges::sort(secrets_, std::greater{}, &std::string::size);
}

std::string_view KafkaProperties::find(std::string_view key) const {
  const auto found = values_.find(key);
  return found == values_.end() ? std::string_view{} : found->second;
}

std::string KafkaProperties::without_secrets(std::string text) const {
  constexpr std::string_view kMask = "[secret]";
  for (const std::string& secret : secrets_) {
    for (std::size_t at = 0; (at = text.find(secret, at)) != text.npos; at += kMask.size())
      text.replace(at, secret.size(), kMask);
  }
  return text;
}

}  // namespace weir::detail
