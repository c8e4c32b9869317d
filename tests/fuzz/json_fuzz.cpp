// Any bytes as JSON, in lines or in an array.
#include "fuzz/reader_checks.hpp"
#include "io/bytes/limits.hpp"
#include "io/table/json_walker.hpp"

namespace weir::detail {
namespace {

/// If the second line matches the shape of the first, a walk of it must find the same values.
void check_shape(std::string text) {
  const std::size_t size = text.size();
  const std::size_t split = text.find('\n');
  if (split == std::string::npos) return;
  const std::size_t end = std::min(text.find('\n', split + 1), size);
  text.append(kPadding, '"');
  const std::string_view second = std::string_view(text).substr(split + 1, end - split - 1);

  JsonWalker walker;
  if (!walker.walk({text.data(), split})) return;
  JsonShape shape;
  walker.copy_shape(shape);
  std::vector<Cell> cells(shape.holes.size());
  for (std::size_t i = 0; i < cells.size(); ++i) shape.holes[i].cell = &cells[i];
  if (!walker.match(second, shape)) return;

  harness::require(walker.walk(second), "what matches a shape is valid");
  std::size_t next = 0;
  for (const JsonMember& member : walker.members()) {
    if (!member.is_object)
      harness::require(member.value.raw() == cells.at(next++).raw(), "a shape gives the values of a walk");
  }
}

}  // namespace
}  // namespace weir::detail

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace weir::detail;
  SourceOptions options = harness::options_for(size);
  options.format = InputFormat::jsonl;
  options.columns.clear();
  const std::string bytes(reinterpret_cast<const char*>(data), size);
  harness::check_reader(bytes, options);
  check_shape(bytes);
  return 0;
}
