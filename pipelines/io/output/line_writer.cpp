#include "io/output/line_writer.hpp"

#include <array>
#include <cmath>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

#include "io/output/escape.hpp"

namespace weir::detail {
namespace {

char* put(char* out, std::string_view text) noexcept {
  std::memcpy(out, text.data(), text.size());
  return out + text.size();
}

struct CsvSyntax {
  static constexpr std::string_view kNull{""};
  static constexpr std::string_view kQuote{""};
  static constexpr std::string_view kEnd{"\n"};

  static std::string lead(const Field& /*field*/, bool first) { return first ? "" : ","; }

  char* put_text(char* out, std::string_view text) const {
    return put_csv_cell(out, terminal ? printable(text) : text, escape_formulas);
  }

  bool terminal;
  bool escape_formulas;
};

struct JsonSyntax {
  static constexpr std::string_view kNull{"null"};
  static constexpr std::string_view kQuote{"\""};
  static constexpr std::string_view kEnd{"}\n"};

  static std::string lead(const Field& field, bool first) {
    return (first ? "{" : ",") + json_string(field.name) + ":";
  }

  static char* put_text(char* out, std::string_view text) noexcept { return put_json_string(out, text); }
};

template <class Syntax>
class LineWriter final : public RowWriter {
 public:
  LineWriter(OutputFile& file, std::span<const Field> fields, TimeStyle time_style, Syntax syntax)
      : file_(file), time_style_(time_style), syntax_(syntax) {
    for (const Field& field : fields) {
      Cell& cell = cells_.emplace_back(Cell{field, Syntax::lead(field, cells_.empty())});
      cell.lead_size = cell.lead.size();
      cell.lead.append(kStride, '\0');
      remember(cell, 0);
      fixed_room_ += cell.lead.size() + kValueRoom;
      if (field.type == Type::text && field.slot != kNoSlot) text_slots_.push_back(field.slot);
    }
  }

  void write(const OutputRow& row) override {
    std::size_t room = fixed_room_;
    for (const Slot slot : text_slots_) room += escape_room(text_of(row.words[slot]).size());
    char* out = file_.reserve(room);
    for (Cell& cell : cells_) {
      out = put_lead(out, cell);
      const std::optional<Word> value = cell.field.read(row);
      out = value ? put_value(out, cell, *value) : put(out, Syntax::kNull);
    }
    file_.commit(put(out, Syntax::kEnd));
  }

 private:
  // Copies of a fixed size compile to a move or two, so they overshoot into room kept for that.
  static constexpr std::size_t kStride = 16;
  static constexpr std::size_t kValueRoom = kNumberRoom + 2 * Syntax::kQuote.size();

  struct Cell {
    Field field;
    std::string lead;
    std::size_t lead_size = 0;
    // The rows of one window repeat its bounds, so the last time is kept as text.
    Time time = 0;
    std::array<char, kValueRoom> time_text{};
    std::size_t time_size = 0;
  };

  static char* put_lead(char* out, const Cell& cell) noexcept {
    std::memcpy(out, cell.lead.data(), kStride);
    if (cell.lead_size > kStride) std::memcpy(out, cell.lead.data(), cell.lead_size);
    return out + cell.lead_size;
  }

  char* put_value(char* out, Cell& cell, Word word) {
    switch (cell.field.type) {
      case Type::integer: return put_integer(out, integer_of(word));
      case Type::real:
        if (std::isfinite(real_of(word))) return put_real(out, real_of(word));
        return put(put_real(put(out, Syntax::kQuote), real_of(word)), Syntax::kQuote);
      case Type::text: return syntax_.put_text(out, text_of(word));
      case Type::boolean: return word != 0 ? put(out, "true") : put(out, "false");
      case Type::timestamp: break;
    }
    if (cell.time != integer_of(word)) remember(cell, integer_of(word));
    std::memcpy(out, cell.time_text.data(), kValueRoom);
    return out + cell.time_size;
  }

  void remember(Cell& cell, Time time) const noexcept {
    const std::string_view quote = time_style_.iso ? Syntax::kQuote : "";
    char* const start = cell.time_text.data();
    cell.time = time;
    cell.time_size =
        static_cast<std::size_t>(put(put_time(put(start, quote), time, time_style_), quote) - start);
  }

  OutputFile& file_;
  TimeStyle time_style_;
  Syntax syntax_;
  std::vector<Cell> cells_;
  std::vector<Slot> text_slots_;
  std::size_t fixed_room_ = Syntax::kEnd.size();
};

void write_header(OutputFile& file, std::span<const Field> fields, const CsvSyntax& syntax) {
  for (const Field& field : fields) {
    file.write(CsvSyntax::lead(field, &field == fields.data()));
    file.commit(syntax.put_text(file.reserve(escape_room(field.name.size())), field.name));
  }
  file.write(CsvSyntax::kEnd);
}

}  // namespace

std::unique_ptr<RowWriter> make_csv_writer(OutputFile& file, std::span<const Field> fields,
                                           const OutputStyle& style) {
  const CsvSyntax syntax{file.is_terminal(), style.escape_formulas};
  if (style.header) write_header(file, fields, syntax);
  return std::make_unique<LineWriter<CsvSyntax>>(file, fields, style.time, syntax);
}

std::unique_ptr<RowWriter> make_jsonl_writer(OutputFile& file, std::span<const Field> fields,
                                             const OutputStyle& style) {
  return std::make_unique<LineWriter<JsonSyntax>>(file, fields, style.time, JsonSyntax{});
}

}  // namespace weir::detail
