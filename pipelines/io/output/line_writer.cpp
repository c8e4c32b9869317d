#include "io/output/line_writer.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "io/bytes/encoding.hpp"
#include "io/csv/csv_dialect.hpp"
#include "io/output/escape.hpp"
#include "weir/query/wide_word.hpp"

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

  static std::string lead(const OutputField& /*field*/, bool first) { return first ? "" : ","; }

  char* put_text(char* out, std::string_view text) const {
    return put_csv_cell(out, terminal ? printable(text) : text, escape_formulas);
  }

  /// Readers skip a row that repeats the header, so one that would is written with more quotes.
  char* end_row(char* start, char* end, std::size_t cells) {
    const std::string_view row(start, end);
    if (row.size() < cells) ++blank_rows;
    return row == header && !row_like_header.empty() ? put(start, row_like_header) : end;
  }

  bool terminal;
  bool escape_formulas;
  std::string header{};
  std::string row_like_header{};  // Two bytes longer, for which any row has room.
  std::uint64_t blank_rows = 0;
};

struct JsonSyntax {
  static constexpr std::string_view kNull{"null"};
  static constexpr std::string_view kQuote{"\""};
  static constexpr std::string_view kEnd{"}\n"};

  static std::string lead(const OutputField& field, bool first) {
    return (first ? "{" : ",") + json_string(field.name) + ":";
  }

  static char* put_text(char* out, std::string_view text) noexcept { return put_json_string(out, text); }
  static char* end_row(char* /*start*/, char* end, std::size_t /*cells*/) noexcept { return end; }

  std::uint64_t blank_rows = 0;
};

template <class Syntax>
class LineWriter final : public RowWriter {
 public:
  LineWriter(OutputFile& file, std::span<const OutputField> fields, TimeStyle time_style, Syntax syntax)
      : file_(file), time_style_(time_style), syntax_(std::move(syntax)) {
    for (const OutputField& field : fields) {
      Cell& cell = cells_.emplace_back(Cell{field, Syntax::lead(field, cells_.empty())});
      cell.lead_size = cell.lead.size();
      cell.lead.append(kStride, '\0');
      remember(cell, 0);
      fixed_room_ += cell.lead.size() + (field.type.is_decimal() ? kDecimalRoom : kValueRoom);
      if (field.type == Type::text && field.slot != kNoSlot) text_slots_.push_back(field.slot);
    }
  }

  void write(const OutputRow& row) override {
    std::size_t room = fixed_room_;
    for (const Slot slot : text_slots_) room += escape_room(text_of(row.words[slot]).size());
    char* const start = file_.reserve(room);
    char* out = start;
    for (Cell& cell : cells_) {
      out = put_lead(out, cell);
      const std::optional<Word> value = cell.field.read(row);
      out = value ? put_value(out, cell, *value) : put(out, Syntax::kNull);
    }
    file_.commit(put(syntax_.end_row(start, out, cells_.size()), Syntax::kEnd));
  }

  [[nodiscard]] std::uint64_t blank_rows() const override { return syntax_.blank_rows; }

 private:
  // Copies of a fixed size compile to a move or two, so they overshoot into room kept for that.
  static constexpr std::size_t kStride = 16;
  static constexpr std::size_t kValueRoom = kNumberRoom + 2 * Syntax::kQuote.size();

  struct Cell {
    OutputField field;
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
    switch (cell.field.type.kind) {
      case TypeKind::integer: return put_integer(out, integer_of(word));
      case TypeKind::real:
        if (std::isfinite(real_of(word))) return put_real(out, real_of(word));
        return put(put_real(put(out, Syntax::kQuote), real_of(word)), Syntax::kQuote);
      case TypeKind::decimal:
      case TypeKind::wide_decimal:
        return put_decimal(out, units_of(cell.field.type, word), cell.field.type.scale);
      case TypeKind::text: return syntax_.put_text(out, text_of(word));
      case TypeKind::boolean: return word != 0 ? put(out, "true") : put(out, "false");
      case TypeKind::timestamp: break;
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

/// Whether the header would pass for a row, a comment, JSON or a byte-order mark, with this name bare.
bool misleads(std::string_view name, bool is_first) {
  constexpr std::array<std::string_view, 5> kOpenings{"#", "//", "{", "[", kUtf8Mark};
  const auto opens = [name](std::string_view opening) { return name.starts_with(opening); };
  return looks_like_value(name) || (is_first && std::ranges::any_of(kOpenings, opens));
}

void spell_header(std::span<const OutputField> fields, CsvSyntax& syntax) {
  std::size_t bare_at = std::string::npos;
  std::size_t bare_size = 0;
  for (const OutputField& field : fields) {
    const bool is_first = &field == fields.data();
    const std::string name = syntax.terminal ? printable(field.name) : field.name;
    std::string cell(escape_room(name.size()), '\0');
    cell.resize(put_csv_cell(cell.data(), name, syntax.escape_formulas, misleads(name, is_first)) -
                cell.data());
    syntax.header += CsvSyntax::lead(field, is_first);
    if (bare_at == std::string::npos && !cell.starts_with('"')) {
      bare_at = syntax.header.size();
      bare_size = cell.size();
    }
    syntax.header += cell;
  }
  if (fields.size() == 1 || bare_at == std::string::npos) return;  // Then no row is taken for the header.
  syntax.row_like_header = syntax.header;
  syntax.row_like_header.insert(bare_at + bare_size, 1, '"').insert(bare_at, 1, '"');
}

}  // namespace

std::unique_ptr<RowWriter> make_csv_writer(OutputFile& file, std::span<const OutputField> fields,
                                           const OutputStyle& style) {
  CsvSyntax syntax{file.is_terminal(), style.escape_formulas};
  spell_header(fields, syntax);
  if (style.header) file.write(syntax.header + '\n');
  return std::make_unique<LineWriter<CsvSyntax>>(file, fields, style.time, std::move(syntax));
}

std::unique_ptr<RowWriter> make_jsonl_writer(OutputFile& file, std::span<const OutputField> fields,
                                             const OutputStyle& style) {
  return std::make_unique<LineWriter<JsonSyntax>>(file, fields, style.time, JsonSyntax{});
}

}  // namespace weir::detail
