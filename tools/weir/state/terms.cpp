#include "state/terms.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/kafka/address.hpp"
#include "io/time/epoch.hpp"

namespace weir::cli {
namespace {

std::string unit_text(std::optional<Time> unit) { return unit ? std::string(name_of_time_unit(*unit)) : ""; }

std::string of_input(const InputPart& part) { return part.name.empty() ? "" : " of " + part.name; }

}  // namespace

Terms terms_of_options(const Input& input) {
  const Arguments& arguments = input.arguments;
  const auto given = [](bool is_given) { return is_given ? "given" : ""; };
  Terms terms{{"--format", arguments.find("format").value_or("csv")},
              {"--time-output", arguments.find("time-output").value_or("input")},
              {"--meta", given(input.settings.meta)},
              {"--escape-formulas", given(input.settings.escape_formulas)},
              {"--id", input.settings.id.value_or("")}};
  for (const std::string option : {"max-jump", "rejects", "record", "held"})
    terms.emplace_back("use of --" + option, given(arguments.has(option)));
  if (const std::string output = arguments.find("output").value_or(""); is_topic(output)) {
    terms.front().second = "jsonl";
    terms.emplace(terms.begin(), "topic of --output", output.substr(output.rfind('/') + 1));
  }
  std::vector<std::string> inputs;
  inputs.reserve(input.parts.size());
  for (const InputPart& part : input.parts)
    inputs.push_back(part.name.empty() ? "FILE" : (part.is_lookup ? "--lookup " : "--input ") + part.name);
  terms.emplace_back("list of inputs", fmt::to_string(fmt::join(inputs, ", ")));
  for (const InputPart& part : input.parts)
    terms.emplace_back("use of --time system" + of_input(part), given(part.settings.system_time));
  return terms;
}

Terms terms_of_results(const Input& input, const CompiledQuery& query) {
  Terms terms;
  for (const InputPart& part : input.parts) {
    const SourceInfo& info = part.source->info();
    if (!info.time_column) continue;
    const Column& clock = info.columns[*info.time_column];
    terms.emplace_back("time column" + of_input(part),
                       clock.name + (info.time_of_day ? "," + *info.time_of_day : ""));
    if (clock.type.is_number()) terms.emplace_back("time unit" + of_input(part), unit_text(info.time_unit));
  }
  std::vector<std::string> columns;
  columns.reserve(query.output.size());
  for (const OutputColumn& column : query.output) columns.push_back(column.name + " " + name_of(column.type));
  terms.emplace_back("list of output columns", fmt::to_string(fmt::join(columns, ", ")));
  return terms;
}

void save_terms(Saver& saver, const Terms& terms) {
  saver.put(terms.size());
  for (const auto& [what, value] : terms) {
    saver.put_text(what);
    saver.put_text(value);
  }
}

Terms load_terms(Loader& saved) {
  Terms terms(saved.count());
  for (auto& [what, value] : terms) {
    what = saved.text();
    value = saved.text();
  }
  return terms;
}

void require_same(const Terms& then, const Terms& now) {
  const auto value_in = [](const Terms& terms, const std::string& what) {
    const auto found = std::ranges::find(terms, what, &Terms::value_type::first);
    return found == terms.end() ? "" : found->second;
  };
  for (const Terms* terms : {&now, &then}) {
    for (const auto& [what, value] : *terms)
      detail::require_same(what, value_in(then, what), value_in(now, what));
  }
}

}  // namespace weir::cli
