#include "rows/packet.hpp"

namespace weir::detail {

Packet::Spill& Packet::spill() {
  if (!spill_) spill_ = std::make_unique<Spill>();
  return *spill_;
}

Word* Packet::wide_room(std::size_t width) {
  if (spill().words.size() < width) spill_->words.resize(width);
  return spill_->words.data();
}

void Packet::pack_text(const Word* row, Word* copy, std::size_t width, const std::vector<Slot>& text) {
  if (spill_) spill_->text.clear();
  std::size_t used = width <= kRoom ? width : 0;
  for (const Slot slot : text) {
    if (!is_long_text(row[slot])) continue;
    const std::string_view bytes = text_of(row[slot]);
    const std::size_t words = round_up(sizeof(LongText) + bytes.size()) / sizeof(Word);
    if (words > kRoom - used) {
      copy[slot] = spill().text.add(bytes);
      continue;
    }
    auto* header = new (&room_[used]) LongText{static_cast<std::uint32_t>(bytes.size()), 0};
    std::memcpy(header + 1, bytes.data(), bytes.size());
    copy[slot] = reinterpret_cast<Word>(header);
    used += words;
  }
}

}  // namespace weir::detail
