// Builds a circuit, and reads its counts.
#include <algorithm>
#include <set>

#include "query/run/graph/circuit.hpp"
#include "query/run/row_pusher.hpp"
#include "weir/runtime/setup.hpp"

namespace weir::detail {
namespace {

/// Deals the workers out in turn to the stages that can use them. One with no key can use only one.
std::vector<int> share_workers(const Program& program, int workers, bool sink_on_workers) {
  const std::deque<Stage>& stages = program.stages;
  std::vector<int> shares(stages.size());
  if (sink_on_workers && workers > 0) {
    shares.back() = 1;
    --workers;
  }
  for (int before = 0; before != workers;) {
    before = workers;
    for (std::size_t i = 0; i < stages.size() && workers > 0; ++i) {
      if (!stages[i].takes_workers || (shares[i] > 0 && stages[i].route.is_global())) continue;
      ++shares[i];
      --workers;
    }
  }
  return shares;
}

/// The gates of a bus at which the report counts rows.
std::set<Slot> counted_gates(const Program& program, std::size_t bus) {
  std::set<Slot> slots;
  for (const Account& account : program.accounts) {
    if (account.bus == bus) slots.insert({account.entered, account.passed});
  }
  slots.erase(kNoSlot);
  return slots;
}

}  // namespace

Circuit::Circuit(const std::shared_ptr<const Program>& program, const Options& options,
                 const PassingText& text, RowSinks sinks, Loader* saved, MakeStageFeed make)
    : program_(program),
      sinks_(std::move(sinks)),
      segments_(1),
      late_row_(program->input.width),
      time_(program->input.time) {
  check_options(options);
  for (const Stage& stage : program->stages) {
    Node& node = nodes_.emplace_back(stage, segments_.size() - 1);
    if (std::holds_alternative<JoinPlan>(stage.window))
      node.join_rows.resize(kLongestRun * stage.events.width);
    if (stage.is_bottleneck) {
      segments_.back().last = &node;
      segments_.emplace_back();
    } else {
      segments_.back().inner.push_back(&node);
    }
  }
  lay_lines(text);
  std::vector<Loader> records =
      saved != nullptr ? load(saved->record()) : std::vector(nodes_.size(), Loader({}));
  try {
    start_stages(options, text, records, make);
  } catch (...) {
    for (Node& node : nodes_) {
      if (node.feed) node.feed->abandon();  // Or one that has resumed would release its rows.
    }
    throw;
  }
}

void Circuit::lay_lines(const PassingText& text) {
  for (const Bus& bus : program_->buses) {
    Line& line = lines_.emplace_back(bus);
    if (lines_.size() > 1) line.steps = preparers_for(bus, text.reserve());
    const std::set<Slot> counted = counted_gates(*program_, lines_.size() - 1);
    line.gates = std::vector<Gate>(counted.begin(), counted.end());
    if (bus.limit_ends_input && bus.limit == 0) limited_ = segments_.data();
    for (const Reader& reader : bus.readers) {
      const bool to_bus = reader.kind == Reader::Kind::bus;
      Node* node = to_bus || reader.kind == Reader::Kind::sink ? nullptr : &nodes_[reader.target];
      const RowEvents target = node != nullptr
                                   ? node->stage.events
                                   : RowEvents{to_bus ? program_->buses[reader.target].width : 0, {}};
      line.outlets.push_back(
          {reader,
           reader.kind,
           reader.gate,
           reader.guard ? &*reader.guard : nullptr,
           node,
           node != nullptr && node == segments_.front().last,
           {reader.copies, target.width, target.text},
           {reader.late_row, late_row_.size()},
           reader.elements ? std::make_unique<Unnester>(*reader.elements, text.reserve()) : nullptr});
    }
    const auto is_plain_sink = [](const Outlet& outlet) {
      return outlet.kind == Reader::Kind::sink && outlet.gate == kNoSlot && outlet.guard == nullptr;
    };
    line.only_leads_out = line.outlets.size() == 1 && is_plain_sink(line.outlets.front()) &&
                          line.steps.empty() && line.gates.empty() && !bus.limit && bus.clock == kNoSlot &&
                          bus.partial == kNoSlot;
  }
  input_ = &lines_.front();
}

void Circuit::start_stages(const Options& options, const PassingText& text, std::span<Loader> saved,
                           MakeStageFeed make) {
  const std::vector<int> shares = share_workers(*program_, options.workers, sinks_.on_workers);
  const MemoryBudget budget{options.memory_limit, {}};
  std::size_t hired = 0;
  for (std::size_t i = 0; i < nodes_.size(); ++i) {
    Options own = options;
    own.workers = shares[i];
    own.memory_limit = (options.memory_limit + nodes_.size() - 1) / nodes_.size();
    own.cpus.clear();
    for (int worker = 0; worker < shares[i] && !options.cpus.empty(); ++worker)
      own.cpus.push_back(options.cpus[hired++ % options.cpus.size()]);
    Node& node = nodes_[i];
    Loader* const its_own = saved[i].is_done() ? nullptr : &saved[i];
    node.has_workers = shares[i] > 0;
    node.feed = make({program_, node.stage, text, budget, false, its_own}, own, sinks_for(node));
    if (its_own != nullptr) note_resumed(node);
  }
}

RowSinks Circuit::sinks_for(Node& node) {
  RowSinks sinks;
  sinks.unseen_rows = sinks_.unseen_rows;
  sinks.on_workers = sinks_.on_workers && &node == &nodes_.back();
  if (sinks.on_workers) {
    sinks.row = [this, show = sinks_.row](OutputRow row) {
      row.time = shown_time(row.time);
      row.partial = row.partial || marks_partial_.load(std::memory_order::relaxed);
      show(row);
      if (row.partial) partial_results_.fetch_add(1, std::memory_order::relaxed);
    };
  } else {
    sinks.row = [this, &node](const OutputRow& row) { take_from(node, row); };
  }
  if (!sinks_.late || node.stage.late_row.empty()) {
    sinks.late = sinks_.late;
    return sinks;
  }
  sinks.late = [tell = sinks_.late, copy = RowCopy(node.stage.late_row, late_row_.size()), input = late_row_](
                   const Word* row, Time clock) mutable {
    copy(row, input.data());
    tell(input.data(), clock);
  };
  return sinks;
}

std::uint64_t Circuit::passed(std::size_t bus, Slot gate) const noexcept {
  const Line& line = lines_[bus];
  return gate == kNoSlot ? line.rows.get() : std::ranges::find(line.gates, gate, &Gate::slot)->passed.get();
}

Report Circuit::report() const {
  Report whole{.late = late_.get(),
               .rows = results_.get(),
               .partial_rows = partial_results_.load(std::memory_order::relaxed)};
  WorkerReport feeder;
  bool feeder_has_stage = nodes_.empty();
  for (const Account& account : program_->accounts) {
    StageReport& stage = whole.stages.emplace_back(StageReport{account.name});
    if (!account.stage) {
      stage.rows = passed(account.bus, account.passed);
      stage.accepted = std::max(stage.rows, passed(account.bus, account.entered));
      if (account.is_limit) stage.accepted += lines_[account.bus].refused.get();
      stage.filtered = stage.accepted - stage.rows;
    } else {
      const Node& node = nodes_[*account.stage];
      const Report own = node.feed->report();
      const std::uint64_t guarded = node.late.get();
      stage = {account.name,       own.accepted + guarded, own.filtered,
               own.late + guarded, own.discarded,          own.rows};
      whole.late += own.late;
      whole.grown += own.grown;
      if (sinks_.on_workers && &node == &nodes_.back()) whole.rows = own.rows;
      if (node.has_workers) {
        whole.workers.insert(whole.workers.end(), own.workers.begin(), own.workers.end());
      } else {
        feeder_has_stage = true;
        feeder.keys += own.workers.front().keys;
        feeder.bytes += own.workers.front().bytes;
      }
    }
    whole.filtered += stage.filtered;
    whole.discarded += stage.discarded;
  }
  if (feeder_has_stage) whole.workers.push_back(feeder);
  if (whole.stages.size() == 1) whole.stages.clear();
  whole.accepted = accepted();
  return whole;
}

}  // namespace weir::detail
