#include "command.hpp"
#include "failure.hpp"
#include "signals.hpp"

namespace weir::cli {

Command run_command();
Command explain_command();
Command describe_command();
Command record_command();
Command latency_command();

}  // namespace weir::cli

int main(int argc, char** argv) {
  using namespace weir::cli;
  int status = 0;
  try {
    report_failed_writes_as_errors();
    const Command commands[] = {run_command(), explain_command(), describe_command(), record_command(),
                                latency_command()};
    status = dispatch(commands, argc, argv);
  } catch (...) {
    Failures failures;
    failures.add_current();
    status = failures.report();
  }
  die_of_caught_signal();
  return status;
}
