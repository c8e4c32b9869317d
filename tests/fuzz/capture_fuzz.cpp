// Any bytes either replay or end in InputError or OptionError. Random changes would all stop at a checksum,
// so each input is also tried with its checksums mended.
#include <cstdint>
#include <cstdlib>
#include <string>

#include "io/capture/block.hpp"
#include "io/capture/bytes.hpp"
#include "io/capture/capture_reader.hpp"
#include "io/capture/capture_source.hpp"
#include "io/capture/split_capture.hpp"
#include "io/source/named_inputs.hpp"
#include "io/time/epoch.hpp"
#include "support/memory_stream.hpp"

namespace weir::detail {
namespace {

std::string with_good_checksums(std::string bytes) {
  std::size_t start = kCaptureMagic.size() + sizeof kCaptureVersion;
  while (start + sizeof(BlockFrame) <= bytes.size()) {
    const std::size_t size = sizeof(BlockFrame) + load<BlockFrame>(&bytes[start]).size;
    store<std::uint64_t>(&bytes[start], checksum_of(std::string_view{bytes}.substr(start, size)));
    start += size;
  }
  return bytes;
}

void check_row(const SourceInfo& info, const InputLayout& layout, const Word* row, bool is_lookup) {
  const std::vector<Column>& columns = info.columns;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const Slot slot = layout.columns[i];
    if (slot == kNoSlot) continue;
    if (is_null(row, slot) && (row[slot] != 0 || (!columns[i].nullable && info.inputs.all.empty())))
      std::abort();
    if (columns[i].type == Type::boolean && row[slot] > 1) std::abort();
    if (columns[i].type == Type::text && !is_null(row, slot)) {
      const std::string text{text_of(row[slot])};
      if (text.size() <= kShortText && row[slot] != short_text(text))
        std::abort();  // Each text has one form.
    }
  }
  if (layout.time != kNoSlot && !is_lookup && !is_event_time(integer_of(row[layout.time]))) std::abort();
}

/// Null if the command would refuse these inputs.
std::unique_ptr<Source> open_any(StoredInput stored, const SourceOptions& options) {
  const std::optional<SplitCapture> split = split_capture(stored, options.format);
  if (!split) return open_stored({&stored, 1}, options);
  SourceOptions plain;
  plain.open_capture = options.open_capture;
  plain.parse_threads = 0;
  RecordedOrder order{open_stored({&split->order, 1}, plain), {}};
  std::vector<NamedSource> inputs;
  std::optional<bool> has_clock;
  for (const CaptureHeader& header : split->header.inputs) {
    order.inputs.emplace_back(inputs.size());
    inputs.push_back(
        {header.name, header.is_lookup, open_stored({&split->inputs[inputs.size()], 1}, options)});
    const bool own = inputs.back().source->info().has_clock;
    if (!header.is_lookup && std::exchange(has_clock, own) == !own) return nullptr;
  }
  return merge_inputs(std::move(inputs), {}, std::move(order));
}

void replay(const std::string& bytes, const SourceOptions& options) {
  try {
    const auto open = [&] { return std::make_unique<PiecewiseStream>(bytes, 1 + bytes.size() % 97); };
    const auto source = open_any({"fuzz", open, bytes.size() % 3 == 0}, options);
    if (!source) return;
    const SourceInfo& info = source->info();
    InputLayout layout = whole_layout(info.columns.size(), info.has_clock);
    if (!info.columns.empty() && bytes.size() % 2 == 0)
      layout.columns[bytes.size() / 2 % info.columns.size()] = kNoSlot;
    source->bind(layout);
    bool shown = false;
    for (Batch batch; (batch = source->read(kNoWait)).step != Step::end;) {
      if (batch.step != Step::rows) continue;
      for (std::size_t i = 0; i < batch.count; ++i) {
        const bool is_lookup = !info.inputs.all.empty() && info.inputs.all[source->input_of(i)].is_lookup;
        check_row(info, layout, batch.rows + i * layout.width, is_lookup);
      }
      if (!std::exchange(shown, true) && !source->raw(batch.count - 1).starts_with('{')) std::abort();
      if (info.spelling && !source->spelled(0)) std::abort();
    }
  } catch (const InputError&) {
    return;
  } catch (const OptionError&) {
    return;
  }
}

}  // namespace
}  // namespace weir::detail

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace weir::detail;
  const std::string bytes(reinterpret_cast<const char*>(data), size);
  const std::string mended = with_good_checksums(bytes);
  SourceOptions options;
  options.format = InputFormat::capture;
  options.open_capture = capture_opener();
  options.parse_threads = 0;
  options.keeps_spelling = size % 4 == 1;
  if (size % 4 == 2) options.query = "select * from T";  // That of a seed.
  replay(bytes, options);
  replay(mended, options);
  constexpr const char* kColumns[] = {"ts", "sym", "px", "buy", "sent"};  // Those of the seeds.
  options.time_column = kColumns[size % std::size(kColumns)];
  replay(mended, options);
  return 0;
}
