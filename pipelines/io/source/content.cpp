#include "io/source/content.hpp"

#include <algorithm>
#include <array>

#include "io/bytes/ascii.hpp"
#include "io/bytes/decoders.hpp"
#include "io/bytes/encoding.hpp"
#include "io/bytes/limits.hpp"
#include "io/bytes/zip.hpp"
#include "io/infer/keyed_syntax.hpp"
#include "io/json/json_framing.hpp"

namespace weir::detail {
namespace {

using namespace std::string_view_literals;

struct Foreign {
  std::string_view magic;
  std::string_view advice;
};

constexpr std::array<Foreign, 5> kForeign{{
    {"\xFD\x37zXZ", "compressed with xz; pipe it through xz -dc"},
    {"BZh91AY&SY", "compressed with bzip2; pipe it through bzip2 -dc"},
    {"\x04\x22\x4D\x18", "compressed with lz4; pipe it through lz4 -dc"},
    {"\xFF\xFE\0\0"sv, "in UTF-32; convert it to UTF-8"},
    {"\0\0\xFE\xFF"sv, "in UTF-32; convert it to UTF-8"},
}};

struct Binary {
  std::string_view magic;
  InputFormat format;
};

constexpr Binary kBinary[] = {
    {"PAR1\x15", InputFormat::parquet},
    {"ARROW1\0\0"sv, InputFormat::arrow},
    {"\xFF\xFF\xFF\xFF", InputFormat::arrow},
    {"\xD4\xC3\xB2\xA1", InputFormat::pcap},  // In microseconds and nanoseconds, and each byte order.
    {"\xA1\xB2\xC3\xD4", InputFormat::pcap},
    {"\x4D\x3C\xB2\xA1", InputFormat::pcap},
    {"\xA1\xB2\x3C\x4D", InputFormat::pcap},
    {"\n\r\r\n", InputFormat::pcap},
};

/// The version is a byte that text would not have.
bool starts_dbn(Lookahead& bytes) {
  return bytes.starts_with("DBN") && bytes.look_at(4) && static_cast<unsigned char>(bytes.seen()[3]) < '\t';
}

/// It has no magic, but starts with the size of a message, or 0, and then the letter of its type.
bool starts_itch(Lookahead& bytes) {
  if (!bytes.starts_with("\0"sv) || !bytes.look_at(3)) return false;
  const char size = bytes.seen()[1];
  return (size == 0 || (size >= 12 && size <= 50)) && is_letter(bytes.seen()[2]);
}

std::optional<InputFormat> binary_format_of(Lookahead& bytes) {
  for (const Binary& binary : kBinary) {
    if (bytes.starts_with(binary.magic)) return binary.format;
  }
  if (starts_dbn(bytes)) return InputFormat::dbn;
  return starts_itch(bytes) ? std::optional(InputFormat::itch) : std::nullopt;
}

void wrap(Content& content, std::unique_ptr<ByteStream> decoder, const char* trait) {
  content.bytes = std::make_unique<Lookahead>(std::move(decoder));
  content.traits.emplace_back(trait);
}

void undo_compression(Content& content, const std::string& name) {
  if (content.bytes->starts_with("PK\x03\x04") || content.bytes->starts_with("PK\x05\x06"))
    wrap(content, decode_zip(std::move(content.bytes), name), "zip");
  if (content.bytes->starts_with("\x1F\x8B")) {
    wrap(content, decode_gzip(std::move(content.bytes), name), "gzip");
  } else if (content.bytes->starts_with("\x28\xB5\x2F\xFD") || content.bytes->starts_with("P*M\x18")) {
    wrap(content, decode_zstd(std::move(content.bytes), name), "zstd");
  }
}

void undo_encoding(Content& content, const std::string& name) {
  if (content.bytes->look_at(2)) {
    // Without a byte-order mark, UTF-16 shows by the zero in its first, ASCII, character.
    const std::string_view start = content.bytes->seen().substr(0, 2);
    const bool little = start == "\xFF\xFE" || (start[0] != '\0' && start[1] == '\0');
    const bool big = start == "\xFE\xFF" || (start[0] == '\0' && start[1] != '\0');
    if (little || big) {
      const std::endian order = little ? std::endian::little : std::endian::big;
      wrap(content, decode_utf16(std::move(content.bytes), name, order), "UTF-16");
    }
  }
  if (content.bytes->starts_with(kUtf8Mark)) content.bytes->skip(kUtf8Mark.size());
}

std::string_view from_first_word(std::string_view text) {
  return text.substr(std::ranges::find_if_not(text, is_space) - text.begin());
}

bool starts_object(std::string_view text) {
  if (!text.starts_with('{')) return false;
  text = from_first_word(text.substr(1));
  return text.empty() || text.front() == '"' || text.front() == '}';
}

bool starts_array(std::string_view text) {
  if (!text.starts_with('[')) return false;
  text = from_first_word(text.substr(1));
  return text.empty() || text.front() == ']' || starts_object(text);
}

std::string_view after_comments(std::string_view text) {
  for (text = from_first_word(text); text.starts_with("# ") || text.starts_with("//");) {
    text = from_first_word(text.substr(std::min(text.find_first_of("\r\n"), text.size())));
  }
  return text;
}

/// Waits for the first line that is not a comment, or as much of it as shows that it is JSON or FIX.
std::string_view opening_of(Lookahead& bytes) {
  for (;;) {
    const std::string_view text = after_comments(bytes.seen());
    const std::size_t end = text.find_first_of("\r\n");
    const bool has_line = end != std::string_view::npos && (text[end] == '\n' || end + 1 < text.size());
    const bool is_json =
        text.find('"') != std::string_view::npos && (starts_object(text) || starts_array(text));
    const bool is_fix = text.starts_with("8=FIX") && text.find_first_of("\x01|A") != std::string_view::npos;
    const bool has_array_row = text.starts_with("[[") && text.find(']') != std::string_view::npos;
    if (has_line || is_json || is_fix || has_array_row || bytes.seen().size() >= kSampleBytes ||
        bytes.look_further(kForever) != Flow::data) {
      return from_first_word(bytes.seen());
    }
  }
}

bool is_json(std::string_view text) {
  const std::string_view body = after_comments(text);
  if (starts_object(body) || starts_array(body) || has_array_rows(detect_json_framing(text))) return true;
  // A log may also start with a banner or a line that rotation tore.
  std::size_t others = 0;
  for (std::size_t end = 0; others < 2 && !text.empty(); text.remove_prefix(std::min(end + 1, text.size()))) {
    end = std::min(text.find('\n'), text.size());
    const std::string_view line = trimmed(text.substr(0, end));
    if (line.starts_with("{\"") && line.ends_with('}')) return true;
    if (!line.empty() && !is_log_comment(line)) ++others;
  }
  return false;
}

}  // namespace

std::string_view name_of(InputFormat format) noexcept {
  switch (format) {
    case InputFormat::csv: return "CSV";
    case InputFormat::jsonl: return "JSON";
    case InputFormat::parquet: return "Parquet";
    case InputFormat::arrow: return "Arrow";
    case InputFormat::fix: return "FIX";
    case InputFormat::logfmt: return "logfmt";
    case InputFormat::pattern: return "text, by --pattern";
    case InputFormat::dbn: return "DBN";
    case InputFormat::itch: return "ITCH";
    case InputFormat::pcap: return "pcap";
    case InputFormat::capture: break;
  }
  return "capture";
}

bool is_binary(InputFormat format) noexcept {
  return format == InputFormat::dbn || format == InputFormat::itch ||
         std::ranges::count(kBinary, format, &Binary::format) > 0;
}

Content open_content(std::unique_ptr<ByteStream> stored, const std::string& name,
                     std::optional<InputFormat> format, SkippedLines skipped) {
  Content content;
  content.bytes = std::make_unique<Lookahead>(std::move(stored));
  undo_compression(content, name);
  if (format == InputFormat::capture || content.bytes->starts_with(kCaptureMagic)) {
    if (format.value_or(InputFormat::capture) != InputFormat::capture) {
      throw InputError(name + " is a capture; leave out --input-format");
    }
    content.format = InputFormat::capture;
    return content;
  }
  if (const auto binary = format && is_binary(*format) ? format : binary_format_of(*content.bytes)) {
    if (format.value_or(*binary) != *binary)
      throw InputError(name + " is " + std::string(name_of(*binary)) + "; leave out --input-format");
    content.format = *binary;
    return content;
  }
  for (const Foreign& foreign : kForeign) {
    if (content.bytes->starts_with(foreign.magic))
      throw InputError(name + " is " + std::string(foreign.advice));
  }
  undo_encoding(content, name);

  const std::string_view opening = opening_of(*content.bytes);
  if (opening.empty()) content.bytes->throw_damage();
  const bool only_returns =
      opening.find('\n') == std::string_view::npos && trimmed(opening).find('\r') != std::string_view::npos;
  if (only_returns) wrap(content, decode_returns(std::move(content.bytes)), "lines end in CR");
  if (skipped.footer > 0) {
    const std::uint64_t offset = content.bytes->offset();
    content.bytes =
        std::make_unique<Lookahead>(without_footer(std::move(content.bytes), skipped.footer), offset);
  }
  if (skip_lines(*content.bytes, skipped.top, kForever) == Flow::end) content.bytes->throw_damage();
  content.format =
      format.value_or(is_json(opening_of(*content.bytes)) ? InputFormat::jsonl : InputFormat::csv);
  return content;
}

}  // namespace weir::detail
