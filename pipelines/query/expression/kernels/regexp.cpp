#include "query/expression/kernels/regexp.hpp"

#include <re2/re2.h>

#include "io/bytes/encoding.hpp"

namespace weir::detail::expr::kernels {
namespace {

constexpr int kLastGroup = 9;

re2::StringPiece piece_of(const String& text) { return {text.view().data(), text.view().size()}; }

bool is_fixed(const Expression& e) { return e.code != Code::read && std::ranges::all_of(e.args, is_fixed); }

/// Absent if it is null. The checker does not fold `||`, so a constant need not be a leaf.
std::optional<std::string> fixed_text(const Expression& arg, const std::string& rule) {
  if (!is_fixed(arg)) arg.place.fail(rule);
  TextBuffer backing;
  const Value value = evaluate(arg, {{}, backing});
  return value.null ? std::nullopt : std::optional<std::string>(text_of(value.word));
}

void read_options(const Expression& arg, bool may_replace, RE2::Options& options, Regexp& regexp) {
  const auto letters = fixed_text(arg, "the options of a regular expression must be a constant");
  if (!letters) arg.place.fail("the options of a regular expression cannot be null");
  for (const char letter : *letters) {
    if (letter == 'c' || letter == 'i') {
      options.set_case_sensitive(letter == 'c');
    } else if (letter == 'l') {
      options.set_literal(true);
    } else if (letter == 's' || letter == 'm' || letter == 'n' || letter == 'p') {
      options.set_dot_nl(letter == 's');
    } else if (letter == 'g') {
      if (!may_replace) arg.place.fail("the option g is only for regexp_replace");
      regexp.replaces_all = true;
    } else if (letter != ' ' && letter != '\t' && letter != '\n') {
      arg.place.fail("a regular expression has no option " + cite({&letter, 1}) +
                     "; there are i to ignore case, s for . to match a line end, l for literal text, and g "
                     "to replace all");
    }
  }
}

/// Leaves the call with its first `operands` arguments. Returns null if the pattern is.
const RE2* compile_regexp(Expression& call, std::size_t operands, std::size_t options_at, int group) {
  RE2::Options options;
  options.set_log_errors(false);
  Regexp regexp{nullptr, group};
  if (call.args.size() > options_at) read_options(call.args[options_at], operands > 2, options, regexp);
  call.args.resize(operands);
  // Calls that differ only in the arguments that were dropped must not compare as equal.
  call.detail = static_cast<Word>(options.ParseFlags()) << 8U | static_cast<Word>(group) << 1U |
                (regexp.replaces_all ? 1U : 0U);

  const Expression& arg = call.args[1];
  const auto pattern = fixed_text(arg,
                                  "a regular expression must be a constant, since it is compiled once; LIKE, "
                                  "contains and replace can take theirs from a column");
  if (!pattern) return nullptr;
  regexp.pattern = std::make_shared<const RE2>(*pattern, options);
  if (!regexp.pattern->ok()) arg.place.fail("bad regular expression: " + escaped(regexp.pattern->error()));
  call.state = std::make_shared<const Regexp>(regexp);
  return regexp.pattern.get();
}

std::optional<std::string> flaw_in_replacement(const RE2& pattern, re2::StringPiece replacement) {
  std::string ignored;
  if (pattern.CheckRewriteString(replacement, &ignored)) return std::nullopt;
  const int group = RE2::MaxSubmatch(replacement);
  if (group > pattern.NumberOfCapturingGroups())
    return "the replacement has \\" + std::to_string(group) + ", and the pattern has no such group";
  return "in a replacement, a backslash must come before a digit or another backslash";
}

}  // namespace

void compile_for_matches(Expression& call) { compile_regexp(call, 2, 2, 0); }

bool regexp_matches(Call /*call*/, String text, const Regexp& regexp) {
  return RE2::PartialMatch(piece_of(text), *regexp.pattern);
}

void compile_for_extract(Expression& call) {
  std::int64_t group = 0;
  if (call.args.size() > 2) {
    const Expression& arg = call.args[2];
    group = arg.code == Code::constant && !arg.nullable ? integer_of(arg.detail) : -1;
    if (group < 0 || group > kLastGroup) arg.place.fail("a group must be a constant from 0 to 9");
  }
  compile_regexp(call, 2, 3, static_cast<int>(group));
}

String regexp_extract(Call call, String text, const Regexp& regexp) {
  std::array<re2::StringPiece, kLastGroup + 1> groups;
  const bool matches = regexp.group <= regexp.pattern->NumberOfCapturingGroups() &&
                       regexp.pattern->Match(piece_of(text), 0, text.view().size(), RE2::UNANCHORED,
                                             groups.data(), regexp.group + 1);
  const re2::StringPiece found = matches ? groups[regexp.group] : re2::StringPiece();
  return {call.text().add({found.data(), found.size()})};
}

void compile_for_replace(Expression& call) {
  const RE2* pattern = compile_regexp(call, 3, 3, 0);
  const Expression& arg = call.args[2];
  if (pattern == nullptr || !is_fixed(arg)) return;
  if (const auto flaw = flaw_in_replacement(*pattern, fixed_text(arg, "").value_or("")))
    arg.place.fail(*flaw);
}

String regexp_replace(Call call, String text, const Regexp& regexp, String replacement) {
  if (const auto flaw = flaw_in_replacement(*regexp.pattern, piece_of(replacement)))
    fail_at(call.site(), (": " + *flaw).c_str());
  // Not in the workspace, whose room RE2 would swap for its own.
  std::string result(text.view());
  const bool changed = regexp.replaces_all
                           ? RE2::GlobalReplace(&result, *regexp.pattern, piece_of(replacement)) > 0
                           : RE2::Replace(&result, *regexp.pattern, piece_of(replacement));
  return changed ? String{call.text().add(result)} : text;
}

}  // namespace weir::detail::expr::kernels
