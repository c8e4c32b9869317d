#include "stream/bad_rows.hpp"

#include "io/output/escape.hpp"

namespace weir::detail {

void BadRows::add(std::size_t index, const Fault& fault) {
  if (!skips_) throw RefusedRow(describe_fault(source_, index, fault));
  if (count_++ == 0) first_ = describe_fault(source_, index, fault);
  if (list_) list_({false, {source_.origin(index), source_.raw(index)}, fault.column, fault.cause});
}

void BadRows::save(Saver& saver) const {
  saver.put(count_);
  saver.put_text(first_);
}

void BadRows::load(Loader& saved) {
  saved.read(count_);
  first_ = saved.text();
}

std::string place_of(const Origin& origin) {
  if (origin.partition >= 0) {
    return std::string(origin.file) + ", partition " + std::to_string(origin.partition) + ", offset " +
           std::to_string(origin.line - 1);
  }
  const char* unit = origin.file.empty() ? "row " : origin.counts_events ? ", event " : ", line ";
  return std::string(origin.file) + unit + std::to_string(origin.line);
}

std::string describe_fault(const Source& source, std::size_t index, const Fault& fault) {
  return place_of(source.origin(index)) +
         (fault.column.empty() ? "" : ", column " + printable(fault.column)) + ": " + fault.cause +
         (fault.advice.empty() ? "" : "; " + fault.advice);
}

}  // namespace weir::detail
