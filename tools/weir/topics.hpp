// All that the rest of the command asks of Kafka. Without librdkafka, kafka/absent.cpp answers.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "arguments.hpp"
#include "io/kafka/address.hpp"
#include "io/output/outbox.hpp"
#include "io/source/stored_input.hpp"

namespace weir::cli {

struct Input;
struct InputNeeds;

/// If the command line has a topic, or an option for one. It touches no broker. Throws OptionError.
void check_kafka_options(const Arguments& arguments);

// The rest wait for the brokers.

/// An input for each partition.
std::vector<StoredInput> open_topic(const Arguments& arguments, const std::string& address);

/// For --output. `job` tells a job with --state from all others, and is empty for a run that has none.
std::shared_ptr<Outbox> open_outbox(const Input& input, const std::string& job);

/// `weir run` with --group. Returns the exit status.
int run_in_group(const Arguments& arguments, const InputNeeds& needs);

inline bool writes_to_topic(const Arguments& arguments) {
  return is_topic(arguments.find("output").value_or(""));
}

}  // namespace weir::cli
