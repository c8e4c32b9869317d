#include "command.hpp"
#include "run/run_query.hpp"
#include "signals.hpp"

namespace weir::cli {
namespace {

constexpr std::string_view kRunFooter = R"help(Examples:
  # The mean of each symbol's last 100 prices, with every trade
  weir run "select sym, avg(px) from T#groupwin(sym)#length(100) group by sym" trades.csv

  # One-minute bars
  weir run "SELECT window_start, sym, MAX(px), MIN(px), SUM(qty)
            FROM TABLE(TUMBLE(TABLE T, DESCRIPTOR(ts), INTERVAL '1' MINUTE))
            GROUP BY window_start, window_end, sym" trades.csv

  # Each trade with the quote that stood at its time
  weir run "SELECT t.*, bid, ask FROM trades t ASOF JOIN quotes q USING (sym, ts)" \
           --input trades=t.csv --input quotes=q.csv

  # Lines each second from a live log, recorded for replay
  tail -f app.jsonl | weir run "select count(*) from T#time_batch(1 sec)" --time system --record day.weir

  # A log that is read for days: the same command goes on after a stop or a kill
  weir run bars.sql app.jsonl --follow --state bars.state --output bars.csv

  # The same from topic to topic, each row exactly once, in as many processes as you start
  weir run bars.sql kafka://localhost:9092/trades --output kafka://localhost:9092/bars --group bars

Without --input, any stream name in the query means the input. Rows go to standard output, all else to
standard error.
Exit status: 0; 1 for bad data or a failed run; 2 for a bad query or option. SIGINT, SIGTERM and
SIGHUP end the input and release the open windows, or save them, and then weir dies of the signal.)help";

int run(const Arguments& arguments) {
  const std::string query = load_query(*arguments.query);
  catch_stop_signals();
  return run_query(arguments, query, nullptr);
}

}  // namespace

Command run_command() {
  return {"run", "run a query over files or standard input", QueryUse::required, run_options(), kRunFooter,
          run};
}

}  // namespace weir::cli
