// A checkpoint whose checksums are right, but whose state is not, is either refused, or resumes and can be
// saved again.
//
// The input chooses a golden checkpoint and a number of workers. Each 8 bytes after that change its body: 3
// say where, 1 how, and 4 with what.
#include <cstring>
#include <map>

#include "io/table/source.hpp"
#include "query/row_engine.hpp"
#include "support/checkpoint_cases.hpp"
#include "weir/checkpoint/file.hpp"

namespace {

using namespace weir::detail;
using weir::test::CheckpointCase;

struct Golden {
  explicit Golden(const CheckpointCase& one) {
    QueryInput input;
    input.columns = parse_schema(weir::test::kCaseSchema);
    input.has_clock = true;
    input.time_column = 0;
    input.time_unit = 1;
    input.lateness = one.lateness_ns;
    input.columns.front().nullable = false;
    query = compile_query(one.query, input);
    read_checkpoint(std::string(WEIR_CHECKPOINT_FOLDER "/") + one.name + "-v1.ckpt", Maker::stream,
                    [&](Loader& all) {
                      Saver engine;
                      engine.put_text(all.text());
                      body = engine.bytes();
                      all = Loader({});
                    });
  }

  CompiledQuery query;
  std::string body;
};

void change(std::string& body, std::uint64_t edit) {
  // Each stage starts with a text, so only the last one's words are at whole offsets from the end.
  const std::size_t skew = (edit >> 28U & 1U) * (edit >> 29U & 7U);
  const std::size_t at = body.size() - 8 - (edit & 0xFFFFFFU) % (body.size() / 8 - 1) * 8 - skew;
  const auto value = static_cast<std::uint64_t>(static_cast<std::int32_t>(edit >> 32U));
  std::uint64_t word = 0;
  std::memcpy(&word, &body[at], sizeof(word));
  switch (edit >> 24U & 7U) {
    case 0: word = value; break;
    case 1: word = value << 32U; break;
    case 2: word = value % 4; break;
    case 3: word += 1; break;
    case 4: word -= 1; break;
    case 5: word ^= std::uint64_t{1} << (value % 64); break;
    case 6: word = (std::uint64_t{1} << 63U) - value % 3; break;
    default: std::memcpy(&word, &body[(at + value % 64 * 8) % (body.size() - 8)], sizeof(word));
  }
  std::memcpy(&body[at], &word, sizeof(word));
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size < 2) return 0;
  static std::map<const CheckpointCase*, Golden> known;
  const CheckpointCase& one = weir::test::kCheckpointCases[data[0] % weir::test::kCheckpointCases.size()];
  const Golden& golden = known.try_emplace(&one, one).first->second;
  std::string body = golden.body;
  for (std::size_t at = 2; at + 8 <= size; at += 8)
    change(body, load<std::uint64_t>(reinterpret_cast<const Byte*>(data + at)));

  Loader loader(body);
  std::optional<RowEngine> engine;
  try {
    engine.emplace(golden.query, options_for(one, data[1] % 16 == 15 ? 2 : 0).engine,
                   RowSinks{[](const OutputRow&) {}, {}, {}}, &loader);
  } catch (const weir::CheckpointError&) {
    if (body == golden.body) std::abort();
    return 0;
  }
  static Saver again;
  again.clear();
  engine->save(again);
  engine->abandon();
  return 0;
}
