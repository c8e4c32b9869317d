// --group: one thread takes turns among the partitions that Kafka gives this process.
#include <fmt/format.h>

#include <algorithm>
#include <future>
#include <map>
#include <utility>

#include "console.hpp"
#include "failure.hpp"
#include "io/kafka/membership.hpp"
#include "io/kafka/topics.hpp"
#include "kafka/connection.hpp"
#include "kafka/partition_run.hpp"
#include "outputs.hpp"
#include "signals.hpp"
#include "state/state.hpp"
#include "topics.hpp"

namespace weir::cli {
namespace {

using std::chrono::steady_clock;

/// GroupFiles has the other outputs.
constexpr std::string_view kStatsOption[] = {"stats"};

TopicAddress input_topic(const Arguments& arguments) {
  const std::vector<NamedPath> named = named_paths(arguments);
  return TopicAddress::parse(std::ranges::find(named, false, &NamedPath::is_lookup)->path);
}

/// On an empty input, so that a query is refused before any broker is waited for.
void explain_sharing(const Arguments& arguments, InputNeeds needs) {
  const std::string topic = input_topic(arguments).name();
  needs.only_partition = StoredInput{topic, [] { return std::make_unique<TextInMemory>(""); }};
  const std::vector<std::string> key = require_key(bind_query(arguments, needs.query_text, needs)).input_key;
  if (key.empty()) return;
  console::note(
      fmt::format("{} must be partitioned by {}: each partition has its own engine, so events that share a "
                  "key and not a partition give wrong rows",
                  topic, fmt::join(key, ", ")));
}

class Member {
 public:
  Member(const Arguments& arguments, const InputNeeds& needs)
      : arguments_(arguments),
        needs_(needs),
        settings_(arguments),
        group_(*arguments.find("group")),
        context_(kafka_context(arguments)),
        reader_(std::make_shared<TopicReader>(context_, input_topic(arguments))),
        files_(arguments),
        stats_(arguments, {}, kStatsOption) {}

  int run() {
    failures_.attempt([this] {
      try {
        join();
        work();
      } catch (const KafkaInterrupted&) {  // The signal ends the run, as at any other moment.
      }
    });
    std::vector<int> all;
    all.reserve(runs_.size());
    for (const auto& [partition, run] : runs_) all.push_back(partition);
    // After a failure the windows wait for a run that goes on.
    stop(all,
         failures_.any() || settings_.saves_on_stop ? Ending::saved
         : settings_.on_stop == Incomplete::emit    ? Ending::emitted
                                                    : Ending::discarded,
         true);
    if (has_begun_) failures_.attempt([this] { files_.flush(); });
    failures_.attempt([this] { summarize(); });
    return failures_.report();
  }

 private:
  static constexpr std::chrono::milliseconds kCatchUpPeriod{100};

  struct Wanted {
    Deadline since;
    Deadline next_try;
  };

  void join() {
    const int partitions = reader_->count_partitions();
    const TopicAddress& input = reader_->address();
    if (writes_to_topic(arguments_)) {
      output_ = TopicAddress::parse(*arguments_.find("output"));
      output_partitions_ = ensure_topic(context_, *output_, partitions);
    }
    state_name_ = group_ + "." + input.topic;
    if (output_ || !settings_.state) {
      ledgers_ = {output_.value_or(input).brokers, "weir." + state_name_};
      ledger_partitions_ = LedgerPlace::prepare(context_, *ledgers_, partitions);
    }
    membership_.emplace(context_, input, group_,
                        Membership::Listener{[this](int partition) { want(partition, {}); },
                                             [this](const std::vector<int>& taken, bool are_lost) {
                                               give_up(taken, are_lost);
                                             }});
  }

  void work() {
    // Messages end a nap. The group's news, and the ticks of the system clock, do not.
    const std::chrono::milliseconds nap{settings_.system_time ? 10 : 50};
    for (Deadline next_catch_up = kNoWait; caught_signal() == 0 && !failures_.any();) {
      membership_->poll();
      claim_wanted();
      bool is_busy = false;
      for_each_run([&](PartitionRun& run) { is_busy |= run.step(); });
      if (!is_busy || steady_clock::now() >= next_catch_up) {
        for_each_run([](PartitionRun& run) { run.catch_up(); });
        files_.flush();
        next_catch_up = steady_clock::now() + kCatchUpPeriod;
      }
      if (has_ended()) return;
      if (!is_busy) reader_->wait(steady_clock::now() + nap);
    }
  }

  [[nodiscard]] bool has_ended() const {
    return reader_->stops_at_end() && membership_->is_settled() && wanted_.empty() &&
           std::ranges::all_of(runs_, [](const auto& entry) { return entry.second->has_ended(); });
  }

  void want(int partition, std::chrono::seconds delay) {
    wanted_[partition] = {steady_clock::now(), steady_clock::now() + delay};
  }

  /// If it has indeed moved, the group will say so meanwhile.
  void start_over(int partition, const Fenced& fenced) {
    context_.report("partition " + std::to_string(partition) +
                    " has another owner, or its transaction was lost (" + fenced.what() +
                    "); it goes on from its checkpoint");
    want(partition, std::chrono::seconds(1));
  }

