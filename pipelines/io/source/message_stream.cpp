#include "io/source/message_stream.hpp"

#include <algorithm>

#include "io/bytes/ascii.hpp"
#include "io/bytes/file_stream.hpp"
#include "io/bytes/limits.hpp"
#include "io/infer/keyed_format.hpp"
#include "io/json/json_syntax.hpp"
#include "io/table/json_walker.hpp"

namespace weir::detail {
namespace {

/// So many with no time are taken as a sign that its column was misspelt.
constexpr std::size_t kMostMessagesWithoutTime = 100;

enum class Shows : std::uint8_t { no_object, no_time, types };

Shows examine(std::string_view line, const SourceOptions& options) {
  Chunk chunk;
  chunk.bytes.assign(line.begin(), line.end());
  chunk.bytes.resize((chunk.size = line.size()) + kPadding);
  if (!JsonWalker().walk(chunk.text().substr(0, line.size() - 1))) return Shows::no_object;
  const std::unique_ptr<TextFormat> format =
      make_keyed_format([] { return make_json_syntax(JsonFraming::messages); });
  Survey survey = format->make_survey(options);
  format->sample(chunk, survey);
  return survey.lacks_time() ? Shows::no_time : Shows::types;
}

}  // namespace

bool MessageStream::find_sample(const SourceOptions& options, Deadline deadline) {
  while (!sample_) {
    if (searched_ == held_.size()) {
      const Flow flow = look_further(deadline);
      if (flow == Flow::end) sample_ = "";
      if (flow != Flow::data) break;
    }
    const std::string_view line =
        std::string_view(held_).substr(searched_, held_.find('\n', searched_) + 1 - searched_);
    searched_ += line.size();
    if (trimmed(line).empty()) continue;
    const Shows shows = examine(line, options);
    // A record whose elements have the times is not bad for having none.
    const bool is_bad = shows == Shows::no_object || options.unnestings.empty();
    if (shows == Shows::types || (shows == Shows::no_time && ++without_time_ == kMostMessagesWithoutTime)) {
      sample_ = line;
    } else if (is_bad && ends_at_bad_message) {
      sample_ = "";
    }
  }
  return sample_.has_value();
}

Received MessageStream::read(std::span<char> into, Deadline deadline) {
  if (position_ == held_.size()) {
    held_.clear();
    position_ = 0;
    if (const Flow flow = fetch(held_, deadline); flow != Flow::data) return {flow};
  }
  const std::size_t size = held_.copy(into.data(), into.size(), position_);
  position_ += size;
  given_ += size;
  return {Flow::data, size};
}

void find_samples(std::span<MessageStream* const> partitions, const SourceOptions& options) {
  using std::chrono::steady_clock;
  constexpr std::chrono::milliseconds kTurn{10};
  const bool awaits_each = options.time_column && !options.merge.idle;
  // Under --idle, other inputs are not kept waiting for an empty topic.
  const bool may_give_up = options.merge.idle && options.shares_schema;
  const Deadline began = steady_clock::now();
  while (!is_interrupted(options.interrupt_fd)) {
    bool has_one =
        may_give_up && steady_clock::now() - began >= std::chrono::nanoseconds{*options.merge.idle};
    MessageStream* awaited = nullptr;
    MessageStream* empty = nullptr;
    for (MessageStream* partition : partitions) {
      if (partition->find_sample(options, kNoWait)) {
        has_one |= !partition->sample()->empty() || partition->ends_at_bad_message;
      } else if (partition->is_awaited) {
        (awaits_each || partition->is_behind() ? awaited : empty) = partition;
      }
    }
    if (awaited == nullptr && !has_one) awaited = empty;
    if (awaited == nullptr) return;
    awaited->look_further(steady_clock::now() + kTurn);
  }
}

}  // namespace weir::detail
