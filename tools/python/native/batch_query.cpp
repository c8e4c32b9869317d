#include "batch_query.hpp"

#include <chrono>
#include <future>

#include "console.hpp"
#include "io/arrow/batch_builder.hpp"
#include "run/result_forms.hpp"
#include "run/run_query.hpp"
#include "signals.hpp"

namespace weir::python {
namespace {

class OutcomeCollector final : public cli::Collector {
 public:
  explicit OutcomeCollector(Outcome& outcome) noexcept : outcome_(outcome) {}

  std::unique_ptr<RowWriter> begin(const cli::BoundQuery& bound) override {
    Results& results = outcome_.results;
    auto builder = std::make_unique<BatchBuilder>(
        bound.query.output, cli::arrow_style(bound.input.settings), cli::result_forms(bound), kBatchRows,
        [&results](std::shared_ptr<const ArrayData> batch) { results.batches.push_back(std::move(batch)); });
    results = {builder->fields(), {}};
    return builder;
  }

  void end(const cli::Summary& summary, const std::exception_ptr& failure) override {
    outcome_.stats = cli::stats_of(summary);
    outcome_.failure = failure;
  }

 private:
  Outcome& outcome_;
};

Outcome run(const std::string& text, const cli::Arguments& arguments, cli::StopRequest& stop) {
  Outcome outcome;
  const cli::StopRequest::Heeded heeded(stop);
  cli::console::Listener listener([&](std::string_view kind, std::string_view message) {
    (kind == "note"      ? outcome.notes
     : kind == "warning" ? outcome.warnings
                         : outcome.errors)
        .emplace_back(message);
  });
  OutcomeCollector collector(outcome);
  cli::run_query(arguments, text, &collector);
  return outcome;
}

}  // namespace

Outcome run_batch_query(const std::string& text, cli::Arguments arguments,
                        const std::vector<std::shared_ptr<MemoryTable>>& tables,
                        const std::function<void()>& check_interrupt) {
  arguments.options["format"] = "none";
  for (const std::shared_ptr<MemoryTable>& table : tables)
    arguments.in_memory[table->name()] = [table](const SourceOptions& options) {
      return table->read(options);
    };

  constexpr std::chrono::milliseconds kLookEvery{50};
  cli::StopRequest stop;
  std::future<Outcome> running = std::async(std::launch::async, [&] { return run(text, arguments, stop); });
  try {
    while (running.wait_for(kLookEvery) != std::future_status::ready) check_interrupt();
  } catch (...) {
    stop.make();
    running.wait();
    throw;
  }
  return running.get();
}

}  // namespace weir::python
