// Whatever weir writes, it reads back whole: random tables of awkward names and values, in each format.
#include <gtest/gtest.h>

#include <limits>
#include <random>

#include "io/capture/capture_source.hpp"
#include "io/capture/capture_writer.hpp"
#include "io/input/harness.hpp"
#include "io/output/row_writer.hpp"
#include "io/output/scratch_file.hpp"

namespace weir::detail::harness {
namespace {

constexpr std::string_view kNames[] = {"a",    "b",        "px",   "a|b",        "a;b",       "a,b",
                                       "x\ty", "count(*)", "#n",   "//",         "{",         "[]",
                                       "2023", "1.5",      "true", "two\nlines", "a.b",       "NA",
                                       "q\"r", "é",        "-x",   "14:30:01",   "\uFEFFmark"};
constexpr std::string_view kPieces[] = {"a",   "b", "px", "|",  ";",   ",",  "\t",  "\n",        "\r",  "\"",
                                        " ",   "#", "//", "{",  "}",   "[",  "\\",  "é",         "NA",  "1",
                                        "1,5", "=", "'",  "\1", "007", "\v", "1.5", "{\"k\":1}", "null"};

struct Table {
  SourceInfo info;
  InputLayout layout;
  std::vector<std::vector<Word>> rows;
  TextBuffer text;
};

class Generator {
 public:
  explicit Generator(unsigned seed) : random_(seed) {}

  Table table() {
    Table table;
    const bool only_text = one_in(2);
    for (std::size_t width = 1 + random_() % 4; table.info.columns.size() < width;) {
      const std::string name(kNames[random_() % (one_in(2) ? 3 : std::size(kNames))]);
      if (find_column(table.info.columns, name)) continue;
      table.info.columns.push_back(
          {name, only_text ? Type::text : Type{static_cast<TypeKind>(random_() % 5)}});
    }
    table.layout = layout_of_all(table.info);
    table.rows.resize(1 + random_() % 6, std::vector<Word>(table.layout.width));
    for (std::vector<Word>& row : table.rows) {
      const bool spells_header = one_in(6);
      for (std::size_t i = 0; i < table.info.columns.size(); ++i) {
        const Column& column = table.info.columns[i];
        const bool is_name = spells_header && column.type == Type::text;
        row[table.layout.columns[i]] = is_name ? table.text.add(column.name) : value(column.type, table.text);
        if (!is_name && one_in(4)) set_null(row.data(), table.layout.columns[i]);
      }
    }
    return table;
  }

 private:
  bool one_in(unsigned odds) { return random_() % odds == 0; }

  Word value(Type type, TextBuffer& buffer) {
    using Limits = std::numeric_limits<double>;
    constexpr double kReals[] = {
        -0.0, 1.234, 1e300, Limits::denorm_min(), -Limits::infinity(), Limits::quiet_NaN()};
    const std::int64_t number = integer_of(random_()) >> random_() % 64;
    switch (type.kind) {
      case TypeKind::integer: return word_of(number);
      case TypeKind::decimal:
      case TypeKind::wide_decimal: throw std::logic_error("no decimal is inferred, so none is made here");
      case TypeKind::real:
        return word_of(one_in(2) ? kReals[random_() % std::size(kReals)] : static_cast<double>(number) / 7);
      case TypeKind::boolean: return random_() % 2;
      case TypeKind::timestamp: return word_of(number / 2);
      case TypeKind::text: break;
    }
    std::string text;
    for (std::size_t pieces = random_() % 4; pieces > 0; --pieces)
      text += kPieces[random_() % std::size(kPieces)];
    return buffer.add(text);
  }

  std::mt19937_64 random_;
};

/// Returns how many rows the writer says are blank.
std::uint64_t write(const Table& table, InputFormat format, const std::string& path) {
  auto file = std::make_unique<OutputFile>(path);
  if (format == InputFormat::capture) {
    CaptureWriter writer(std::move(file), {table.info.columns}, table.layout, {.buffer_bytes = 4096});
    for (const std::vector<Word>& row : table.rows) writer.append(row.data(), 1);
    writer.finish(Incomplete::emit);
    return 0;
  }
  std::vector<OutputColumn> columns;
  columns.reserve(table.info.columns.size());
  for (const Column& column : table.info.columns)
    columns.push_back({column.name, column.type, table.layout.columns[columns.size()]});
  const auto writer =
      make_row_writer(*file, columns, {format == InputFormat::csv ? OutputFormat::csv : OutputFormat::jsonl});
  for (const std::vector<Word>& row : table.rows) writer->write({row.data()});
  file->close();
  return writer->blank_rows();
}

void check(InputFormat format, unsigned tables) {
  for (unsigned seed = 0; seed < tables && !testing::Test::HasFailure(); ++seed) {
    const ScratchFile file;
    const Table table = Generator(seed).table();
    Lines expected;
    std::uint64_t blank_rows = 0;
    for (const std::vector<Word>& row : table.rows) {
      const auto is_missing = [&](Slot slot) { return is_null(row.data(), slot); };
      if (format == InputFormat::csv && std::ranges::all_of(table.layout.columns, is_missing)) {
        ++blank_rows;
      } else {
        expected.push_back(spell_row(row.data(), table.info, table.layout));
      }
    }
    EXPECT_EQ(write(table, format, file.path), blank_rows);
    SCOPED_TRACE("seed " + std::to_string(seed) + ":\n" + file.contents());

    // Text does not say its types, so they are given. The dialect and the names must be found without help.
    for (const bool names_one : {false, true}) {
      With options = With().threads(0);
      options.open_capture = capture_opener();
      options.widened = table.info.columns;
      if (names_one) options.named = {table.info.columns.back().name};
      const auto source = open_stored(std::vector{file_of(file.contents())}, options);
      ASSERT_EQ(spell_columns(source->info()), spell_columns(table.info));
      source->bind(table.layout);
      EXPECT_EQ(read_rest(*source, table.layout), expected);
      EXPECT_EQ(source->omissions().blank_rows, blank_rows);
    }
  }
}

TEST(RoundTrip, Csv) { check(InputFormat::csv, 2'000); }
TEST(RoundTrip, JsonLines) { check(InputFormat::jsonl, 500); }
TEST(RoundTrip, Capture) { check(InputFormat::capture, 100); }

}  // namespace
}  // namespace weir::detail::harness