  /// Claims are made side by side, since each is several exchanges with the brokers.
  void claim_wanted() {
    constexpr std::chrono::seconds kUsualWait{3};
    std::map<int, std::future<PartitionClaim>> claims;
    for (auto& [partition, wanted] : wanted_) {
      if (steady_clock::now() < wanted.next_try) continue;
      wanted.next_try = steady_clock::now() + kCatchUpPeriod;
      PartitionClaim claim;
      if (settings_.state) {
        const std::string name = state_name_ + "." + std::to_string(partition);
        claim.lock = StateLock::try_take(*settings_.state, name + ".lock");
        claim.path = *settings_.state + "/" + name + ".checkpoint";
        if (!claim.lock && steady_clock::now() > wanted.since + kUsualWait)
          context_.report("waiting for another process to unlock " + *settings_.state + "/" + name + ".lock");
        if (!claim.lock) continue;
      }
      claims[partition] =
          std::async(std::launch::async, &Member::claim_ledger, this, partition, std::move(claim));
    }
    for (auto& [partition, claim] : claims) {
      try {
        auto run = std::make_unique<PartitionRun>(
            arguments_, needs_, open_partition(arguments_, *reader_, partition), claim.get(), files_);
        if (!std::exchange(has_begun_, true)) files_.drop_half_lines();
        runs_.emplace(partition, std::move(run));
        wanted_.erase(partition);
      } catch (const Fenced& fenced) {
        start_over(partition, fenced);
      }
    }
  }

  [[nodiscard]] PartitionClaim claim_ledger(int partition, PartitionClaim claim) const {
    if (!ledgers_) return claim;
    const LedgerPlace place{*ledgers_, partition % ledger_partitions_, std::to_string(partition)};
    claim.ledger = std::make_shared<Ledger>(context_, place, Ledger::Rivals::group);
    claim.topic = std::make_unique<TopicWriter>(context_, output_.value_or(*ledgers_), claim.ledger,
                                                partition % output_partitions_);
    return claim;
  }

  /// One that fails is dropped, and its last checkpoint stands.
  void attempt(int partition, const std::function<void(PartitionRun&)>& step) {
    const auto found = runs_.find(partition);
    if (found == runs_.end()) return;
    PartitionRun& run = *found->second;
    try {
      const std::optional<std::int64_t> saved = run.saved_offset();
      step(run);
      if (run.saved_offset() != saved) membership_->show_progress(partition, *run.saved_offset());
      return;
    } catch (const Fenced& fenced) {
      start_over(partition, fenced);
    } catch (...) {
      failures_.add_current();
      failures_.attempt([&] { run.abandon(); });
      count(run);
    }
    runs_.erase(found);
  }

  void for_each_run(const std::function<void(PartitionRun&)>& step) {
    for (auto next = runs_.begin(); next != runs_.end();) attempt((next++)->first, step);
  }

  void stop(const std::vector<int>& partitions, Ending ending, bool is_last) {
    for (const int partition : partitions)
      attempt(partition, [&](PartitionRun& run) { run.stop(ending, is_last); });
    for (const int partition : partitions) attempt(partition, [](PartitionRun& run) { run.finish(); });
    if (!is_last) return;
    for (const auto& [partition, run] : runs_) count(*run);
    if (runs_.size() < partitions.size() && !failures_.any() && ending == Ending::emitted)
      failures_.add("some partitions were lost during the stop, and keep their unfinished windows",
                    kExitFailed);
  }

  void give_up(const std::vector<int>& partitions, bool are_lost) {
    if (!are_lost) stop(partitions, Ending::saved, false);
    for (const int partition : partitions) {
      runs_.erase(partition);
      wanted_.erase(partition);
    }
  }

  void count(PartitionRun& run) {
    if (const std::optional<Summary> own = run.summary()) summary_.add(*own);
  }

  void summarize() {
    summary_.destination = output_ ? output_->name() : files_.name();
    summary_.end_with(failures_);
    if (console::is_terminal() && !failures_.reader_left()) show_stages(summary_);
    const std::unique_ptr<OutputFile> stats = has_begun_ || !failures_.any() ? stats_.take("stats") : nullptr;
    if (!stats) return;
    stats_.keep();
    stats->write(stats_of(summary_));
    stats->close();
  }

  const Arguments& arguments_;
  const InputNeeds& needs_;
  Settings settings_;
  std::string group_;
  KafkaContext& context_;
  std::shared_ptr<TopicReader> reader_;
  GroupFiles files_;
  Outputs stats_;
  bool has_begun_ = false;  // Until a partition has passed its checks, a refusal is to change no file.

  std::optional<TopicAddress> output_;
  int output_partitions_ = 1;
  std::string state_name_;
  std::optional<TopicAddress> ledgers_;
  int ledger_partitions_ = 1;

  // It outlives the runs, so their locks are free when the group is told.
  std::optional<Membership> membership_;
  std::map<int, Wanted> wanted_;
  std::map<int, std::unique_ptr<PartitionRun>> runs_;
  Summary summary_;
  Failures failures_;
};

}  // namespace

int run_in_group(const Arguments& arguments, const InputNeeds& needs) {
  explain_sharing(arguments, needs);
  if (arguments.has("state")) refuse_other_kind_of_job(arguments);
  return Member(arguments, needs).run();
}

}  // namespace weir::cli
