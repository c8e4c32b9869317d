#include "run/run_files.hpp"

#include <utility>

namespace weir::cli {
namespace {

std::unique_ptr<OutputFile> rows_file(Outputs& outputs) {
  auto file = outputs.take("output");
  return file ? std::move(file) : standard_output();
}

}  // namespace

RunFiles::RunFiles(Outputs& outputs, const BoundQuery& bound, const std::shared_ptr<Outbox>& outbox,
                   Collector* collector)
    : rows(outbox ? std::make_unique<OutputFile>(-1, *bound.input.arguments.find("output"))
                  : rows_file(outputs),
           outbox, collector),
      rejects(outputs.take("rejects")),
      held(outputs.take("held")),
      stats(outputs.take("stats")),
      first_columns(bound.input.qualified_columns()) {}

void RunFiles::save(Saver& saver) {
  saver.put_record([&] { rows.save(saver); });
  saver.put_record([&] { rejects.save(saver); });
}

}  // namespace weir::cli
