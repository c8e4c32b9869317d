#include "words.hpp"

#include <algorithm>

#include "io/bytes/ascii.hpp"
#include "io/bytes/errors.hpp"

namespace weir::cli {
namespace {

constexpr std::string_view kEndOfOptions = "--";

/// So "-", "-5" and a query that opens with "-- a comment" are not options.
bool has_letter_after(std::string_view dashes, std::string_view word) {
  return word.starts_with(dashes) && word.size() > dashes.size() && is_letter(word[dashes.size()]);
}

bool can_be_value(std::string_view word) {
  return word != kEndOfOptions && word != "-h" && !has_letter_after("--", word);
}

const OptionSpec* find_option(const Command& command, std::string_view spelling) {
  if (!spelling.starts_with("--")) return nullptr;
  for (const OptionGroup& group : command.groups) {
    const auto found = std::ranges::find(group.options, spelling.substr(2), &OptionSpec::name);
    if (found != group.options.end()) return &*found;
  }
  return nullptr;
}

[[noreturn]] void refuse_value(const OptionSpec& spec, std::string_view fault) {
  const std::string option = "--" + std::string(spec.name);
  throw OptionError("the value of " + option + " is " + std::string(fault) + "; write " + option +
                    (spec.value.empty() ? " alone" : " " + std::string(spec.value)));
}

bool is_on(const OptionSpec& flag, std::string_view given) {
  constexpr std::string_view kOn[] = {"true", "t", "yes", "y", "on", "enable", "1", "+"};
  constexpr std::string_view kOff[] = {"false", "f", "no", "n", "off", "disable", "0", "-"};
  const std::string value = lowered(given);
  const bool on = std::ranges::count(kOn, value) > 0;
  if (!on && std::ranges::count(kOff, value) == 0)
    refuse_value(flag, value.empty() ? "empty" : "neither true nor false");
  return on;
}

void add_operand(const Command& command, const std::string& word, Arguments& arguments) {
  if (command.query != QueryUse::none && !arguments.query) {
    arguments.query = word;
  } else if (word.empty()) {
    throw OptionError("the name of a FILE is empty");
  } else {
    arguments.files.push_back(word);
  }
}

}  // namespace

std::vector<std::string> take_values(const Command& command, std::span<const std::string> words,
                                     Arguments& arguments) {
  std::vector<std::string> left;
  std::size_t next = 0;
  while (next < words.size()) {
    const std::string& word = words[next++];
    if (word == kEndOfOptions) break;
    if (!has_letter_after("-", word) && !has_letter_after("--", word)) {
      add_operand(command, word, arguments);
      continue;
    }
    const std::size_t equals = word.find('=');
    const OptionSpec* spec = find_option(command, word.substr(0, equals));
    if (spec == nullptr) {
      left.push_back(word);
      continue;
    }
    if (spec->value.empty()) {
      const bool on = equals == word.npos || is_on(*spec, word.substr(equals + 1));
      arguments.options[std::string(spec->name)] = on ? "true" : "false";
      continue;
    }
    if (equals == word.npos && (next == words.size() || !can_be_value(words[next])))
      refuse_value(*spec, "missing");
    const std::string value = equals == word.npos ? words[next++] : word.substr(equals + 1);
    if (value.empty() && !spec->may_be_empty) refuse_value(*spec, "empty");
    if (spec->repeats) {
      arguments.repeated.emplace_back(spec->name, value);
    } else {
      arguments.options[std::string(spec->name)] = value;
    }
  }
  for (const std::string& word : words.subspan(next)) add_operand(command, word, arguments);
  return left;
}

}  // namespace weir::cli
