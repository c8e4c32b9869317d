#include "io/bytes/errors.hpp"
#include "topics.hpp"

namespace weir::cli {
namespace {

[[noreturn]] void refuse_kafka() {
  throw OptionError(
      "this weir was built without Kafka; install librdkafka (on Debian, apt-get install librdkafka-dev), "
      "and then run CMake and build it again");
}

}  // namespace

void check_kafka_options(const Arguments& /*arguments*/) { refuse_kafka(); }
std::vector<StoredInput> open_topic(const Arguments& /*arguments*/, const std::string& /*address*/) {
  refuse_kafka();
}
std::shared_ptr<Outbox> open_outbox(const Input& /*input*/, const std::string& /*job*/) { refuse_kafka(); }
int run_in_group(const Arguments& /*arguments*/, const InputNeeds& /*needs*/) { refuse_kafka(); }

}  // namespace weir::cli
