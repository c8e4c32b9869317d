#include "io/capture/block_writer.hpp"

#include <algorithm>
#include <utility>

#include "io/capture/bytes.hpp"

namespace weir::detail {

std::vector<InputLayout> layouts_of_inputs(const CaptureHeader& header, const InputLayout& layout) {
  if (header.inputs.empty()) return {layout};
  std::vector<InputLayout> layouts;
  std::span<const Slot> left = layout.columns;
  for (const CaptureHeader& input : header.inputs) {
    const std::span<const Slot> own = left.first(std::min(left.size(), input.columns.size()));
    layouts.push_back({layout.width, {own.begin(), own.end()}, layout.time});
    left = left.subspan(own.size());
  }
  return layouts;
}

BlockWriter::Encoders::Encoders(const CaptureHeader& header, const InputLayout& layout)
    : events(header.spelling ? EventEncoder({}, header.has_clock, {2, {}, 1})
                             : EventEncoder(header.columns, header.has_clock, layout)) {
  if (header.spelling) spelled.emplace(header);
}

void BlockWriter::Encoders::save(Saver& saver) const {
  saver.put(spelled.has_value());
  events.save(saver);
  if (spelled) spelled->save(saver);
}

void BlockWriter::Encoders::load(Loader& saved) {
  if (saved.get<bool>() != spelled.has_value())
    throw CheckpointError("one capture cannot hold both text and the typed events of another capture");
  events.load(saved);
  if (spelled) spelled->load(saved);
}

BlockWriter::BlockWriter(std::unique_ptr<OutputFile> file, const CaptureHeader& header,
                         const InputLayout& layout, Loader* saved)
    : file_(std::move(file)) {
  if (saved == nullptr) {
    begin_block(block_);
    encode_header(header, block_);
    file_->write(capture_preamble());
    write_block(BlockKind::header);
  }
  const std::vector<InputLayout> layouts = layouts_of_inputs(header, layout);
  for (const CaptureHeader& input : header.each_input()) inputs_.emplace_back(input, layouts[inputs_.size()]);
  if (!header.inputs.empty()) order_.emplace(header, InputLayout{3, {1}, 2});
  if (saved == nullptr) return;
  saved->read(blocks_);
  for (Encoders& input : inputs_) input.load(*saved);
  if (order_) order_->load(*saved);
}

void BlockWriter::save(Saver& saver) const {
  saver.put(blocks_);
  for (const Encoders& input : inputs_) input.save(saver);
  if (order_) order_->save(saver);
}

void BlockWriter::add_spelled(std::string_view row, Time time, std::size_t input) {
  inputs_[input].spelled->add_event(row, time);
  const Word only_time[] = {0, word_of(time)};
  add_event(only_time, input);
}

void BlockWriter::end_event(std::size_t input) {
  if (order_) {
    const Word number_with_no_time[] = {0, input, 0};
    order_->events.add_event(number_with_no_time);
  }
  const auto& [events, spelled] = inputs_[input];
  if (events.full() || (spelled && spelled->full()) || (order_ && order_->events.full())) flush();
}

// The order comes last, so that whoever has read it need not wait for its events, or find them torn.
void BlockWriter::flush() {
  for (std::size_t i = 0; i < inputs_.size(); ++i) write_events(inputs_[i], order_ ? i + 1 : kOnlyInput);
  if (order_) write_events(*order_, kOrderInput);
}

void BlockWriter::write_events(Encoders& encoders, std::size_t number) {
  auto& [events, spelled] = encoders;
  if (events.empty()) return;
  if (spelled && !spelled->new_columns().empty()) {
    begin_input_block(number);
    block_ += spelled->new_columns();
    write_block(BlockKind::columns);
  }
  begin_input_block(number);
  const std::span<const Word> times = events.times();  // They stay in place until the next event.
  events.encode(block_);
  if (spelled) spelled->encode(times, block_);
  write_block(BlockKind::events);
}

void BlockWriter::finish(Incomplete incomplete) {
  flush();
  begin_block(block_);
  append<std::uint8_t>(block_, incomplete == Incomplete::discard);
  write_block(BlockKind::stop);
  file_->close();
}

void BlockWriter::begin_input_block(std::size_t number) {
  begin_block(block_);
  append<std::uint16_t>(block_, number);
}

void BlockWriter::write_block(BlockKind kind) {
  seal_block(block_, kind, blocks_++);
  file_->write(block_);
  file_->flush();
}

}  // namespace weir::detail
