// The only file that includes CLI11, which is slow to compile. Every value stays a string here, since
// CLI11's own conversions read 010 as 8 and -1 as a huge count.
#include "command.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <string>

#include "console.hpp"
#include "io/input/errors.hpp"
#include "query/parse/diagnostics.hpp"

namespace weir::cli {
namespace {

constexpr std::size_t kHelpColumn = 34;

constexpr const char* kFooter = R"help(
Try:
  weir describe trades.csv
  weir run "select sym, avg(px) from T#groupwin(sym)#length(100) group by sym" trades.csv
  weir run --help)help";

void add_option(CLI::App& app, const OptionSpec& spec, std::string_view group, Arguments& arguments) {
  const std::string name{spec.name};
  const std::string help{spec.help};
  const auto keep = [name, &arguments](const std::string& value) { arguments.options[name] = value; };
  CLI::Option* option = nullptr;
  if (spec.value.empty()) {
    option = app.add_flag_function(
        "--" + name, [keep](std::int64_t on) { keep(on > 0 ? "true" : "false"); }, help);
  } else {
    option =
        app.add_option_function<std::string>("--" + name, keep, help)->type_name(std::string(spec.value));
  }
  option->group(std::string(group))->take_last();
}

void add_command(CLI::App& parent, const Command& command, Arguments& arguments) {
  CLI::App& app = *parent.add_subcommand(std::string(command.name), std::string(command.summary));
  app.group("Commands")->footer("\n" + std::string(command.footer));
  if (command.query != QueryUse::none) {
    app.add_option_function<std::string>(
           "QUERY", [&arguments](const std::string& text) { arguments.query = text; },
           "the query, or a .sql file that holds it")
        ->type_name("")
        ->required(command.query == QueryUse::required);
  }
  app.add_option(
         "FILE", [&arguments](const CLI::results_t& files) { return arguments.files = files, true; },
         std::string(command.files_help))
      ->expected(0, -1)
      ->allow_extra_args();
  for (const OptionGroup& group : command.groups) {
    for (const OptionSpec& spec : group.options) add_option(app, spec, group.title, arguments);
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
                      suggest(word, names, "options"));
  }
  for (const Command& command : commands) names.emplace_back(command.name);
  throw OptionError("there is no command " + in_quotes(word) + suggest(word, names, "commands"));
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
  Arguments arguments;
  for (const Command& command : commands) add_command(app, command, arguments);
  app.footer(kFooter);

  try {
    app.parse(argc, argv);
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
