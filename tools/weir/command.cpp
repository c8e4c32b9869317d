// The only file that includes CLI11, which is slow to compile. It writes the help and finds the command, but
// is shown no value: it would take the next word for an empty `--x=`, and `[a]` for a list.
#include "command.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <string>

#include "console.hpp"
#include "io/bytes/errors.hpp"
#include "query/parse/diagnostics.hpp"
#include "words.hpp"

namespace weir::cli {
namespace {

constexpr std::size_t kHelpColumn = 34;

constexpr const char* kFooter = R"help(
Try:
  weir describe trades.csv
  weir run "select sym, avg(px) from T#groupwin(sym)#length(100) group by sym" trades.csv
  weir run --help)help";

void add_option(CLI::App& app, const OptionSpec& spec, std::string_view group) {
  const std::string name = "--" + std::string(spec.name);
  const std::string help{spec.help};
  CLI::Option* option =
      spec.value.empty() ? app.add_flag(name, help)
                         : app.add_option(name, CLI::callback_t{}, help)->type_name(std::string(spec.value));
  option->group(std::string(group));
}

void add_command(CLI::App& parent, const Command& command) {
  CLI::App& app = *parent.add_subcommand(std::string(command.name), std::string(command.summary));
  app.group("Commands")->footer("\n" + std::string(command.footer));
  if (command.query != QueryUse::none) {
    app.add_option("QUERY", CLI::callback_t{}, "the query, or a .sql file that holds it")
        ->required(command.query == QueryUse::required);
  }
  app.add_option("FILE", CLI::callback_t{}, std::string(command.files_help))->expected(0, -1);
  for (const OptionGroup& group : command.groups) {
    for (const OptionSpec& spec : group.options) add_option(app, spec, group.title);
  }
}

/// For the subcommand, if one was named. CLI11 leaves two empty lines between groups, and one is enough.
std::string help_of(const CLI::App& app) {
  std::string help = app.help();
  for (std::size_t gap = 0; (gap = help.find("\n\n\n", gap)) != help.npos;) help.erase(gap, 1);
  return help;
}

/// Names the first word that was not understood, and the nearest one that would have been.
[[noreturn]] void refuse_unknown(const CLI::App& app, std::span<const Command> commands) {
  const std::vector<std::string> extras = app.remaining(true);
  const std::string word = extras.empty() ? "" : extras[0].substr(0, extras[0].find('='));
  std::vector<std::string> names;
  for (const Command& command : commands) {
    if (!app.got_subcommand(std::string(command.name))) continue;
    for (const OptionGroup& group : command.groups) {
      for (const OptionSpec& spec : group.options) names.push_back("--" + std::string(spec.name));
    }
    throw OptionError(std::string(command.name) + " has no option " + in_quotes(word) +
                      (word.starts_with("--") ? suggest(word, names, "options")
                                              : "; put -- before a file whose name begins with a dash"));
  }
  for (const Command& command : commands) names.emplace_back(command.name);
  throw OptionError("there is no command " + in_quotes(word) + suggest(word, names, "commands"));
}

/// Fills `arguments`, and returns what is left for CLI11, last word first.
std::vector<std::string> split(std::span<const Command> commands, std::vector<std::string> words,
                               Arguments& arguments) {
  const auto name = std::ranges::find_first_of(words, commands, {}, {}, &Command::name);
  if (name != words.end()) {
    const Command& command = *std::ranges::find(commands, *name, &Command::name);
    const std::vector<std::string> left = take_values(command, {name + 1, words.end()}, arguments);
    words.erase(name + 1, words.end());
    if (arguments.query) words.emplace_back("QUERY");  // It need only know that there is one.
    words.insert(words.end(), left.begin(), left.end());
  }
  return {words.rbegin(), words.rend()};
}

}  // namespace

int dispatch(std::span<const Command> commands, int argc, const char* const* argv) {
  CLI::App app("weir keeps windows over keyed event streams, from files, pipes and captures.", "weir");
  app.get_formatter()->column_width(kHelpColumn);
  app.get_formatter()->label("SUBCOMMAND", "COMMAND");
  app.get_formatter()->label("Positionals", "Arguments");
  app.get_formatter()->label("REQUIRED", "");
  app.set_help_flag("-h,--help", "print this help");
  app.set_version_flag("--version", "weir " WEIR_VERSION)->description("print the version");
  app.require_subcommand(0, 1);
  for (const Command& command : commands) add_command(app, command);
  app.footer(kFooter);

  Arguments arguments;
  try {
    app.parse(split(commands, {argv + std::min(argc, 1), argv + argc}, arguments));
  } catch (const CLI::CallForHelp&) {
    return print(help_of(app));
  } catch (const CLI::CallForVersion& version) {
    return print(version.what() + std::string("\n"));
  } catch (const CLI::ExtrasError&) {
    refuse_unknown(app, commands);
  } catch (const CLI::ParseError& error) {
    const auto chosen = app.get_subcommands();
    throw OptionError(error.what() + ("; see 'weir " + (chosen.empty() ? "" : chosen[0]->get_name() + " ")) +
                      "--help'");
  }
  for (const Command& command : commands) {
    if (app.got_subcommand(std::string(command.name))) return command.run(arguments);
  }
  console::write(help_of(app));
  return kExitMisused;
}

}  // namespace weir::cli
