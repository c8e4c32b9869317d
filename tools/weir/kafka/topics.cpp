#include <algorithm>

#include "console.hpp"
#include "input/input.hpp"
#include "io/bytes/file_stream.hpp"
#include "io/kafka/topic_writer.hpp"
#include "io/kafka/topics.hpp"
#include "kafka/connection.hpp"
#include "paths.hpp"
#include "signals.hpp"
#include "topics.hpp"

namespace weir::cli {
namespace {

KafkaProperties properties_of(const Arguments& arguments) {
  KafkaProperties properties;
  if (const auto path = arguments.find("kafka-config")) properties.add_file(*path);
  for (const auto& [option, value] : arguments.repeated) {
    if (option == "kafka") properties.add_option(value);
  }
  return properties;
}

/// Read once, since the file may be a pipe from a store of secrets.
const KafkaProperties& given_properties(const Arguments& arguments) {
  static const KafkaProperties properties = properties_of(arguments);
  return properties;
}

void check_group(const Arguments& arguments, const std::string& group) {
  check_topic_name(group, "--group");
  std::vector<NamedPath> streams = named_paths(arguments);
  std::erase_if(streams, [](const NamedPath& named) { return named.is_lookup; });
  if (streams.size() != 1 || !is_topic(streams.front().path))
    throw OptionError("--group shares the partitions of one topic, and the only other inputs can be lookups");
  check_topic_name("weir." + group + "." + TopicAddress::parse(streams.front().path).topic,
                   "the topic of the group's state");
  for (const std::string option : {"record", "held", "cpus"}) {
    if (arguments.has(option))
      throw OptionError("--" + option + " is for one engine, and --group has one for each partition");
  }
  for (const NamedPath& named : named_paths(arguments)) {
    if (named.is_lookup && !FileStream::is_regular(named.path))
      throw OptionError("--group reads a lookup once for each partition, so " + named.path +
                        " must be a regular file");
  }
}

}  // namespace

KafkaContext& kafka_context(const Arguments& arguments) {
  static KafkaContext context(given_properties(arguments), console::warning, signal_descriptor());
  return context;
}

void check_kafka_options(const Arguments& arguments) {
  given_properties(arguments);
  std::vector<TopicAddress> inputs;
  for (const NamedPath& named : named_paths(arguments)) {
    if (!is_topic(named.path)) continue;
    inputs.push_back(TopicAddress::parse(named.path));
    if (named.is_lookup)
      throw OptionError("a lookup is read whole, and a topic has no end; give it with --input");
  }
  if (const auto group = arguments.find("group")) check_group(arguments, *group);
  if (!writes_to_topic(arguments)) {
    if (inputs.empty())
      throw OptionError("--kafka and --kafka-config are for topics, and there is no kafka:// address");
    return;
  }
  const TopicAddress output = TopicAddress::parse(*arguments.find("output"));
  if (std::ranges::count(inputs, output) > 0)
    throw OptionError("--output " + output.name() + " would be its own input");
  if (arguments.find("format").value_or("jsonl") != "jsonl")
    throw OptionError("the messages of a topic are JSON; leave out --format");
}

StoredInput open_partition(const Arguments& arguments, TopicReader& reader, int partition) {
  StoredInput input{.name = reader.address().name(),
                    .open = {},
                    .live = true,
                    .bookmark = std::make_shared<Bookmark>(),
                    .messages = reader.open(partition)};
  input.messages->ends_at_bad_message = !Settings(arguments).skip_bad_rows;
  return input;
}

std::vector<StoredInput> open_topic(const Arguments& arguments, const std::string& address) {
  const auto reader = std::make_shared<TopicReader>(kafka_context(arguments), TopicAddress::parse(address));
  std::vector<StoredInput> partitions(reader->count_partitions());
  for (int i = 0; i < std::ssize(partitions); ++i) partitions[i] = open_partition(arguments, *reader, i);
  return partitions;
}

std::shared_ptr<Outbox> open_outbox(const Input& input, const std::string& job) {
  KafkaContext& context = kafka_context(input.arguments);
  const TopicAddress address = TopicAddress::parse(*input.arguments.find("output"));
  const LedgerPlace place{{address.brokers, "weir." + address.topic}, 0, job};
  if (!job.empty()) check_topic_name(place.address.topic, "the topic of the job's state");
  ensure_topic(context, address, input.most_partitions > 0 ? input.most_partitions : kBrokersDefault);
  if (job.empty()) return std::make_shared<TopicWriter>(context, address, nullptr);
  LedgerPlace::prepare(context, place.address, 1);
  auto writer = std::make_shared<TopicWriter>(context, address,
                                              std::make_shared<Ledger>(context, place, Ledger::Rivals::none));
  writer->hold(true);  // The order of a merge, and where its inputs end, may be otherwise the next time.
  return writer;
}

}  // namespace weir::cli
