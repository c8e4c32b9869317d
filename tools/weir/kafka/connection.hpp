// What one process and a member of a group both need to reach their topics.
#pragma once

#include "arguments.hpp"
#include "io/kafka/topic_reader.hpp"
#include "io/source/stored_input.hpp"

namespace weir::cli {

/// The first call makes it, so signals are to be caught by then. It lasts as long as the process.
KafkaContext& kafka_context(const Arguments& arguments);

StoredInput open_partition(const Arguments& arguments, TopicReader& reader, int partition);

}  // namespace weir::cli
